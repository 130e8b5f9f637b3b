//! Scores for the documents and groups of a snapshot. What to make of them is up to the caller.

mod bm25;
mod dictionary;
mod postings;
mod query;
mod scores;
#[cfg(test)]
mod tests;
mod view;

pub(crate) use bm25::Lengths;
pub use bm25::WordScores;
pub(crate) use dictionary::{Letters, each_word};
pub use query::{Clause, Pattern, Query};
pub use scores::{Id, Scores};
pub use view::{Matches, View};
