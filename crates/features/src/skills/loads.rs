//! The skills whose text a chat's model already has.

use anyhow::Result;
use clew_conversation::{Outcome, Turn};
use jiff::{SignedDuration, Timestamp};
use rusqlite::Connection;
use serde_json::Value;

use super::audit::session_digest;
use super::catalog::LOADER;

/// A chat that wakes after longer than this may be told of a loaded skill once.
const LIFETIME: SignedDuration = SignedDuration::from_hours(24 * 30);

/// The skill that a successful call loaded. One of a skill's other files is not the skill.
pub(super) fn loaded_by<'a>(tool: &str, arguments: &'a Value) -> Option<&'a str> {
    let file = arguments["file_path"].as_str().unwrap_or_default();
    arguments["name"].as_str().filter(|_| tool == LOADER && matches!(file, "" | "SKILL.md"))
}

pub(super) fn read(db: &Connection, session: &str) -> Result<Vec<String>> {
    let mut query = db.prepare_cached("SELECT skill FROM skill_loads WHERE session = ?")?;
    Ok(query.query_map([session_digest(session)], |row| row.get(0))?.collect::<Result<_, _>>()?)
}

pub(super) fn add(db: &Connection, session: &str, skill: &str) -> Result<()> {
    let load = (session_digest(session), skill, Timestamp::now().as_millisecond());
    Ok(db.execute("INSERT OR REPLACE INTO skill_loads VALUES (?, ?, ?)", load).map(drop)?)
}

/// The skills that these turns loaded, by a call or by a slash command.
pub(super) fn in_turns<'a>(turns: impl IntoIterator<Item = &'a Turn>) -> Vec<String> {
    let mut skills = Vec::new();
    for turn in turns {
        let succeeded = turn.calls.iter().filter(|call| call.outcome == Outcome::Succeeded);
        skills.extend(
            succeeded.filter_map(|call| loaded_by(&call.name, &call.arguments)).map(str::to_owned),
        );
        skills.extend_from_slice(&turn.skills);
    }
    skills.sort();
    skills.dedup();
    skills
}

/// Loads after `read_at` stay: history did not have them yet.
pub(super) fn replace(
    db: &Connection,
    session: &str,
    skills: &[String],
    read_at: Timestamp,
) -> Result<()> {
    db.execute(
        "DELETE FROM skill_loads WHERE session = ? AND at <= ? OR at < ?",
        (session_digest(session), read_at.as_millisecond(), (read_at - LIFETIME).as_millisecond()),
    )?;
    skills.iter().try_for_each(|skill| add(db, session, skill))
}
