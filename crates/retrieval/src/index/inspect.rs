//! Finding damage without mending it, and mending it only when asked.

use std::path::Path;
use std::time::Duration;

use tantivy::{SegmentReader, TantivyError};

use super::storage::Storage;
use super::{Index, Layout, READ_ATTEMPTS};
use crate::Result;
use crate::vectors::Vectors;

const ANY_LAYOUT: Layout = Layout { version: 0, fields: &[] };

impl Index {
    /// For reading alone: to it, a writer always seems busy, and a damaged index seems empty.
    pub fn inspect(folder: impl AsRef<Path>, layout: Layout) -> Self {
        let folder = folder.as_ref();
        let storage = Storage::read_only(folder.join("words"), layout);
        Self::new(storage, Vectors::on_disk(folder.join("vectors")))
    }

    /// Tests every checksum of the words in `folder`, whatever their layout. No index is no damage.
    pub fn check(folder: impl AsRef<Path>) -> Result<()> {
        let Self { storage, .. } = Self::inspect(folder, ANY_LAYOUT);
        (1..READ_ATTEMPTS).fold(check(&storage), |checked, _| checked.or_else(|_| check(&storage)))
    }

    /// Empties the index in `folder`, and keeps its vectors. False if a writer holds it.
    pub fn clear(folder: impl AsRef<Path>) -> Result<bool> {
        let Self { storage, .. } = Self::open(folder, ANY_LAYOUT)?;
        let lock = storage.lock(Duration::from_secs(5))?;
        lock.map_or(Ok(false), |lock| storage.clear(&lock).map(|()| true))
    }
}

fn check(storage: &Storage) -> Result<()> {
    if storage.manifest()?.is_none() {
        return Ok(());
    }
    storage.reading(|| {
        let index = storage.open()?;
        if let Some(file) = index.validate_checksum()?.into_iter().min() {
            return Err(TantivyError::InternalError(format!(
                "{} fails its checksum",
                file.display()
            )));
        }
        index.searchable_segments()?.iter().try_for_each(|it| SegmentReader::open(it).map(drop))
    })
}
