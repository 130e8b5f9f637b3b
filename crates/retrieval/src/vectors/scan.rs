//! Questions to a snapshot's vectors. Every vector is compared: at these sizes a plain scan takes
//! milliseconds, misses nothing, and needs no upkeep.

use std::cmp::Reverse;
use std::sync::Arc;

use super::passage_key;
use super::quantised::{self, Probe};
use super::table::Table;
use crate::{DocId, Embedder, Entry, Result, Scores, Snapshot, View};

impl Snapshot {
    /// The documents that have a passage without a vector, newest first.
    pub fn without_vectors(&self, embedder: &Embedder) -> Result<Vec<Entry<'_>>> {
        let mut entries = Vec::new();
        self.with_vectors(embedder, |table| {
            for (first, segment) in self.segments() {
                let slots =
                    table.links(segment).missing.iter().map(|(local, _)| first + *local as usize);
                let slots = slots.filter(|&slot| self.is_live(slot));
                entries.extend(slots.map(|slot| self.entry_in(first, segment, slot)));
            }
        })?;
        entries.dedup_by_key(|entry| entry.id);
        entries.sort_by_key(|entry| Reverse(entry.at));
        Ok(entries)
    }

    /// The stored vector of a passage, if it has one.
    pub fn vector(&self, embedder: &Embedder, passage: &str) -> Result<Option<Arc<[f32]>>> {
        let table = &self.vectors.current(embedder)?.table;
        let row = passage_key(passage).and_then(|key| table.row(key));
        Ok(row.and_then(|row| quantised::read(table.vector(row))).map(Arc::from))
    }

    fn with_vectors(&self, embedder: &Embedder, read: impl FnOnce(&Table)) -> Result<()> {
        let table = &mut self.vectors.current(embedder)?.table;
        self.reading(|| {
            table.link(self.segments().map(|(_, segment)| segment));
            read(table);
            Ok(())
        })
    }
}

impl View<'_> {
    /// The cosine between `vector` and each document's closest passage. A document without
    /// vectors has no score.
    pub fn meaning(&self, embedder: &Embedder, vector: &[f32]) -> Result<Scores<DocId>> {
        let (snapshot, probe) = (self.snapshot(), Probe::new(vector));
        let mut best = Vec::new();
        snapshot.with_vectors(embedder, |table| {
            best = snapshot.map_segments(|first, segment| {
                let mut best = vec![f32::NAN; segment.content.keys.len()];
                for &(local, row) in &table.links(segment).found {
                    let local = local as usize;
                    if self.is_candidate(first + local) {
                        best[local] = best[local].max(probe.cosine(table.vector(row)));
                    }
                }
                best
            });
        })?;
        Ok(Scores::from_slots(best.concat()))
    }
}
