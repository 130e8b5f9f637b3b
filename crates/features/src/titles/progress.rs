//! What is remembered between two evaluations of a chat, and between two runs of the engine.

use anyhow::Result;
use clew_runtime::store::{Schema, moment};
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Row, Transaction, params};

pub(super) static SCHEMA: Schema =
    Schema { component: "titles", migrations: &[include_str!("titles-1.sql")] };

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Progress {
    /// Completed turns when the model was last asked, whatever came of it.
    pub asked_turns: usize,
    pub asked_at: Option<Timestamp>,
    /// Completed turns when it last gave a verdict.
    pub judged_turns: usize,
    /// The first turn of the topic that was running then.
    pub topic_start: usize,
    /// Unusable replies since.
    pub bad_replies: u32,
    pub candidate: Option<Candidate>,
    /// Renames by hermes-auto-titler. The ledger has Clew's own.
    pub inherited_renames: u32,
    /// When `retitle-all` last dealt with the chat.
    pub regenerated_at: Option<Timestamp>,
}

/// A proposed title that waits for endorsements.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Candidate {
    pub title: String,
    /// The title that it is to replace.
    pub base: String,
    pub confirmations: u32,
}

impl Progress {
    pub fn load(db: &Connection, session: &str) -> Result<Self> {
        let mut query = db.prepare_cached("SELECT * FROM title_progress WHERE session = ?")?;
        Ok(query.query_row([session], Self::read).optional()?.unwrap_or_default())
    }

    fn read(row: &Row) -> rusqlite::Result<Self> {
        let turns = |column| row.get::<_, u32>(column).map(|turns| turns as usize);
        let time = |column| row.get::<_, Option<i64>>(column).map(|time| time.map(moment));
        let titles = Option::zip(row.get("candidate")?, row.get("candidate_base")?);
        let confirmations = row.get("confirmations")?;
        Ok(Self {
            asked_turns: turns("asked_turns")?,
            asked_at: time("asked_at")?,
            judged_turns: turns("judged_turns")?,
            topic_start: turns("topic_start")?,
            bad_replies: row.get("bad_replies")?,
            candidate: titles.map(|(title, base)| Candidate { title, base, confirmations }),
            inherited_renames: row.get("inherited_renames")?,
            regenerated_at: time("regenerated_at")?,
        })
    }

    pub fn save(&self, change: &Transaction, session: &str) -> Result<()> {
        let candidate = self.candidate.as_ref();
        change.execute(
            "INSERT OR REPLACE INTO title_progress VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                session,
                u32::try_from(self.asked_turns)?,
                self.asked_at.map(Timestamp::as_millisecond),
                u32::try_from(self.judged_turns)?,
                u32::try_from(self.topic_start)?,
                self.bad_replies,
                candidate.map(|it| &it.title),
                candidate.map(|it| &it.base),
                candidate.map_or(0, |it| it.confirmations),
                self.inherited_renames,
                self.regenerated_at.map(Timestamp::as_millisecond),
            ],
        )?;
        Ok(())
    }

    /// Every session that has any.
    pub fn sessions(db: &Connection) -> Result<Vec<String>> {
        let mut query = db.prepare("SELECT session FROM title_progress")?;
        Ok(query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    pub fn forget(change: &Transaction, session: &str) -> Result<()> {
        Ok(change.execute("DELETE FROM title_progress WHERE session = ?", [session]).map(drop)?)
    }

    /// Drops what no longer holds after an undo, a rewrite of the chat or a change of its title.
    pub fn reconciled(mut self, completed_turns: usize, title: Option<&str>) -> Self {
        if completed_turns < self.judged_turns {
            (self.judged_turns, self.topic_start, self.candidate) = (completed_turns, 0, None);
        }
        self.asked_turns = self.asked_turns.min(completed_turns);
        self.candidate.take_if(|candidate| Some(candidate.base.as_str()) != title);
        self
    }
}

/// A time that concerns all chats.
#[derive(Clone, Copy)]
pub(super) struct Mark(&'static str);

impl Mark {
    /// Every chat that was active before then has had its evaluation queued.
    pub const CAUGHT_UP: Self = Self("caught_up");
    /// hermes-auto-titler's state was taken over.
    pub const INHERITED: Self = Self("inherited");
    /// An unfinished `retitle-all` began.
    pub const BULK_BEGAN: Self = Self("bulk_began");

    pub fn get(self, db: &Connection) -> Result<Option<Timestamp>> {
        let at =
            db.query_row("SELECT at FROM title_marks WHERE name = ?", [self.0], |it| it.get(0));
        Ok(at.optional()?.map(moment))
    }

    pub fn set(self, change: &Transaction, at: Timestamp) -> Result<()> {
        let mark = (self.0, at.as_millisecond());
        Ok(change.execute("INSERT OR REPLACE INTO title_marks VALUES (?, ?)", mark).map(drop)?)
    }

    pub fn clear(self, change: &Transaction) -> Result<()> {
        Ok(change.execute("DELETE FROM title_marks WHERE name = ?", [self.0]).map(drop)?)
    }
}
