//! The words that say what a text is about.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use clew_text::secrets::MASK;
use clew_text::terms::{Kind, Term, terms};
use xxhash_rust::xxh3::xxh3_64;

/// Greetings, thanks and the verbs of asking, which every subject shares.
static FILLER: LazyLock<HashSet<String>> = LazyLock::new(|| {
    let words = [include_str!("filler.txt"), MASK].into_iter().flat_map(terms);
    words.filter(is_unit).map(|term| term.text).collect()
});

/// A stemmed word, or two neighbouring characters of a script without spaces.
#[derive(Clone, Debug)]
pub(super) struct KeyWord {
    pub id: u64,
    pub range: Range<usize>,
}

pub(super) fn key_words(text: &str) -> Vec<KeyWord> {
    let terms = terms(text);
    let empty_characters = empty_characters(&terms);
    let is_key = |term: &&Term| {
        let word = &text[term.range.clone()];
        let is_broken_pair = term.kind == Kind::Gram
            && (empty_characters.contains(&term.position)
                || empty_characters.contains(&(term.position + 1)));
        is_unit(term)
            && !term.stop
            && !is_broken_pair
            && word.len() > 1
            && word.contains(char::is_alphabetic)
            && !FILLER.contains(&term.text)
    };
    let mut keys: Vec<_> = terms.iter().filter(is_key).collect();
    keys.dedup_by_key(|term| term.position);
    let key_word =
        |term: &Term| KeyWord { id: xxh3_64(term.text.as_bytes()), range: term.range.clone() };
    keys.into_iter().map(key_word).collect()
}

fn is_unit(term: &Term) -> bool {
    matches!(term.kind, Kind::Stem | Kind::Gram)
}

/// Japanese writes its grammar in these letters, and its subjects in the others.
fn is_hiragana(letter: char) -> bool {
    ('ぁ'..='ゖ').contains(&letter)
}

/// The positions of particles and filler in scripts without spaces, where they part the words.
fn empty_characters(terms: &[Term]) -> HashSet<u32> {
    let mut positions = HashSet::new();
    for term in terms {
        match term.kind {
            Kind::Character if term.stop || term.text.starts_with(is_hiragana) => {
                positions.extend([term.position])
            }
            Kind::Gram if FILLER.contains(&term.text) => {
                positions.extend([term.position, term.position + 1]);
            }
            _ => {}
        }
    }
    positions
}

/// Whether `text` is about anything, unlike a greeting or "go on".
pub fn has_subject(text: &str) -> bool {
    !key_words(text).is_empty()
}

/// Whether two texts have a key word in common.
pub fn share_a_word(one: &str, other: &str) -> bool {
    let ids: HashSet<_> = key_words(one).iter().map(|word| word.id).collect();
    key_words(other).iter().any(|word| ids.contains(&word.id))
}
