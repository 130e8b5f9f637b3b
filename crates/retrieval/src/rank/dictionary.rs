//! Words that the visible documents hold: near spellings, longer forms and compounds.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use clew_text::terms::{STEM_MARK, fold, stem};
use tantivy::Term;
use tantivy::query::FuzzyTermQuery;
use tantivy::schema::Field;
use tantivy_fst::Automaton;

use super::view::or_nothing;
use super::{Pattern, View};

const MOST_WORDS: usize = 64;
/// A shorter word is one slip away from too many others.
const ONE_SLIP_FROM_LETTERS: usize = 4;
const TWO_SLIPS_FROM_LETTERS: usize = 8;
const MOST_LETTERS: usize = 40;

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
        if self.count(&Pattern::raw(&format!("{STEM_MARK}{}", stem(&word)))) > 0 {
            return None;
        }
        let term = Term::from_field_text(Field::from_field_id(0), &word);
        (1..=slips).find_map(|slips| {
            let near = FuzzyTermQuery::new(term.clone(), slips, true).automaton().ok()?;
            self.words_accepted_by(&near).into_iter().next()
        })
    }

    /// The commonest words that begin with the folded text.
    pub fn words_starting(&self, prefix: &str) -> Vec<String> {
        self.words_accepted_by(&Holding { text: prefix.as_bytes(), anywhere: false })
    }

    /// The commonest words that hold the folded text, after any unaccented Latin letters.
    pub fn words_containing(&self, text: &str) -> Vec<String> {
        self.words_accepted_by(&Holding { text: text.as_bytes(), anywhere: true })
    }

    fn words_accepted_by<A: Automaton<State: Clone>>(&self, automaton: &A) -> Vec<String> {
        // The dictionaries also count hidden and deleted documents, so their counts only say
        // which words to try first.
        let mut rough: Vec<_> = or_nothing(self.rough_counts(automaton)).into_iter().collect();
        rough.sort_by_key(|(_, count)| Reverse(*count));
        let counted =
            rough.into_iter().map(|(word, _)| (Reverse(self.count(&Pattern::raw(&word))), word));
        let mut words: Vec<_> = counted.filter(|(count, _)| count.0 > 0).take(MOST_WORDS).collect();
        words.sort();
        words.into_iter().map(|(_, word)| word).collect()
    }

    fn rough_counts<A: Automaton<State: Clone>>(
        &self,
        automaton: &A,
    ) -> crate::Result<BTreeMap<String, u32>> {
        self.snapshot.reading(|| {
            let mut counts = BTreeMap::new();
            for field in self.snapshot.segments().flat_map(|(_, segment)| &segment.content.fields) {
                let mut terms = field.terms.terms().search(automaton).into_stream()?;
                while let Some((term, postings)) = terms.next() {
                    let term = String::from_utf8_lossy(term);
                    if term.chars().all(char::is_alphabetic) {
                        *counts.entry(term.into_owned()).or_default() += postings.doc_freq;
                    }
                }
            }
            Ok(counts)
        })
    }
}

/// Accepts words that hold a text. It gives up at the first digit or sign, and so skips the ids,
/// paths and stems that make up most of a dictionary.
struct Holding<'a> {
    text: &'a [u8],
    anywhere: bool,
}

impl Automaton for Holding<'_> {
    /// Bit `n` says that the word so far ends in the text's first `n` bytes.
    type State = u128;

    fn start(&self) -> u128 {
        u128::from((1..u128::BITS as usize).contains(&self.text.len()))
    }

    fn is_match(&self, state: &u128) -> bool {
        *state != 0 && state >> self.text.len() != 0
    }

    fn can_match(&self, state: &u128) -> bool {
        *state != 0
    }

    fn accept(&self, state: &u128, byte: u8) -> u128 {
        if self.is_match(state) {
            return if byte.is_ascii_lowercase() || !byte.is_ascii() { *state } else { 0 };
        }
        let mut next = u128::from(self.anywhere && state & 1 == 1 && byte.is_ascii_lowercase());
        let mut open = *state;
        while open != 0 {
            let matched = open.trailing_zeros();
            next |= u128::from(self.text[matched as usize] == byte) << (matched + 1);
            open &= open - 1;
        }
        next
    }
}
