//! Chats from every source behind one interface, and one follower of their changes.
//!
//! A [`Source`] stores chats. A feature reads them through its profile's [`History`], and keeps a
//! [`Subscription`] to learn which of them changed or were deleted.

mod backlog;
mod error;
mod follower;
mod hermes;
mod source;
mod subscription;
#[cfg(test)]
mod tests;

use std::ops::Deref;
use std::sync::{Arc, Mutex};

pub use backlog::{Embedded, embed_backlog, stored_passages};
use clew_conversation::Conversation;
pub use clew_hermes_files::state::Revision;
use clew_runtime::Profile;
pub use error::{Error, Result, or_no_history};
use follower::Follower;
pub use follower::Freshness;
pub use source::{Changes, Cursor, Depth, Revisions, Scopes, Source};
pub use subscription::Subscription;

/// A profile's chats. Clones share one follower, and the methods of [`Source`] read through it.
#[derive(Clone)]
pub struct History {
    source: Arc<dyn Source>,
    follower: Arc<Mutex<Follower>>,
}

/// Gives every user of a [`Profile`] the same [`History`].
pub trait ProfileExt {
    fn history(&self) -> History;
}

impl ProfileExt for Profile {
    fn history(&self) -> History {
        self.extension(|| History::new(self.state().cached()))
    }
}

impl History {
    pub fn new(source: impl Source + 'static) -> Self {
        Self { source: Arc::new(source), follower: Arc::default() }
    }

    /// A handle that keeps the source open between calls. Drop or [pause](Source::pause) it before
    /// anything slow.
    pub fn visit(&self) -> Self {
        let source = self.source.keep_open().unwrap_or_else(|| self.source.clone());
        Self { source, follower: self.follower.clone() }
    }

    pub fn conversation(&self, id: &str) -> Result<Option<Conversation>> {
        Ok(self.conversations([id])?.pop())
    }

    /// In the order asked for, without those that no longer exist. Ask for a few hundred at a time.
    pub fn conversations(
        &self,
        ids: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Vec<Conversation>> {
        let ids: Vec<_> = ids.into_iter().collect();
        self.source.read(&ids.iter().map(AsRef::as_ref).collect::<Vec<_>>())
    }
}

impl Deref for History {
    type Target = dyn Source;

    fn deref(&self) -> &Self::Target {
        &*self.source
    }
}
