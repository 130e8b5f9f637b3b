//! Guidelines: recall, merging and learning, beside what Evolve does.

mod merging;
mod recall;
mod replay;

use std::collections::HashSet;

use anyhow::Result;

use crate::Sets;

type Part = fn(&Sets) -> Result<()>;

pub fn run(sets: &Sets) -> Result<()> {
    let parts: [(&str, Part); 4] = [
        (recall::SET, recall::quality),
        (merging::SET, merging::run),
        (replay::SET, replay::run),
        ("speed", recall::speed),
    ];
    parts.into_iter().filter(|(name, _)| sets.wants(name)).try_for_each(|(_, part)| part(sets))
}

/// The words that Evolve leaves out.
const EVOLVE_STOP_WORDS: &str = "an and are as at be by can could for from in is it not of on or \
    should that the this to was were will with would";

/// Evolve's terms: distinct runs of two or more ASCII letters and digits.
fn evolve_terms(text: &str) -> HashSet<String> {
    let lower = text.to_lowercase();
    let words = lower.split(|c: char| !c.is_ascii_alphanumeric());
    let is_term =
        |word: &&str| word.len() > 1 && !EVOLVE_STOP_WORDS.split(' ').any(|stop| stop == *word);
    words.filter(is_term).map(str::to_owned).collect()
}
