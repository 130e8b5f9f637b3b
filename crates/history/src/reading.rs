//! Reads chats, and keeps those in use so that a new turn costs only its own rows.

use std::sync::Arc;
use std::time::{Duration, Instant};

use clew_conversation::{Conversation, Message, Session};
use clew_runtime::{Past, guard};
use jiff::{SignedDuration, Timestamp};
use lru::LruCache;
use serde_json::Value;

use crate::{Cursor, History, Result, or_no_history};

/// A smaller chat is read whole about as quickly.
const MIN_BYTES: usize = if cfg!(test) { 0 } else { 64 << 10 };
const MAX_TOTAL_BYTES: usize = 48 << 20;
/// Indexing a whole history must not fill the cache with old chats.
const IN_USE: SignedDuration = SignedDuration::from_hours(24);
/// No source reports an edit of an older message's text, so it is read again after this long.
const LIFETIME: Duration = Duration::from_secs(30 * 60);

pub(crate) struct ChatCache(LruCache<String, Cached>);

struct Cached {
    chat: Arc<Conversation>,
    cursor: Cursor,
    bytes: usize,
    read_at: Instant,
}

impl History {
    pub fn conversation(&self, id: &str) -> Result<Option<Arc<Conversation>>> {
        let history = self.visit();
        // Taken out meanwhile, so that nobody waits for another chat.
        let cached = guard(&self.cache).0.pop(id).filter(|it| it.read_at.elapsed() < LIFETIME);
        let Some(session) = history.session(id)? else { return Ok(None) };
        let extended = cached.map(|cached| history.extend(cached, &session)).transpose()?;
        let read = extended.flatten().map_or_else(|| history.read_whole(session), Ok)?;
        let chat = Arc::clone(&read.chat);
        guard(&self.cache).put(read);
        Ok(Some(chat))
    }

    /// In the order asked for, without those that no longer exist. Ask for a few hundred at a time.
    pub fn conversations(
        &self,
        ids: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Vec<Arc<Conversation>>> {
        let history = self.visit();
        ids.into_iter().filter_map(|id| history.conversation(id.as_ref()).transpose()).collect()
    }

    /// What a turn that begins now follows. The turn goes on without it if it cannot be read.
    pub fn past(&self, session: &str) -> Past {
        let chat = or_no_history(self.clone().with_excluded().conversation(session))
            .unwrap_or_else(|error| {
                tracing::warn!("a turn is advised without its chat's past: {error:#}");
                None
            });
        chat.map(Past::after).unwrap_or_default()
    }

    fn extend(&self, mut cached: Cached, session: &Session) -> Result<Option<Cached>> {
        // The last turn is read again, since a host amends its rows while it runs.
        let Some(first) = cached.chat.last_turn_row() else { return Ok(None) };
        let Some((rows, cursor)) = self.read(&session.id, first, &cached.cursor)? else {
            return Ok(None);
        };
        let chat = Arc::make_mut(&mut cached.chat);
        let replaced = chat.messages.partition_point(|message| message.id < first);
        let bytes = (cached.bytes + size(&rows)).saturating_sub(size(&chat.messages[replaced..]));
        chat.session.clone_from(session);
        Ok(chat.replace_last_turn(rows).then_some(Cached { cursor, bytes, ..cached }))
    }

    fn read_whole(&self, session: Session) -> Result<Cached> {
        let (rows, cursor) =
            self.read(&session.id, i64::MIN, &Cursor::default())?.unwrap_or_default();
        let chat = Arc::new(Conversation::new(session, rows));
        Ok(Cached { bytes: size(&chat.messages), chat, cursor, read_at: Instant::now() })
    }
}

impl ChatCache {
    pub fn new() -> Self {
        Self(LruCache::unbounded())
    }

    pub fn drop_expired(&mut self) {
        while self.0.peek_lru().is_some_and(|(_, it)| it.read_at.elapsed() >= LIFETIME) {
            self.0.pop_lru();
        }
    }

    fn put(&mut self, cached: Cached) {
        let is_in_use = Timestamp::now().duration_since(cached.chat.session.last_active) < IN_USE;
        if is_in_use && (MIN_BYTES..=MAX_TOTAL_BYTES).contains(&cached.bytes) {
            self.0.put(cached.chat.session.id.clone(), cached);
        }
        while self.0.iter().map(|(_, it)| it.bytes).sum::<usize>() > MAX_TOTAL_BYTES {
            self.0.pop_lru();
        }
    }
}

/// Roughly, in memory, where a turn holds its messages' text once more.
fn size(messages: &[Message]) -> usize {
    let of = |message: &Message| {
        let arguments = message.calls.iter().map(|call| Value::to_string(&call.arguments).len());
        size_of::<Message>() + 2 * (message.text.len() + arguments.sum::<usize>())
    };
    messages.iter().map(of).sum()
}
