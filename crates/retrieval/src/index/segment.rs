//! One immutable part of the index, with its documents' attributes unpacked for quick scans.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use tantivy::columnar::Column;
use tantivy::fieldnorm::FieldNormReader;
use tantivy::index::SegmentId;
use tantivy::schema::{Field, Value};
use tantivy::store::StoreReader;
use tantivy::{IndexMeta, InvertedIndexReader, SegmentReader, TantivyDocument, TantivyError};

use super::folder::SYNCED_FROM_BYTES;
use super::schema::{AT, DIGEST, FLAGS, GROUP, KEY, LABEL, PASSAGES};
use super::storage::Storage;
use crate::rank::LongWords;

const CACHED_PAYLOAD_BLOCKS: usize = 8;

/// A segment as one commit has it: what was written, less what has been deleted since.
#[derive(Clone)]
pub(crate) struct Segment {
    pub reader: SegmentReader,
    pub content: Arc<Content>,
    /// Each file with its size when it was mapped.
    files: Arc<[(PathBuf, Option<u64>)]>,
}

pub(crate) struct Content {
    pub id: SegmentId,
    pub fields: Vec<TextField>,
    pub groups: Names,
    pub labels: Names,
    pub keys: Vec<u64>,
    pub times: Vec<i64>,
    pub flags: Vec<u64>,
    pub digests: Column<u64>,
    pub passages: Option<Column<u64>>,
    payloads: StoreReader,
    verified: AtomicBool,
}

pub(crate) struct TextField {
    pub terms: Arc<InvertedIndexReader>,
    pub lengths: FieldNormReader,
    /// Listed when a query first looks for a compound.
    pub long_words: OnceLock<LongWords>,
}

/// A column of strings.
pub(crate) struct Names {
    pub distinct: Vec<Arc<str>>,
    pub by_document: Vec<u32>,
}

impl Segment {
    pub(super) fn load(
        storage: &Storage,
        segment: &tantivy::Segment,
        commit: &IndexMeta,
        earlier: Option<&Self>,
    ) -> tantivy::Result<Self> {
        let earlier = earlier.filter(|earlier| earlier.is_whole(storage));
        if let Some(same) =
            earlier.filter(|it| it.reader.delete_opstamp() == segment.meta().delete_opstamp())
        {
            return Ok(same.clone());
        }
        let id = segment.id().uuid_string();
        let names = commit.list_segment_files().into_iter();
        let files: Arc<[_]> = names
            .filter(|name| name.to_string_lossy().starts_with(&id))
            .map(|name| (name.clone(), storage.file_size(&name)))
            .collect();
        verify(segment.index(), &files, SYNCED_FROM_BYTES)?;
        let reader = SegmentReader::open(segment)?;
        let content = match earlier {
            Some(earlier) => Arc::clone(&earlier.content),
            None => Arc::new(Content::load(&reader, &storage.schema.texts)?),
        };
        Ok(Self { reader, content, files })
    }

    /// Reading a mapped file that has been cut short would kill the process.
    pub(super) fn is_whole(&self, storage: &Storage) -> bool {
        let is_replaced = |name: &PathBuf| name.extension().is_some_and(|it| it == "del");
        self.files.iter().all(|(name, size)| match storage.file_size(name) {
            None if is_replaced(name) => true,
            now => now == *size,
        })
    }

    /// Tests the checksum of every file, however large, unless this process has done so before.
    pub(super) fn verify(&self) -> tantivy::Result<()> {
        if !self.content.verified.load(Ordering::Relaxed) {
            verify(self.reader.index(), &self.files, u64::MAX)?;
            self.content.verified.store(true, Ordering::Relaxed);
        }
        Ok(())
    }

    pub(super) fn payload(&self, document: u32, field: Field) -> tantivy::Result<String> {
        let stored: TantivyDocument = self.content.payloads.get(document)?;
        Ok(stored.get_first(field).and_then(|value| value.as_str()).unwrap_or_default().to_owned())
    }
}

fn verify(
    index: &tantivy::Index,
    files: &[(PathBuf, Option<u64>)],
    below_bytes: u64,
) -> tantivy::Result<()> {
    for (name, size) in files {
        if size.is_some_and(|size| size < below_bytes)
            && !index.directory().validate_checksum(name)?
        {
            let name = name.display();
            return Err(TantivyError::InternalError(format!("{name} fails its checksum")));
        }
    }
    Ok(())
}

impl Content {
    fn load(reader: &SegmentReader, texts: &[Field]) -> tantivy::Result<Self> {
        let columns = reader.fast_fields();
        let text_field = |&field| {
            let (terms, lengths) =
                (reader.inverted_index(field)?, reader.get_fieldnorms_reader(field)?);
            Ok(TextField { terms, lengths, long_words: OnceLock::new() })
        };
        Ok(Self {
            id: reader.segment_id(),
            fields: texts.iter().map(text_field).collect::<tantivy::Result<_>>()?,
            groups: Names::load(reader, GROUP)?,
            labels: Names::load(reader, LABEL)?,
            keys: unpack(&columns.u64(KEY)?),
            times: unpack(&columns.i64(AT)?),
            flags: unpack(&columns.u64(FLAGS)?),
            digests: columns.u64(DIGEST)?,
            passages: columns.column_opt(PASSAGES)?,
            payloads: reader.get_store_reader(CACHED_PAYLOAD_BLOCKS)?,
            verified: AtomicBool::new(false),
        })
    }

    /// The keys of a document's passages.
    pub fn passages_of(&self, document: u32) -> impl Iterator<Item = u64> {
        self.passages.iter().flat_map(move |column| column.values_for_doc(document))
    }
}

impl Names {
    fn load(reader: &SegmentReader, name: &str) -> tantivy::Result<Self> {
        let column = reader.fast_fields().str(name)?;
        let column = column.ok_or_else(|| TantivyError::FieldNotFound(name.to_owned()))?;
        let mut distinct = Vec::with_capacity(column.num_terms());
        let mut stream = column.dictionary().stream()?;
        while stream.advance() {
            distinct.push(String::from_utf8_lossy(stream.key()).into());
        }
        let by_document: Vec<_> = unpack(column.ords()).into_iter().map(|it| it as u32).collect();
        if by_document.iter().any(|&it| it as usize >= distinct.len()) {
            return Err(TantivyError::InternalError(format!("a {name} is missing")));
        }
        Ok(Self { distinct, by_document })
    }

    /// It cannot panic, so it costs nothing where its result goes unused.
    #[inline(always)]
    pub fn of(&self, document: usize) -> &str {
        let name = self.by_document.get(document).and_then(|&it| self.distinct.get(it as usize));
        name.map_or("", |name| name)
    }
}

/// Reads a column that has exactly one value for each document.
fn unpack<T>(column: &Column<T>) -> Vec<T>
where
    T: Copy + Default + PartialOrd + std::fmt::Debug + Send + Sync + 'static,
{
    let mut values = vec![T::default(); column.num_docs() as usize];
    column.values.get_range(0, &mut values);
    values
}
