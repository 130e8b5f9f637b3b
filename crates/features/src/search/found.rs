//! What a search found, and its form for people and scripts.

use clew_conversation::{Message, Session};
use clew_text::excerpt::{Excerpt, Wanted};
use jiff::Timestamp;
use serde::Serialize;

use super::Part;

const SNIPPET_CHARS: usize = 200;

pub struct Found {
    pub(super) hits: Vec<Hit>,
    pub(super) wanted: Wanted,
    pub(super) corrections: Vec<Correction>,
    pub(super) notes: Vec<String>,
    pub(super) coverage: Coverage,
}

pub(super) struct Hit {
    pub session: Session,
    /// The best first. Never empty.
    pub matches: Vec<Match>,
    /// Those of the best match.
    pub surroundings: Surroundings,
    pub score: f32,
    pub topic: Option<String>,
    /// How many runs of a cron job matched, if this is one of several.
    pub runs: Option<usize>,
    pub relay: Relay,
}

#[derive(Clone)]
pub(super) struct Match {
    /// Its message's place among those worth reading; for a title, that of the first message.
    pub place: usize,
    pub row: i64,
    pub turn: usize,
    pub at: Timestamp,
    pub part: Part,
    pub is_third_party: bool,
    pub text: String,
    /// How much of the query it holds.
    pub weight: f32,
}

/// Messages with their places, in order.
pub(super) struct Surroundings {
    /// The match and its neighbours.
    pub around: Vec<(usize, Message)>,
    /// The first and the last things said in the chat.
    pub opening: Vec<(usize, Message)>,
    pub closing: Vec<(usize, Message)>,
    /// How many places the chat has.
    pub total: usize,
}

/// The first `hits` come with `window` messages on each side of the match, and with bookends.
#[derive(Clone, Copy, Default)]
pub(super) struct Reach {
    pub hits: usize,
    pub window: usize,
}

/// A chat's neighbours in a chain of hand-offs.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Relay {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub continued_from: Option<String>,
    /// The latest chat of the chain.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub continued_in: Option<String>,
}

/// A word that no chat holds, and the near spelling that was searched with it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Correction {
    pub typed: String,
    pub searched: String,
}

/// How much of the history the index held.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Coverage {
    /// Chats indexed as they are now.
    pub sessions: usize,
    /// Chats that are new or have changed since.
    pub sessions_pending: usize,
    /// Turns that can be found by words but not yet by meaning.
    pub vectors_pending: usize,
}

#[derive(Debug, Serialize)]
pub struct Report {
    pub results: Vec<Entry>,
    pub corrections: Vec<Correction>,
    pub notes: Vec<String>,
    pub coverage: Coverage,
}

#[derive(Debug, Serialize)]
pub struct Entry {
    pub session_id: String,
    pub title: Option<String>,
    /// The time of the best match.
    pub when: Timestamp,
    pub snippet: String,
    pub source: String,
    pub topic: Option<String>,
    /// Comparable only within one search.
    pub score: f32,
    pub excerpts: Vec<Quote>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runs: Option<usize>,
    #[serde(flatten)]
    pub relay: Relay,
}

#[derive(Debug, Serialize)]
pub struct Quote {
    pub part: Part,
    pub turn: usize,
    pub message_id: i64,
    /// The excerpt in order, so that no reader has to count bytes or parse markers.
    pub spans: Vec<Span>,
}

#[derive(Debug, Serialize)]
pub struct Span {
    pub text: String,
    pub matched: bool,
}

impl Found {
    pub fn report(self) -> Report {
        let results = self.hits.iter().map(|hit| hit.entry(&self.wanted)).collect();
        Report {
            results,
            corrections: self.corrections,
            notes: self.notes,
            coverage: self.coverage,
        }
    }
}

impl Surroundings {
    /// How many messages from each end of the chat go with a window.
    pub fn bookends(window: usize) -> usize {
        window.div_ceil(2)
    }
}

impl Reach {
    pub fn window(self, rank: usize) -> usize {
        if rank < self.hits { self.window } else { 0 }
    }
}

impl Hit {
    fn entry(&self, wanted: &Wanted) -> Entry {
        let excerpts: Vec<_> =
            self.matches.iter().map(|it| wanted.excerpt(&it.text, SNIPPET_CHARS)).collect();
        let quote = |(found, excerpt): (&Match, &Excerpt)| Quote {
            part: found.part,
            turn: found.turn,
            message_id: found.row,
            spans: excerpt
                .pieces()
                .map(|(text, matched)| Span { text: text.into(), matched })
                .collect(),
        };
        Entry {
            session_id: self.session.id.clone(),
            title: self.session.masked_title(),
            when: self.matches[0].at,
            snippet: excerpts[0].text.clone(),
            source: self.session.source.clone(),
            topic: self.topic.clone(),
            score: self.score,
            excerpts: self.matches.iter().zip(&excerpts).map(quote).collect(),
            runs: self.runs,
            relay: self.relay.clone(),
        }
    }
}
