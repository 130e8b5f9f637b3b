//! Writes sample databases the way Hermes does, for tests and benchmarks.

use std::cell::Cell;
use std::path::{Path, PathBuf};

use clew_conversation::{Lineage, Session};
use jiff::Timestamp;
use rusqlite::{Connection, Result, params};
use serde_json::{Value, json};

use super::StateDb;

const ADDED_IN_22: &str = "
    ALTER TABLE sessions ADD title_source TEXT;
    ALTER TABLE sessions ADD hidden INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE messages ADD display_kind TEXT;
    CREATE INDEX idx_messages_session_id ON messages(session_id, id);";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    V19,
    V22,
}

impl Layout {
    pub const ALL: [Self; 2] = [Self::V19, Self::V22];
}

/// A message as Hermes stores it.
#[derive(Clone, Debug, Default)]
pub struct Row {
    pub role: String,
    pub content: String,
    pub tool_calls: Option<String>,
    pub tool_call_id: Option<String>,
    pub tool_name: Option<String>,
    /// By default one second after the previous row, starting an hour ago.
    pub at: Option<Timestamp>,
    pub api_content: Option<String>,
    /// Stored in the 0.22 layout only.
    pub display_kind: Option<String>,
}

impl Row {
    pub fn new(role: &str, content: impl Into<String>) -> Self {
        Self { role: role.to_owned(), content: content.into(), ..Self::default() }
    }

    pub fn user(content: impl Into<String>) -> Self {
        Self::new("user", content)
    }

    pub fn assistant(content: impl Into<String>) -> Self {
        Self::new("assistant", content)
    }

    /// A user message made of parts, such as text and an image.
    pub fn multimodal(parts: &Value) -> Self {
        Self::user(format!("\0json:{parts}"))
    }

    /// A tool call and its result.
    pub fn tool_use(
        id: &str,
        tool: &str,
        arguments: &Value,
        result: impl Into<String>,
    ) -> [Self; 2] {
        let function = json!({"name": tool, "arguments": arguments.to_string()});
        let calls = json!([{"id": id, "type": "function", "function": function}]);
        let (tool_call_id, tool_name) = (Some(id.to_owned()), Some(tool.to_owned()));
        [
            Self { tool_calls: Some(calls.to_string()), ..Self::assistant("") },
            Self { tool_call_id, tool_name, ..Self::new("tool", result) },
        ]
    }

    /// A run of the terminal tool.
    pub fn command(id: &str, command: &str, output: &str, exit_code: i64) -> [Self; 2] {
        let result = json!({"output": output, "exit_code": exit_code, "error": null});
        Self::tool_use(id, "terminal", &json!({"command": command}), result.to_string())
    }

    /// A message in the OpenAI chat format.
    pub fn from_openai(message: &Value) -> Self {
        let text = |key: &str| message[key].as_str().map(str::to_owned);
        Self {
            role: text("role").unwrap_or_default(),
            content: match &message["content"] {
                parts @ Value::Array(_) => Self::multimodal(parts).content,
                _ => text("content").unwrap_or_default(),
            },
            tool_calls: message["tool_calls"].is_array().then(|| message["tool_calls"].to_string()),
            tool_call_id: text("tool_call_id"),
            tool_name: text("name"),
            ..Self::default()
        }
    }

    pub fn at(self, at: Timestamp) -> Self {
        Self { at: Some(at), ..self }
    }

    /// Records context that a hook added to this message.
    pub fn injected(self, context: &str) -> Self {
        Self { api_content: Some(format!("{}\n\n{context}", self.content)), ..self }
    }
}

pub struct Fixture {
    connection: Connection,
    path: PathBuf,
    layout: Layout,
    clock: Cell<f64>,
}

impl Fixture {
    pub fn create(path: impl AsRef<Path>, layout: Layout) -> Result<Self> {
        let fixture = Self::open(path, layout)?;
        fixture.connection.execute_batch(include_str!("fixture.sql"))?;
        if layout == Layout::V22 {
            fixture.connection.execute_batch(ADDED_IN_22)?;
        }
        Ok(fixture)
    }

    /// Writes to a database that has its tables already.
    pub fn open(path: impl AsRef<Path>, layout: Layout) -> Result<Self> {
        let connection = Connection::open(&path)?;
        connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;")?;
        let clock = Cell::new((Timestamp::now().as_second() - 3600) as f64);
        Ok(Self { connection, path: path.as_ref().to_owned(), layout, clock })
    }

    pub fn state(&self) -> StateDb {
        StateDb::new(&self.path)
    }

    /// For anything that has no method here.
    pub fn connection(&self) -> &Connection {
        &self.connection
    }

    /// Does many writes in one transaction.
    pub fn bulk<T, E: From<rusqlite::Error>>(
        &self,
        write: impl FnOnce(&Self) -> Result<T, E>,
    ) -> Result<T, E> {
        let transaction = self.connection.unchecked_transaction()?;
        let written = write(self)?;
        transaction.commit()?;
        Ok(written)
    }

    /// Adds a session. One without a start time starts at the fixture's clock.
    pub fn add_session(&self, session: &Session) -> Result<()> {
        let config = match session.lineage {
            Some(Lineage::Branch) => Some(json!({"_branched_from": session.parent}).to_string()),
            Some(Lineage::Delegate) => Some(json!({"_delegate_from": session.parent}).to_string()),
            _ => None,
        };
        let started = Some(session.started_at).filter(|at| *at != Timestamp::UNIX_EPOCH);
        self.run(
            "INSERT INTO sessions (id, source, user_id, session_key, chat_id, chat_type, model, \
               model_config, parent_session_id, started_at, ended_at, end_reason, cwd) \
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                session.id,
                session.source,
                session.user_id,
                session.session_key,
                session.chat_id,
                session.chat_type,
                session.model,
                config,
                session.parent,
                self.seconds(started),
                session.ended_at.map(|at| self.seconds(Some(at))),
                session.end_reason,
                session.cwd,
            ],
        )?;
        self.set_title(&session.id, session.title.as_deref(), session.title_source.as_deref())
    }

    /// Appends rows, to a new CLI session if there is none of that id.
    pub fn append(&self, session: &str, rows: impl IntoIterator<Item = Row>) -> Result<()> {
        for row in rows {
            let at = self.seconds(row.at);
            let open =
                "INSERT OR IGNORE INTO sessions (id, source, started_at) VALUES (?, 'cli', ?)";
            self.run(open, params![session, at])?;
            self.run(
                "INSERT INTO messages (session_id, role, content, tool_calls, tool_call_id, \
                   tool_name, timestamp, api_content) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                params![
                    session,
                    row.role,
                    row.content,
                    row.tool_calls,
                    row.tool_call_id,
                    row.tool_name,
                    at,
                    row.api_content
                ],
            )?;
            if let (Layout::V22, Some(kind)) = (self.layout, row.display_kind) {
                self.run(
                    "UPDATE messages SET display_kind = ? WHERE id = last_insert_rowid()",
                    [kind],
                )?;
            }
        }
        Ok(())
    }

    pub fn add_turn(&self, session: &str, request: &str, reply: &str) -> Result<()> {
        self.append(session, [Row::user(request), Row::assistant(reply)])
    }

    /// The source is stored in the 0.22 layout only.
    pub fn set_title(
        &self,
        session: &str,
        title: Option<&str>,
        source: Option<&str>,
    ) -> Result<()> {
        self.run("UPDATE sessions SET title = ? WHERE id = ?", params![title, session])?;
        if self.layout == Layout::V22 {
            self.run(
                "UPDATE sessions SET title_source = ? WHERE id = ?",
                params![source, session],
            )?;
        }
        Ok(())
    }

    /// Archives the live rows, then stores copies of the first `head`, a summary, and copies of
    /// the last `tail`.
    pub fn compact(&self, session: &str, head: usize, summary: &str, tail: usize) -> Result<()> {
        let live = self.live_ids(session)?;
        let head = &live[..head.min(live.len())];
        let tail = &live[live.len().saturating_sub(tail).max(head.len())..];
        let archive =
            "UPDATE messages SET active = 0, compacted = 1 WHERE session_id = ? AND active";
        self.run(archive, [session])?;
        head.iter().try_for_each(|id| self.copy(*id))?;
        let summary = format!(
            "[CONTEXT COMPACTION — REFERENCE ONLY] Earlier turns were compacted.\n{summary}\n\n\
             --- END OF CONTEXT SUMMARY ---"
        );
        self.append(session, [Row::user(summary)])?;
        for id in tail {
            self.copy(*id)?;
            if self.layout == Layout::V22 {
                self.run("UPDATE messages SET compacted = 0 WHERE id = ?", [id])?;
            }
        }
        Ok(())
    }

    /// Takes back the last user message and all that followed it.
    pub fn undo(&self, session: &str) -> Result<()> {
        self.run(
            "UPDATE messages SET active = 0 WHERE session_id = ?1 AND id >= \
             (SELECT max(id) FROM messages WHERE session_id = ?1 AND role = 'user' AND active)",
            [session],
        )
    }

    /// Stores the live rows anew and deletes all others, as the gateway's `/retry` does.
    pub fn rewrite(&self, session: &str) -> Result<()> {
        let last: i64 =
            self.connection
                .query_row("SELECT coalesce(max(id), 0) FROM messages", [], |row| row.get(0))?;
        self.live_ids(session)?.into_iter().try_for_each(|id| self.copy(id))?;
        self.run("DELETE FROM messages WHERE session_id = ? AND id <= ?", params![session, last])
    }

    pub fn delete_session(&self, session: &str) -> Result<()> {
        self.run("DELETE FROM messages WHERE session_id = ?", [session])?;
        self.run("DELETE FROM sessions WHERE id = ?", [session])
    }

    fn live_ids(&self, session: &str) -> Result<Vec<i64>> {
        let query = "SELECT id FROM messages WHERE session_id = ? AND active ORDER BY id";
        self.connection.prepare_cached(query)?.query_map([session], |row| row.get(0))?.collect()
    }

    /// Hermes 0.19 gives a copy a new time; 0.22 keeps the old one.
    fn copy(&self, id: i64) -> Result<()> {
        let columns = "session_id, role, content, tool_calls, tool_call_id, tool_name, api_content";
        let (extra, time) = match self.layout {
            Layout::V19 => ("", Some(self.seconds(None))),
            Layout::V22 => (", display_kind", None),
        };
        let query = format!(
            "INSERT INTO messages ({columns}{extra}, timestamp) \
             SELECT {columns}{extra}, coalesce(?, timestamp) FROM messages WHERE id = ?"
        );
        self.run(&query, params![time, id])
    }

    fn seconds(&self, at: Option<Timestamp>) -> f64 {
        at.map_or_else(
            || self.clock.replace(self.clock.get() + 1.0),
            |at| at.as_microsecond() as f64 / 1e6,
        )
    }

    fn run(&self, statement: &str, parameters: impl rusqlite::Params) -> Result<()> {
        self.connection.prepare_cached(statement)?.execute(parameters).map(drop)
    }
}
