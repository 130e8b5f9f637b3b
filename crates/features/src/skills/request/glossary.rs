//! English for the common words of requests in other languages.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use clew_text::language::{Script, script};
use clew_text::phrases::{Phrases, Token, tokens};
use clew_text::terms::{Tongue, stem};

/// A word that begins like its English, as "analyse" does, may well be English.
const SHARED_LETTERS: usize = 4;

fn entries() -> impl Iterator<Item = (&'static str, &'static str)> {
    let lines = include_str!("glossary.txt").lines().filter(|line| !line.starts_with('#'));
    lines.filter_map(|line| line.split_once(':'))
}

/// The known words among the tokens, each with its English.
pub(super) fn find(tokens: &[Token]) -> Vec<(Range<usize>, &'static str)> {
    static GLOSSARY: LazyLock<Phrases<&str>> = LazyLock::new(|| {
        let mut glossary = Phrases::default();
        entries().for_each(|(english, others)| glossary.add_list(others, english));
        glossary
    });
    GLOSSARY.find(tokens)
}

/// Whether a folded English word is one that the glossary can give.
pub(super) fn gives(word: &str) -> bool {
    static STEMS: LazyLock<HashSet<String>> =
        LazyLock::new(|| entries().map(|(english, _)| stem(english)).collect());
    STEMS.contains(&stem(word))
}

/// The English of the known words of a text in another language.
pub(in crate::skills) fn english_words(text: &str) -> Vec<&'static str> {
    let tokens = tokens(text);
    let found = if is_foreign(text, &tokens) { find(&tokens) } else { Vec::new() };
    found.into_iter().map(|(_, english)| english).collect()
}

/// Whether the text is in a language other than English.
pub(super) fn is_foreign(text: &str, tokens: &[Token]) -> bool {
    if script(text).is_some_and(|script| script != Script::Latin) {
        return true;
    }
    let clues = || tokens.iter().filter(|token| token.stop).map(|token| token.text.as_str());
    let english = clues().filter(|word| Tongue::of([*word]).may_be_english()).count();
    let foreign = clues().count() - english;

    let is_unlike_english = |(words, english): &(Range<usize>, &str)| {
        tokens[words.start].text.get(..SHARED_LETTERS) != english.get(..SHARED_LETTERS)
    };
    match (english, foreign) {
        (0, 0) => find(tokens).iter().any(is_unlike_english),
        _ => !Tongue::of(clues()).may_be_english() || foreign > 0 && foreign >= english,
    }
}
