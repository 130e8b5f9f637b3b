//! Groups a chat's turns into tasks, without a language model.
//!
//! A topic begins where the subject changes, or where work goes on to another task in the same
//! words. It shows once two turns stand behind it and is final after three, so a side question opens
//! none. [`Outline::starts_task`] gives a first answer from the request alone.

mod label;
mod outline;
mod sketch;
mod subject;
mod task;
#[cfg(test)]
mod tests;
mod words;

pub use label::key_phrase;
pub use outline::Outline;
use serde::Serialize;
pub(crate) use words::key_words;
pub use words::{has_subject, share_a_word};

use crate::Turn;
#[allow(deprecated)]
pub use crate::compat::topics;

const LABEL_COLUMNS: usize = 48;

/// Turns in a row on one task. Every turn belongs to exactly one topic.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Topic {
    /// A [`Turn::number`].
    pub first_turn: usize,
    pub last_turn: usize,
    /// A few words that the user typed.
    pub label: String,
}

impl Topic {
    fn of(turns: &[Turn]) -> Option<Self> {
        let (first_turn, last_turn) = (turns.first()?.number, turns.last()?.number);
        Some(Self { first_turn, last_turn, label: key_phrase(turns, LABEL_COLUMNS) })
    }

    pub fn contains(&self, turn: usize) -> bool {
        (self.first_turn..=self.last_turn).contains(&turn)
    }
}
