//! The topics of the chats in use, kept so that asking again costs only the new turns.

use std::num::NonZero;
use std::sync::Mutex;

use clew_conversation::Conversation;
use clew_conversation::topics::{Outline, Topic};
use lru::LruCache;

use crate::{Profile, guard};

const KEPT_CHATS: NonZero<usize> = NonZero::new(64).unwrap();

/// A shorter chat is read again too quickly to take the place of one in use.
const MIN_KEPT_TURNS: usize = 16;

pub(crate) struct Outlines(Mutex<LruCache<String, Outline>>);

impl Default for Outlines {
    fn default() -> Self {
        Self(Mutex::new(LruCache::new(KEPT_CHATS)))
    }
}

impl Profile {
    /// They depend on the chat alone, so every feature and every process finds the same ones.
    pub fn topics(&self, chat: &Conversation) -> Vec<Topic> {
        let (session, turns) = (&chat.session.id, &chat.turns);
        if turns.len() < MIN_KEPT_TURNS && !guard(&self.outlines.0).contains(session) {
            return Outline::default().topics(turns).to_vec();
        }
        self.with_outline(session, |outline| outline.topics(turns).to_vec())
    }

    /// Lends a session's outline, and keeps it afterwards.
    pub(crate) fn with_outline<T>(&self, session: &str, ask: impl FnOnce(&mut Outline) -> T) -> T {
        // Taken out meanwhile, so that nobody waits for another chat.
        let mut outline = guard(&self.outlines.0).pop(session).unwrap_or_default();
        let answer = ask(&mut outline);
        guard(&self.outlines.0).put(session.to_owned(), outline);
        answer
    }
}
