//! What speaks for and against a lesson, and what has happened to it.

use std::collections::HashMap;

use anyhow::Result;
use clew_conversation::Turn;
use clew_hermes_files::predecessors::evolve::EntityPath;
use clew_runtime::store::moment;
use clew_text::{cut, inert};
use jiff::Timestamp;
use serde::Serialize;

use super::{GuidelineStore, now, word};

const MAX_QUOTE_CHARS: usize = 300;

clew_runtime::choice! {
    pub enum EvidenceKind {
        /// The user said so.
        Said = "said",
        /// A call failed, and this made it work.
        Fixed = "fixed",
        /// The agent saved it with its tool.
        Saved = "saved",
        /// The user objected after it was recalled.
        Disputed = "disputed",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Evidence {
    pub kind: EvidenceKind,
    pub session_id: String,
    pub turn: u32,
    #[serde(skip)]
    turn_key: i64,
    /// `None` once Hermes has deleted the turn.
    pub quote: Option<String>,
    pub at: Timestamp,
}

impl Evidence {
    pub(crate) fn new(kind: EvidenceKind, session: &str, turn: &Turn, quote: &str) -> Self {
        let quote = cut::one_line(&inert::for_terminal(quote));
        Self {
            kind,
            session_id: session.to_owned(),
            turn: turn.number.try_into().unwrap_or(u32::MAX),
            turn_key: turn.key.cast_signed(),
            quote: Some(cut::clip(&quote, MAX_QUOTE_CHARS).into_owned()),
            at: turn.at,
        }
    }
}

clew_runtime::choice! {
    /// What happened to a guideline. [`HistoryEntry`] shows the stored word, known or not.
    pub enum HistoryEvent {
        Added = "added",
        Saved = "saved",
        Learned = "learned",
        /// Its file appeared.
        Found = "found",
        Approved = "approved",
        Edited = "edited",
        /// It took over some fields from another wording, or became an exception to a wider one.
        Amended = "amended",
        Superseded = "superseded",
        /// It superseded another.
        Replaced = "replaced",
        Merged = "merged",
        /// Another was merged into it.
        Absorbed = "absorbed",
        /// Hermes' memory or a skill already says it.
        Known = "known",
        Disputed = "disputed",
        Retired = "retired",
        Forgotten = "forgotten",
        /// Its file vanished.
        Deleted = "deleted",
        Restored = "restored",
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct HistoryEntry {
    pub at: Timestamp,
    pub event: String,
    /// The text before an edit, or the other guideline in a merge or replacement.
    pub detail: Option<String>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub support: u32,
    pub disputes: u32,
    pub recalls: u32,
    pub last_recalled: Option<Timestamp>,
}

impl GuidelineStore<'_> {
    /// A turn counts once for a lesson, however often it is cited.
    pub(super) fn add_evidence(&self, key: i64, evidence: &Evidence) -> Result<bool> {
        let Evidence { kind, session_id, turn, turn_key, quote, at } = evidence;
        let insert = "INSERT OR IGNORE INTO guideline_evidence VALUES (?, ?, ?, ?, ?, ?, ?)";
        let values = (key, kind.as_str(), session_id, turn, turn_key, quote, at.as_millisecond());
        Ok(self.run(insert, values)? > 0)
    }

    pub fn evidence(&self, key: i64) -> Result<Vec<Evidence>> {
        self.rows(
            "SELECT * FROM guideline_evidence WHERE guideline = ? ORDER BY at",
            [key],
            |row| {
                Ok(Evidence {
                    kind: word(row, "kind")?,
                    session_id: row.get("session")?,
                    turn: row.get("turn")?,
                    turn_key: row.get("turn_key")?,
                    quote: row.get("quote")?,
                    at: moment(row.get("at")?),
                })
            },
        )
    }

    /// The lessons that came into being from this turn of a chat, or from a later one.
    pub fn learned_from(&self, session: &str, turn: usize) -> Result<Vec<EntityPath>> {
        let query = "SELECT path FROM guideline_evidence JOIN guidelines ON key = guideline
                     WHERE store = ? AND session = ? AND turn >= ? AND at <= created_at
                        AND at = (SELECT min(at) FROM guideline_evidence WHERE guideline = key)";
        let turn = u32::try_from(turn).unwrap_or(u32::MAX);
        self.rows(query, (self.name, session, turn), |row| Ok(row.get::<_, String>(0)?.into()))
    }

    /// The lessons that the user objected to in a turn that speaks for this one.
    pub fn disputed_by(&self, key: i64) -> Result<Vec<i64>> {
        let query = "SELECT against.guideline
                     FROM guideline_evidence AS own JOIN guideline_evidence AS against USING (session, turn_key)
                     WHERE own.guideline = ? AND own.kind <> 'disputed' AND against.kind = 'disputed'";
        self.rows(query, [key], |row| Ok(row.get(0)?))
    }

    pub(super) fn note(&self, key: i64, event: HistoryEvent, detail: Option<&str>) -> Result<()> {
        let values = (key, now(), event.as_str(), detail);
        self.run("INSERT INTO guideline_history VALUES (?, ?, ?, ?)", values).map(drop)
    }

    pub fn history(&self, key: i64) -> Result<Vec<HistoryEntry>> {
        self.rows(
            "SELECT * FROM guideline_history WHERE guideline = ? ORDER BY rowid",
            [key],
            |row| {
                let at = moment(row.get("at")?);
                Ok(HistoryEntry { at, event: row.get("event")?, detail: row.get("detail")? })
            },
        )
    }

    /// By key.
    pub fn tallies(&self) -> Result<HashMap<i64, Tally>> {
        let query = "SELECT key, count(kind) FILTER (WHERE kind <> 'disputed'),
                        count(kind) FILTER (WHERE kind = 'disputed'), coalesce(count, 0), last_at
                     FROM guidelines LEFT JOIN guideline_recalls USING (path)
                        LEFT JOIN guideline_evidence ON guideline = key
                     WHERE store = ? GROUP BY key";
        let tallies = self.rows(query, [self.name], |row| {
            let (key, support, disputes, recalls, last): (_, _, _, _, Option<i64>) =
                row.try_into()?;
            Ok((key, Tally { support, disputes, recalls, last_recalled: last.map(moment) }))
        });
        tallies.map(HashMap::from_iter)
    }
}
