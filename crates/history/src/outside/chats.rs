//! Writes a chat into the copy. Of one that has grown, only the last turn and what follows.

use anyhow::Result;
use clew_agent_files::Transcript;
use clew_conversation::{Message, Session};
use clew_hermes_files::markers;
use clew_text::{cut, secrets};
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, params};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::related;
use super::row::Row;
use crate::{Exclusions, Revision};

const MAX_TITLE_CHARS: usize = 200;

/// The messages before a chat's last request, which seldom change: how many, and their hash.
type Settled = (i64, i64);

/// A chat that is ready to be written. Masking is slow, so it is done outside the transaction.
pub struct Update {
    session: Session,
    updated_at: Timestamp,
    request_keys: Vec<u64>,
    revision: Revision,
    settled: Settled,
    /// The stored messages that stay.
    kept: Option<Settled>,
    /// Those that follow them, each with its id.
    rows: Vec<(i64, String)>,
}

impl Update {
    pub fn prepare(db: &Connection, transcript: Transcript) -> Result<Self> {
        let Transcript { mut session, mut messages, request_keys, updated_at, .. } = transcript;
        let tidy = |text: String| {
            cut::clip(&cut::one_line(&secrets::mask(&text)), MAX_TITLE_CHARS).into_owned()
        };
        (session.title, session.model) = (session.title.map(tidy), session.model.map(tidy));
        // The hash of the first N messages is at N.
        let mut hashes = vec![0];
        for message in &messages {
            let json = serde_json::to_vec(&Row::of(message.clone()))?;
            hashes.push(xxh3_64_with_seed(&json, hashes[hashes.len() - 1]));
        }
        let first = |count: usize| Some((count as i64, hashes.get(count)?.cast_signed()));
        let whole =
            xxh3_64_with_seed(format!("{:?}", session.cwd).as_bytes(), hashes[messages.len()]);
        let title = session.title.as_ref().map(|title| xxh3_64(title.as_bytes()));
        let revision = Revision(whole.cast_signed()).with_title(title.as_ref());
        let settled =
            messages.iter().rposition(Message::opens_turn).and_then(first).unwrap_or_default();
        let kept = stored(db, &session.id)?.filter(|it| first(it.0 as usize) == Some(*it));
        let row = |message: Message| {
            Ok((message.id, serde_json::to_string(&Row::of(markers::masked(message)))?))
        };
        let rows = messages.drain(kept.unwrap_or_default().0 as usize..).map(row);
        let rows = rows.collect::<Result<_>>()?;
        Ok(Self { session, updated_at, request_keys, revision, settled, kept, rows })
    }

    pub fn id(&self) -> &str {
        &self.session.id
    }

    /// Writes nothing if a later version is stored. False if another process wrote meanwhile.
    pub fn write(&self, db: &Connection, file: i64, exclusions: &Exclusions) -> Result<bool> {
        let (id, updated_at) = (self.id(), self.updated_at.as_millisecond());
        // A followed file is the truth about its own chat, even if it has shrunk.
        let has_later = "SELECT 1 FROM chats JOIN files ON files.id = file \
            WHERE chats.id = ? AND updated_at > ? AND (file <> ? OR chat IS NULL) AND revision NOT NULL";
        if db.prepare_cached(has_later)?.exists((id, updated_at, file))? {
            return Ok(true);
        }
        if self.kept.is_some() && self.kept != stored(db, id)? {
            return Ok(false);
        }
        let Session { title, cwd, model, started_at, last_active, .. } = &self.session;
        let times = [started_at, last_active].map(|time| time.as_millisecond());
        let upsert = "INSERT INTO chats (id, file, title, cwd, model, started_at, last_active, updated_at) \
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT (id) DO UPDATE \
            SET (file, title, cwd, model, started_at, last_active, updated_at) = (?2, ?3, ?4, ?5, ?6, ?7, ?8) \
            RETURNING number";
        let values = params![id, file, title, cwd, model, times[0], times[1], updated_at];
        let number: i64 = db.prepare_cached(upsert)?.query_row(values, |row| row.get(0))?;
        related::set_requests(db, number, &self.request_keys, exclusions)?;
        if !db
            .prepare_cached("SELECT 1 FROM chats WHERE number = ? AND is_excluded")?
            .exists([number])?
        {
            self.write_messages(db, number)?;
        }
        Ok(true)
    }

    fn write_messages(&self, db: &Connection, chat: i64) -> Result<()> {
        let kept = self.kept.unwrap_or_default().0;
        db.prepare_cached("DELETE FROM messages WHERE chat = ? AND id > ?")?
            .execute([chat, kept])?;
        let mut insert = db.prepare_cached("INSERT INTO messages VALUES (?, ?, ?)")?;
        self.rows.iter().try_for_each(|(id, json)| insert.execute((chat, id, json)).map(drop))?;
        let update = "UPDATE chats SET revision = ?, settled = ?, settled_hash = ?, \
            generation = iif(?, generation, random()) WHERE number = ?";
        let (count, hash) = self.settled;
        let has_grown = self.kept.is_some() && kept <= count;
        db.prepare_cached(update)?.execute((self.revision.0, count, hash, has_grown, chat))?;
        Ok(())
    }
}

fn stored(db: &Connection, id: &str) -> Result<Option<Settled>> {
    let query = "SELECT settled, settled_hash FROM chats WHERE id = ? AND revision NOT NULL";
    Ok(db.prepare_cached(query)?.query_row([id], |row| row.try_into()).optional()?)
}
