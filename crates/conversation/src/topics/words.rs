//! The words that say what a text is about.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use clew_text::secrets::MASK;
use clew_text::terms::{self, Kind, Term};
use xxhash_rust::xxh3::xxh3_64;

use crate::speech::Cue;

/// Greetings, thanks and the verbs of asking, which every subject shares. Sorted.
static FILLER: LazyLock<Vec<u64>> = LazyLock::new(|| {
    let lines = Cue::SmallTalk.lines().chain(Cue::Generic.lines());
    let words = lines.chain([MASK]).flat_map(terms::terms);
    let mut ids: Vec<_> = words.filter(is_unit).map(|term| id_of(&term.text)).collect();
    ids.sort_unstable();
    ids
});

/// A stemmed word, or two neighbouring characters of a script without spaces.
#[derive(Clone, Debug)]
pub(crate) struct KeyWord {
    pub id: u64,
    pub range: Range<usize>,
}

pub(crate) fn key_words(text: &str) -> Vec<KeyWord> {
    // In scripts without spaces, particles and filler part the words.
    let (mut found, mut empty_characters) = (Vec::new(), HashSet::new());
    terms::each(text, |term| {
        if term.kind == Kind::Character && (term.stop || term.text.starts_with(is_hiragana)) {
            empty_characters.insert(term.position);
        }
        if !is_unit(&term) {
            return;
        }
        let (id, word, is_pair) =
            (id_of(term.text), &text[term.range.clone()], term.kind == Kind::Gram);
        let is_filler = || FILLER.binary_search(&id).is_ok();
        if is_pair && is_filler() {
            empty_characters.extend([term.position, term.position + 1]);
        } else if !term.stop && word.len() > 1 && word.contains(char::is_alphabetic) && !is_filler()
        {
            found.push((term.position, is_pair, KeyWord { id, range: term.range }));
        }
    });
    let is_broken = |pair: u32| [pair, pair + 1].iter().any(|it| empty_characters.contains(it));
    found.retain(|&(position, is_pair, _)| !(is_pair && is_broken(position)));
    found.dedup_by_key(|(position, ..)| *position);
    found.into_iter().map(|(.., word)| word).collect()
}

fn id_of(term: &str) -> u64 {
    xxh3_64(term.as_bytes())
}

fn is_unit<Text>(term: &Term<Text>) -> bool {
    matches!(term.kind, Kind::Stem | Kind::Gram)
}

/// Japanese writes its grammar in these letters, and its subjects in the others.
fn is_hiragana(letter: char) -> bool {
    ('ぁ'..='ゖ').contains(&letter)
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
