//! Pending and delivered notes, and the marks of chats that had their offer.

use anyhow::Result;
use clew_conversation::Scope;
use clew_history::Revision;
use clew_runtime::store::{Schema, moment};
use jiff::{SignedDuration, Timestamp};
use rusqlite::{Connection, OptionalExtension, Row, params};

use super::note::{Carryover, NoteSpec};

pub static SCHEMA: Schema = Schema {
    component: "handoff",
    migrations: &[
        include_str!("schema-1.sql"),
        include_str!("schema-2.sql"),
        include_str!("schema-3.sql"),
    ],
};

pub const NOTE_TTL: SignedDuration = SignedDuration::from_hours(24);
const MARK_TTL: SignedDuration = SignedDuration::from_hours(30 * 24);

clew_runtime::choice! {
    /// Which new chat may take a note.
    pub enum Pickup {
        /// None, until the user asks for the relay.
        Held = "held",
        /// The one that `/new` opens in its place.
        AfterReset = "after_reset",
        /// The next one on its surface, where Hermes does not say which chat a new one replaces.
        NextChat = "next_chat",
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct PendingNote {
    pub session: String,
    pub scope: Scope,
    pub platform: String,
    pub route: Option<String>,
    pub spec: NoteSpec,
    /// `None` once it is delivered, cancelled or dropped.
    pub text: Option<String>,
    /// What `text` passes on to the next note, unless it exists only as text.
    pub carryover: Option<Carryover>,
    /// The revision of the session's messages that the text was written from.
    pub revision: Option<Revision>,
    pub pickup: Pickup,
    pub successor: Option<String>,
    pub titled: bool,
    pub prepared_at: Timestamp,
}

impl PendingNote {
    /// Every note of the last day, erased ones too, newest first.
    pub fn all(db: &Connection) -> Result<Vec<Self>> {
        let mut query = db.prepare_cached(
            "SELECT * FROM handoff_notes LEFT JOIN handoff_carryovers USING (session)
             WHERE prepared_at > ? ORDER BY prepared_at DESC",
        )?;
        query.query_and_then([since(NOTE_TTL)], Self::read)?.collect()
    }

    /// The session's note, if it still waits for a new chat.
    pub fn waiting_in(db: &Connection, session: &str) -> Result<Option<Self>> {
        Ok(Self::all(db)?.into_iter().find(|note| note.session == session && note.is_waiting()))
    }

    pub fn is_waiting(&self) -> bool {
        self.text.is_some() && self.successor.is_none()
    }

    pub fn save(&self, db: &Connection) -> Result<()> {
        db.execute(
            "INSERT OR REPLACE INTO handoff_notes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                self.session,
                self.scope.to_string(),
                self.platform,
                self.route,
                serde_json::to_string(&self.spec)?,
                self.text,
                self.revision.map(|revision| revision.0),
                self.pickup.as_str(),
                self.successor,
                self.titled,
                self.prepared_at.as_millisecond(),
            ],
        )?;
        if let Some(carryover) = &self.carryover {
            let insert = "INSERT INTO handoff_carryovers VALUES (?, ?)";
            db.execute(insert, (&self.session, serde_json::to_string(carryover)?))?;
        }
        Ok(())
    }

    fn read(row: &Row) -> Result<Self> {
        Ok(Self {
            session: row.get("session")?,
            scope: row.get::<_, String>("scope")?.parse()?,
            platform: row.get("platform")?,
            route: row.get("route")?,
            spec: serde_json::from_str(&row.get::<_, String>("recipe")?)?,
            text: row.get("text")?,
            carryover: read_carryover(row.get("carryover")?)?,
            revision: row.get::<_, Option<i64>>("revision")?.map(Revision),
            pickup: serde_json::from_value(row.get::<_, String>("pickup")?.into())?,
            successor: row.get("successor")?,
            titled: row.get("titled")?,
            prepared_at: moment(row.get("prepared_at")?),
        })
    }
}

/// Erases a note's text. Its row stays for the day, so that the note is not adopted again.
pub fn erase(db: &Connection, session: &str) -> Result<()> {
    let update = "UPDATE handoff_notes SET text = NULL, recipe = '{}' WHERE session = ?";
    db.execute(update, [session])?;
    db.execute("DELETE FROM handoff_carryovers WHERE session = ?", [session])?;
    Ok(())
}

/// Files a delivered note under the chat that received it.
pub fn deliver(db: &Connection, session: &str) -> Result<()> {
    let keep = "INSERT OR REPLACE INTO handoff_received
                SELECT successor, iif(revision NOT NULL, session, successor), text, carryover
                FROM handoff_notes LEFT JOIN handoff_carryovers USING (session)
                WHERE session = ? AND successor NOT NULL AND text NOT NULL";
    db.execute(keep, [session])?;
    erase(db, session)
}

/// The note that a chat has received.
pub fn received(db: &Connection, session: &str) -> Result<Option<String>> {
    let mut query = db.prepare_cached("SELECT text FROM handoff_received WHERE session = ?")?;
    Ok(query.query_row([session], |row| row.get(0)).optional()?)
}

/// The carryover of exactly this note, if the session received it.
pub fn carryover(db: &Connection, session: &str, note: &str) -> Result<Option<Carryover>> {
    let query = "SELECT carryover FROM handoff_received WHERE session = ? AND text = ?";
    read_carryover(db.query_row(query, (session, note), |row| row.get(0)).optional()?.flatten())
}

/// Every session that a stored note was written from or was given to.
pub fn sessions(db: &Connection) -> Result<Vec<String>> {
    let query = "SELECT session FROM handoff_received UNION SELECT previous FROM handoff_received
                 UNION SELECT session FROM handoff_notes WHERE text NOT NULL AND revision NOT NULL";
    Ok(db.prepare_cached(query)?.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
}

pub fn erase_received(db: &Connection, session: &str) -> Result<()> {
    db.execute("DELETE FROM handoff_received WHERE ? IN (session, previous)", [session])?;
    Ok(())
}

fn read_carryover(json: Option<String>) -> Result<Option<Carryover>> {
    Ok(json.as_deref().map(serde_json::from_str).transpose()?)
}

pub fn set_titled(db: &Connection, session: &str) -> Result<()> {
    db.execute("UPDATE handoff_notes SET titled = 1 WHERE session = ?", [session])?;
    Ok(())
}

/// Marks a session as offered or relayed. False if it was marked so already.
pub fn mark(db: &Connection, session: &str, relayed: bool) -> Result<bool> {
    let upsert = "INSERT INTO handoff_marks VALUES (?1, ?2, ?3)
                  ON CONFLICT DO UPDATE SET relayed = ?2, at = ?3 WHERE ?2 > relayed OR at <= ?4";
    Ok(db
        .execute(upsert, (session, relayed, Timestamp::now().as_millisecond(), since(MARK_TTL)))?
        > 0)
}

/// Whether the session was relayed, if it is marked at all.
pub fn read_mark(db: &Connection, session: &str) -> Result<Option<bool>> {
    let mut query =
        db.prepare_cached("SELECT relayed FROM handoff_marks WHERE session = ? AND at > ?")?;
    Ok(query.query_row((session, since(MARK_TTL)), |row| row.get(0)).optional()?)
}

/// Forgets one session's mark, or all, and counts them.
pub fn unmark(db: &Connection, session: Option<&str>) -> Result<usize> {
    Ok(db.execute("DELETE FROM handoff_marks WHERE session = coalesce(?, session)", [session])?)
}

pub fn count_relayed(db: &Connection) -> Result<u32> {
    let count = "SELECT count(*) FROM handoff_marks WHERE relayed AND at > ?";
    Ok(db.query_row(count, [since(MARK_TTL)], |row| row.get(0))?)
}

pub fn has_expired(db: &Connection) -> Result<bool> {
    let query = "SELECT EXISTS (SELECT 1 FROM handoff_notes WHERE prepared_at <= ?)
                     OR EXISTS (SELECT 1 FROM handoff_marks WHERE at <= ?)";
    Ok(db.query_row(query, [since(NOTE_TTL), since(MARK_TTL)], |row| row.get(0))?)
}

pub fn prune(db: &Connection) -> Result<()> {
    db.execute("DELETE FROM handoff_notes WHERE prepared_at <= ?", [since(NOTE_TTL)])?;
    db.execute("DELETE FROM handoff_marks WHERE at <= ?", [since(MARK_TTL)])?;
    Ok(())
}

fn since(ttl: SignedDuration) -> i64 {
    Timestamp::now().as_millisecond() - ttl.as_millis() as i64
}
