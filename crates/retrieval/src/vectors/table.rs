//! One model's vectors: a header, then records of a passage's key and its vector.
//!
//! Records are only ever appended. Pruning writes a new file under a new generation.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::hash::{BuildHasher, BuildHasherDefault, Hasher, RandomState};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use memmap2::Mmap;
use tantivy::index::SegmentId;

use super::quantised;
use crate::files;
use crate::index::Segment;

const MAGIC: [u8; 4] = *b"CLV1";
pub(super) const HEADER_BYTES: usize = 16;
const KEY_BYTES: usize = size_of::<u64>();
const MOST_DIMENSIONS: usize = 1 << 16;

pub(super) type Keys = HashSet<u64, BuildHasherDefault<AlreadyHashed>>;

#[derive(Default)]
pub(super) struct Table {
    bytes: Bytes,
    rows: HashMap<u64, u32, BuildHasherDefault<AlreadyHashed>>,
    /// How many records `rows` has seen.
    count: usize,
    dimensions: usize,
    links: HashMap<SegmentId, Links>,
}

enum Bytes {
    Owned(Vec<u8>),
    Mapped(Mmap),
}

/// Where the vectors of one segment's documents are.
#[derive(Default)]
pub(super) struct Links {
    /// Each document that has a vector, with the vector's row; a document may come several times.
    pub found: Vec<(u32, u32)>,
    /// Each document that lacks a vector, with the passage's key.
    pub missing: Vec<(u32, u64)>,
    /// The table's size when `missing` was last looked up.
    count: Option<usize>,
}

impl Table {
    /// Follows the file, whoever has extended, replaced, cut or removed it.
    pub fn follow(&mut self, path: &Path) -> io::Result<()> {
        let mut header = [0; HEADER_BYTES];
        let opened =
            File::open(path).and_then(|mut file| file.read_exact(&mut header).map(|()| file));
        let file = match opened {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::UnexpectedEof) =>
            {
                *self = Self::default();
                return Ok(());
            }
            opened => opened?,
        };
        let length = file.metadata()?.len() as usize;
        if length < self.bytes().len() || self.bytes().get(..HEADER_BYTES) != Some(&header) {
            *self = Self::default();
        }
        if length != self.bytes().len() {
            self.bytes = Bytes::Mapped(files::map(&file)?);
            self.read_new_records();
        }
        Ok(())
    }

    /// Appends to a table that has no file.
    pub fn extend(&mut self, bytes: &[u8]) {
        if let Bytes::Owned(owned) = &mut self.bytes {
            owned.extend_from_slice(bytes);
        }
        self.read_new_records();
    }

    fn read_new_records(&mut self) {
        self.dimensions = match self.bytes().strip_prefix(&MAGIC).and_then(<[u8]>::first_chunk) {
            Some(dimensions) => u32::from_le_bytes(*dimensions) as usize % MOST_DIMENSIONS,
            None => return,
        };
        let count = (self.bytes().len() - HEADER_BYTES) / self.record_bytes();
        self.rows.reserve(count - self.count);
        for row in self.count..count {
            self.rows.insert(self.key(row), row as u32);
        }
        self.count = count;
    }

    /// Zero while there is no valid header.
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// Where the next record goes. A killed writer may have left part of one there.
    pub fn end(&self) -> u64 {
        (HEADER_BYTES + self.count * self.record_bytes()) as u64
    }

    pub fn row(&self, key: u64) -> Option<u32> {
        self.rows.get(&key).copied()
    }

    #[inline]
    pub fn vector(&self, row: u32) -> &[u8] {
        &self.record(row as usize)[KEY_BYTES..]
    }

    /// Brings the links of these segments up to date, and forgets all others.
    pub fn link<'a>(&mut self, segments: impl Iterator<Item = &'a Segment>) {
        let mut earlier = std::mem::take(&mut self.links);
        for segment in segments {
            let content = &segment.content;
            let mut links = earlier.remove(&content.id).unwrap_or_else(|| {
                let passages =
                    |document| content.passages_of(document).map(move |key| (document, key));
                let missing = (0..segment.reader.max_doc()).flat_map(passages).collect();
                Links { missing, ..Links::default() }
            });
            if links.count.replace(self.count) != Some(self.count) {
                links.missing.retain(|&(document, key)| {
                    self.row(key).inspect(|&row| links.found.push((document, row))).is_none()
                });
                links.missing.shrink_to_fit();
                // A scan then reads the file from front to back, which the processor can foresee.
                links.found.sort_by_key(|&(_, row)| row);
            }
            self.links.insert(content.id, links);
        }
    }

    /// Call [`link`](Self::link) first.
    pub fn links(&self, segment: &Segment) -> &Links {
        &self.links[&segment.content.id]
    }

    pub fn has_more_than(&self, wanted: &Keys) -> bool {
        self.rows.keys().any(|key| !wanted.contains(key))
    }

    /// Writes a new generation with the wanted records alone.
    pub fn write_pruned(&self, wanted: &Keys, output: &mut dyn Write) -> io::Result<()> {
        output.write_all(&header(self.dimensions))?;
        let mut rows = (0..self.count).filter(|&row| wanted.contains(&self.key(row)));
        rows.try_for_each(|row| output.write_all(self.record(row)))
    }

    fn key(&self, row: usize) -> u64 {
        self.record(row).first_chunk().map_or(0, |key| u64::from_le_bytes(*key))
    }

    #[inline]
    fn record(&self, row: usize) -> &[u8] {
        &self.bytes()[HEADER_BYTES + row * self.record_bytes()..][..self.record_bytes()]
    }

    fn record_bytes(&self) -> usize {
        KEY_BYTES + quantised::size(self.dimensions)
    }

    #[inline]
    fn bytes(&self) -> &[u8] {
        match &self.bytes {
            Bytes::Owned(bytes) => bytes,
            Bytes::Mapped(bytes) => bytes,
        }
    }
}

impl Default for Bytes {
    fn default() -> Self {
        Self::Owned(Vec::new())
    }
}

pub(super) fn header(dimensions: usize) -> Vec<u8> {
    let generation = RandomState::new().hash_one(std::time::SystemTime::now());
    [&MAGIC[..], &(dimensions as u32).to_le_bytes(), &generation.to_le_bytes()].concat()
}

pub(super) fn write_record(
    key: u64,
    vector: Option<&[f32]>,
    dimensions: usize,
    output: &mut Vec<u8>,
) {
    output.extend(key.to_le_bytes());
    match vector {
        Some(vector) => quantised::write(vector, output),
        None => quantised::write_blank(dimensions, output),
    }
}

/// Passes keys through, since they are hashes already.
#[derive(Default)]
pub(super) struct AlreadyHashed(u64);

impl Hasher for AlreadyHashed {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.first_chunk().map_or(0, |key| u64::from_ne_bytes(*key));
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
