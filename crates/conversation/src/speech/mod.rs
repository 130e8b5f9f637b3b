//! What a user says: which words of a message are their own, and what those words do.
//!
//! [`spans`] parts the typed from the pasted, [`sentences`] tells a rule from a correction or a
//! passing wish, and [`Commitments`] follows rules and open work through a chat. All three know
//! languages only by the lists in `cues/`.

mod commitments;
mod cues;
mod document;
mod gist;
mod lines;
mod output;
mod paste;
mod sentence;
#[cfg(test)]
mod tests;

pub use commitments::{Commitments, Rule, reminders, rules};
pub use cues::Cue;
pub use gist::{gist, with_short_links};
pub use paste::{Span, Voice, spans, typed};
pub use sentence::{Intent, Sentence, rule_cues, sentences};

/// Whole messages that ask for nothing, for an embedding model to compare with.
pub const SMALL_TALK: &str = include_str!("small-talk.txt");
