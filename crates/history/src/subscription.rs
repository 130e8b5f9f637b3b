//! How far one feature has come with the chats.

use std::collections::VecDeque;

use clew_conversation::{Conversation, Message};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{Changes, Cursor, Revision, Revisions};

/// A shorter chat is dealt with whole about as quickly.
const LONG_CHAT_MESSAGES: usize = 64;
const REMEMBERED_CHATS: usize = 16;

/// The revision of each chat that a feature has dealt with. [`History::pending`] gives the rest.
///
/// [`History::pending`]: crate::History::pending
#[derive(Default)]
pub struct Subscription {
    pub(crate) handled: Revisions,
    /// The follower's sequence number when nothing was pending. `None` compares every chat.
    pub(crate) level_at: Option<u64>,
    pub(crate) resumes_at: Option<Cursor>,
    /// The long chats that were last compared, the latest first.
    versions: VecDeque<Version>,
}

/// A chat's messages at one revision, each as a hash.
struct Version {
    session: String,
    revision: Revision,
    messages: Vec<u64>,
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

    /// The number of the first turn that may differ from the acknowledged revision; 0 for all of
    /// the chat. `revision` is the one that will be acknowledged for `chat`.
    pub fn first_changed_turn(&mut self, chat: &Conversation, revision: Revision) -> usize {
        if chat.messages.len() < LONG_CHAT_MESSAGES {
            return 0;
        }
        let session = chat.session.id.clone();
        let messages: Vec<_> = chat.messages.iter().map(hash).collect();
        let earlier = self.versions.iter().position(|it| it.session == session);
        let earlier = earlier.and_then(|at| self.versions.remove(at));
        let earlier = earlier.filter(|it| self.handled.get(&session) == Some(&it.revision));
        let first = earlier.map_or(0, |earlier| {
            let same = earlier.messages.iter().zip(&messages).take_while(|(old, new)| old == new);
            let same = same.count();
            // A turn is unchanged only if the message that ends it is unchanged too.
            let unchanged = chat.turns.partition_point(|turn| turn.messages.end < same);
            if unchanged == 0 { 0 } else { unchanged + 1 }
        });
        self.versions.truncate(REMEMBERED_CHATS - 1);
        self.versions.push_front(Version { session, revision, messages });
        first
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

/// The rest of a message follows from its id.
fn hash(message: &Message) -> u64 {
    let marks = (message.kind as u64) << 1 | u64::from(message.is_live());
    let seed = message.id.cast_unsigned() << 8 | marks;
    xxh3_64_with_seed(message.text.as_bytes(), seed)
}
