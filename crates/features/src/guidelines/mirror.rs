//! An index with one document for each of some files.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;
use clew_retrieval::{Document, Index, Layout, Snapshot};
use clew_runtime::guard;

/// Opens on first use.
pub struct FileIndex {
    folder: PathBuf,
    layout: Layout,
    index: Mutex<Option<Arc<Index>>>,
}

/// A file's name in the index, and a number that changes when the file does.
pub type Source<'a> = (&'a str, u64);

impl FileIndex {
    pub fn new(folder: PathBuf, layout: Layout) -> Self {
        Self { folder, layout, index: Mutex::default() }
    }

    /// Until there is something to index, no folder is made.
    pub fn exists(&self) -> bool {
        self.folder.exists()
    }

    pub fn index(&self) -> Result<Arc<Index>> {
        let mut index = guard(&self.index);
        match &*index {
            Some(open) => Ok(open.clone()),
            None => Ok(index.insert(Arc::new(Index::open(&self.folder, self.layout)?)).clone()),
        }
    }

    pub fn snapshot(&self) -> Result<Arc<Snapshot>> {
        Ok(self.index()?.snapshot()?)
    }

    /// The sources that are new or have changed.
    pub fn outdated<'a>(&self, sources: &[Source<'a>]) -> Result<Vec<Source<'a>>> {
        let snapshot = self.snapshot()?;
        let indexed: HashSet<_> =
            snapshot.entries().map(|entry| (entry.group, entry.flags)).collect();
        Ok(sources.iter().filter(|source| !indexed.contains(source)).copied().collect())
    }

    /// Makes these the only sources. False if another writer held the index for longer than `timeout`.
    pub fn update(
        &self,
        sources: &[Source],
        read: impl Fn(&str) -> Option<Document>,
        timeout: Duration,
    ) -> Result<bool> {
        let outdated = self.outdated(sources)?;
        if outdated.is_empty() && self.snapshot()?.len() == sources.len() {
            return Ok(true);
        }
        let index = self.index()?;
        let Some(mut batch) = index.batch(timeout)? else { return Ok(false) };
        for (name, flags) in outdated {
            batch.replace(name, read(name).map(|document| Document { flags, ..document }))?;
        }
        let names: HashSet<_> = sources.iter().map(|(name, _)| *name).collect();
        batch.retain(|name| names.contains(name));
        batch.commit()?;
        Ok(true)
    }
}
