//! Stems that are not indexed, because a search can work out which words have them.
//!
//! Most words are their stem and a common ending. Leaving those stems out makes the index
//! smaller, and quicker to write.

use clew_text::terms::{STEM_MARK, stem};

const ENDINGS: [&str; 10] = ["", "s", "e", "ed", "ing", "es", "ly", "er", "ion", "al"];

/// Whether a stem term goes without saying beside the word that it came from.
#[inline]
pub fn is_implied(term: &str, word: &str) -> bool {
    let ending = term.strip_prefix(STEM_MARK).and_then(|stem| word.strip_prefix(stem));
    ending.is_some_and(|ending| ending.is_empty() || ENDINGS.contains(&ending))
}

/// The words beside which this term goes without saying: none, unless it is a stem.
pub fn words_implying(term: &str) -> impl Iterator<Item = String> {
    term.strip_prefix(STEM_MARK).into_iter().flat_map(|wanted| {
        let words = ENDINGS.into_iter().map(move |ending| [wanted, ending].concat());
        words.filter(move |word| stem(word) == wanted)
    })
}
