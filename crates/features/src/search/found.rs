//! What a search found, and its form for people and scripts.

use std::sync::Arc;

use clew_conversation::{Conversation, Session};
use clew_text::excerpt::{Excerpt, Wanted};
use clew_text::secrets;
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
    pub conversation: Arc<Conversation>,
    /// The best first. Never empty.
    pub matches: Vec<Match>,
    pub score: f32,
    pub topic: Option<String>,
    /// How many runs of a cron job matched, if this is one of several.
    pub runs: Option<usize>,
    pub relay: Relay,
}

pub(super) struct Match {
    /// The place in [`Conversation::messages`]; for a title, that of the first message.
    pub message: usize,
    pub turn: usize,
    pub part: Part,
    pub text: String,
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

impl Hit {
    pub fn session(&self) -> &Session {
        &self.conversation.session
    }

    pub fn when(&self) -> Timestamp {
        match &self.matches[0] {
            Match { part: Part::Title, .. } => self.session().last_active,
            best => self.conversation.messages[best.message].at,
        }
    }

    pub fn message_id(&self, found: &Match) -> i64 {
        self.conversation.messages[found.message].id
    }

    fn entry(&self, wanted: &Wanted) -> Entry {
        let excerpts: Vec<_> =
            self.matches.iter().map(|it| wanted.excerpt(&it.text, SNIPPET_CHARS)).collect();
        let quote = |(found, excerpt): (&Match, &Excerpt)| Quote {
            part: found.part,
            turn: found.turn,
            message_id: self.message_id(found),
            spans: excerpt
                .pieces()
                .map(|(text, matched)| Span { text: text.into(), matched })
                .collect(),
        };
        Entry {
            session_id: self.session().id.clone(),
            title: title(self.session()),
            when: self.when(),
            snippet: excerpts[0].text.clone(),
            source: self.session().source.clone(),
            topic: self.topic.clone(),
            score: self.score,
            excerpts: self.matches.iter().zip(&excerpts).map(quote).collect(),
            runs: self.runs,
            relay: self.relay.clone(),
        }
    }
}

pub(super) fn title(session: &Session) -> Option<String> {
    session.title.as_deref().map(|title| secrets::mask(title).into_owned())
}
