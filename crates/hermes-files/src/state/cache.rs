//! The older messages of long chats in use, so that a new turn does not parse and mask them again.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use clew_conversation::Message;
use rusqlite::Result;

use super::reader::Reader;

/// Hermes amends the rows of a running turn in place, so the last ones are always read again.
const RECENT_ROWS: usize = if cfg!(test) { 2 } else { 100 };
/// Fewer rows than this are read about as quickly as they are checked and stored.
const LEAST_ROWS: usize = if cfg!(test) { 2 } else { 400 };
const MAX_BYTES: usize = 48 << 20;
/// No index shows an edit of an older row's text, so it is read after this long.
const LIFETIME: Duration = Duration::from_secs(30 * 60);

/// The most recently stored first.
#[derive(Debug, Default)]
pub struct Cache(Mutex<VecDeque<Arc<Prefix>>>);

/// The messages in a session's rows up to `last_id`.
#[derive(Debug)]
struct Prefix {
    session: String,
    last_id: i64,
    checksum: Checksum,
    messages: Vec<Message>,
    bytes: usize,
    read_at: Instant,
}

/// Sums over rows, which change if one is deleted, undone or archived.
type Checksum = [f64; 3];

impl Cache {
    /// As [`Reader::messages`].
    pub fn messages(&self, reader: &Reader, session: &str) -> Result<Vec<Message>> {
        let prefix = self.unchanged_prefix(reader, session)?;
        let after = prefix.as_ref().map_or(i64::MIN, |it| it.last_id);
        let mut messages = prefix.as_ref().map(|it| it.messages.clone()).unwrap_or_default();
        let ids = reader.message_ids(session, after)?;
        let mut unread = &ids[..];
        if ids.len() >= LEAST_ROWS + RECENT_ROWS {
            let settled;
            (settled, unread) = ids.split_at(ids.len() - RECENT_ROWS);
            let last_id = settled[settled.len() - 1];
            // Summed before the rows are read, so that a change in between shows the next time.
            let added = checksum(reader, session, after, last_id)?;
            messages.extend(reader.messages_in(session, settled)?);
            let (before, read_at) =
                prefix.map_or(([0.0; 3], Instant::now()), |it| (it.checksum, it.read_at));
            let bytes = messages.iter().map(size).sum();
            if bytes <= MAX_BYTES {
                let checksum = std::array::from_fn(|sum| before[sum] + added[sum]);
                let (session, messages) = (session.to_owned(), messages.clone());
                self.put(Prefix { session, last_id, checksum, messages, bytes, read_at });
            }
        }
        messages.extend(reader.messages_in(session, unread)?);
        Ok(messages)
    }

    fn unchanged_prefix(&self, reader: &Reader, session: &str) -> Result<Option<Arc<Prefix>>> {
        let found = self.unexpired().iter().find(|it| it.session == session).cloned();
        let Some(prefix) = found else { return Ok(None) };
        if checksum(reader, session, i64::MIN, prefix.last_id)? == prefix.checksum {
            return Ok(Some(prefix));
        }
        self.unexpired().retain(|it| it.session != session);
        Ok(None)
    }

    fn put(&self, prefix: Prefix) {
        let mut all = self.unexpired();
        all.retain(|it| it.session != prefix.session);
        all.push_front(Arc::new(prefix));
        while all.iter().map(|it| it.bytes).sum::<usize>() > MAX_BYTES {
            all.pop_back();
        }
    }

    fn unexpired(&self) -> MutexGuard<'_, VecDeque<Arc<Prefix>>> {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.retain(|it| it.read_at.elapsed() < LIFETIME);
        all
    }
}

/// Read from an index alone. The terms are whole numbers, so the sums of two ranges add up exactly.
fn checksum(reader: &Reader, session: &str, after: i64, last: i64) -> Result<Checksum> {
    let active = reader.message_columns.or_null("active");
    let query = format!(
        "SELECT total(id), total(id * {active}), total(CAST(timestamp AS INTEGER)) \
         FROM messages WHERE session_id = ? AND +id > ? AND +id <= ?"
    );
    let sums = |row: &rusqlite::Row| Ok([row.get(0)?, row.get(1)?, row.get(2)?]);
    reader.connection.query_row(&query, (session, after, last), sums)
}

/// Roughly, in memory.
fn size(message: &Message) -> usize {
    let calls = message.calls.iter().map(|call| call.arguments.to_string().len());
    size_of::<Message>() + message.text.len() + calls.sum::<usize>()
}
