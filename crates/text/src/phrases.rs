//! Finds listed phrases in a text, by whole words in any script and whatever their case or accents.

use std::collections::HashMap;
use std::ops::Range;

use foldhash::fast::RandomState;

use crate::terms::{self, Kind};

/// The most words that `…` stands for, which keeps a search linear.
const MAX_GAP: usize = 8;

/// A folded word, or one character of a script without spaces.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Token {
    pub text: String,
    pub range: Range<usize>,
    pub is_character: bool,
    /// A function word, such as `the`.
    pub stop: bool,
    /// It comes first, or after a comma or a stronger mark.
    pub opens_clause: bool,
}

pub fn tokens(text: &str) -> Vec<Token> {
    let (mut tokens, mut position) = (Vec::<Token>::new(), None);
    terms::each(text, |term| {
        let is_token = matches!(term.kind, Kind::Word | Kind::Character);
        if is_token && position.replace(term.position) != Some(term.position) {
            let gap = tokens.last().map(|last| text.get(last.range.end..term.range.start));
            tokens.push(Token {
                text: term.text.to_owned(),
                is_character: term.kind == Kind::Character,
                stop: term.stop,
                opens_clause: gap.is_none_or(|gap| gap.is_some_and(parts_clauses)),
                range: term.range,
            });
        }
    });
    tokens
}

fn parts_clauses(gap: &str) -> bool {
    gap.ends_with(' ') && gap.contains(['.', ':', '-', ']'])
        || gap.contains(|mark| ",;?!—–\n，。；：？！¿¡".contains(mark))
}

/// Whether a clause ends before the token at `at`. Also true just past the last token.
pub fn is_boundary(tokens: &[Token], at: usize) -> bool {
    tokens.get(at).is_none_or(|token| token.opens_clause)
}

/// Phrases, each with a value.
pub struct Phrases<T> {
    by_first_word: HashMap<String, Vec<(Pattern, T)>, RandomState>,
    /// Those whose first word has a wildcard, by the letters before it.
    by_prefix: HashMap<String, Vec<(Pattern, T)>, RandomState>,
    longest_prefix: usize,
}

impl<T> Default for Phrases<T> {
    fn default() -> Self {
        Self { by_first_word: HashMap::default(), by_prefix: HashMap::default(), longest_prefix: 0 }
    }
}

impl<T: Copy> Phrases<T> {
    /// Adds a phrase as it is written.
    pub fn add(&mut self, phrase: &str, value: T) {
        self.insert(Pattern(words(phrase).collect()), value);
    }

    /// Adds the patterns between commas. In one, `*` stands for any letters of a word, `…` for a
    /// few words or none, `^` before a word for the start of a clause, and `$` after it for the end.
    pub fn add_list(&mut self, list: &str, value: T) {
        list.split(',').for_each(|pattern| self.insert(Pattern::parse(pattern), value));
    }

    fn insert(&mut self, pattern: Pattern, value: T) {
        let listed = match pattern.0.iter().find(|part| !matches!(part, Part::Boundary)) {
            Some(Part::Word(word)) => self.by_first_word.entry(word.clone()),
            Some(Part::Wildcard { prefix, .. }) => {
                self.longest_prefix = self.longest_prefix.max(prefix.len());
                self.by_prefix.entry(prefix.clone())
            }
            _ => return,
        };
        listed.or_default().push((pattern, value));
    }

    /// The phrase that the tokens begin with: its length in tokens, and its value. Of several the
    /// longest wins, then the one that spells out most, then the one added first.
    pub fn opening(&self, tokens: &[Token]) -> Option<(usize, T)> {
        let first = &tokens.first()?.text;
        let prefixes = (0..=self.longest_prefix).filter_map(|end| first.get(..end));
        let listed = self.by_first_word.get(first).into_iter();
        let listed = listed.chain(prefixes.filter_map(|prefix| self.by_prefix.get(prefix)));
        let found = listed.flatten().filter_map(|(pattern, value)| {
            Some((matched(&pattern.0, tokens, 0)?, pattern.weight(), *value))
        });
        let best = found.rev().max_by_key(|(length, weight, _)| (*length, *weight));
        best.map(|(length, _, value)| (length, value))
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

struct Pattern(Vec<Part>);

enum Part {
    Word(String),
    Wildcard { prefix: String, suffix: String },
    Gap,
    Boundary,
}

impl Pattern {
    fn parse(pattern: &str) -> Self {
        let mut parts = Vec::new();
        for written in pattern.split_whitespace() {
            parts.extend(written.starts_with('^').then_some(Part::Boundary));
            let word = written.trim_matches(['^', '$']);
            match word.split_once('*') {
                _ if word == "…" => parts.push(Part::Gap),
                Some((prefix, suffix)) => parts.push(Part::Wildcard {
                    prefix: terms::fold(prefix),
                    suffix: terms::fold(suffix),
                }),
                None => parts.extend(words(word)),
            }
            parts.extend(written.ends_with('$').then_some(Part::Boundary));
        }
        Self(parts)
    }

    /// How much it spells out.
    fn weight(&self) -> usize {
        let weight = |part: &Part| match part {
            Part::Word(word) => word.len() + 1,
            Part::Wildcard { prefix, suffix } => prefix.len() + suffix.len(),
            Part::Boundary => 1,
            Part::Gap => 0,
        };
        self.0.iter().map(weight).sum()
    }
}

fn words(phrase: &str) -> impl Iterator<Item = Part> {
    tokens(phrase).into_iter().map(|token| Part::Word(token.text))
}

/// Where the parts end, if they match the tokens from `at` on.
fn matched(parts: &[Part], tokens: &[Token], at: usize) -> Option<usize> {
    let Some((part, rest)) = parts.split_first() else { return Some(at) };
    let text = tokens.get(at).map(|token| &*token.text);
    let next = match part {
        Part::Gap => {
            return (at..=tokens.len().min(at + MAX_GAP)).find_map(|at| matched(rest, tokens, at));
        }
        Part::Boundary => is_boundary(tokens, at).then_some(at),
        Part::Word(word) => (text? == word).then_some(at + 1),
        Part::Wildcard { prefix, suffix } => {
            text?.strip_prefix(prefix)?.ends_with(suffix).then_some(at + 1)
        }
    };
    matched(rest, tokens, next?)
}

/// Declares an enum of cues. Each is the section of that name in all of the bundled `files`.
///
/// A section's lines are patterns as [`Phrases::add_list`] reads them. A line that starts with `!`
/// lists exceptions, which win where they are longer or spell out more.
#[macro_export]
macro_rules! cues {
    ($visibility:vis enum $name:ident in $files:path { $($(#[$doc:meta])* $cue:ident = $section:literal,)+ }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        $visibility enum $name {
            $($(#[$doc])* $cue,)+
        }

        impl $name {
            const SECTIONS: &[&str] = &[$($section),+];

            /// The number of tokens that the cue takes, if one stands at `at`.
            pub fn at(self, tokens: &[$crate::phrases::Token], at: usize) -> Option<usize> {
                let (length, counts) = self.phrases().opening(tokens.get(at..)?)?;
                counts.then_some(length)
            }

            /// Its lines in all files.
            pub(crate) fn lines(self) -> impl Iterator<Item = &'static str> {
                let name = Self::SECTIONS[self as usize];
                $files.into_iter().flat_map(move |file| $crate::phrases::section(file, name))
            }

            /// Read when first needed, since a turn needs few of them. Exceptions are `false`.
            fn phrases(self) -> &'static $crate::phrases::Phrases<bool> {
                use {$crate::phrases::Phrases, std::sync::OnceLock};
                static ALL: [OnceLock<Phrases<bool>>; $name::SECTIONS.len()] =
                    [const { OnceLock::new() }; _];
                ALL[self as usize].get_or_init(|| {
                    let mut phrases = Phrases::default();
                    for line in self.lines() {
                        phrases.add_list(line.trim_start_matches('!'), !line.starts_with('!'));
                    }
                    phrases
                })
            }
        }

        #[test]
        fn every_cue_has_lines_and_every_line_a_cue() {
            let lines = [$($name::$cue),+].map(|cue| cue.lines().count());
            let written = $files.into_iter().flat_map(str::lines);
            let written = written.filter(|line| !line.is_empty() && !line.starts_with(['#', '[']));
            assert!(!lines.contains(&0) && written.count() == lines.iter().sum::<usize>());
        }
    };
}

/// The lines under `[name]` in a bundled list, up to the next empty one.
pub fn section<'a>(list: &'a str, name: &'a str) -> impl Iterator<Item = &'a str> {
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

    #[test]
    fn a_pattern_can_skip_words_and_hold_to_the_edges_of_a_clause() {
        let mut phrases = Phrases::default();
        phrases.add_list("^use … ^not, again$", 'a');
        phrases.add_list("always *s", 'b');
        phrases.add_list("always *ss", 'c');
        let found =
            |text| -> String { phrases.find(&tokens(text)).iter().map(|it| it.1).collect() };

        assert_eq!(found("So, use pnpm here, not npm. Try again."), "aa");
        assert_eq!(found("We use pnpm, not npm. Use it or not, and again it hangs."), "");
        assert_eq!(found("always fails, always pass"), "bc");
    }

    #[test]
    fn a_phrase_from_a_user_has_no_wildcards() {
        let mut phrases = Phrases::default();
        phrases.add("^a*", ());

        assert_eq!(phrases.find(&tokens("an a")), [(1..2, ())]);
    }
}
