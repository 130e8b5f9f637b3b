//! Where a chat's turns and topics lie among its rows.
//!
//! The index keeps this for each long chat, so that showing a match takes only a few of its rows.

use std::ops::Range;

use clew_conversation::{Conversation, Kind, Message, Role};
use clew_runtime::Profile;
use serde::{Deserialize, Serialize};

use super::turns::{self, TurnText};

#[derive(Debug, Serialize, Deserialize)]
pub struct Contents {
    /// One for each message worth reading. A message's place is its index here.
    pub lines: Vec<Line>,
    /// The key, turn number and range of places of each passage.
    passages: Vec<(u64, usize, usize, usize)>,
    /// The first turn and the label of each topic.
    topics: Vec<(usize, String)>,
}

/// A message's row, and what only the whole chat can tell about it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Line(i64, u8);

/// A passage, before its messages are read.
pub struct Chapter {
    pub key: u64,
    pub turn: usize,
    pub places: Range<usize>,
}

impl Contents {
    pub fn of(conversation: &Conversation, profile: &Profile) -> Self {
        let readable: Vec<_> = turns::readable(conversation).collect();
        let place_of = |message| readable.partition_point(|(index, _)| *index < message);
        let passages = TurnText::all(conversation)
            .map(|it| (it.key, it.turn, place_of(it.span.start), place_of(it.span.end)));
        let topics = profile.topics(conversation);
        Self {
            lines: readable.iter().map(|(_, message)| Line::of(message)).collect(),
            passages: passages.collect(),
            topics: topics.into_iter().map(|topic| (topic.first_turn, topic.label)).collect(),
        }
    }

    pub fn chapters(&self) -> impl Iterator<Item = Chapter> {
        self.passages.iter().map(|&(key, turn, start, end)| Chapter {
            key,
            turn,
            places: start..end,
        })
    }

    /// The label of the topic that a turn belongs to.
    pub fn topic(&self, turn: usize) -> Option<&str> {
        let (_, label) = self.topics.iter().rfind(|(first_turn, _)| *first_turn <= turn)?;
        Some(label.as_str()).filter(|label| !label.is_empty())
    }
}

impl Line {
    // One row can hold a summary and a reply, a tool's output and the user's interjection, or a
    // request and what it quotes.
    const SUMMARY: u8 = 1;
    const OUTPUT: u8 = 2;
    const HAS_TEXT: u8 = 4;
    /// The model still sees the message, or a copy of it.
    const LIVE: u8 = 8;
    const THIRD_PARTY: u8 = 16;

    fn of(message: &Message) -> Self {
        let marks = [
            (Self::SUMMARY, message.kind == Kind::Summary),
            (Self::OUTPUT, message.role == Role::Tool),
            (Self::HAS_TEXT, !message.text.is_empty()),
            (Self::LIVE, message.is_live()),
            (Self::THIRD_PARTY, message.kind == Kind::Delegation),
        ];
        Self(message.id, marks.into_iter().map(|(mark, is_set)| mark * u8::from(is_set)).sum())
    }

    pub fn row(self) -> i64 {
        self.0
    }

    pub fn stands_for(self, message: &Message) -> bool {
        let Self(row, marks) = Self::of(message);
        row == self.0 && (marks ^ self.1) & (Self::SUMMARY | Self::OUTPUT | Self::THIRD_PARTY) == 0
    }

    /// Whether the user or the agent says something in it.
    pub fn is_talk(self) -> bool {
        self.1 & (Self::OUTPUT | Self::THIRD_PARTY | Self::HAS_TEXT) == Self::HAS_TEXT
    }

    pub fn is_live(self) -> bool {
        self.1 & Self::LIVE != 0
    }
}
