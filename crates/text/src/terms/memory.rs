//! The terms of the words seen before. Stemming a word takes far longer than looking it up.
//!
//! A look-up mostly waits for main memory, so the usual word is answered from a single slot.

use std::hash::BuildHasher;

use foldhash::quality::RandomState;

use super::word::{Derived, derive};
use super::{Kind, STEM_MARK};

const KINDS: [Kind; 3] = [Kind::Word, Kind::Stem, Kind::Part];
const STOP: u8 = 4;
/// A word can be in any slot of one bucket.
const WAYS: usize = 4;
/// A slot's low bits hold an [`Entry`], and the others are those of the word's hash.
const ENTRY_BITS: u32 = 25;
const ENTRY_MASK: u64 = (1 << ENTRY_BITS) - 1;
const LISTED: u64 = 1 << (ENTRY_BITS - 1);
const LIST_BYTES_PER_SLOT: usize = 24;

pub(super) struct Memory {
    buckets: Vec<[u64; WAYS]>,
    hasher: RandomState,
    /// For each listed word the number of its terms, and for each of those: its kind, start, end
    /// and length as one character each, and then its text.
    list: String,
    buffer: String,
}

#[derive(Clone, Copy)]
enum Entry {
    /// The terms are the word in lower case, and a stem of its first letters and perhaps one more.
    Usual { kept: u8, added: u8, stop: bool },
    /// The terms are at this place in the list.
    Listed(usize),
}

impl Memory {
    pub fn new(most_words: usize) -> Self {
        let buckets = vec![[0; WAYS]; most_words.div_ceil(WAYS).next_power_of_two()];
        let (hasher, list, buffer) = Default::default();
        Self { buckets, hasher, list, buffer }
    }

    #[inline]
    pub fn each_term(&mut self, word: &str, mut emit: impl FnMut(Derived)) {
        // Ids and hashes seldom return, and would push the real words out.
        if word.len() > 40 || word.len() > 4 && word.bytes().any(|it| it.is_ascii_digit()) {
            return derive(word, emit);
        }
        let hash = self.hasher.hash_one(word);
        let bucket = hash as usize & (self.buckets.len() - 1);
        let tag = (hash | 1 << ENTRY_BITS) & !ENTRY_MASK;
        let slot = self.buckets[bucket].iter().find(|slot| *slot & !ENTRY_MASK == tag);
        match slot.copied().map_or_else(|| self.learn(word, bucket, tag), Entry::from_bits) {
            Entry::Usual { kept, added, stop } => {
                let (stem, range) = (&mut self.buffer, 0..word.len());
                stem.clear();
                stem.push(STEM_MARK);
                stem.push_str(word);
                stem.make_ascii_lowercase();
                emit(Derived { text: &stem[1..], kind: Kind::Word, range: range.clone(), stop });
                stem.truncate(1 + usize::from(kept));
                stem.extend((added != 0).then_some(char::from(added)));
                emit(Derived { text: stem, kind: Kind::Stem, range, stop });
            }
            Entry::Listed(start) => unpack(&self.list[start..]).for_each(emit),
        }
    }

    /// The bucket's oldest word makes room.
    #[cold]
    fn learn(&mut self, word: &str, bucket: usize, tag: u64) -> Entry {
        let room = (self.buckets.len() * WAYS * LIST_BYTES_PER_SLOT).min(LISTED as usize);
        if self.list.len() >= room {
            self.buckets.fill([0; WAYS]);
            self.list.clear();
        }
        let start = self.list.len();
        pack(word, &mut self.list);
        let usual = Entry::usual(word, unpack(&self.list[start..]));
        let entry = usual.inspect(|_| self.list.truncate(start)).unwrap_or(Entry::Listed(start));
        self.buckets[bucket].rotate_right(1);
        self.buckets[bucket][0] = tag | entry.bits();
        entry
    }
}

impl Entry {
    fn usual<'a>(word: &str, mut terms: impl Iterator<Item = Derived<'a>>) -> Option<Self> {
        let (folded, stem, None) = (terms.next()?, terms.next()?, terms.next()) else {
            return None;
        };
        let is_plain = word.is_ascii() && folded.text.eq_ignore_ascii_case(word);
        let stem = stem.text.strip_prefix(STEM_MARK).filter(|_| is_plain)?.as_bytes();
        let kept = folded.text.bytes().zip(stem).take_while(|(one, other)| one == *other).count();
        let added = match stem[kept..] {
            [] => 0,
            [letter] => letter,
            _ => return None,
        };
        Some(Self::Usual { kept: kept as u8, added, stop: folded.stop })
    }

    fn bits(self) -> u64 {
        match self {
            Self::Usual { kept, added, stop } => {
                u32::from_le_bytes([kept, added, stop.into(), 0]).into()
            }
            Self::Listed(start) => LISTED | start as u64,
        }
    }

    #[inline]
    fn from_bits(slot: u64) -> Self {
        let [kept, added, stop, ..] = slot.to_le_bytes();
        match slot & LISTED {
            0 => Self::Usual { kept, added, stop: stop != 0 },
            _ => Self::Listed((slot & (LISTED - 1)) as usize),
        }
    }
}

fn pack(word: &str, list: &mut String) {
    let as_char = |number: usize| char::from_u32(number as u32).expect("words are short");
    let (start, mut count) = (list.len(), 0);
    derive(word, |term| {
        let kind = KINDS.iter().position(|kind| *kind == term.kind).unwrap_or_default();
        let marks = kind | usize::from(if term.stop { STOP } else { 0 });
        list.extend([marks, term.range.start, term.range.end, term.text.len()].map(as_char));
        list.push_str(term.text);
        count += 1;
    });
    list.insert(start, as_char(count));
}

#[inline]
fn unpack(list: &str) -> impl Iterator<Item = Derived<'_>> {
    let mut rest = list.chars();
    (0..rest.next().map_or(0, u32::from)).map_while(move |_| {
        let mut number = || rest.next().map(|it| it as usize);
        let (marks, range, length) = (number()? as u8, number()?..number()?, number()?);
        let (text, after) = rest.as_str().split_at(length);
        rest = after.chars();
        let (kind, stop) = (KINDS[usize::from(marks & !STOP)], marks & STOP != 0);
        Some(Derived { text, kind, range, stop })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remembered_word_gives_the_terms_that_it_first_gave() {
        let describe = |it: Derived| format!("{:?}", (it.text, it.kind, it.range, it.stop));
        // The last one folds to more than 127 bytes.
        let words = "The running Happy hoping went x86 Müllers parseHTTPResponse красные "
            .to_owned()
            + &"\u{fdfa}".repeat(13);
        let mut memory = Memory::new(3);

        for word in words.split(' ').flat_map(|word| [word; 2]).cycle().take(60) {
            let (mut derived, mut remembered) = (Vec::new(), Vec::new());
            derive(word, |term| derived.push(describe(term)));
            memory.each_term(word, |term| remembered.push(describe(term)));
            assert_eq!(remembered, derived);
        }
    }
}
