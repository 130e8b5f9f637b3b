//! What to look for. No text is a syntax error here: operators are the caller's to parse.

use std::collections::HashSet;

use clew_text::terms::{Kind, STEM_MARK, Term, fold, terms};

use crate::names::{self, Seal};
use crate::stems;

/// A pasted page is searched by its first terms alone.
const MOST_CLAUSES: usize = 256;
/// One character of a script without spaces says much less than a pair.
const CHARACTER_WEIGHT: f32 = 0.25;

/// Something that a text can hold, in any of these shapes.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Pattern(pub(super) Vec<Shape>);

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Shape {
    Term(String),
    Prefix(String),
    /// Terms with their distance from the first.
    Phrase(Vec<(u32, String)>),
    /// A prefix that reaches into a sealed name: the name's first words, and the starts of the
    /// terms that must stand at these distances. Other terms may begin with `prefix` too.
    NameStart {
        prefix: String,
        words: Vec<(u32, String)>,
        starts: Vec<(u32, String)>,
    },
}

/// One thing asked for, in all the ways it may be written. They share one rarity, and each
/// occurrence counts as much as the number beside its pattern.
#[derive(Debug, Clone, PartialEq)]
pub struct Clause {
    pub weight: f32,
    pub any_of: Vec<(Pattern, f32)>,
}

/// Clauses whose BM25F scores are added up. A document need not hold all of them.
#[derive(Debug, Clone, PartialEq)]
pub struct Query {
    pub clauses: Vec<Clause>,
    /// In the order of the layout. A field without a weight counts 1; one with 0 is not read.
    pub field_weights: Vec<f32>,
    /// How much repeating a term keeps adding.
    pub k1: f32,
    /// How much a long text is marked down, from 0 to 1.
    pub b: f32,
}

impl Pattern {
    /// A term that the analyzer gave.
    pub fn term(term: &Term) -> Self {
        Self::raw(&term.text)
    }

    /// A term by its text: folded, and marked if it is a stem.
    pub fn raw(term: &str) -> Self {
        if names::is_sealed(term) {
            let terms = [words_of(term), vec![(0, Seal::of(term).term())]].concat();
            return Self(vec![Shape::Phrase(terms)]);
        }
        Self(stems::words_implying(term).chain([term.to_owned()]).map(Shape::Term).collect())
    }

    /// Any word or identifier that begins with the text.
    pub fn prefix(text: &str) -> Self {
        match fold(text).trim_start_matches(STEM_MARK) {
            "" => Self(Vec::new()),
            prefix if names::begins_one(prefix) => {
                let mut words = words_of(prefix);
                let unfinished = words.pop_if(|_| names::is_sealed(prefix));
                let starts = [(0, names::seal_mark())].into_iter().chain(unfinished).collect();
                Self(vec![Shape::NameStart { prefix: prefix.to_owned(), words, starts }])
            }
            prefix => Self(vec![Shape::Prefix(prefix.to_owned())]),
        }
    }

    /// The text's words, next to each other and in order, whatever their case or punctuation.
    pub fn phrase(text: &str) -> Self {
        let mut found = terms(text);
        let whole = found.iter().find(|term| term.kind == Kind::Whole).map(Self::term);
        found.retain(|term| matches!(term.kind, Kind::Word | Kind::Character));
        found.dedup_by_key(|term| term.position);
        match found.as_slice() {
            // Without its punctuation, `C++` would be any `c`.
            [only] => whole.unwrap_or_else(|| Self::term(only)),
            _ => {
                let terms = found.into_iter().map(|term| (term.position, term.text));
                Self(vec![Shape::Phrase(terms.collect())])
            }
        }
    }
}

fn words_of(name: &str) -> Vec<(u32, String)> {
    let words = terms(name).into_iter().filter(|term| term.kind == Kind::Word);
    words.map(|word| (word.position, word.text)).collect()
}

impl From<Pattern> for Clause {
    fn from(pattern: Pattern) -> Self {
        Self { weight: 1.0, any_of: vec![(pattern, 1.0)] }
    }
}

impl Query {
    /// Asks for each distinct stem, identifier and character pair. Function words count only if
    /// the text has nothing else.
    pub fn of(text: &str) -> Self {
        let mut found = terms(text);
        found.retain(|term| !matches!(term.kind, Kind::Word | Kind::Part));
        if found.iter().any(|term| !term.stop) {
            found.retain(|term| !term.stop);
        }
        let mut seen = HashSet::new();
        found.retain(|term| seen.insert(term.text.clone()));
        let spellings = found.chunk_by(|a, b| (a.kind, &a.range) == (b.kind, &b.range));
        let clause = |spellings: &[Term]| Clause {
            weight: if spellings[0].kind == Kind::Character { CHARACTER_WEIGHT } else { 1.0 },
            any_of: spellings.iter().map(|term| (Pattern::term(term), 1.0)).collect(),
        };
        Self { clauses: spellings.take(MOST_CLAUSES).map(clause).collect(), ..Self::default() }
    }
}

impl Default for Query {
    fn default() -> Self {
        Self { clauses: Vec::new(), field_weights: Vec::new(), k1: 1.2, b: 0.75 }
    }
}
