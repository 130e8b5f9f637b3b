//! What a search found, and its form for people and scripts.

use std::fmt;
use std::ops::Range;

use clew_conversation::{Message, Session};
use clew_text::excerpt::Wanted;
use jiff::Timestamp;
use jiff::civil::Date;
use serde::Serialize;

use super::Part;
use super::select::select;

const SNIPPET_CHARS: usize = 200;
/// What a report quotes of the first chat, and of each other one, beyond its best passage.
const QUOTED_CHARS: [usize; 2] = [1200, 600];
/// It leaves out what scores this far behind the chat's best.
const QUOTED_LAG: f32 = 1.25;

pub struct Found {
    pub(super) hits: Vec<Hit>,
    pub(super) wanted: Wanted,
    pub(super) corrections: Vec<Correction>,
    pub(super) notes: Vec<String>,
    pub(super) coverage: Coverage,
    pub(super) overview: Overview,
    /// The hits are a page of a list of chats.
    pub(super) is_list: bool,
}

pub(super) struct Hit {
    pub session: Session,
    pub at: Timestamp,
    /// The one that shows why the chat was found, and then the best first. Never empty.
    pub passages: Vec<Passage>,
    /// Those of the first passage.
    pub surroundings: Surroundings,
    pub score: f32,
    /// Between the query and its best turn, if both have a vector.
    pub cosine: Option<f32>,
    pub topic: Option<String>,
    /// How many runs of a cron job matched, if this is one of several.
    pub runs: Option<usize>,
    pub relay: Relay,
}

/// A stretch of prose, a tool call, or a few lines of output. It is shown whole or not at all.
#[derive(Clone)]
pub(super) struct Passage {
    /// Its message's place among those worth reading; for a title, that of the first message.
    pub place: usize,
    pub row: i64,
    pub turn: usize,
    pub at: Timestamp,
    pub part: Part,
    pub is_third_party: bool,
    pub text: String,
    /// The bytes that it takes in its message. For a call, an empty range at the call's index.
    pub range: Range<usize>,
    /// No text follows it in its message.
    pub is_last: bool,
    /// The length of its message's text.
    pub message_chars: usize,
    /// The BM25 score of its own words.
    pub words: f32,
    /// Comparable across the hits of one search.
    pub score: f32,
    /// The turn that is never quoted without this passage, because the user corrects it here.
    pub corrects: Option<usize>,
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

/// What holds for a search's results as a whole.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Overview {
    /// Nothing matches well. Any results only come nearest.
    pub no_match: bool,
    /// The times that the query was understood to name.
    pub periods: Vec<Period>,
    /// Where the next page of a list starts, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<usize>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Period {
    /// As the query has them.
    pub words: String,
    pub first_day: Option<Date>,
    pub last_day: Date,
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
    pub fn overview(&self) -> Overview {
        self.overview.clone()
    }

    /// The words that make a match.
    pub fn wanted(&self) -> &Wanted {
        &self.wanted
    }

    pub fn report(self) -> Report {
        let entry = |(rank, hit): (usize, &Hit)| hit.entry(&self.wanted, QUOTED_CHARS[rank.min(1)]);
        let results = self.hits.iter().enumerate().map(entry).collect();
        Report {
            results,
            corrections: self.corrections,
            notes: self.notes,
            coverage: self.coverage,
        }
    }
}

impl fmt::Display for Period {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let last = self.last_day;
        match self.first_day {
            None => write!(formatter, "up to {last}"),
            Some(first) if first == last => write!(formatter, "{last}"),
            Some(first) => write!(formatter, "{first} to {last}"),
        }
    }
}

impl Passage {
    /// Sorts in the order of the chat.
    pub fn position(&self) -> impl Ord + use<> {
        (self.place, self.part as u8, self.range.start)
    }

    pub fn is_talk(&self) -> bool {
        matches!(self.part, Part::User | Part::Assistant)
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
    fn entry(&self, wanted: &Wanted, more_chars: usize) -> Entry {
        let chars = |passage: &Passage| passage.text.trim().chars().count();
        let first = &self.passages[0];
        let corrections = self.passages.iter().filter(|it| it.corrects == Some(first.turn));
        let room = chars(first) + corrections.map(chars).sum::<usize>() + more_chars;
        let size = |_, chosen: &[&Passage]| chosen.iter().map(|it| chars(it)).sum();
        let best = self.passages.iter().map(|it| it.score).fold(f32::MIN, f32::max);
        let chosen = select(std::slice::from_ref(self), 1, room, best - QUOTED_LAG, size).concat();
        let quote = |passage: &Passage| {
            let excerpt = wanted.mark(passage.text.trim().into());
            let spans = excerpt.pieces().map(|(text, matched)| Span { text: text.into(), matched });
            let Passage { part, turn, row, .. } = *passage;
            Quote { part, turn, message_id: row, spans: spans.collect() }
        };
        Entry {
            session_id: self.session.id.clone(),
            title: self.session.masked_title(),
            when: self.at,
            snippet: wanted.excerpt(&first.text, SNIPPET_CHARS).text,
            source: self.session.source.clone(),
            topic: self.topic.clone(),
            score: self.score,
            excerpts: chosen.into_iter().map(quote).collect(),
            runs: self.runs,
            relay: self.relay.clone(),
        }
    }
}
