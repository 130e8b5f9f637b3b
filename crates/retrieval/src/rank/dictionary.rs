//! Words that the visible documents hold: near spellings, longer forms and compounds.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::OnceLock;

use clew_text::terms::{STEM_MARK, fold, stem};
use tantivy::Term;
use tantivy::query::FuzzyTermQuery;
use tantivy::schema::Field;
use tantivy_fst::{Automaton, IntoStreamer, Streamer};

use super::view::or_nothing;
use super::{LongWords, Pattern, View};
use crate::index::{Locations, TextField, Vocabulary};

const MOST_WORDS: usize = 64;
/// A shorter word is one slip away from too many others.
const ONE_SLIP_FROM_LETTERS: usize = 4;
const TWO_SLIPS_FROM_LETTERS: usize = 8;
const MOST_LETTERS: usize = 40;
const SHORTEST_COMPOUND: usize = 8;
/// What a compound has beside the word that is looked for. Less than this is only an ending.
const SHORTEST_REST: usize = 3;

impl View<'_> {
    /// The word that was probably meant, folded; `None` if this one occurs in any form, or if
    /// nothing is near. The fewest slips win, and then the commonest word.
    pub fn correct(&self, word: &str) -> Option<String> {
        let word = fold(word);
        let slips = match word.chars().count() {
            _ if !word.chars().all(char::is_alphabetic) => return None,
            ONE_SLIP_FROM_LETTERS..TWO_SLIPS_FROM_LETTERS => 1,
            TWO_SLIPS_FROM_LETTERS..=MOST_LETTERS => 2,
            _ => return None,
        };
        if self.occurs(&Pattern::raw(&format!("{STEM_MARK}{}", stem(&word)))) {
            return None;
        }
        let term = Term::from_field_text(Field::from_field_id(0), &word);
        (1..=slips).find_map(|slips| {
            let near = FuzzyTermQuery::new(term.clone(), slips, true).automaton().ok()?;
            let words = self.visible_words(&[], |words, found| words.each(&near, found));
            words.into_iter().min_by_key(|word| Reverse(self.count(&Pattern::raw(word))))
        })
    }

    /// The shortest words that begin with the folded text, and that `keep` accepts.
    pub fn words_starting(&self, prefix: &str, keep: impl Fn(&str) -> bool) -> Vec<String> {
        self.visible_words(&[], |words, found| {
            words.each(&Letters { prefix, only_latin: false }, &mut |word| {
                if keep(word) {
                    found(word);
                }
            })
        })
    }

    /// The shortest words of Latin letters that join the folded word to another.
    ///
    /// The first call reads the whole dictionary of each field with a weight, so leave out those
    /// that hold no prose.
    pub fn compounds_of(&self, part: &str, field_weights: &[f32]) -> Vec<String> {
        if part.is_empty() || !part.bytes().all(|byte| byte.is_ascii_lowercase()) {
            return Vec::new();
        }
        self.visible_words(field_weights, |words, found| {
            for word in words.long_ones()?.containing(part) {
                if word.len() >= part.len() + SHORTEST_REST && words.has(word) {
                    found(word);
                }
            }
            Ok(())
        })
    }

    /// Dictionaries also list the words of hidden and deleted documents, so each is checked.
    fn visible_words(
        &self,
        field_weights: &[f32],
        list: impl Fn(Dictionary, &mut dyn FnMut(&str)) -> tantivy::Result<()>,
    ) -> Vec<String> {
        let mut words = BTreeSet::new();
        or_nothing(self.snapshot.reading(|| {
            let mut found = |word: &str| _ = words.insert((word.len(), word.to_owned()));
            let fields = || self.fields(field_weights).map(|(field, _)| field);
            if let Some(vocabulary) = &self.vocabulary {
                list(Dictionary::Shared(vocabulary, Locations::of_fields(fields())), &mut found)?;
            }
            for (_, segment) in self.snapshot.segments().filter(|it| self.number_of(it.1).is_none())
            {
                for field in fields() {
                    list(Dictionary::Own(&segment.content.fields[field]), &mut found)?;
                }
            }
            Ok(())
        }));
        let words = words.into_iter().map(|(_, word)| word);
        words.filter(|word| self.occurs(&Pattern::raw(word))).take(MOST_WORDS).collect()
    }
}

#[derive(Clone, Copy)]
enum Dictionary<'a> {
    /// Of one field of one segment.
    Own(&'a TextField),
    /// Of these fields of many segments.
    Shared(&'a Vocabulary, Locations),
}

impl<'a> Dictionary<'a> {
    fn each<A: Automaton<State: Clone>>(
        self,
        automaton: &A,
        found: &mut dyn FnMut(&str),
    ) -> tantivy::Result<()> {
        let (vocabulary, wanted) = match self {
            Self::Own(field) => return each_word(field, automaton, found),
            Self::Shared(vocabulary, wanted) => (vocabulary, wanted),
        };
        let mut words = vocabulary.words.search(automaton).into_stream();
        while let Some((word, bits)) = words.next() {
            if wanted.meet(Locations(bits)) {
                found(&String::from_utf8_lossy(word));
            }
        }
        Ok(())
    }

    /// The words that could be compounds. Searching them is far quicker than walking the
    /// dictionary again. A shared one is of all fields: see [`Self::has`].
    fn long_ones(self) -> tantivy::Result<&'a LongWords> {
        let (kept, whole): (&OnceLock<_>, _) = match self {
            Self::Own(field) => (&field.long_words, self),
            Self::Shared(all, _) => (&all.long_words, Self::Shared(all, Locations::ANYWHERE)),
        };
        if let Some(list) = kept.get() {
            return Ok(list);
        }
        let mut list = LongWords::default();
        whole.each(&Letters { prefix: "", only_latin: true }, &mut |word| {
            if word.len() >= SHORTEST_COMPOUND {
                list.add(word);
            }
        })?;
        Ok(kept.get_or_init(|| list))
    }

    /// Whether one of its long words is in the fields that were asked for.
    fn has(self, long_word: &str) -> bool {
        match self {
            Self::Own(_) => true,
            Self::Shared(all, wanted) => wanted.meet(all.locations([long_word])),
        }
    }
}

pub(crate) fn each_word<A: Automaton<State: Clone>>(
    field: &TextField,
    automaton: &A,
    found: &mut dyn FnMut(&str),
) -> tantivy::Result<()> {
    let mut terms = field.terms.terms().search(automaton).into_stream()?;
    while terms.advance() {
        let term = String::from_utf8_lossy(terms.key());
        if term.chars().all(char::is_alphabetic) {
            found(&term);
        }
    }
    Ok(())
}

/// Accepts a prefix and then letters. It gives up at the first digit or sign, and so skips the
/// ids, paths and stems that make up most of a dictionary.
pub(crate) struct Letters<'a> {
    prefix: &'a str,
    only_latin: bool,
}

impl Letters<'_> {
    pub const ANY: Self = Self { prefix: "", only_latin: false };
}

impl Automaton for Letters<'_> {
    /// How many bytes have been accepted, if all were.
    type State = Option<usize>;

    fn start(&self) -> Self::State {
        Some(0)
    }

    fn is_match(&self, state: &Self::State) -> bool {
        state.is_some_and(|read| read >= self.prefix.len())
    }

    fn can_match(&self, state: &Self::State) -> bool {
        state.is_some()
    }

    fn accept(&self, state: &Self::State, byte: u8) -> Self::State {
        let is_letter = byte.is_ascii_lowercase() || !(self.only_latin || byte.is_ascii());
        let fits = self.prefix.as_bytes().get((*state)?).map_or(is_letter, |next| *next == byte);
        state.filter(|_| fits).map(|read| read + 1)
    }
}
