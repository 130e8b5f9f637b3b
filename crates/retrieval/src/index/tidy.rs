//! Merging segments, which keeps searches quick and takes deleted text off the disk.

use std::collections::BTreeMap;
use std::time::Duration;

use tantivy::index::SegmentId;
use tantivy::{IndexWriter, SegmentMeta};

use super::Index;
use super::storage::{Effort, LOCK_RETRY};
use crate::Result;

/// This many segments of about one size become one.
const MERGED_AT_ONCE: usize = 8;
/// A commit merges segments below this many documents by itself, which takes milliseconds.
const CRUMB_DOCUMENTS: u32 = 64;
/// Segments with this many documents grow no further, so that rewriting one takes only seconds.
const FULL_DOCUMENTS: u32 = 4_096;

impl Index {
    /// Merges segments, tests their checksums, and erases the words and vectors of removed
    /// documents. Returns `false` if another writer came first, or if it had to reset the index.
    ///
    /// It can take seconds, so call it in the background. Call it only when the index has caught
    /// up: after a reset, it would erase the vectors of the documents still to come.
    pub fn tidy(&self) -> Result<bool> {
        let snapshot = self.snapshot()?;
        if snapshot.reading(|| snapshot.segments().try_for_each(|(_, it)| it.verify())).is_err() {
            return self.snapshot().map(|_| false);
        }
        loop {
            let Some(lock) = self.storage.lock(Duration::ZERO)? else { return Ok(false) };
            let snapshot = self.refresh_or_reset(&lock)?;
            if !snapshot.is_committed() {
                return Ok(true);
            }

            let segments =
                self.storage.reading(|| self.storage.open()?.searchable_segment_metas())?;
            let holed = || segments.iter().find(|it| it.has_deletes()).map(|it| vec![it.id()]);
            let Some(merged) = crowded_tier(&segments, FULL_DOCUMENTS).or_else(holed) else {
                self.storage.vocabulary.prune(&snapshot)?;
                drop(lock);
                return self.vectors.prune(&snapshot).map(|()| true);
            };
            // The merged segments' files stay on disk for as long as anything describes them.
            drop(segments);
            let mut writer = self.storage.writer(&lock, Effort::MODEST)?;
            merge(&mut writer, &merged).map_err(|error| self.storage.unwritable(error))?;
            drop((writer, lock));
            // Long enough for a waiting writer to get its turn.
            std::thread::sleep(2 * LOCK_RETRY);
        }
    }
}

/// Keeps the many small commits of daily use from piling up, even if no one calls for a tidy.
pub(super) fn merge_crumbs(writer: &mut IndexWriter) -> tantivy::Result<()> {
    let crumbs = crowded_tier(&writer.index().searchable_segment_metas()?, CRUMB_DOCUMENTS);
    crumbs.map_or(Ok(()), |crumbs| merge(writer, &crumbs))
}

fn merge(writer: &mut IndexWriter, segments: &[SegmentId]) -> tantivy::Result<()> {
    writer.merge(segments).wait()?;
    writer.garbage_collect_files().wait().map(drop)
}

/// The smallest segments that are numerous enough to merge.
fn crowded_tier(segments: &[SegmentMeta], below_documents: u32) -> Option<Vec<SegmentId>> {
    let mut tiers = BTreeMap::<u32, Vec<SegmentId>>::new();
    for segment in segments.iter().filter(|segment| segment.num_docs() < below_documents) {
        let tier = segment.num_docs().max(1).ilog(MERGED_AT_ONCE as u32);
        tiers.entry(tier).or_default().push(segment.id());
    }
    tiers.values().find_map(|tier| tier.get(..MERGED_AT_ONCE).map(<[_]>::to_vec))
}
