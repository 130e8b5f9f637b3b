//! Chats from every source behind one interface, and one follower of their changes.
//!
//! A [`Source`] stores chats. A feature reads them through its profile's [`History`], and keeps a
//! [`Subscription`] to learn which of them changed or were deleted.

mod backlog;
mod error;
mod follower;
mod hermes;
mod reading;
mod source;
mod subscription;
#[cfg(test)]
mod tests;

use std::ops::Deref;
use std::sync::{Arc, Mutex};

pub use backlog::{Embedded, embed_backlog, stored_passages};
pub use clew_hermes_files::state::Revision;
use clew_runtime::Profile;
pub use error::{Error, Result, or_no_history};
use follower::Follower;
pub use follower::Freshness;
use reading::ChatCache;
pub use source::{Changes, Cursor, Depth, Revisions, Scopes, Source};
pub use subscription::Subscription;

/// A profile's chats. Clones share one follower, and the methods of [`Source`] read through it.
#[derive(Clone)]
pub struct History {
    source: Arc<dyn Source>,
    follower: Arc<Mutex<Follower>>,
    cache: Arc<Mutex<ChatCache>>,
    is_visit: bool,
}

/// Gives every user of a [`Profile`] the same [`History`].
pub trait ProfileExt {
    fn history(&self) -> History;
}

impl ProfileExt for Profile {
    fn history(&self) -> History {
        self.extension(|| History::new(self.state().clone()))
    }
}

impl History {
    pub fn new(source: impl Source + 'static) -> Self {
        let cache = Arc::new(Mutex::new(ChatCache::new()));
        Self { source: Arc::new(source), follower: Arc::default(), cache, is_visit: false }
    }

    /// A handle that keeps the source open between calls. Drop or [pause](Source::pause) it before
    /// anything slow.
    pub fn visit(&self) -> Self {
        match (!self.is_visit).then(|| self.source.keep_open()).flatten() {
            Some(source) => Self { source, is_visit: true, ..self.clone() },
            None => self.clone(),
        }
    }
}

impl Deref for History {
    type Target = dyn Source;

    fn deref(&self) -> &Self::Target {
        &*self.source
    }
}
