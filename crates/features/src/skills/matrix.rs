//! The routing matrix: topics for which the user has fixed the skills.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use clew_hermes_files::predecessors::skill_router::{MATRIX_PATH, Topic, read_matrix};
use clew_hermes_files::skills::expand_path;
use clew_retrieval::Pattern;
use clew_runtime::Profile;
use clew_text::phrases::tokens;
use clew_text::terms::{Kind, Term, terms};

use super::SkillSettings;
use super::catalog::{Catalog, label};
use super::request::{Cue, Request, Word};

/// A keyword that more than this share of a catalog describes itself by is broad there.
const BROAD_SHARE: f32 = 0.3;
/// In a smaller catalog that share says nothing.
const MIN_CATALOG: usize = 20;

#[derive(Debug, Default, PartialEq)]
pub(super) struct Matrix {
    pub path: PathBuf,
    pub topics: Vec<Topic>,
    /// Why it has no topics, though the user meant it to.
    pub problem: Option<String>,
    /// For each topic.
    keywords: Vec<Vec<Keyword>>,
}

#[derive(Debug, PartialEq)]
struct Keyword {
    /// A message must hold all of them.
    words: Vec<Word>,
    is_broad: bool,
}

impl Matrix {
    /// `earlier` spares the work if the file still says the same.
    pub fn load(profile: &Profile, earlier: Option<&Arc<Self>>) -> Arc<Self> {
        let written = &profile.settings::<SkillSettings>().matrix_path;
        if written.is_empty() {
            return Default::default();
        }
        let path = expand_path(written, profile.home(), &profile.sources().environment);
        let read = read_matrix(&path);
        let problem = match &read {
            Ok(Some(topics)) if topics.is_empty() => {
                Some("it has no `## Topic 1: Name` heading".into())
            }
            Ok(None) if written != MATRIX_PATH => Some("there is no such file".into()),
            Ok(_) => None,
            Err(error) => Some(error.to_string()),
        };
        let topics = read.ok().flatten().unwrap_or_default();
        let is_same = |it: &Self| it.path == path && it.topics == topics && it.problem == problem;
        if let Some(same) = earlier.filter(|it| is_same(it)) {
            return same.clone();
        }
        let keywords =
            |topic: &Topic| topic.keywords.iter().filter_map(|it| Keyword::read(it)).collect();
        Self { path, keywords: topics.iter().map(keywords).collect(), topics, problem }.into()
    }

    /// The file's name, if it has topics.
    pub fn source(&self) -> Option<String> {
        let name = self.path.file_name().filter(|_| !self.topics.is_empty())?;
        Some(name.to_string_lossy().into_owned())
    }

    /// The topics of a message, the best supported first. A broad keyword counts only beside
    /// another, or if `corroborates` the topic.
    pub fn topics_of(
        &self,
        request: &Request,
        catalog: &Catalog,
        corroborates: impl Fn(&Topic) -> bool,
    ) -> Vec<&Topic> {
        let said = if self.topics.is_empty() { HashSet::new() } else { request.vocabulary() };
        let support = |topic: &Topic, keywords: &[Keyword]| {
            let mut matched: Vec<_> =
                keywords.iter().filter(|keyword| keyword.is_in(&said)).collect();
            // "task" and "tasks" are one signal.
            matched.sort_by_key(|keyword| keyword.stems());
            matched.dedup_by_key(|keyword| keyword.stems());
            match matched.as_slice() {
                [only] if only.is_broad_in(catalog) && !corroborates(topic) => 0,
                all => all.len(),
            }
        };
        let topics = self.topics.iter().zip(&self.keywords);
        let mut found: Vec<_> =
            topics.map(|(topic, keywords)| (support(topic, keywords), topic)).collect();
        found.retain(|(support, _)| *support > 0);
        found.sort_by_key(|(support, _)| std::cmp::Reverse(*support));
        found.into_iter().map(|(_, topic)| topic).collect()
    }
}

impl Keyword {
    fn read(written: &str) -> Option<Self> {
        let (mut found, tokens) = (terms(written), tokens(written));
        let has_grams = found.iter().any(|term| term.kind == Kind::Gram);
        // Without its punctuation, `c++` would be any `c`.
        found.retain(|term| match term.kind {
            Kind::Word | Kind::Gram => true,
            Kind::Whole => tokens.len() == 1,
            Kind::Character => !has_grams,
            Kind::Stem | Kind::Part => false,
        });
        found.dedup_by_key(|term| (term.kind, term.position));
        let words: Vec<_> =
            found.into_iter().map(|Term { text, kind, .. }| Word::new(text, kind)).collect();
        let is_broad =
            Cue::Broad.at(&tokens, 0) == Some(tokens.len()) || tokens.iter().all(|it| it.stop);
        (!words.is_empty()).then_some(Self { words, is_broad })
    }

    fn is_in(&self, said: &HashSet<String>) -> bool {
        self.words.iter().all(|word| word.numbers().any(|form| said.contains(&form)))
    }

    fn stems(&self) -> Vec<&str> {
        self.words.iter().map(|word| word.stem.as_str()).collect()
    }

    fn is_broad_in(&self, catalog: &Catalog) -> bool {
        const HEAD: [f32; 5] = [1.0, 1.0, 1.0, 0.0, 0.0];
        let size = catalog.documents.len();
        let is_common = |word: &Word| {
            let view = catalog.snapshot.view(|it| it == label::WORDS);
            view.holding(&Pattern::raw(&word.text), &HEAD).len() as f32 > BROAD_SHARE * size as f32
        };
        self.is_broad || size >= MIN_CATALOG && matches!(&self.words[..], [it] if is_common(it))
    }
}

#[cfg(test)]
mod tests {
    use clew_hermes_files::fuzz;
    use clew_hermes_files::predecessors::skill_router::parse_matrix;

    use super::*;

    const SEEDS: &[&str] = &[
        "## Thema 1: Papers\n**Keywords:** `ocr`, `c++`, `扫描件`\n| **Pflicht** | `pdf` (always) |",
        "### TOPIC - Tasks\n- keywords： don't plan; größe、a_b\n| required | ui |\n| Optional | — |",
    ];

    #[test]
    fn fuzz_matrix() {
        fuzz::text(SEEDS, |text| {
            let topics = parse_matrix(text);

            let (last, joined) = (parse_matrix(SEEDS[0]), format!("{text}\n{}", SEEDS[0]));
            assert_eq!(parse_matrix(&joined), [&topics[..], &last].concat());
            for topic in &topics {
                for item in topic.keywords.iter().chain(&topic.required).chain(&topic.optional) {
                    assert!(!item.is_empty() && item.trim() == item && text.contains(item));
                }
                topic.keywords.iter().for_each(|written| finds_itself(written));
            }
        });
    }

    fn finds_itself(written: &str) {
        let Some(keyword) = Keyword::read(written) else { return };
        let all: HashSet<_> = terms(written).into_iter().map(|term| term.text).collect();
        let said = Request::read(written).vocabulary();
        let is_negated = said.len() < all.len();
        assert!(keyword.is_in(&said) || is_negated, "{keyword:?}");
    }
}
