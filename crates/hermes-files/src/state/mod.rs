//! Hermes' session database, read without ever holding or changing it.
//!
//! A call, or a visit of several calls, opens the file read-only, reads in short pages, and closes
//! it again. A lingering reader would block Hermes' writers, and closing a writable connection can
//! delete the write-ahead log that Hermes is using.

mod changes;
mod error;
#[cfg(any(test, feature = "fixtures"))]
pub mod fixture;
mod messages;
mod reader;
mod scopes;
mod sessions;
#[cfg(test)]
mod tests;
mod threads;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use clew_conversation::{Conversation, Message, Origin, Owners, Scope, Session};
use serde::Serialize;

pub use changes::{Changes, Revision, Watermark};
pub use error::{Problem, StateError, or_no_history};
pub use messages::{MAX_ROW_BYTES, ReadMark};
use reader::Reader;
pub use scopes::Scopes;

pub type Result<T, E = StateError> = std::result::Result<T, E>;

#[derive(Clone, Debug)]
pub struct StateDb {
    path: PathBuf,
    /// The connection that the calls of a visit share, once the first has opened it.
    visit: Option<Arc<Mutex<Option<Reader>>>>,
    /// The file that says which of a messenger's threads are shared, which `state.db` does not.
    thread_notes: Option<PathBuf>,
}

/// What `doctor` reports about a readable database.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Overview {
    pub sessions: i64,
    pub messages: i64,
    pub journal_mode: String,
    /// Hermes records who set each title, as it does from 0.22 on.
    pub has_title_source: bool,
}

impl StateDb {
    /// Opens nothing.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), visit: None, thread_notes: None }
    }

    /// A handle whose calls share one connection, since opening takes longer than a small read.
    /// It holds no transaction between calls. Drop or [pause](Self::pause) it before anything slow.
    pub fn visit(&self) -> Self {
        Self { visit: Some(Arc::default()), ..self.clone() }
    }

    /// Closes a visit's connection until its next call.
    pub fn pause(&self) {
        if let Some(visit) = &self.visit {
            visit.lock().unwrap_or_else(PoisonError::into_inner).take();
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn session(&self, id: &str) -> Result<Option<Session>> {
        self.read(|reader| reader.session(id))
    }

    /// Every session, the most recently active first. This reads the whole table.
    pub fn sessions(&self) -> Result<Vec<Session>> {
        self.read(Reader::sessions)
    }

    /// The sessions that most recently got a message, newest first. Quick at any size.
    pub fn recent_sessions(&self, limit: usize) -> Result<Vec<Session>> {
        self.read(|reader| {
            let ids = reader.recent_ids(limit)?;
            ids.iter().filter_map(|id| reader.session(id).transpose()).collect()
        })
    }

    /// Where the latest chats came from, each origin once and the latest first.
    pub fn recent_origins(&self) -> Result<Vec<Origin>> {
        self.read(Reader::recent_origins)
    }

    /// The sessions that a user may mean by this id, start of an id, or title; at most ten.
    pub fn sessions_named(&self, name: &str) -> Result<Vec<Session>> {
        self.read(|reader| reader.sessions_named(name))
    }

    /// The session that holds the row with this id, even if that row was undone or is a copy.
    pub fn session_of_message(&self, id: i64) -> Result<Option<String>> {
        let query = "SELECT session_id FROM messages WHERE id = ?";
        self.read(|reader| {
            Ok(reader.rows(query, [id], |row| reader::text(row, 0))?.pop().flatten())
        })
    }

    pub fn conversation(&self, id: &str) -> Result<Option<Conversation>> {
        Ok(self.conversations([id])?.pop())
    }

    /// Several conversations over one connection, in the order asked for. Sessions that no longer
    /// exist are left out. Ask for a few hundred at a time.
    pub fn conversations(
        &self,
        ids: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Vec<Conversation>> {
        let stored = self.read(|reader| {
            let mut stored = Vec::new();
            for id in ids {
                if let Some(session) = reader.session(id.as_ref())? {
                    let messages = reader.messages(&session.id)?;
                    stored.push((session, messages));
                }
            }
            Ok(stored)
        })?;
        Ok(stored.into_iter().map(|(session, rows)| Conversation::new(session, rows)).collect())
    }

    /// A session's messages from the row `first` on, as stored, and a mark for the next call.
    /// `None` if a row that was there at `since` has been deleted, undone or archived.
    pub fn messages_from(
        &self,
        session: &str,
        first: i64,
        since: ReadMark,
    ) -> Result<Option<(Vec<Message>, ReadMark)>> {
        self.read(|reader| reader.messages_from(session, first, since))
    }

    /// The messages in these rows of a session, as stored. Only a whole [`Conversation`] can tell
    /// which of them are copies, or were part of an errand.
    pub fn messages(&self, session: &str, rows: &[i64]) -> Result<Vec<Message>> {
        // Other threads of a visit get the connection while a page is parsed.
        messages::read_pages(rows, |rows| self.read(|reader| reader.page(session, rows)))
    }

    /// Whose a session is. A subagent has its parent's scope, a cron run its delivery target's.
    pub fn scope_of(&self, session: &Session, owners: &Owners) -> Result<Scope> {
        self.scopes(owners).of(session)
    }

    /// [`StateDb::scope_of`] for many sessions, looking up each cron job only once.
    pub fn scopes<'a>(&'a self, owners: &'a Owners) -> Scopes<'a> {
        Scopes::new(self, owners)
    }

    /// Those of these sessions that no longer exist.
    pub fn missing(&self, mut ids: Vec<String>) -> Result<Vec<String>> {
        let stored: HashSet<_> = self
            .read(|reader| reader.rows("SELECT id FROM sessions", [], |row| reader::text(row, 0)))?
            .into_iter()
            .flatten()
            .collect();
        ids.retain(|id| !stored.contains(id));
        Ok(ids)
    }

    /// Whether Hermes records who set each title, as it does from 0.22 on.
    pub fn has_title_source(&self) -> Result<bool> {
        self.read(|reader| Ok(reader.session_columns.has("title_source")))
    }

    /// Reads enough to find any fault that would stop Clew.
    pub fn check(&self) -> Result<Overview> {
        self.read(|reader| {
            for id in reader.recent_ids(1)? {
                reader.session(&id)?;
                reader.messages(&id)?;
            }
            Ok(Overview {
                sessions: reader.value("SELECT count(*) FROM sessions")?,
                messages: reader.value("SELECT count(*) FROM messages")?,
                journal_mode: reader.value("PRAGMA journal_mode")?,
                has_title_source: reader.session_columns.has("title_source"),
            })
        })
    }

    fn read<T>(&self, read: impl FnOnce(&Reader) -> rusqlite::Result<T>) -> Result<T> {
        // Outside a visit, the call has a connection of its own.
        let visit = self.visit.clone().unwrap_or_default();
        let mut kept = visit.lock().unwrap_or_else(PoisonError::into_inner);
        let reader = kept.take().map_or_else(|| Reader::open(&self.path), Ok);
        reader
            .and_then(|reader| Ok(read(kept.insert(reader))?))
            .map_err(|problem| StateError { path: self.path.clone(), problem })
    }
}
