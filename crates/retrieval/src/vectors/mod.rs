//! The vectors of an index, kept under the hash of their passage: one file for each model.

mod quantised;
mod scan;
mod table;

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use table::{Keys, Table};
use xxhash_rust::xxh3::xxh3_64;

use crate::{Embedder, Error, Result, Snapshot, files};

const EXTENSION: &str = "vectors";
/// Another model's file is kept this long, in case a process that still uses it is running.
const OTHER_MODELS_KEPT: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Default)]
pub(crate) struct Vectors {
    /// `None` in memory.
    folder: Option<PathBuf>,
    current: Mutex<Current>,
}

/// The vectors of the model that was last asked for.
#[derive(Default)]
struct Current {
    model: String,
    table: Table,
}

/// `None` for a passage with nothing to embed.
pub(crate) fn passage_key(passage: &str) -> Option<u64> {
    Some(passage.trim()).filter(|text| !text.is_empty()).map(|text| xxh3_64(text.as_bytes()))
}

impl Vectors {
    pub fn on_disk(folder: PathBuf) -> Self {
        Self { folder: Some(folder), ..Self::default() }
    }

    /// The distinct passages that have no vector.
    pub fn missing<'a>(
        &self,
        embedder: &Embedder,
        passages: &'a [impl AsRef<str>],
    ) -> Result<Vec<&'a str>> {
        let (current, mut seen) = (self.current(embedder)?, Keys::default());
        let mut is_new = |key| current.table.row(key).is_none() && seen.insert(key);
        let passages = passages.iter().map(AsRef::as_ref);
        Ok(passages.filter(|passage| passage_key(passage).is_some_and(&mut is_new)).collect())
    }

    /// A passage without a vector is stored as one that can have none.
    pub fn add(&self, embedder: &Embedder, passages: Vec<(&str, Option<&[f32]>)>) -> Result<()> {
        if passages.is_empty() {
            return Ok(());
        }
        let _lock = self.lock()?;
        let mut current = self.current(embedder)?;
        let is_new = current.table.dimensions() == 0;
        let mut bytes = if is_new { table::header(embedder.dimensions()) } else { Vec::new() };
        for (passage, vector) in passages {
            if let Some(key) = passage_key(passage).filter(|&key| current.table.row(key).is_none())
            {
                table::write_record(key, vector, embedder.dimensions(), &mut bytes);
            }
        }
        let Some(path) = self.path(embedder.id()) else {
            current.table.extend(&bytes);
            return Ok(());
        };
        let written = if is_new {
            files::replace(&path, |file| file.write_all(&bytes))
        } else {
            write_at(&path, current.table.end(), &bytes)
        };
        written.map_err(Error::file(&path))
    }

    /// Erases the vectors that none of the snapshot's documents uses.
    pub fn prune(&self, snapshot: &Snapshot) -> Result<()> {
        let wanted = snapshot.reading(|| Ok(passage_keys(snapshot)))?;
        let Some(folder) = &self.folder else {
            let (table, mut kept) = (&mut self.held().table, Vec::new());
            if table.has_more_than(&wanted) && table.write_pruned(&wanted, &mut kept).is_ok() {
                *table = Table::default();
                table.extend(&kept);
            }
            return Ok(());
        };
        let _lock = self.lock()?;
        let in_use = Some(self.held().model.clone()).filter(|model| !model.is_empty());
        let in_use = in_use.and_then(|model| self.path(&model));
        for entry in fs::read_dir(folder).map_err(Error::file(folder))? {
            let path = entry.map_err(Error::file(folder))?.path();
            let is_other = in_use.as_ref().is_some_and(|in_use| *in_use != path);
            let pruned = match path.extension().and_then(|extension| extension.to_str()) {
                Some(EXTENSION) if is_other && is_abandoned(&path) => fs::remove_file(&path),
                Some(EXTENSION) => prune_file(&path, &wanted),
                Some("draft") => fs::remove_file(&path),
                _ => Ok(()),
            };
            pruned.map_err(Error::file(&path))?;
        }
        Ok(())
    }

    fn current(&self, embedder: &Embedder) -> Result<MutexGuard<'_, Current>> {
        let mut current = self.held();
        if current.model != embedder.id() {
            *current = Current { model: embedder.id().to_owned(), table: Table::default() };
        }
        if let Some(path) = self.path(embedder.id()) {
            current.table.follow(&path).map_err(Error::file(&path))?;
        }
        if current.table.dimensions() != embedder.dimensions() {
            current.table = Table::default();
        }
        Ok(current)
    }

    fn held(&self) -> MutexGuard<'_, Current> {
        self.current.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn path(&self, model: &str) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(model).with_extension(EXTENSION))
    }

    /// Keeps other writers out. Readers never take it.
    fn lock(&self) -> Result<Option<File>> {
        let Some(folder) = &self.folder else { return Ok(None) };
        let file = files::restore_folder(folder)
            .and_then(|()| files::open_or_create(&folder.join(".lock")));
        file.and_then(|file| file.lock().map(|()| Some(file))).map_err(Error::file(folder))
    }
}

fn passage_keys(snapshot: &Snapshot) -> Keys {
    let mut keys = Keys::default();
    for (_, segment) in snapshot.segments() {
        keys.extend(segment.reader.doc_ids_alive().flat_map(|it| segment.content.passages_of(it)));
    }
    keys
}

fn write_at(path: &Path, offset: u64, bytes: &[u8]) -> io::Result<()> {
    let mut file = files::open_or_create(path)?;
    file.seek(SeekFrom::Start(offset))?;
    file.write_all(bytes)
}

fn prune_file(path: &Path, wanted: &Keys) -> io::Result<()> {
    let mut table = Table::default();
    table.follow(path)?;
    if !table.has_more_than(wanted) {
        return Ok(());
    }
    files::replace(path, |file| table.write_pruned(wanted, file))
}

fn is_abandoned(path: &Path) -> bool {
    let changed = path.metadata().and_then(|metadata| metadata.modified());
    changed.is_ok_and(|changed| changed.elapsed().is_ok_and(|age| age > OTHER_MODELS_KEPT))
}
