//! Embeds what an index holds without vectors, a little at a time.

use anyhow::Result;
use clew_retrieval::{Embedder, Entry, Index, Priority, Snapshot};

#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Embedded {
    pub passages: usize,
    /// False if the time ran out.
    pub is_complete: bool,
}

/// Embeds groups of passages in their order, in batches of at most `batch_size`. Before each batch,
/// `is_time_up` hears how many passages have been embedded.
pub fn embed_backlog(
    index: &Index,
    embedder: &Embedder,
    priority: Priority,
    groups: impl IntoIterator<Item = Result<Vec<String>>>,
    batch_size: usize,
    is_time_up: impl Fn(usize) -> bool,
) -> Result<Embedded> {
    let mut passages = 0;
    for group in groups {
        for batch in group?.chunks(batch_size) {
            if is_time_up(passages) {
                return Ok(Embedded { passages, is_complete: false });
            }
            passages += index.embed(embedder, batch, priority)?;
        }
    }
    Ok(Embedded { passages, is_complete: true })
}

/// The passages of documents that store them in their payload, one on each line.
pub fn stored_passages(snapshot: &Snapshot, entries: &[Entry]) -> Result<Vec<String>> {
    let mut passages = Vec::new();
    for entry in entries {
        passages.extend(snapshot.payload(entry.id)?.split('\n').map(str::to_owned));
    }
    Ok(passages)
}
