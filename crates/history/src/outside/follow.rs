//! Brings the copy level with the followed folders, and with the exclusions.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clew_agent_files::{ChatFile, Folder, Listing, Skipped, export};
use clew_conversation::Agent;
use clew_runtime::faults;
use rusqlite::Connection;

use super::chats::Update;
use super::{Outside, related};

/// A search or a round of background work reads files for this long, and leaves the rest to the next.
const LOOK: Duration = Duration::from_secs(2);

pub(super) struct StoredSource {
    pub id: i64,
    pub agent: Agent,
    pub path: PathBuf,
    pub keep: bool,
}

struct StoredFile {
    id: i64,
    stamp: Option<i64>,
    is_gone: bool,
    problem: Option<String>,
}

impl StoredSource {
    /// Without those of an agent that only a later version knows.
    pub fn all(db: &Connection) -> Result<Vec<Self>> {
        let mut query =
            db.prepare_cached("SELECT id, agent, path, keep FROM sources ORDER BY id")?;
        let rows = query.query_map([], |row| {
            let (id, agent, path, keep): (_, String, String, _) = row.try_into()?;
            Ok(Agent::named(&agent).map(|agent| Self { id, agent, path: path.into(), keep }))
        })?;
        Ok(rows.filter_map(Result::transpose).collect::<Result<_, _>>()?)
    }

    /// `None` for exports, and while the folder is missing.
    pub fn listing(&self) -> Option<Listing> {
        (!self.agent.is_exported()).then(|| Folder::at(self.agent, self.path.clone()).list())?
    }
}

impl Outside {
    /// Reads all that has changed, however long that takes. `report` hears of each file or chat.
    pub fn refresh(&self, report: &mut dyn FnMut()) -> Result<()> {
        self.follow(None, report)?;
        // An export is read again only for a chat that was let back in.
        for source in self.query(StoredSource::all)?.iter().filter(|it| it.agent.is_exported()) {
            for (path, file) in self.files(source)? {
                if file.stamp.is_none() && path.exists() && !self.is_inspecting {
                    self.import(source.agent, &path, report)?;
                }
            }
        }
        Ok(())
    }

    /// What cannot be written now, the copy's readers must do without.
    pub(crate) fn look(&self) {
        if let Err(error) = self.follow(Some(Instant::now() + LOOK), &mut || ()) {
            tracing::warn!("other agents' latest chats are not read yet: {error:#}");
        }
    }

    fn follow(&self, deadline: Option<Instant>, report: &mut dyn FnMut()) -> Result<()> {
        if self.is_inspecting || !self.exists() {
            return Ok(());
        }
        self.follow_exclusions()?;
        for source in self.query(StoredSource::all)? {
            // A deletion can uncover another file's version of the chat.
            if self.follow_folder(&source, deadline, report)? {
                self.follow_folder(&source, deadline, report)?;
                self.store.purge_log()?;
            }
        }
        Ok(())
    }

    fn follow_exclusions(&self) -> Result<()> {
        let exclusions = self.exclusions()?;
        let digest = [exclusions.digest().cast_signed()];
        let is_level = "SELECT 1 FROM exclusions WHERE digest = ?";
        if self.query(|db| Ok(db.prepare_cached(is_level)?.exists(digest)?))? {
            return Ok(());
        }
        self.store.write(|db| {
            db.execute("UPDATE exclusions SET digest = ?", digest)?;
            related::apply_exclusions(db, exclusions)
        })?;
        self.store.purge_log()
    }

    /// Returns whether a chat was deleted.
    fn follow_folder(
        &self,
        source: &StoredSource,
        deadline: Option<Instant>,
        report: &mut dyn FnMut(),
    ) -> Result<bool> {
        let Some(listing) = source.listing() else { return Ok(false) };
        let (mut known, mut deleted) = (self.files(source)?, 0);
        for file in &listing.files {
            let stored = known.remove(&file.path);
            if stored.as_ref().is_some_and(|it| it.stamp == Some(file.stamp.cast_signed())) {
                continue;
            }
            deleted += self.read_file(source, &listing, file, stored)?;
            report();
            // Deletions wait too, since a file that seems gone may only have moved.
            if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                return Ok(deleted > 0);
            }
        }
        known.retain(|path, file| {
            let may_exist = listing.unreadable.iter().any(|(folder, _)| path.starts_with(folder));
            !(may_exist || source.keep && file.is_gone)
        });
        for file in known.values() {
            deleted += self.store.write(|db| forget_file(db, file.id, source.keep))?;
        }
        Ok(deleted > 0)
    }

    /// Returns how many chats it no longer holds. A file that cannot be read keeps its chat.
    fn read_file(
        &self,
        source: &StoredSource,
        listing: &Listing,
        file: &ChatFile,
        stored: Option<StoredFile>,
    ) -> Result<usize> {
        let mut stamp = Some(file.stamp.cast_signed());
        let (transcript, skipped) = listing.read(file).unwrap_or_else(|error| {
            // The system's refusal may end without a change to the file.
            stamp.take_if(|_| error.downcast_ref().and_then(io::Error::raw_os_error).is_some());
            let mut skipped = Skipped::default();
            skipped.problem = Some(faults::describe(&error));
            (None, skipped)
        });
        if stamp.is_none() && stored.is_some_and(|it| it.problem == skipped.problem) {
            return Ok(0);
        }
        let update =
            transcript.map(|it| self.store.read(|db| Update::prepare(db, it))).transpose()?;
        self.store.write(|db| {
            let (id, chat) = (file_id(db, source.id, &file.path)?, update.as_ref().map(Update::id));
            let set_chat = "UPDATE files SET chat = coalesce(?, chat), is_gone = 0 WHERE id = ?";
            db.execute(set_chat, (chat, id))?;
            let is_written =
                update.as_ref().map_or(Ok(true), |it| it.write(db, id, self.exclusions()?))?;
            note_reading(db, id, stamp.filter(|_| is_written), &skipped)?;
            if chat.is_none() && (source.keep || skipped.problem.is_some()) {
                return Ok(0);
            }
            related::delete(db, "file = ? AND id IS NOT ?", (id, chat))
        })
    }

    /// Adds an export's chats to those of the agent's earlier exports. A wrong file adds nothing.
    pub(super) fn import(&self, agent: Agent, path: &Path, report: &mut dyn FnMut()) -> Result<()> {
        let file = |db: &Connection| file_id(db, source_id(db, agent, Path::new(""), true)?, path);
        let skipped = export::read(agent, path, &mut |transcript| {
            let update = self.store.read(|db| Update::prepare(db, transcript))?;
            report();
            self.store.write(|db| update.write(db, file(db)?, self.exclusions()?).map(drop))
        })?;
        self.store.write(|db| note_reading(db, file(db)?, Some(0), &skipped))?;
        self.store.purge_log()
    }

    fn files(&self, source: &StoredSource) -> Result<HashMap<PathBuf, StoredFile>> {
        self.query(|db| {
            let query = "SELECT path, id, stamp, is_gone, problem FROM files WHERE source = ?";
            let mut query = db.prepare_cached(query)?;
            let files = query.query_map([source.id], |row| {
                let (path, id, stamp, is_gone, problem): (String, _, _, _, _) = row.try_into()?;
                Ok((path.into(), StoredFile { id, stamp, is_gone, problem }))
            })?;
            Ok(files.collect::<Result<_, _>>()?)
        })
    }
}

/// Adds the source if it is new. Once it keeps its chats, only removing it ends that.
pub(super) fn source_id(db: &Connection, agent: Agent, path: &Path, keep: bool) -> Result<i64> {
    let upsert = "INSERT INTO sources (agent, path, keep) VALUES (?1, ?2, ?3) \
        ON CONFLICT DO UPDATE SET keep = keep OR ?3 RETURNING id";
    Ok(db.prepare_cached(upsert)?.query_row((agent.name(), text(path)?, keep), |row| row.get(0))?)
}

fn file_id(db: &Connection, source: i64, path: &Path) -> Result<i64> {
    let upsert = "INSERT INTO files (source, path) VALUES (?1, ?2) \
        ON CONFLICT DO UPDATE SET stamp = stamp RETURNING id";
    Ok(db.prepare_cached(upsert)?.query_row((source, text(path)?), |row| row.get(0))?)
}

fn note_reading(db: &Connection, file: i64, stamp: Option<i64>, skipped: &Skipped) -> Result<()> {
    let update = "UPDATE files SET (stamp, unknown, damaged, problem) = (?, ?, ?, ?) WHERE id = ?";
    db.execute(update, (stamp, skipped.unknown, skipped.damaged, &skipped.problem, file))?;
    Ok(())
}

/// Returns how many chats went with it.
fn forget_file(db: &Connection, file: i64, keep: bool) -> Result<usize> {
    let mark = "UPDATE files SET is_gone = 1, stamp = NULL, problem = NULL \
        WHERE id = ?1 AND EXISTS (SELECT 1 FROM chats WHERE file = ?1)";
    if keep && db.execute(mark, [file])? > 0 {
        return Ok(0);
    }
    let deleted = related::delete(db, "file = ?", [file])?;
    db.execute("DELETE FROM files WHERE id = ?", [file])?;
    Ok(deleted)
}

fn text(path: &Path) -> Result<&str> {
    path.to_str().with_context(|| format!("{} is not valid Unicode; rename it", path.display()))
}
