//! The `sessions` table.

use std::cmp::Reverse;
use std::collections::HashSet;

use clew_conversation::{Lineage, Origin, Session};
use rusqlite::{Params, Result, Row};

use super::reader::{Reader, flag, text, time};

const PAGE: i64 = 500;

const COLUMNS: [&str; 17] = [
    "id",
    "source",
    "title",
    "title_source",
    "parent_session_id",
    "model_config",
    "session_key",
    "user_id",
    "chat_id",
    "chat_type",
    "model",
    "cwd",
    "started_at",
    "ended_at",
    "end_reason",
    "hidden",
    "thread_id",
];

impl Reader {
    pub fn session(&self, id: &str) -> Result<Option<Session>> {
        Ok(self.sessions_where("id = ?", [id])?.pop())
    }

    pub fn sessions(&self) -> Result<Vec<Session>> {
        let (mut sessions, mut after) = (Vec::new(), i64::MIN);
        let page_end = "SELECT max(n) FROM \
            (SELECT rowid AS n FROM sessions WHERE rowid > ? ORDER BY rowid LIMIT ?)";
        while let Some(end) =
            self.connection.query_row(page_end, [after, PAGE], |row| row.get(0))?
        {
            sessions.extend(self.sessions_where("rowid > ? AND rowid <= ?", [after, end])?);
            after = end;
        }
        sessions.sort_by_key(|session| Reverse(session.last_active));
        Ok(sessions)
    }

    pub fn sessions_named(&self, name: &str) -> Result<Vec<Session>> {
        let title = self.session_columns.or_null("title");
        for condition in [
            "id = ?1".to_owned(),
            format!("{title} = ?1"),
            "?1 <> '' AND id > ?1 AND id < ?1 || char(1114111)".to_owned(),
            format!("{title} IS NOT NULL AND {title} = ?1 COLLATE NOCASE"),
        ] {
            let found = self.sessions_where(&format!("{condition} LIMIT 10"), [name])?;
            if !found.is_empty() {
                return Ok(found);
            }
        }
        Ok(Vec::new())
    }

    /// The newest session in a messenger chat, which tells what kind of chat that is.
    pub fn session_in_chat(&self, platform: &str, chat_id: &str) -> Result<Option<Session>> {
        let chat = self.session_columns.or_null("chat_id");
        let newest =
            format!("rowid = (SELECT max(rowid) FROM sessions WHERE source = ? AND {chat} = ?)");
        Ok(self.sessions_where(&newest, [platform, chat_id])?.pop())
    }

    /// Leaves out subagents and the later parts of chats, which may lack their sender.
    pub fn recent_origins(&self) -> Result<Vec<Origin>> {
        let [source, user, chat, kind, parent] =
            ["source", "user_id", "chat_id", "chat_type", "parent_session_id"]
                .map(|name| self.session_columns.or_null(name));
        let query = format!(
            "SELECT {source}, {user}, {chat}, {kind} FROM sessions \
             WHERE coalesce({user}, {chat}) IS NOT NULL OR {parent} IS NULL ORDER BY rowid DESC LIMIT ?"
        );
        let mut origins = self.rows(&query, [4 * PAGE], |row| {
            Ok(Origin {
                platform: text(row, 0)?.unwrap_or_default(),
                user_id: text(row, 1)?,
                chat_id: text(row, 2)?,
                chat_type: text(row, 3)?,
            })
        })?;
        let mut seen = HashSet::new();
        origins.retain(|origin| seen.insert(origin.clone()));
        Ok(origins)
    }

    /// The sessions of the newest messages, newest first.
    pub fn recent_ids(&self, limit: usize) -> Result<Vec<String>> {
        let (mut ids, mut seen, mut before) = (Vec::new(), HashSet::new(), i64::MAX);
        let query = "SELECT id, session_id FROM messages WHERE id < ? ORDER BY id DESC LIMIT ?";
        while ids.len() < limit {
            let page = self.rows(query, [before, PAGE], |row| Ok((row.get(0)?, text(row, 1)?)))?;
            let Some((oldest, _)) = page.last() else { break };
            before = *oldest;
            ids.extend(
                page.into_iter().filter_map(|(_, id)| id).filter(|id| seen.insert(id.clone())),
            );
        }
        ids.truncate(limit);
        Ok(ids)
    }

    fn sessions_where(&self, condition: &str, parameters: impl Params) -> Result<Vec<Session>> {
        let columns = COLUMNS
            .map(|name| format!("{} AS {name}", self.session_columns.or_null(name)))
            .join(", ");
        let query = format!(
            "SELECT {columns}, (SELECT max(timestamp) FROM messages WHERE session_id = sessions.id) \
             AS last_active FROM sessions WHERE {condition}"
        );
        self.rows(&query, parameters, read)
    }
}

fn read(row: &Row) -> Result<Session> {
    let given =
        |column| Ok::<_, rusqlite::Error>(text(row, column)?.filter(|text| !text.is_empty()));
    let (source, parent) = (text(row, "source")?.unwrap_or_default(), given("parent_session_id")?);
    let config = text(row, "model_config")?.unwrap_or_default();
    let lineage = if source == "subagent" || config.contains("\"_delegate_from\"") {
        Lineage::Delegate
    } else if config.contains("\"_branched_from\"") {
        Lineage::Branch
    } else {
        Lineage::Continuation
    };
    let started_at = time(row, "started_at")?.unwrap_or_default();
    Ok(Session {
        id: text(row, "id")?.unwrap_or_default(),
        source,
        title: text(row, "title")?,
        title_source: given("title_source")?,
        lineage: parent.is_some().then_some(lineage),
        parent,
        session_key: given("session_key")?,
        user_id: given("user_id")?,
        chat_id: given("chat_id")?,
        chat_type: given("chat_type")?,
        model: given("model")?,
        cwd: given("cwd")?,
        started_at,
        ended_at: time(row, "ended_at")?,
        end_reason: given("end_reason")?,
        hidden: flag(row, "hidden")?.unwrap_or(false),
        thread_id: given("thread_id")?,
        last_active: time(row, "last_active")?.unwrap_or(started_at),
    })
}
