//! How far one feature has come with the chats.

use crate::{Changes, Cursor, Revision, Revisions};

/// The revision of each chat that a feature has dealt with. [`History::pending`] gives the rest.
///
/// [`History::pending`]: crate::History::pending
#[derive(Default)]
pub struct Subscription {
    pub(crate) handled: Revisions,
    /// The follower's sequence number when nothing was pending. `None` compares every chat.
    pub(crate) level_at: Option<u64>,
    pub(crate) resumes_at: Option<Cursor>,
}

impl Subscription {
    /// Starts from the revisions that the feature has stored. `cursor` is that of the last
    /// [`Changes`], if the feature dealt with all of them and stored it in the same commit.
    pub fn new(handled: Revisions, cursor: Option<Cursor>) -> Self {
        Self { handled, resumes_at: cursor, ..Self::default() }
    }

    pub fn handled(&self) -> &Revisions {
        &self.handled
    }

    /// The feature has dealt with this revision of a chat, or with its deletion.
    pub fn acknowledge(&mut self, id: String, revision: Option<Revision>) {
        match revision {
            Some(revision) => self.handled.insert(id, revision),
            None => self.handled.remove(&id),
        };
    }

    /// Asks to hear of these chats' deletion, even if the follower has never seen them.
    pub fn watch(&mut self, ids: impl IntoIterator<Item = String>) {
        for id in ids {
            self.handled.entry(id).or_default();
        }
        self.level_at = None;
    }

    /// The deletion of every chat dealt with, for a feature that keeps nothing of an absent source.
    pub fn all_deleted(&mut self) -> Changes {
        self.level_at = None;
        Changes { deleted: self.handled.keys().cloned().collect(), ..Changes::default() }
    }
}
