//! How far each chat has been read, in the store.

use std::collections::HashSet;

use anyhow::Result;
use clew_conversation::Turn;
use clew_history::{Revision, Revisions};
use clew_runtime::store::moment;
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension};

use super::trajectories::Trajectories;

pub struct Progress {
    pub read: HashSet<u64>,
    /// Turns up to here wait for nothing.
    pub closed_at: Option<Timestamp>,
    /// The user asked to learn from all turns up to here.
    pub mined_to: Option<Timestamp>,
    pub started_at: Timestamp,
}

pub fn load(db: &Connection, session: &str) -> Result<Progress> {
    let marks = "SELECT closed_at, mined_to FROM guideline_sessions WHERE session = ?";
    let marks: Option<(Option<i64>, Option<i64>)> =
        db.query_row(marks, [session], |row| row.try_into()).optional()?;
    let (closed_at, mined_to) = marks.unwrap_or_default();
    let (closed_at, mined_to) = (closed_at.map(moment), mined_to.map(moment));
    Ok(Progress {
        read: turns_read(db, session)?,
        closed_at,
        mined_to,
        started_at: started_at(db)?,
    })
}

/// When Clew first ran in this profile.
pub fn started_at(db: &Connection) -> Result<Timestamp> {
    Ok(moment(db.query_row("SELECT at FROM guideline_start", [], |row| row.get(0))?))
}

pub fn turns_read(db: &Connection, session: &str) -> Result<HashSet<u64>> {
    let mut keys =
        db.prepare_cached("SELECT turn_key FROM guideline_turns_read WHERE session = ?")?;
    let keys = keys.query_map([session], |row| row.get(0).map(i64::cast_unsigned))?;
    Ok(keys.collect::<Result<_, _>>()?)
}

pub fn mark_read(db: &Connection, session: &str, turns: &[&Turn]) -> Result<()> {
    let mut insert =
        db.prepare_cached("INSERT OR IGNORE INTO guideline_turns_read VALUES (?, ?)")?;
    turns
        .iter()
        .try_for_each(|turn| Ok(insert.execute((session, turn.key.cast_signed())).map(drop)?))
}

#[derive(Clone, Copy)]
pub enum Mark {
    Revision(Revision),
    Closed,
    Mined,
}

pub fn mark(db: &Connection, session: &str, mark: Mark) -> Result<()> {
    let (column, value) = match mark {
        Mark::Revision(revision) => ("revision", revision.0),
        Mark::Closed => ("closed_at", Timestamp::now().as_millisecond() + 1),
        Mark::Mined => ("mined_to", Timestamp::now().as_millisecond() + 1),
    };
    let upsert = format!(
        "INSERT INTO guideline_sessions (session, {column}) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET {column} = ?2"
    );
    Ok(db.prepare_cached(&upsert)?.execute((session, value)).map(drop)?)
}

/// A chat that Clew has written about and not yet looked at counts too, so that its deletion is noticed.
pub fn revisions(db: &Connection) -> Result<Revisions> {
    let mut all = db.prepare(
        "SELECT session, coalesce(revision, 0) FROM guideline_sessions
         UNION SELECT session, 0 FROM (
             SELECT session FROM guideline_evidence WHERE quote IS NOT NULL
             UNION SELECT session FROM guideline_trajectories
         ) WHERE session NOT IN (SELECT session FROM guideline_sessions)",
    )?;
    let all = all.query_map([], |row| Ok((row.get(0)?, Revision(row.get(1)?))))?;
    Ok(all.collect::<Result<_, _>>()?)
}

/// A turn's key comes from its words, and another version may read or mask those differently.
/// Its time still tells which turn a piece of evidence is from.
fn follow_new_keys(db: &Connection, session: &str, turns: &[Turn]) -> Result<()> {
    let mut cited = db
        .prepare_cached("SELECT DISTINCT turn_key, at FROM guideline_evidence WHERE session = ?")?;
    let cited = cited.query_map([session], |row| row.try_into())?;
    for (key, at) in cited.collect::<Result<Vec<(i64, i64)>, _>>()? {
        let is_known = turns.iter().any(|turn| turn.key.cast_signed() == key);
        if let Some(turn) = turns.iter().find(|turn| !is_known && turn.at.as_millisecond() == at) {
            db.execute(
                "UPDATE OR IGNORE guideline_evidence SET turn_key = ? WHERE session = ? AND turn_key = ?",
                (turn.key.cast_signed(), session, key),
            )?;
        }
    }
    Ok(())
}

/// Erases the quotes and trajectories of all but these turns. The lessons stay.
pub fn keep_text_of(trajectories: &Trajectories, session: &str, turns: &[Turn]) -> Result<()> {
    let db = trajectories.db;
    follow_new_keys(db, session, turns)?;
    let keys: HashSet<_> = turns.iter().map(|turn| turn.key).collect();
    trajectories.keep_only(session, &keys)?;
    let keys =
        serde_json::to_string(&keys.iter().map(|key| key.cast_signed()).collect::<Vec<_>>())?;
    let erase = "UPDATE guideline_evidence SET quote = NULL
                 WHERE session = ? AND turn_key NOT IN (SELECT value FROM json_each(?))";
    Ok(db.prepare_cached(erase)?.execute((session, keys)).map(drop)?)
}

/// The turns that were read stay noted, in case the chat comes back from a backup.
pub fn drop_session(trajectories: &Trajectories, session: &str) -> Result<()> {
    keep_text_of(trajectories, session, &[])?;
    let delete = "DELETE FROM guideline_sessions WHERE session = ?";
    Ok(trajectories.db.execute(delete, [session]).map(drop)?)
}
