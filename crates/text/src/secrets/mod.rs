//! Masks credentials: those known by their shape, by where they stand, or by their name.
//!
//! Randomness alone never counts, so commit hashes and UUIDs stay readable. The less a name or a
//! place says, the more the value must look like a secret: see `value::Strength`.
//!
//! Every rule judges a bounded stretch of text around its cue, which keeps the search linear.

mod assignments;
mod commands;
mod names;
mod sentences;
mod shapes;
#[cfg(test)]
mod tests;
mod value;
mod words;

use std::borrow::Cow;
use std::ops::Range;

/// What stands in place of a secret.
pub const MASK: &str = "[redacted]";

/// A mask changes what its neighbours stand next to, so masked text is read again until it settles.
const MAX_READINGS: usize = 4;

/// How far a rule looks to either side, in bytes.
const REACH: usize = 256;

/// `text` with each secret replaced by [`MASK`]. Takes time in proportion to the text.
pub fn mask(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    for _ in 0..MAX_READINGS {
        let mut is_settled = true;
        // Surest first: what one rule has masked, the next cannot take for a name.
        for find in [shapes::find, commands::find, find_by_name] {
            let secrets = find(&text);
            if !secrets.is_empty() {
                text = replace(&text, secrets).into();
                is_settled = false;
            }
        }
        if is_settled {
            break;
        }
    }
    text
}

/// A name's value is looked for as in code first, and then as in a sentence.
fn find_by_name(text: &str) -> Vec<Range<usize>> {
    let mut secrets: Vec<Range<usize>> = Vec::new();
    for name in names::find(text) {
        if secrets.last().is_none_or(|last| last.end <= name.start) {
            let assigned = assignments::value_of(text, &name);
            secrets.extend(assigned.or_else(|| sentences::value_of(text, &name)));
        }
    }
    secrets
}

fn replace(text: &str, mut secrets: Vec<Range<usize>>) -> String {
    secrets.sort_by_key(|secret| secret.start);
    let mut masked = String::with_capacity(text.len());
    let mut copied = 0;
    for secret in secrets {
        if secret.start > copied || masked.is_empty() {
            masked.push_str(&text[copied..secret.start]);
            masked.push_str(MASK);
        }
        copied = copied.max(secret.end);
    }
    masked.push_str(&text[copied..]);
    masked
}

/// The text within reach before `at`.
fn before(text: &str, at: usize) -> &str {
    &text[text.ceil_char_boundary(at.saturating_sub(REACH))..at]
}

/// The text within reach from `at` on.
fn after(text: &str, at: usize) -> &str {
    &text[at..text.floor_char_boundary(at + REACH)]
}

/// The part of [`before`] that is on the same line.
fn line_before(text: &str, at: usize) -> &str {
    let near = before(text, at);
    near.rsplit_once('\n').map_or(near, |(_, line)| line)
}
