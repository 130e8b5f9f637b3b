//! An index of documents by their words and by the vectors of their passages.
//!
//! Everything in it can be made again, so it is never repaired: whatever is damaged or outdated
//! is emptied, the checkpoint goes with it, and its owner starts over. Vectors are kept apart,
//! under the hash of their text, and outlive such a reset.

mod batch;
mod document;
mod folder;
mod inspect;
mod parallel;
mod schema;
mod segment;
mod snapshot;
mod storage;
#[cfg(test)]
mod tests;
mod tidy;
mod tokenizer;
mod vocabulary;

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

pub use batch::Batch;
pub use document::{DocId, Document, Entry, GroupId, Layout};
pub use parallel::in_parallel;
pub(crate) use segment::{Segment, TextField};
pub(crate) use snapshot::DELETED;
pub use snapshot::Snapshot;
use storage::{Storage, WriteLock};
pub(crate) use vocabulary::{Locations, Vocabulary};

use crate::vectors::Vectors;
use crate::{Embedder, Error, Priority, Result};

/// How often a reader tries again when a writer removes files from under it.
const READ_ATTEMPTS: usize = 3;
/// Vectors are saved this often, so that an interrupted run loses little.
const PASSAGES_PER_SAVE: usize = 64;

/// An index that any number of threads and processes may share.
pub struct Index {
    storage: Storage,
    latest: Mutex<Arc<Snapshot>>,
    vectors: Arc<Vectors>,
}

impl Index {
    /// Uses the index in `folder`, which is created if need be and closed to other users.
    pub fn open(folder: impl AsRef<Path>, layout: Layout) -> Result<Self> {
        let folder = folder.as_ref();
        let storage = Storage::on_disk(folder.join("words"), layout)?;
        Ok(Self::new(storage, Vectors::on_disk(folder.join("vectors"))))
    }

    /// An index that lives only as long as this value.
    pub fn in_memory(layout: Layout) -> Self {
        Self::new(Storage::in_memory(layout), Vectors::default())
    }

    fn new(storage: Storage, vectors: Vectors) -> Self {
        let vectors = Arc::new(vectors);
        let latest = Mutex::new(Arc::new(Snapshot::empty(&storage, &vectors)));
        Self { storage, latest, vectors }
    }

    /// The latest commit of any process. It never waits for a writer, and never changes.
    pub fn snapshot(&self) -> Result<Arc<Snapshot>> {
        for _ in 0..READ_ATTEMPTS {
            match self.refresh() {
                Err(Error::Damaged(_)) => {}
                other => return other,
            }
        }
        match self.storage.lock(Duration::ZERO)? {
            Some(lock) => self.refresh_or_reset(&lock),
            None => Ok(Arc::new(Snapshot::empty(&self.storage, &self.vectors))),
        }
    }

    /// Starts a set of changes; `None` if another writer still holds the index after `timeout`.
    pub fn batch(&self, timeout: Duration) -> Result<Option<Batch<'_>>> {
        let Some(lock) = self.storage.lock(timeout)? else { return Ok(None) };
        let snapshot = self.refresh_or_reset(&lock)?;
        Ok(Some(Batch::new(&self.storage, lock, snapshot)))
    }

    /// Embeds and stores those of the passages that have no vector yet, and returns their number.
    /// One in a language that the model cannot read is noted as done, and never gets a score.
    pub fn embed(
        &self,
        embedder: &Embedder,
        passages: &[impl AsRef<str>],
        priority: Priority,
    ) -> Result<usize> {
        let mut embedded = 0;
        for passages in passages.chunks(PASSAGES_PER_SAVE) {
            let missing = self.vectors.missing(embedder, passages)?;
            embedded += missing.len();
            let (readable, foreign): (Vec<_>, Vec<_>) =
                missing.into_iter().partition(|it| embedder.can_read(it));
            let vectors = embedder.embed_passages(&readable, priority)?;
            let records = readable.into_iter().zip(vectors.iter().map(|vector| Some(&**vector)));
            self.vectors
                .add(embedder, records.chain(foreign.into_iter().map(|it| (it, None))).collect())?;
        }
        Ok(embedded)
    }

    fn refresh(&self) -> Result<Arc<Snapshot>> {
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        let manifest = self.storage.manifest()?;
        if !latest.is_current(&self.storage, manifest.as_deref()) {
            *latest = Arc::new(match manifest {
                Some(manifest) => latest.successor(&self.storage, manifest)?,
                None => Snapshot::empty(&self.storage, &self.vectors),
            });
        }
        Ok(Arc::clone(&latest))
    }

    /// With the lock held no file can be on its way out, so a failure is real damage.
    fn refresh_or_reset(&self, lock: &WriteLock) -> Result<Arc<Snapshot>> {
        match self.refresh() {
            Err(Error::Damaged(cause)) => {
                tracing::warn!("rebuilding an index: {cause}");
                self.storage.clear(lock)?;
                self.refresh()
            }
            other => other,
        }
    }
}
