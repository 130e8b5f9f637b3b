//! Changes that become visible together, or not at all.

use std::collections::{HashMap, HashSet};

use std::sync::Arc;

use tantivy::{IndexWriter, TantivyDocument, Term};

use super::document::identity;
use super::storage::{Effort, Storage, WriteLock};
use super::{Document, Snapshot, tidy};
use crate::Result;

/// A batch with less text than this is written by one thread, and so makes one segment.
const LARGE_BATCH_BYTES: usize = 1 << 20;

/// The sole right to change an index. Dropping it without a commit changes nothing.
pub struct Batch<'a> {
    storage: &'a Storage,
    snapshot: Arc<Snapshot>,
    checkpoint: Option<String>,
    /// For each group touched so far, the digest of each key as the commit would leave it.
    groups: HashMap<String, HashMap<u64, u64>>,
    /// Held back until the batch's size is known, so that one without changes costs nothing.
    pending: Vec<Change>,
    pending_bytes: usize,
    effort: Effort,
    writer: Option<IndexWriter>,
    // Last, so that it is released only once the writer has stopped.
    lock: WriteLock,
}

enum Change {
    Add(TantivyDocument),
    Delete(u64),
}

impl<'a> Batch<'a> {
    pub(super) fn new(storage: &'a Storage, lock: WriteLock, snapshot: Arc<Snapshot>) -> Self {
        let checkpoint = snapshot.checkpoint().map(str::to_owned);
        let (groups, pending) = Default::default();
        Self {
            storage,
            snapshot,
            checkpoint,
            groups,
            pending,
            pending_bytes: 0,
            effort: Effort::MODEST,
            writer: None,
            lock,
        }
    }

    /// The index as it was when the batch began.
    pub fn snapshot(&self) -> Arc<Snapshot> {
        Arc::clone(&self.snapshot)
    }

    /// Lets a large batch take up to three cores and 128 MB for each, since someone is waiting.
    pub fn hurry(&mut self) {
        self.effort = Effort::full();
    }

    /// Adds the document, in place of any with its group and key. An unchanged one is skipped.
    pub fn put(&mut self, document: Document) -> Result<()> {
        let digest = document.digest();
        match self.digests(&document.group).insert(document.key, digest) {
            Some(earlier) if earlier == digest => return Ok(()),
            Some(_) => self.pending.push(Change::Delete(identity(&document.group, document.key))),
            None => {}
        }
        self.pending.push(Change::Add(self.storage.schema.convert(&document, digest)));
        self.pending_bytes += document.fields.iter().map(String::len).sum::<usize>();
        if self.pending_bytes >= LARGE_BATCH_BYTES {
            self.flush(self.effort)?;
        }
        Ok(())
    }

    /// Makes these the group's only documents. Only those that changed are indexed again.
    pub fn replace(
        &mut self,
        group: &str,
        documents: impl IntoIterator<Item = Document>,
    ) -> Result<()> {
        let mut kept = HashSet::new();
        for mut document in documents {
            group.clone_into(&mut document.group);
            kept.insert(document.key);
            self.put(document)?;
        }
        self.retain_in(group, |key| kept.contains(&key));
        Ok(())
    }

    /// Removes the group's documents.
    pub fn remove(&mut self, group: &str) {
        self.retain_in(group, |_| false);
    }

    /// Removes the groups that `keep` refuses.
    pub fn retain(&mut self, mut keep: impl FnMut(&str) -> bool) {
        let snapshot = self.snapshot();
        let added =
            self.groups.keys().map(String::as_str).filter(|it| snapshot.group(it).is_none());
        let groups = snapshot.groups().map(|group| snapshot.group_name(group)).chain(added);
        let refused: Vec<_> = groups.filter(|group| !keep(group)).map(str::to_owned).collect();
        refused.iter().for_each(|group| self.remove(group));
    }

    /// Removes those of the group's documents whose key `keep` refuses.
    pub fn retain_in(&mut self, group: &str, mut keep: impl FnMut(u64) -> bool) {
        let refused: Vec<_> = self.digests(group).extract_if(|&key, _| !keep(key)).collect();
        self.pending
            .extend(refused.into_iter().map(|(key, _)| Change::Delete(identity(group, key))));
    }

    /// Stores the caller's note of how far it has come, in the same step as the documents.
    pub fn set_checkpoint(&mut self, checkpoint: String) {
        self.checkpoint = Some(checkpoint);
    }

    /// Makes the changes visible to every process.
    pub fn commit(mut self) -> Result<()> {
        let unchanged = self.pending.is_empty() && self.writer.is_none();
        if unchanged && self.checkpoint.as_deref() == self.snapshot.checkpoint() {
            return Ok(());
        }
        let (storage, checkpoint) = (self.storage, self.checkpoint.take());
        let writer = self.flush(Effort::MODEST)?;
        storage.commit(writer, checkpoint)?;
        tidy::merge_crumbs(writer).map_err(|error| storage.unwritable(error))
    }

    fn digests(&mut self, group: &str) -> &mut HashMap<u64, u64> {
        let snapshot = &self.snapshot;
        self.groups.entry(group.to_owned()).or_insert_with(|| {
            let entries = snapshot.group(group).into_iter().flat_map(|id| snapshot.entries_of(id));
            entries
                .map(|entry| (entry.key, snapshot.digest(entry.id).unwrap_or_default()))
                .collect()
        })
    }

    fn flush(&mut self, effort: Effort) -> Result<&mut IndexWriter> {
        let storage = self.storage;
        let writer = match &mut self.writer {
            Some(writer) => writer,
            none => none.insert(storage.writer(&self.lock, effort)?),
        };
        for change in self.pending.drain(..) {
            match change {
                Change::Add(document) => {
                    writer.add_document(document).map_err(|error| storage.unwritable(error))?
                }
                Change::Delete(identity) => {
                    writer.delete_term(Term::from_field_u64(storage.schema.identity, identity))
                }
            };
        }
        self.pending_bytes = 0;
        Ok(writer)
    }
}
