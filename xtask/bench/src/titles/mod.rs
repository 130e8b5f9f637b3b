//! The titles benchmark: where topics are found, and how many model calls that saves.

mod calls;
mod topics;

use anyhow::Result;
use clew_conversation::{Conversation, Message, Role, Session};
use serde::Deserialize;

use crate::Sets;

const SPLICED: &str = "topic-spliced";

#[derive(Deserialize)]
struct Dialogue {
    id: String,
    messages: Vec<Line>,
    /// The index of the first message of each new topic.
    boundaries: Vec<usize>,
}

#[derive(Deserialize)]
struct Line {
    role: Role,
    content: String,
}

impl Dialogue {
    fn read(sets: &Sets, set: &str) -> Result<Vec<Self>> {
        sets.rows(set, "dialogues.jsonl")
    }

    fn conversation(&self) -> Conversation {
        let messages = self.messages.iter().map(|line| Message::new(line.role, &line.content));
        Conversation::new(Session::new(&self.id, "cli"), messages.collect())
    }

    /// The first user turn of each new topic. One that a reply opens begins with the next turn.
    fn shifts(&self) -> Vec<usize> {
        let turns_in = |lines: &[Line]| lines.iter().filter(|line| line.role == Role::User).count();
        let starts = self.boundaries.iter().map(|&at| turns_in(&self.messages[..at]) + 1);
        let mut shifts: Vec<_> = starts.filter(|&turn| turn <= turns_in(&self.messages)).collect();
        shifts.dedup();
        shifts
    }
}

pub fn run(sets: &Sets) -> Result<()> {
    topics::run(sets)?;
    if sets.wants(SPLICED) {
        calls::run(sets)?;
    }
    Ok(())
}
