use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed};

/// What an index's documents look like. An index stored with another layout is rebuilt.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Layout {
    /// Raise it whenever the same input would give other documents.
    pub version: u32,
    /// The names of the texts in [`Document::fields`].
    pub fields: &'static [&'static str],
}

/// Something to find.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Document {
    /// Documents of one group are replaced and removed together, and can be ranked as a whole.
    pub group: String,
    /// Unique within the group.
    pub key: u64,
    /// One of a few values, by which a [`View`](crate::View) is chosen.
    pub label: String,
    /// A time, in any unit.
    pub at: i64,
    /// Free for the caller's use.
    pub flags: u64,
    /// Texts in the order of the layout. The first megabyte of each is indexed; none is stored.
    pub fields: Vec<String>,
    /// Texts whose vectors stand for the document. Only their hashes are stored.
    pub passages: Vec<String>,
    /// Stored, and not searched.
    pub payload: String,
}

/// An indexed document.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Entry<'a> {
    pub id: DocId,
    pub group: &'a str,
    pub group_id: GroupId,
    pub key: u64,
    pub label: &'a str,
    pub at: i64,
    pub flags: u64,
}

/// A document's number, valid in one snapshot only.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DocId(pub(crate) u32);

/// A group's number, valid in one snapshot only. Numbers follow the order of names.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GroupId(pub(crate) u32);

impl GroupId {
    /// Numbers are dense, so this can index a list.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Document {
    /// Changes with any part of the document.
    pub(super) fn digest(&self) -> u64 {
        let mut hasher = Xxh3::new();
        for number in [self.at.cast_unsigned(), self.flags, self.fields.len() as u64] {
            hasher.update(&number.to_le_bytes());
        }
        for text in
            [&self.label, &self.payload].into_iter().chain(&self.fields).chain(&self.passages)
        {
            hasher.update(&(text.len() as u64).to_le_bytes());
            hasher.update(text.as_bytes());
        }
        hasher.digest()
    }
}

/// Names one document across all groups.
pub(super) fn identity(group: &str, key: u64) -> u64 {
    xxh3_64_with_seed(&key.to_le_bytes(), xxh3_64_with_seed(group.as_bytes(), 0))
}
