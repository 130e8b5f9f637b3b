//! Which threads are public, and in which channel.
//!
//! Hermes records that it opened a thread itself, which makes it a public one. Whether any other
//! thread is public shows only while a message arrives, so that is kept in a file of Clew's.

use std::io::{self, Write};
use std::path::PathBuf;

use clew_conversation::Origin;
use rusqlite::Params;
use serde::Deserialize;

use super::reader::{Reader, text};
use super::{Result, StateDb};
use crate::{private, text_file};

/// About half a million threads.
const MAX_NOTES_BYTES: usize = 32 << 20;

/// The part of `sessions.origin_json` that tells of a thread.
#[derive(Deserialize)]
struct Source {
    chat_id: String,
    parent_chat_id: String,
    auto_thread_created: bool,
}

impl StateDb {
    /// Names the file for [`Self::note_public_thread`].
    pub fn with_thread_notes(self, file: PathBuf) -> Self {
        Self { thread_notes: Some(file), ..self }
    }

    /// Remembers that everyone in `channel` can read the thread of this origin.
    pub fn note_public_thread(
        &self,
        origin: &Origin,
        session: &str,
        channel: &str,
    ) -> io::Result<()> {
        let (Some(file), Some(key)) = (&self.thread_notes, note_key(origin)) else { return Ok(()) };
        let is_known = self.channel_of(origin, session).is_ok_and(|known| known.is_some());
        if is_known || format!("{key}{channel}").contains('\n') {
            return Ok(());
        }
        // A line that a full disk cut short lacks its last tab, and spoils no other.
        private::append(file)?.write_all(format!("\n{key}{channel}\t").as_bytes())
    }

    /// The channel of a public thread. `session` is one of the thread's, and only saves a search.
    pub(super) fn channel_of(&self, origin: &Origin, session: &str) -> Result<Option<String>> {
        let Some(thread) = origin.thread() else { return Ok(None) };
        let recorded = self.read(|reader| match reader.opened_in(thread, "id = ?", [session])? {
            None if reader.session_columns.has("chat_id") => {
                reader.opened_in(thread, "source = ? AND chat_id = ?", [&origin.platform, thread])
            }
            channel => Ok(channel),
        });
        Ok(super::or_no_history(recorded)?.or_else(|| self.noted_channel(origin)))
    }

    fn noted_channel(&self, origin: &Origin) -> Option<String> {
        let (file, key) = (self.thread_notes.as_ref()?, note_key(origin)?);
        let notes = text_file::read_if_present(file, MAX_NOTES_BYTES)
            .inspect_err(|error| tracing::warn!("cannot read {}: {error}", file.display()))
            .ok()??;
        notes
            .lines()
            .find_map(|line| line.strip_prefix(&key)?.strip_suffix('\t'))
            .map(str::to_owned)
    }
}

fn note_key(origin: &Origin) -> Option<String> {
    Some(format!("{}\t{}\t", origin.platform.to_lowercase(), origin.thread()?))
}

impl Reader {
    /// The channel in which Hermes opened the thread, if one of these sessions says so.
    fn opened_in(
        &self,
        thread: &str,
        sessions: &str,
        parameters: impl Params,
    ) -> rusqlite::Result<Option<String>> {
        let column = self.session_columns.or_null("origin_json");
        let query = format!("SELECT {column} FROM sessions WHERE {sessions}");
        let sources = self.rows(&query, parameters, |row| text(row, 0))?.into_iter().flatten();
        Ok(sources
            .filter_map(|json| serde_json::from_str::<Source>(&json).ok())
            .find(|source| source.auto_thread_created && source.chat_id == thread)
            .map(|source| source.parent_chat_id))
    }
}
