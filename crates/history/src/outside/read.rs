//! The copy as a [`Source`].

use std::collections::HashSet;

use anyhow::Context;
use clew_conversation::{Agent, Lineage, Message, Session};
use clew_runtime::store::moment;
use rusqlite::{Connection, OptionalExtension, Params};
use serde_json::json;

use super::Outside;
use super::row::Row;
use crate::{Changes, Cursor, Depth, Error, Result, Revision, Revisions, Source};

/// The chats that the features get.
pub const LISTED: &str = "revision NOT NULL AND superseded_by IS NULL";
/// The `end_reason` of a chat that was kept after its file went.
const FILE_DELETED: &str = "file_deleted";

impl Outside {
    /// The command or address that opens one of its chats in the agent, if that still has it.
    pub fn resume(session: &Session) -> Option<String> {
        let (agent, own_id) = Agent::of_session(&session.id)?;
        let is_there = session.end_reason.as_deref() != Some(FILE_DELETED);
        is_there.then(|| agent.resume(own_id, session.cwd.as_deref()))
    }

    fn ask<T: Default>(&self, query: impl FnOnce(&Connection) -> anyhow::Result<T>) -> Result<T> {
        let cause =
            || format!("cannot read other agents' chats in {}", self.store.path().display());
        self.query(query).with_context(cause).map_err(Error::Unreadable)
    }

    fn sessions_where(&self, condition: &str, values: impl Params) -> Result<Vec<Session>> {
        let query = format!(
            "SELECT chats.id, title, cwd, model, parent, started_at, last_active, is_gone \
             FROM chats JOIN files ON files.id = file WHERE {condition}"
        );
        self.ask(|db| {
            Ok(db.prepare_cached(&query)?.query_map(values, session)?.collect::<Result<_, _>>()?)
        })
    }
}

impl Source for Outside {
    fn sessions(&self) -> Result<Vec<Session>> {
        self.recent_sessions(usize::MAX)
    }

    fn read(&self, id: &str, first: i64, since: &Cursor) -> Result<Option<(Vec<Message>, Cursor)>> {
        self.ask(|db| {
            let db = db.unchecked_transaction()?;
            let query = format!("SELECT number, generation FROM chats WHERE id = ? AND {LISTED}");
            let chat: Option<(i64, i64)> =
                db.query_row(&query, [id], |row| row.try_into()).optional()?;
            let chat = chat.filter(|(_, generation)| since.0.is_null() || since.0 == *generation);
            let Some((number, generation)) = chat else { return Ok(None) };
            let query = "SELECT id, json FROM messages WHERE chat = ? AND id >= ? ORDER BY id";
            let mut query = db.prepare_cached(query)?;
            let messages = query.query_and_then([number, first], message)?;
            Ok(Some((messages.collect::<anyhow::Result<_>>()?, Cursor(json!(generation)))))
        })
    }

    fn revision(&self, session: &str) -> Result<Option<Revision>> {
        let query = format!("SELECT revision FROM chats WHERE id = ? AND {LISTED}");
        let revision =
            self.ask(|db| Ok(db.query_row(&query, [session], |row| row.get(0)).optional()?))?;
        Ok(revision.map(|revision| Revision(revision).without_title()))
    }

    fn changes(&self, _: &Cursor, known: &Revisions, _: Depth) -> Result<Changes> {
        self.look();
        let query =
            format!("SELECT id, revision FROM chats WHERE {LISTED} ORDER BY last_active DESC");
        let mut changed: Vec<(String, Revision)> = self.ask(|db| {
            let mut query = db.prepare_cached(&query)?;
            let rows = query.query_map([], |row| Ok((row.get(0)?, Revision(row.get(1)?))))?;
            Ok(rows.collect::<Result<_, _>>()?)
        })?;
        let present: HashSet<_> = changed.iter().map(|(id, _)| id).collect();
        let deleted = known.keys().filter(|id| !present.contains(id)).cloned().collect();
        changed.retain(|(id, revision)| known.get(id) != Some(revision));
        Ok(Changes { changed, deleted, ..Changes::default() })
    }

    fn session(&self, id: &str) -> Result<Option<Session>> {
        Ok(self.sessions_where("chats.id = ? AND superseded_by IS NULL", [id])?.pop())
    }

    fn recent_sessions(&self, limit: usize) -> Result<Vec<Session>> {
        self.look();
        let limit = i64::try_from(limit).unwrap_or(i64::MAX);
        self.sessions_where(&format!("{LISTED} ORDER BY last_active DESC LIMIT ?"), [limit])
    }

    /// The agent's own id will do too, and the id of a chat that was resumed under another.
    fn sessions_named(&self, name: &str) -> Result<Vec<Session>> {
        const OWN_ID: &str = "substr(id, instr(id, ':') + 1)";
        self.look();
        for is_named in [
            format!("?1 IN (id, {OWN_ID})"),
            "title = ?1 COLLATE NOCASE".to_owned(),
            format!(
                "?1 <> '' AND (instr({OWN_ID}, ?1) = 1 OR instr(?1, ':') AND instr(id, ?1) = 1)"
            ),
        ] {
            let named = format!("SELECT coalesce(superseded_by, id) FROM chats WHERE {is_named}");
            let found = self.sessions_where(&format!("chats.id IN ({named}) LIMIT 10"), [name])?;
            if !found.is_empty() {
                return Ok(found);
            }
        }
        Ok(Vec::new())
    }

    /// A chat whose messages were erased is missing too.
    fn missing(&self, ids: Vec<String>) -> Result<Vec<String>> {
        let if_missing = |id: String| Ok(self.revision(&id)?.is_none().then_some(id));
        ids.into_iter().map(if_missing).filter_map(Result::transpose).collect()
    }

    fn messages(&self, session: &str, ids: &[i64]) -> Result<Vec<Message>> {
        let query = "SELECT id, json FROM messages WHERE chat = (SELECT number FROM chats WHERE id = ?) \
            AND id IN (SELECT value FROM json_each(?)) ORDER BY id";
        let values = (session, json!(ids).to_string());
        self.ask(|db| db.prepare_cached(query)?.query_and_then(values, message)?.collect())
    }
}

fn session(row: &rusqlite::Row) -> rusqlite::Result<Session> {
    let (id, parent): (String, Option<String>) = (row.get(0)?, row.get(4)?);
    let source = Agent::of_session(&id).map_or("", |(agent, _)| agent.name());
    Ok(Session {
        title: row.get(1)?,
        cwd: row.get(2)?,
        model: row.get(3)?,
        lineage: parent.as_ref().map(|_| Lineage::Branch),
        parent,
        started_at: moment(row.get(5)?),
        last_active: moment(row.get(6)?),
        end_reason: row.get::<_, bool>(7)?.then(|| FILE_DELETED.to_owned()),
        ..Session::new(id, source)
    })
}

fn message(row: &rusqlite::Row) -> anyhow::Result<Message> {
    Ok(serde_json::from_str::<Row>(row.get_ref(1)?.as_str()?)?.into_message(row.get(0)?))
}
