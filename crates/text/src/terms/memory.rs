//! The terms of the words seen before. Stemming a word takes far longer than looking it up.

use std::collections::HashMap;
use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::{fast, quality};

use super::Kind;
use super::word::{Derived, derive};

const KINDS: [Kind; 3] = [Kind::Word, Kind::Stem, Kind::Part];
const STOP: u8 = 4;

/// All terms lie in one string, so that a word costs few cache misses and no allocation.
pub(super) struct Memory {
    /// By the hash of the word.
    places: HashMap<u64, Range<u32>, fast::RandomState>,
    hasher: quality::RandomState,
    /// For each term: its kind, start, end and length as one character each, and then its text.
    packed: String,
    most_words: usize,
}

impl Memory {
    pub fn new(most_words: usize) -> Self {
        let (places, hasher, packed) = Default::default();
        Self { places, hasher, packed, most_words }
    }

    #[inline]
    pub fn each_term(&mut self, word: &str, mut emit: impl FnMut(Derived)) {
        // Ids and hashes seldom return, and would push the real words out.
        let may_return =
            || word.len() <= 4 || word.len() <= 40 && !word.bytes().any(|it| it.is_ascii_digit());
        let hash = self.hasher.hash_one(word);
        let place = match self.places.get(&hash) {
            Some(place) => place.clone(),
            None if may_return() => self.learn(word, hash),
            None => return derive(word, emit),
        };
        let mut packed = &self.packed[place.start as usize..place.end as usize];
        while let Some(term) = unpack(&mut packed) {
            emit(term);
        }
    }

    fn learn(&mut self, word: &str, hash: u64) -> Range<u32> {
        if self.places.len() >= self.most_words || self.packed.len() > u32::MAX as usize / 2 {
            self.places.clear();
            self.packed.clear();
        }
        let start = self.packed.len() as u32;
        derive(word, |term| pack(&term, &mut self.packed));
        let place = start..self.packed.len() as u32;
        self.places.insert(hash, place.clone());
        place
    }
}

fn pack(term: &Derived, packed: &mut String) {
    let kind = KINDS.iter().position(|kind| *kind == term.kind).unwrap_or_default();
    let marks = kind | usize::from(if term.stop { STOP } else { 0 });
    let numbers = [marks, term.range.start, term.range.end, term.text.len()];
    packed.extend(numbers.map(|it| char::from_u32(it as u32).expect("words are short")));
    packed.push_str(term.text);
}

#[inline]
fn unpack<'a>(packed: &mut &'a str) -> Option<Derived<'a>> {
    let mut rest = packed.chars();
    let mut number = || rest.next().map(|it| it as usize);
    let (marks, range, length) = (number()? as u8, number()?..number()?, number()?);
    let text;
    (text, *packed) = rest.as_str().split_at(length);
    Some(Derived { text, kind: KINDS[usize::from(marks & !STOP)], range, stop: marks & STOP != 0 })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remembered_word_gives_the_terms_that_it_first_gave() {
        let describe = |it: Derived| format!("{:?}", (it.text, it.kind, it.range, it.stop));
        // The last one folds to more than 127 bytes.
        let words = ["The", "Müllers", "parseHTTPResponse", "красные", &"\u{fdfa}".repeat(13)];
        let mut memory = Memory::new(3);

        for word in words.iter().flat_map(|word| [word; 2]) {
            let (mut derived, mut remembered) = (Vec::new(), Vec::new());
            derive(word, |term| derived.push(describe(term)));
            memory.each_term(word, |term| remembered.push(describe(term)));
            assert_eq!(remembered, derived);
        }
    }
}
