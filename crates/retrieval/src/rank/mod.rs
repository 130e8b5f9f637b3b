//! Scores for the documents and groups of a snapshot. What to make of them is up to the caller.

mod bm25;
mod dictionary;
mod holders;
mod leads;
mod long_words;
mod postings;
mod query;
mod scores;
mod sums;
#[cfg(test)]
mod tests;
mod view;

pub use bm25::WordScores;
pub(crate) use dictionary::{Letters, each_word};
pub(crate) use holders::Lengths;
pub(crate) use long_words::LongWords;
pub use query::{Clause, Pattern, Query};
pub use scores::{Id, Scores};
pub use view::{Matches, View};
