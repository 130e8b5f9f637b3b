//! Hermes' `state.db` as a [`Source`].

use std::sync::Arc;

use clew_conversation::{Message, Owners, Session};
use clew_hermes_files::state::{ReadMark, StateDb, StateError, Watermark};
use serde::Deserialize;

use crate::{Changes, Cursor, Depth, Error, Result, Revision, Revisions, Scopes, Source};

impl From<StateError> for Error {
    fn from(error: StateError) -> Self {
        let kind = if error.is_no_history() { Self::NoHistory } else { Self::Unreadable };
        kind(error.into())
    }
}

impl Source for StateDb {
    fn sessions(&self) -> Result<Vec<Session>> {
        Ok(self.sessions()?)
    }

    fn read(&self, id: &str, first: i64, since: &Cursor) -> Result<Option<(Vec<Message>, Cursor)>> {
        let since = ReadMark::deserialize(&since.0).unwrap_or_default();
        let read = self.messages_from(id, first, since)?;
        Ok(read.map(|(messages, mark)| (messages, Cursor(serde_json::json!(mark)))))
    }

    fn revision(&self, session: &str) -> Result<Option<Revision>> {
        Ok(self.revision(session)?)
    }

    fn changes(&self, since: &Cursor, known: &Revisions, depth: Depth) -> Result<Changes> {
        // With a cursor that is not its own, it compares everything.
        let since = Watermark::deserialize(&since.0).unwrap_or_default();
        let found = match depth {
            Depth::Glance => self.glance(&since, known)?,
            Depth::Thorough => self.changes(&since, known)?,
        };
        let cursor = Cursor(serde_json::json!(found.watermark));
        Ok(Changes {
            changed: found.changed,
            deleted: found.vanished,
            cursor,
            ..Changes::default()
        })
    }

    fn session(&self, id: &str) -> Result<Option<Session>> {
        Ok(self.session(id)?)
    }

    fn recent_sessions(&self, limit: usize) -> Result<Vec<Session>> {
        Ok(self.recent_sessions(limit)?)
    }

    fn sessions_named(&self, name: &str) -> Result<Vec<Session>> {
        Ok(self.sessions_named(name)?)
    }

    fn missing(&self, ids: Vec<String>) -> Result<Vec<String>> {
        Ok(self.missing(ids)?)
    }

    fn messages(&self, session: &str, ids: &[i64]) -> Result<Vec<Message>> {
        Ok(self.messages(session, ids)?)
    }

    fn session_of_message(&self, id: i64) -> Result<Option<String>> {
        Ok(self.session_of_message(id)?)
    }

    fn scopes<'a>(&'a self, owners: &'a Owners) -> Scopes<'a> {
        let mut scopes = self.scopes(owners);
        Box::new(move |session| Ok(scopes.of(session)?))
    }

    fn has_title_source(&self) -> Result<bool> {
        Ok(self.has_title_source()?)
    }

    fn keep_open(&self) -> Option<Arc<dyn Source>> {
        Some(Arc::new(self.visit()))
    }

    fn pause(&self) {
        self.pause();
    }
}
