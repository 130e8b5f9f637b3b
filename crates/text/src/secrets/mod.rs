//! Masks credentials: those known by their shape, and those known by the name they are given.
//!
//! Randomness alone never counts, so commit hashes and UUIDs stay readable.

mod assignments;
mod shapes;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

/// What stands in place of a secret.
pub const MASK: &str = "[redacted]";

/// `text` with each secret replaced by [`MASK`]. Takes time in proportion to the text.
pub fn mask(text: &str) -> Cow<'_, str> {
    let mut secrets: Vec<_> = shapes::find(text).chain(assignments::find(text)).collect();
    if secrets.is_empty() {
        return text.into();
    }
    secrets.sort_by_key(|secret| secret.start);
    let mut masked = String::with_capacity(text.len());
    let mut copied = 0;
    for secret in secrets {
        if secret.start >= copied {
            masked.push_str(&text[copied..secret.start]);
            masked.push_str(MASK);
        }
        copied = copied.max(secret.end);
    }
    masked.push_str(&text[copied..]);
    masked.into()
}

/// Whether a value only stands for a secret: a variable, a template slot or an earlier mask.
fn is_placeholder(value: &str) -> bool {
    const OPENINGS: [&str; 10] =
        ["${", "$(", "{", "<", "%(", "%s", "your", "...", "…", "process.env"];
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        is_words(name) || name.chars().all(|c| c.is_ascii_uppercase() || "_0123456789".contains(c))
    });
    let lowercase = value.to_lowercase();
    is_variable
        || value.starts_with(MASK.trim_end_matches(']'))
        || OPENINGS.iter().any(|opening| lowercase.starts_with(opening))
        || lowercase.chars().all(|c| "x*•._-".contains(c))
}

/// Whether a value is made of words, as names in code are.
fn is_words(value: &str) -> bool {
    const LONGEST_WORD: usize = 15;
    let is_word = |part: &str| {
        let capitals = part.chars().filter(char::is_ascii_uppercase).count();
        let is_readable = capitals == part.len() || capitals * 3 <= part.len() + 2;
        let longest = part.split(|c: char| c.is_ascii_uppercase()).map(str::len).max();
        part.chars().all(|c| c.is_ascii_alphabetic())
            && is_readable
            && longest.unwrap_or(0).max(capitals) <= LONGEST_WORD
    };
    value.split(['_', '-', '.']).all(is_word)
}
