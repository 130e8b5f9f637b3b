//! Reads the model's reply, and lets nothing but a title through.

use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use clew_conversation::topics::{has_subject, share_a_word};
use clew_retrieval::{Embedder, similarity};
use clew_runtime::gate::json_in;
use clew_text::cut::width;
use clew_text::terms::{self, Kind};
use regex::Regex;
use serde::Deserialize;

use super::TitleSettings;
use super::ask::{Question, RUNAWAY_CHARS};
use super::cleanup::{cleaned, fitted};
use super::language::Expectation;

/// A title of up to this many times the allowed width is shortened; a longer one is prose.
const TOLERATED_EXCESS: usize = 2;
const MIN_TOLERATED_COLUMNS: usize = 90;

/// From this width on, text that ends like a sentence is one.
const SENTENCE_COLUMNS: usize = 40;

const PROSE: &str = "it is prose, not a title";

/// A title that shares no word with its chat needs this cosine with one of the requests.
const RELATED: f32 = 0.3;
/// Words that begin alike are taken for forms of one.
const ROOT_LETTERS: usize = 4;

static NOT_A_TITLE: LazyLock<Regex> =
    LazyLock::new(|| any_line("^", include_str!("not_titles.txt")));
static STRAY: LazyLock<Regex> = LazyLock::new(|| any_line("", include_str!("stray_titles.txt")));

/// A second sentence, or what is left of JSON, a fence or a model's own markup.
static DEBRIS: LazyLock<Regex> = LazyLock::new(|| {
    clew_text::pattern(r#"\p{Ll}{4}[.!?] \p{Lu}|[。！？].|^[{}]|"\s*:|```|~~~|<\||</|[:：]$"#)
});

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Keep,
    Approve,
    Rename(String),
}

#[derive(Deserialize)]
struct Reply {
    #[serde(alias = "Action")]
    action: Option<String>,
    #[serde(alias = "Title")]
    title: Option<String>,
}

pub(super) struct ReplyChecker<'a> {
    question: Question<'a>,
    settings: &'a TitleSettings,
    /// What the model was told, which it may only repeat.
    instructions: String,
    embedder: Option<Arc<Embedder>>,
    user_text: String,
    all_text: String,
}

impl<'a> ReplyChecker<'a> {
    pub fn new(question: Question<'a>, settings: &'a TitleSettings) -> Self {
        let user_text = question.evidence.user_text();
        let all_text = format!("{user_text}\n{}", question.evidence.other_text());
        Self {
            question,
            settings,
            instructions: String::new(),
            embedder: None,
            user_text,
            all_text,
        }
    }

    pub fn knowing(self, instructions: &str, embedder: Option<Arc<Embedder>>) -> Self {
        Self { instructions: instructions.to_lowercase(), embedder, ..self }
    }

    /// Or what is wrong with the reply.
    pub fn verdict(&self, text: &str) -> Result<Verdict, String> {
        let reply = match json_in::<serde_json::Map<_, _>>(text) {
            Ok(fields) => Reply::deserialize(serde_json::Value::Object(fields))
                .map_err(|_| "its action and title are not text")?,
            Err(_) => self.without_json(text)?,
        };
        let action = reply.action.map(|action| action.trim().to_lowercase());
        let title = reply.title.filter(|title| !title.trim().is_empty());
        let is_blind = self.question.current.is_none();
        match (action.as_deref(), title) {
            (None | Some("rename"), Some(title)) => self.title(&title).map(Verdict::Rename),
            (Some("keep" | "approve"), Some(title)) if is_blind => {
                self.title(&title).map(Verdict::Rename)
            }
            (Some("approve"), _) if self.question.proposed.is_some() => Ok(Verdict::Approve),
            (Some("keep" | "approve"), _) => Ok(Verdict::Keep),
            (None | Some("rename"), None) => Err("it holds no title".into()),
            _ => Err("its action is none of keep, approve and rename".into()),
        }
    }

    /// Small models send the bare action or the bare title. So does one that chats back.
    fn without_json(&self, text: &str) -> Result<Reply, String> {
        let word = text.trim_matches(|c: char| !c.is_alphabetic()).to_lowercase();
        if word == "keep" || word == "approve" {
            return Ok(Reply { action: Some(word), title: None });
        }
        let is_sentence = text.ends_with(['.', '!', '?', '。', '！', '？']);
        let is_related = share_a_word(text, &self.all_text);
        if text.contains(['{', '}']) || text.starts_with("[\"") {
            Err("its JSON is broken".into())
        } else if !has_subject(text) || is_sentence && !is_related {
            Err("it is a remark, not a title".into())
        } else {
            Ok(Reply { action: None, title: Some(text.to_owned()) })
        }
    }

    fn title(&self, written: &str) -> Result<String, String> {
        let written = written.trim();
        // Before the tidying, whose work grows with the square of the length.
        if written.chars().count() >= RUNAWAY_CHARS {
            return Err(PROSE.into());
        }
        let title = cleaned(written, &self.user_text);
        let tolerated = (self.settings.columns() * TOLERATED_EXCESS).max(MIN_TOLERATED_COLUMNS);
        let is_sentence =
            written.ends_with(['.', '!', '。', '！']) && width(&title) > SENTENCE_COLUMNS;
        if written.contains('\n') || width(&title) > tolerated || is_sentence {
            return Err(PROSE.into());
        }
        if !title.contains(char::is_alphanumeric) || DEBRIS.is_match(written) {
            return Err("it is a fragment, not a title".into());
        }
        if [written, &title].iter().any(|text| NOT_A_TITLE.is_match(&text.replace('’', "'"))) {
            return Err("it is a refusal, an answer or reasoning, not a title".into());
        }
        let typed = self.question.evidence.typed_text();
        let expectation = Expectation::of(self.settings);
        if !expectation.allows(&title, &typed, &self.all_text) {
            return Err("its title is in the wrong language".into());
        }
        let (own, said) = (roots(&title), roots(&self.user_text));
        let is_echo = title.contains(' ') && self.instructions.contains(&title.to_lowercase());
        if (is_echo || STRAY.is_match(&title)) && own.intersection(&said).count() * 2 <= own.len() {
            return Err("it is an error or the prompt, not a title".into());
        }
        let shares_a_word = !own.is_disjoint(&roots(&self.all_text));
        if expectation.is_the_language_of(&typed) && !shares_a_word && !self.is_paraphrase(&title) {
            return Err("its title is about nothing in the chat".into());
        }
        Ok(fitted(&title, "", self.settings))
    }

    fn is_paraphrase(&self, title: &str) -> bool {
        let vector = |text| self.embedder.as_ref().filter(|it| it.can_read(text))?.embed(text).ok();
        let Some(title) = vector(title) else { return false };
        self.user_text.lines().filter_map(vector).any(|it| similarity(&it, &title) >= RELATED)
    }
}

fn any_line(anchor: &str, patterns: &str) -> Regex {
    let patterns: Vec<_> = patterns.lines().filter(|line| !line.starts_with('#')).collect();
    clew_text::pattern(&format!("(?i){anchor}(?:{})", patterns.join("|")))
}

fn roots(text: &str) -> HashSet<String> {
    let words = terms::terms(text).into_iter().filter(|term| !term.stop);
    let words = words.filter(|term| matches!(term.kind, Kind::Word | Kind::Part | Kind::Gram));
    words.map(|word| word.text.chars().take(ROOT_LETTERS).collect()).collect()
}
