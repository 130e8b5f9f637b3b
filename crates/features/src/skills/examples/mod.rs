//! Requests that a skill serves. A message is more like these than like the skill's own prose.

mod writer;
mod written;

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use clew_text::language::Language;
use clew_text::{pattern, terms};
use regex::Regex;
pub use writer::ExampleSettings;
pub(super) use writer::{JOB, TASK};
pub(super) use written::Written;

use super::request::Request;

/// Model-written, for Hermes' own skills. A line is `name | request | request…`.
const SHIPPED: [(Language, &str); 7] = [
    (Language::Eng, include_str!("en.txt")),
    (Language::Deu, include_str!("de.txt")),
    (Language::Fra, include_str!("fr.txt")),
    (Language::Spa, include_str!("es.txt")),
    (Language::Rus, include_str!("ru.txt")),
    (Language::Cmn, include_str!("zh.txt")),
    (Language::Jpn, include_str!("ja.txt")),
];
const WANTED: usize = 6;
/// A skill that quotes this many requests needs no others in that language.
const ENOUGH_QUOTED: usize = 4;
/// Of the words of the shipped examples, a skill holds at least this share. One that holds fewer is
/// another skill of the same name.
const LEAST_SHARED: f32 = 0.3;

static QUOTED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"["“„«「]([^"“”„«»「」\n]{6,160})["”“»」]"#));

#[derive(Debug, Default)]
pub(super) struct Examples {
    /// Matched by meaning too.
    pub english: Vec<String>,
    pub other: Vec<String>,
    /// Those in which there are enough.
    pub languages: Vec<Language>,
}

impl Examples {
    /// Those that a skill quotes in `uses`, and those shipped for its name. `text` is all of it.
    pub fn built_in(name: &str, uses: &str, text: &str) -> Self {
        let mut examples = Self::default();
        let quoted = QUOTED.captures_iter(uses).map(|found| found[1].trim().to_owned());
        examples.extend(quoted.filter(|it| Request::read(it).length() >= 2.0).take(WANTED));
        examples
            .languages
            .extend((examples.english.len() >= ENOUGH_QUOTED).then_some(Language::Eng));
        if let Some([english, other @ ..]) = shipped(name)
            && share_held(english.iter().copied(), text) >= LEAST_SHARED
        {
            examples.english.extend(english.iter().map(|it| it.to_string()));
            examples.other.extend(other.iter().flatten().map(|it| it.to_string()));
            examples.languages = SHIPPED.map(|(language, _)| language).into();
        }
        examples
    }

    pub fn extend(&mut self, requests: impl IntoIterator<Item = String>) {
        for request in requests {
            let is_foreign = Request::read(&request).foreign;
            if is_foreign { &mut self.other } else { &mut self.english }.push(request);
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &str> {
        self.english.iter().chain(&self.other).map(String::as_str)
    }
}

/// In the order of [`SHIPPED`].
fn shipped(name: &str) -> Option<&'static [Vec<&'static str>; SHIPPED.len()]> {
    static BY_NAME: LazyLock<HashMap<&str, [Vec<&str>; SHIPPED.len()]>> = LazyLock::new(|| {
        let mut by_name: HashMap<_, [_; _]> = HashMap::new();
        for (at, (_, file)) in SHIPPED.iter().enumerate() {
            for (name, requests) in file.lines().filter_map(|line| line.split_once(" | ")) {
                by_name.entry(name).or_default()[at] = requests.split(" | ").collect();
            }
        }
        by_name
    });
    BY_NAME.get(name)
}

/// The share of the requests' words that `text` holds.
fn share_held<'a>(requests: impl Iterator<Item = &'a str>, text: &str) -> f32 {
    let (said, held): (HashSet<_>, HashSet<_>) =
        (requests.flat_map(terms::content_stems).collect(), terms::content_stems(text).collect());
    said.intersection(&held).count() as f32 / said.len().max(1) as f32
}
