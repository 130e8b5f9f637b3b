//! Names such as `max_retries` or `src/main.rs`, which get no term of their own.
//!
//! They would be most of the dictionary, and their words are in the index already. So a name is
//! stored as one of 256 seals beside its first word, and found as a phrase that has that seal.

use clew_text::terms::{STEM_MARK, is_joint};
use xxhash_rust::xxh3::xxh3_64;

/// Whether the term is such a name. Flags, versions and the like keep their terms.
#[inline]
pub fn is_sealed(term: &str) -> bool {
    begins_one(term) && !term.ends_with(is_joint)
}

/// Whether such a name can begin with the text, which reaches past its first word.
#[inline]
pub fn begins_one(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_lowercase())
        && text.contains(is_joint)
        && text.chars().all(|it| it.is_ascii_alphanumeric() || is_joint(it))
}

/// What every seal begins with. No stem does, and no prefix that a user types.
pub fn seal_mark() -> String {
    [STEM_MARK, '='].into_iter().collect()
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Seal(u8);

impl Seal {
    pub fn of(name: &str) -> Self {
        Self(xxh3_64(name.as_bytes()) as u8)
    }

    pub fn term(self) -> String {
        let mut term = seal_mark();
        term.push(char::from(self.0));
        term
    }
}
