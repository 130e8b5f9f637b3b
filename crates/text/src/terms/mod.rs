//! Turns text in any script into the terms that an index stores and a query asks for.
//!
//! The same text always gives the same terms, whatever surrounds it: no language is guessed here.
//! Forms that only a language's own stemmer can relate are found at query time, by [`Forms`].

mod fold;
mod forms;
mod joined;
mod memory;
mod scan;
mod stop;
mod word;

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

pub use fold::fold;
pub use forms::{Forms, affixed_forms};
pub use joined::is_joint;
pub use scan::Analyzer;
pub use stop::{Tongue, is_stop_word};
pub use word::stem;
pub(crate) use word::traces;

/// Changes whenever the same text would give other terms, so that stored indexes are rebuilt.
pub const VERSION: u32 = 2;

/// Opens the text of every [`Kind::Stem`], so that stems and words can share one dictionary.
pub const STEM_MARK: char = '~';

const KEPT_ANALYZERS: usize = 3;

/// How a term was derived from the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    /// A run of letters and digits, folded. `Müller` gives both `muller` and `mueller`.
    Word,
    /// The stem of a word or of a part, behind [`STEM_MARK`].
    Stem,
    /// A piece of a word in camel case, or of one like `250ms`.
    Part,
    /// Words together with their punctuation: `foo_bar.rs`, `--no-verify`, `c++`, `93%`.
    Whole,
    /// Two neighbouring characters of a script written without spaces.
    Gram,
    /// One character of such a script.
    Character,
}

/// One term, and where it stands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term<Text = String> {
    pub text: Text,
    pub kind: Kind,
    /// Counts words and unspaced characters from 0. Never decreases within a text.
    pub position: u32,
    /// The bytes of the text that gave the term.
    pub range: Range<usize>,
    /// Whether the term comes from a function word, such as `the`, `und` or `的`.
    pub stop: bool,
}

impl Term<&str> {
    /// Copies the term out of the analyzer's buffers.
    pub fn into_owned(self) -> Term {
        let Term { text, kind, position, range, stop } = self;
        Term { text: text.to_owned(), kind, position, range, stop }
    }
}

/// All terms of a text, in order of position. For bulk work, use an [`Analyzer`].
pub fn terms(text: &str) -> Vec<Term> {
    collect(text, |_| true)
}

/// The folded words and grams that carry meaning, in order, repeats included.
pub fn content_words(text: &str) -> Vec<String> {
    let mut words =
        collect(text, |term| !term.stop && matches!(term.kind, Kind::Word | Kind::Gram));
    words.dedup_by_key(|term| term.position);
    words.into_iter().map(|term| term.text).collect()
}

/// The stem of each of the [`content_words`].
pub fn content_stems(text: &str) -> impl Iterator<Item = String> + use<> {
    content_words(text).into_iter().map(|word| stem(&word))
}

fn collect(text: &str, keep: impl Fn(&Term<&str>) -> bool) -> Vec<Term> {
    let mut found = Vec::new();
    each(text, |term| {
        if keep(&term) {
            found.push(term.into_owned());
        }
    });
    found
}

/// [`Analyzer::each`] on a borrowed analyzer.
pub fn each(text: &str, emit: impl FnMut(Term<&str>)) {
    with_analyzer(|analyzer| _ = analyzer.each(text, emit));
}

/// Analyzers are shared, since many threads live for one call.
pub(crate) fn with_analyzer(work: impl FnOnce(&mut Analyzer)) {
    static IDLE: Mutex<Vec<Analyzer>> = Mutex::new(Vec::new());
    let idle = || IDLE.lock().unwrap_or_else(PoisonError::into_inner);
    let mut analyzer = idle().pop().unwrap_or_default();
    work(&mut analyzer);
    let mut idle = idle();
    if idle.len() < KEPT_ANALYZERS {
        idle.push(analyzer);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn of_kind(text: &str, kind: Kind) -> Vec<String> {
        terms(text).into_iter().filter(|term| term.kind == kind).map(|term| term.text).collect()
    }

    #[test]
    fn word_forms_share_a_stem() {
        assert_eq!(of_kind("Running runs", Kind::Stem), ["~run", "~run"]);
        assert_eq!(of_kind("went bought", Kind::Stem), of_kind("go buying", Kind::Stem));
        assert_eq!(of_kind("красный сервер", Kind::Stem), of_kind("красные серверы", Kind::Stem));
    }

    #[test]
    fn umlauts_are_spelled_both_ways() {
        assert_eq!(of_kind("Müller", Kind::Word), ["muller", "mueller"]);
        assert_eq!(of_kind("Mu\u{308}ller", Kind::Word), ["muller", "mueller"]);
        assert_eq!(of_kind("Hauptstraße", Kind::Word), ["hauptstrasse"]);
    }

    #[test]
    fn identifiers_give_their_parts() {
        assert_eq!(of_kind("parseHTTPResponse", Kind::Part), ["parse", "http", "response"]);
        assert_eq!(of_kind("250ms", Kind::Part), ["250", "ms"]);
        assert_eq!(of_kind("max_retries", Kind::Word), ["max", "retries"]);
        assert!(of_kind("9f86d081884c7d65 URLs Hello", Kind::Part).is_empty());
    }

    #[test]
    fn punctuation_that_means_something_is_kept() {
        for (text, wholes) in [
            ("see src/foo_bar.rs.", &["src/foo_bar.rs", "foo_bar.rs", "foo_bar"][..]),
            ("git push --no-verify", &["--no-verify", "no-verify"]),
            ("C++, C# and 93%?", &["c++", "c#", "93%"]),
            ("(#4711)", &["#4711"]),
            ("v1.2.3", &["1.2.3"]),
            ("~/.quux/config.toml", &["quux/config.toml", "config.toml"]),
            ("my .env", &[".env"]),
            ("Well... yes - no. Don't", &[]),
        ] {
            assert_eq!(of_kind(text, Kind::Whole), wholes, "{text}");
        }
    }

    #[test]
    fn unspaced_scripts_give_characters_and_pairs() {
        assert_eq!(of_kind("修改orion服务端", Kind::Word), ["orion"]);
        assert_eq!(of_kind("修改orion服务端", Kind::Gram), ["修改", "服务", "务端"]);
        assert_eq!(of_kind("서울에", Kind::Character), ["서", "울", "에"]);
        assert_eq!(of_kind("網絡設置", Kind::Gram), of_kind("网络设置", Kind::Gram));
        assert_eq!(of_kind("ｶﾞｽ", Kind::Gram), ["ガス"]);
        assert_eq!(of_kind("ที่นี่", Kind::Gram), ["ที่นี่"]);
    }

    #[test]
    fn content_words_leave_function_words_out() {
        assert_eq!(
            content_words("What did the Müllers say über 桂林?"),
            ["mullers", "say", "桂林"]
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn terms_lie_in_order_inside_any_text(text in "(\\PC|[a-cA-C1 ./_#+-]|\u{301}|漢){0,60}") {
            let found = terms(&text);
            prop_assert!(found.is_sorted_by_key(|term| term.position));
            for term in found {
                prop_assert!(!term.text.is_empty());
                prop_assert!(text.get(term.range).is_some_and(|source| !source.is_empty()));
            }
        }
    }
}
