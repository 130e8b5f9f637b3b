//! Finding listed phrases in a text, by whole words in any script.

use std::collections::HashMap;
use std::ops::Range;

use clew_text::terms::{Kind, terms};

/// A folded word, or one character of a script without spaces.
#[derive(Clone, Debug)]
pub(super) struct Token {
    pub text: String,
    pub range: Range<usize>,
    pub is_character: bool,
    pub stop: bool,
}

pub(super) fn tokens(text: &str) -> Vec<Token> {
    let mut found = terms(text);
    found.retain(|term| matches!(term.kind, Kind::Word | Kind::Character));
    found.dedup_by_key(|term| term.position);
    let token = |term: clew_text::terms::Term| Token {
        is_character: term.kind == Kind::Character,
        text: term.text,
        range: term.range,
        stop: term.stop,
    };
    found.into_iter().map(token).collect()
}

/// Phrases, each with a value.
pub(super) struct Phrases<T> {
    /// By first word, with the words that must follow.
    whole: HashMap<String, Vec<(Vec<String>, T)>>,
    beginnings: HashMap<String, T>,
}

impl<T> Default for Phrases<T> {
    fn default() -> Self {
        Self { whole: HashMap::new(), beginnings: HashMap::new() }
    }
}

impl<T: Copy> Phrases<T> {
    pub fn add(&mut self, phrase: &str, value: T) {
        let mut words = tokens(phrase).into_iter().map(|token| token.text);
        if let Some(first) = words.next() {
            self.whole.entry(first).or_default().push((words.collect(), value));
        }
    }

    /// Adds the phrases between commas. A single word that ends in `*` matches with any ending.
    pub fn add_list(&mut self, list: &str, value: T) {
        for phrase in list.split(',') {
            match tokens(phrase).as_slice() {
                [word] if phrase.ends_with('*') => {
                    self.beginnings.insert(word.text.clone(), value);
                }
                _ => self.add(phrase, value),
            }
        }
    }

    /// The longest phrase that the tokens begin with: its length in tokens, and its value.
    pub fn opening(&self, tokens: &[Token]) -> Option<(usize, T)> {
        let (first, rest) = tokens.split_first()?;
        let follows = |words: &[String]| {
            words.len() <= rest.len() && words.iter().zip(rest).all(|(word, it)| *word == it.text)
        };
        let listed = self.whole.get(&first.text).into_iter().flatten().rev();
        let longest =
            listed.filter(|(words, _)| follows(words)).max_by_key(|(words, _)| words.len());
        longest.map(|(words, value)| (words.len() + 1, *value)).or_else(|| {
            let ends = first.text.char_indices().map(|(at, letter)| at + letter.len_utf8()).rev();
            let mut beginnings = ends.filter_map(|end| self.beginnings.get(&first.text[..end]));
            beginnings.next().map(|value| (1, *value))
        })
    }

    /// Every phrase in the tokens, without overlaps.
    pub fn find(&self, tokens: &[Token]) -> Vec<(Range<usize>, T)> {
        let (mut found, mut at) = (Vec::new(), 0);
        while at < tokens.len() {
            let opening = self.opening(&tokens[at..]);
            found.extend(opening.map(|(length, value)| (at..at + length, value)));
            at += opening.map_or(1, |(length, _)| length);
        }
        found
    }
}

/// The lines under `[name]` in one of the bundled lists.
pub(super) fn section<'a>(list: &'a str, name: &'a str) -> impl Iterator<Item = &'a str> {
    let lines = list.lines().skip_while(move |line| {
        line.strip_prefix('[').and_then(|it| it.strip_suffix(']')) != Some(name)
    });
    lines.skip(1).take_while(|line| !line.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn phrases_match_whole_words_and_the_longest_wins() {
        let mut phrases = Phrases::default();
        phrases.add_list("ui, 计划, prüf*", 1);
        phrases.add_list("ui kit", 2);

        let found = phrases.find(&tokens("Build a UI kit 的计划, Prüfung"));

        assert_eq!(found, [(2..4, 2), (5..7, 1), (7..8, 1)]);
    }
}
