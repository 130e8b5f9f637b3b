//! A stored chat as each of its turns met it, and what a feature would have added there.

use clew_conversation::{Conversation, Kind, Turn};
use jiff::Timestamp;
use serde::Serialize;

/// What was known when a stored turn began. Nothing in it depends on a later turn.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Past<'a> {
    /// The [`Turn::number`] of the turn that begins.
    pub turn: usize,
    pub now: Timestamp,
    /// The skills that the user invoked with it.
    pub invoked: &'a [String],
    pub earlier: &'a [Turn],
    /// The last of those turns: the ones since the latest compaction.
    pub in_context: &'a [Turn],
    /// The time of the last message before it.
    pub last_active: Timestamp,
}

impl<'a> Past<'a> {
    /// Each turn of a chat, with its past.
    pub fn of_each_turn(chat: &'a Conversation) -> impl Iterator<Item = (&'a Turn, Self)> {
        let mut compacted = 0;
        chat.turns.iter().enumerate().map(move |(index, turn)| {
            let earlier = &chat.turns[..index];
            let since = earlier.last().map_or(0, |previous| previous.messages.start);
            let between = &chat.messages[since..turn.messages.start];
            if between.iter().any(|message| message.kind == Kind::Summary) {
                compacted = index;
            }
            let past = Self {
                turn: turn.number,
                now: turn.at,
                invoked: &turn.skills,
                earlier,
                in_context: &earlier[compacted..],
                last_active: between.last().map_or(turn.at, |message| message.at),
            };
            (turn, past)
        })
    }
}

/// Advice that is only looked at.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Preview {
    /// As in [`Advice::text`](crate::Advice::text).
    pub text: String,
    pub additions: Vec<Addition>,
}

impl Preview {
    pub fn new(text: String, additions: Vec<Addition>) -> Self {
        Self { text, additions }
    }
}

/// One thing that advice names, with the reason in plain words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Addition {
    Skill { name: String, reason: String },
    Guideline { id: String, reason: String },
}
