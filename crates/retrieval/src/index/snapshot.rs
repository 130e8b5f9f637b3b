//! The index as one commit left it.

use std::sync::{Arc, OnceLock};

use tantivy::TantivyError;

use super::schema::Schema;
use super::storage::{Storage, unwound};
use super::vocabulary::VocabularyFile;
use super::{DocId, Entry, GroupId, Segment};
use crate::rank::Lengths;
use crate::vectors::Vectors;
use crate::{Error, Result};

/// Stands in for the group of a deleted document.
pub(crate) const DELETED: u32 = u32::MAX;

/// The documents of one commit. Take a new one for each query: that costs almost nothing.
pub struct Snapshot {
    pub(crate) vectors: Arc<Vectors>,
    pub(crate) vocabulary: Arc<VocabularyFile>,
    /// Worked out for each field when a query first needs it.
    pub(crate) lengths: Vec<OnceLock<Lengths>>,
    schema: Arc<Schema>,
    manifest: Option<Vec<u8>>,
    checkpoint: Option<String>,
    /// Each with the number of its first document.
    segments: Vec<(usize, Segment)>,
    /// Sorted. Some may have only deleted documents.
    group_names: Vec<Arc<str>>,
    group_of: Vec<u32>,
    members: OnceLock<Members>,
    damage: OnceLock<String>,
}

/// Live documents, group by group.
struct Members {
    starts: Vec<u32>,
    documents: Vec<u32>,
}

impl Snapshot {
    pub(super) fn empty(storage: &Storage, vectors: &Arc<Vectors>) -> Self {
        Self {
            vectors: Arc::clone(vectors),
            vocabulary: Arc::clone(&storage.vocabulary),
            lengths: storage.schema.texts.iter().map(|_| OnceLock::new()).collect(),
            schema: Arc::clone(&storage.schema),
            manifest: None,
            checkpoint: None,
            segments: Vec::new(),
            group_names: Vec::new(),
            group_of: Vec::new(),
            members: OnceLock::new(),
            damage: OnceLock::new(),
        }
    }

    pub(super) fn is_current(&self, storage: &Storage, manifest: Option<&[u8]>) -> bool {
        self.manifest.as_deref() == manifest
            && self.damage.get().is_none()
            && self.segments.iter().all(|(_, segment)| segment.is_whole(storage))
    }

    /// Loads the latest commit, and shares the segments that have not changed.
    pub(super) fn successor(&self, storage: &Storage, manifest: Vec<u8>) -> Result<Self> {
        let mut next = Self { manifest: Some(manifest), ..Self::empty(storage, &self.vectors) };
        storage.reading(|| {
            let index = storage.open()?;
            let commit = index.load_metas()?;
            next.checkpoint = storage.checkpoint(&commit)?;
            let mut first = 0;
            for meta in &commit.segments {
                let earlier =
                    self.segments().map(|(_, it)| it).find(|it| it.content.id == meta.id());
                if let Some(damage) = earlier.and(self.damage.get()) {
                    return Err(TantivyError::InternalError(damage.clone()));
                }
                let segment =
                    Segment::load(storage, &index.segment(meta.clone()), &commit, earlier)?;
                next.segments.push((first, segment));
                first += meta.max_doc() as usize;
            }
            Ok(())
        })?;
        next.number_groups();
        Ok(next)
    }

    fn number_groups(&mut self) {
        let mut named = Vec::new();
        for (_, segment) in &self.segments {
            let start = named.len();
            named.extend(segment.content.groups.distinct.iter().zip(start..));
        }
        let mut numbers = vec![0; named.len()];
        named.sort();
        for (name, slot) in named {
            if self.group_names.last() != Some(name) {
                self.group_names.push(Arc::clone(name));
            }
            numbers[slot] = self.group_names.len() as u32 - 1;
        }
        let mut numbers = numbers.as_slice();
        for (first, segment) in &self.segments {
            let groups = &segment.content.groups;
            self.group_of.extend(groups.by_document.iter().map(|&local| numbers[local as usize]));
            numbers = &numbers[groups.distinct.len()..];
            if let Some(alive) = segment.reader.alive_bitset() {
                let documents = (0..).zip(&mut self.group_of[*first..]);
                documents.filter(|(at, _)| alive.is_deleted(*at)).for_each(|(_, it)| *it = DELETED);
            }
        }
    }

    /// What [`Batch::set_checkpoint`](super::Batch::set_checkpoint) last stored; `None` after a reset.
    pub fn checkpoint(&self) -> Option<&str> {
        self.checkpoint.as_deref()
    }

    /// The number of documents.
    pub fn len(&self) -> usize {
        self.segments().map(|(_, segment)| segment.reader.num_docs() as usize).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn entry(&self, id: DocId) -> Entry<'_> {
        let (first, segment) = self.segment_of(id);
        self.entry_in(first, segment, id.0 as usize)
    }

    /// All documents, in no particular order.
    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        self.entries_where(|slot| self.is_live(slot))
    }

    pub(crate) fn entries_where(
        &self,
        keep: impl Fn(usize) -> bool + Copy,
    ) -> impl Iterator<Item = Entry<'_>> {
        self.segments().flat_map(move |(first, segment)| {
            let slots = first..first + segment.content.keys.len();
            slots
                .filter(move |&slot| keep(slot))
                .map(move |slot| self.entry_in(first, segment, slot))
        })
    }

    /// A group's documents, in no particular order.
    pub fn entries_of(&self, group: GroupId) -> impl Iterator<Item = Entry<'_>> {
        self.members_of(group).iter().map(|&document| self.entry(DocId(document)))
    }

    /// The document's stored text.
    pub fn payload(&self, id: DocId) -> Result<String> {
        let (first, segment) = self.segment_of(id);
        self.reading(|| segment.payload(id.0 - first as u32, self.schema.payload))
    }

    /// The group of that name, if it has documents.
    pub fn group(&self, name: &str) -> Option<GroupId> {
        let found = self.group_names.binary_search_by(|known| (**known).cmp(name)).ok();
        found.map(|number| GroupId(number as u32)).filter(|&id| !self.members_of(id).is_empty())
    }

    pub fn group_name(&self, group: GroupId) -> &str {
        &self.group_names[group.0 as usize]
    }

    /// The groups that have documents, by name.
    pub fn groups(&self) -> impl Iterator<Item = GroupId> {
        (0..self.group_slots() as u32).map(GroupId).filter(|&id| !self.members_of(id).is_empty())
    }

    pub(super) fn digest(&self, id: DocId) -> Option<u64> {
        let (first, segment) = self.segment_of(id);
        segment.content.digests.first(id.0 - first as u32)
    }

    pub(super) fn is_committed(&self) -> bool {
        self.manifest.is_some()
    }

    pub(crate) fn segments(&self) -> impl Iterator<Item = (usize, &Segment)> {
        self.segments.iter().map(|(first, segment)| (*first, segment))
    }

    /// The group of each document slot. Those of deleted documents hold no valid number.
    pub(crate) fn group_of(&self) -> &[u32] {
        &self.group_of
    }

    pub(crate) fn group_slots(&self) -> usize {
        self.group_names.len()
    }

    #[inline]
    pub(crate) fn is_live(&self, slot: usize) -> bool {
        self.group_of[slot] != DELETED
    }

    /// A failure to read marks the index as damaged, so that the next snapshot resets it.
    pub(crate) fn reading<T>(&self, read: impl FnOnce() -> tantivy::Result<T>) -> Result<T> {
        unwound(read)
            .map_err(|error| Error::Damaged(self.damage.get_or_init(|| error.to_string()).clone()))
    }

    /// Fails if any read so far has found damage.
    pub(crate) fn check(&self) -> Result<()> {
        self.damage.get().map_or(Ok(()), |damage| Err(Error::Damaged(damage.clone())))
    }

    /// Inlined, a scan loads only the attributes that it looks at.
    #[inline(always)]
    pub(crate) fn entry_in<'a>(
        &'a self,
        first: usize,
        segment: &'a Segment,
        slot: usize,
    ) -> Entry<'a> {
        let (content, local) = (&*segment.content, slot - first);
        Entry {
            id: DocId(slot as u32),
            group: content.groups.of(local),
            group_id: GroupId(self.group_of[slot]),
            key: content.keys[local],
            label: content.labels.of(local),
            at: content.times[local],
            flags: content.flags[local],
        }
    }

    #[inline]
    pub(crate) fn segment_of(&self, id: DocId) -> (usize, &Segment) {
        let after = self.segments.partition_point(|(first, _)| *first <= id.0 as usize);
        let (first, segment) = &self.segments[after - 1];
        (*first, segment)
    }

    fn members_of(&self, GroupId(group): GroupId) -> &[u32] {
        let Members { starts, documents } = self.members.get_or_init(|| self.sort_by_group());
        &documents[starts[group as usize] as usize..starts[group as usize + 1] as usize]
    }

    fn sort_by_group(&self) -> Members {
        let live = || self.group_of.iter().enumerate().filter(|(_, group)| **group != DELETED);
        let mut starts = vec![0; self.group_slots() + 1];
        live().for_each(|(_, &group)| starts[group as usize] += 1);
        for group in 1..starts.len() {
            starts[group] += starts[group - 1];
        }
        // Each group is filled from its end, which leaves its start behind.
        let mut documents = vec![0; self.len()];
        for (document, &group) in live().rev() {
            starts[group as usize] -= 1;
            documents[starts[group as usize] as usize] = document as u32;
        }
        Members { starts, documents }
    }
}
