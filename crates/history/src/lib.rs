//! Hermes' chats and other agents' behind one interface, and one follower of their changes.
//!
//! A [`Source`] stores chats. A feature reads them through its profile's [`History`], and keeps a
//! [`Subscription`] to learn which of them changed or were deleted.

mod backlog;
mod error;
mod exclusions;
mod filtered;
mod folders;
mod follower;
mod hermes;
mod joined;
mod outside;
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
pub use exclusions::{ExcludeSettings, Exclusions};
use filtered::Filtered;
pub use folders::WorkingFolders;
use follower::Follower;
pub use follower::Freshness;
use joined::Joined;
pub use outside::{FileProblem, FoundSource, Outside, SourceStatus};
use reading::ChatCache;
pub use source::{Changes, Cursor, Depth, Revisions, Scopes, Source};
pub use subscription::Subscription;

/// A profile's chats, less those that are excluded. Clones share one follower, and the methods of
/// [`Source`] read through it.
#[derive(Clone)]
pub struct History {
    filtered: Filtered,
    follower: Arc<Mutex<Follower>>,
    cache: Arc<Mutex<ChatCache>>,
    is_visit: bool,
}

/// Gives every user of a [`Profile`] the same [`History`].
pub trait ProfileExt {
    /// With the exclusions as they are now.
    fn history(&self) -> History;

    /// Only the chats that Hermes stores, for a feature that writes to them.
    fn hermes_history(&self) -> History;
}

impl ProfileExt for Profile {
    fn history(&self) -> History {
        History::of(self, true)
    }

    fn hermes_history(&self) -> History {
        History::of(self, false)
    }
}

impl History {
    pub fn new(source: impl Source + 'static) -> Self {
        let exclusions = Arc::new(Ok(Exclusions::default()));
        Self {
            filtered: Filtered { source: Arc::new(source), exclusions },
            follower: Arc::default(),
            cache: Arc::new(Mutex::new(ChatCache::new())),
            is_visit: false,
        }
    }

    fn of(profile: &Profile, shows_outside: bool) -> Self {
        let shared = profile.extension(|| Self::new(profile.state().clone()));
        let outside = Outside::of(profile);
        let exclusions = outside.shared_exclusions();
        let (hermes, folders) = (shared.filtered.source, WorkingFolders::of(profile));
        let source = Arc::new(Joined { hermes, folders, outside, shows_outside });
        Self { filtered: Filtered { source, exclusions }, ..shared }
    }

    /// A handle that keeps the source open between calls. Drop or [pause](Source::pause) it before
    /// anything slow.
    pub fn visit(&self) -> Self {
        let mut visit = Self { is_visit: true, ..self.clone() };
        if let Some(source) = (!self.is_visit).then(|| self.filtered.source.keep_open()).flatten() {
            visit.filtered.source = source;
        }
        visit
    }

    /// For serving an excluded chat itself, and for managing exclusions. It has a follower of its own.
    pub fn with_excluded(mut self) -> Self {
        self.filtered.exclusions = Arc::new(Ok(Exclusions::default()));
        Self { follower: Arc::default(), ..self }
    }

    pub fn is_excluded(&self, session: &str) -> Result<bool> {
        Ok(!or_no_history(self.filtered.excluded([session].into_iter()))?.is_empty())
    }
}

impl Deref for History {
    type Target = dyn Source;

    fn deref(&self) -> &Self::Target {
        &self.filtered
    }
}
