//! What Clew asks of a place that stores chats.

use std::collections::HashMap;
use std::sync::Arc;

use clew_conversation::{Message, Owners, Scope, Session};
use serde::{Deserialize, Serialize};

use crate::{Result, Revision};

/// By session id.
pub type Revisions = HashMap<String, Revision>;

/// Tells whose a session is, and may remember what it looked up.
pub type Scopes<'a> = Box<dyn FnMut(&Session) -> Result<Scope> + 'a>;

/// A point in the life of a source or a chat, which only that source interprets.
/// The default precedes everything.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cursor(pub(crate) serde_json::Value);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Depth {
    /// Quick at any size. It finds new messages, and may leave removals to a thorough look.
    Glance,
    Thorough,
}

#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Changes {
    /// New and changed sessions, the most recently written first.
    pub changed: Vec<(String, Revision)>,
    /// Known sessions that were deleted or emptied.
    pub deleted: Vec<String>,
    /// The point up to which this is complete.
    pub cursor: Cursor,
    /// Known sessions of a Hermes that has no history now, while other agents have. They may come back.
    pub absent: Vec<String>,
    pub(crate) lacks_hermes: bool,
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.changed.is_empty() && self.deleted.is_empty()
    }
}

/// A store of chats, which is only ever read. Messages leave it with their secrets masked.
/// Sources live in this crate, where they can fill a [`Cursor`].
///
/// Four methods are required. The others follow from them, and are there for a source that knows a
/// quicker or better answer.
pub trait Source: Send + Sync {
    /// Every session, the most recently active first.
    fn sessions(&self) -> Result<Vec<Session>>;

    /// A session's messages from the id `first` on, in the order stored, and the point reached.
    /// `None` if a message that was there at the point `since` has been removed or archived.
    fn read(&self, id: &str, first: i64, since: &Cursor) -> Result<Option<(Vec<Message>, Cursor)>>;

    /// The revision of a session's messages, as [`Revision::without_title`] of the one that
    /// [`Self::changes`] gives. `None` if it has none.
    fn revision(&self, session: &str) -> Result<Option<Revision>>;

    /// How the source differs from `known`, which is what it held at `since`.
    fn changes(&self, since: &Cursor, known: &Revisions, depth: Depth) -> Result<Changes>;

    fn session(&self, id: &str) -> Result<Option<Session>> {
        Ok(self.sessions()?.into_iter().find(|session| session.id == id))
    }

    /// The sessions that most recently got a message, newest first.
    fn recent_sessions(&self, limit: usize) -> Result<Vec<Session>> {
        Ok(self.sessions()?.into_iter().take(limit).collect())
    }

    /// The sessions that a user may mean by this id, start of an id, or title.
    fn sessions_named(&self, name: &str) -> Result<Vec<Session>> {
        let is_named = |it: &Session| it.id.starts_with(name) || it.title.as_deref() == Some(name);
        Ok(self.sessions()?.into_iter().filter(is_named).collect())
    }

    /// Those of these sessions that no longer exist. An empty session still does.
    fn missing(&self, ids: Vec<String>) -> Result<Vec<String>> {
        let if_missing = |id: String| Ok(self.session(&id)?.is_none().then_some(id));
        ids.into_iter().map(if_missing).filter_map(Result::transpose).collect()
    }

    /// A session's messages with these ids, which ascend.
    fn messages(&self, session: &str, ids: &[i64]) -> Result<Vec<Message>> {
        let messages = self.read(session, i64::MIN, &Cursor::default())?.unwrap_or_default().0;
        Ok(messages.into_iter().filter(|message| ids.binary_search(&message.id).is_ok()).collect())
    }

    /// The session that holds a message, where ids are unique across sessions.
    fn session_of_message(&self, _id: i64) -> Result<Option<String>> {
        Ok(None)
    }

    /// Unless the source records who spoke, its chats are the owner's.
    fn scopes<'a>(&'a self, _owners: &'a Owners) -> Scopes<'a> {
        Box::new(|_| Ok(Scope::Owner))
    }

    /// Whether the source records who set each title.
    fn has_title_source(&self) -> Result<bool> {
        Ok(false)
    }

    /// A handle whose calls share one opening of the source, if opening is costly.
    fn keep_open(&self) -> Option<Arc<dyn Source>> {
        None
    }

    /// Closes what such a handle holds open, until its next call.
    fn pause(&self) {}
}
