//! Groups a chat's turns into topics, without a language model.
//!
//! A topic begins where the next turns have little in common with the last ones, by their key words.
//! It shows once two turns stand behind it and is final after three, so a side question opens none.

mod label;
mod outline;
mod shift;
mod sketch;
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

/// Turns in a row on one subject. Every turn belongs to exactly one topic.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Topic {
    /// A [`Turn::number`].
    pub first_turn: usize,
    pub last_turn: usize,
    /// Key words that the user wrote.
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
