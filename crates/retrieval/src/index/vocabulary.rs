//! One dictionary of the plain words in all large segments.
//!
//! Each field of each segment has a dictionary of its own, and a large index has over a hundred.
//! This one tells which of them need not be asked. Segments never change, so an old copy is still
//! true of those that it names, and a search without it is only slower.

use std::collections::HashMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, SystemTime};

use foldhash::fast::RandomState;
use tantivy::index::SegmentId;
use tantivy_fst::{Map, MapBuilder};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Index, Snapshot};
use crate::rank::{Letters, LongWords, each_word};
use crate::{Error, Result, files};

/// Smaller segments are soon merged, and quick to ask.
const LEAST_DOCUMENTS: u32 = if cfg!(test) { 2 } else { 512 };

/// Seeds the checksum, so that a file of another format counts as damaged.
const FORMAT: u64 = 1;
const FIELD_BITS: usize = 8;
const SEGMENT_BITS: usize = u64::BITS as usize - FIELD_BITS;

/// Where a word may be: a bit for each field, and above those a bit for each segment. Where the
/// segments are many, several share a bit.
#[derive(Clone, Copy)]
pub(crate) struct Locations(pub u64);

pub(crate) struct Vocabulary {
    /// Sorted.
    segments: Vec<SegmentId>,
    /// Each word with its [`Locations`].
    pub words: Map<Vec<u8>>,
    /// Listed when a query first looks for a compound.
    pub long_words: OnceLock<LongWords>,
}

/// Where an index keeps its vocabulary: a checksum, a line of segments, and then the words.
#[derive(Default)]
pub(crate) struct VocabularyFile {
    /// `None` for an index in memory, which goes without.
    path: Option<PathBuf>,
    loaded: Mutex<Loaded>,
}

#[derive(Default)]
struct Loaded {
    stamp: Option<(u64, SystemTime)>,
    vocabulary: Option<Arc<Vocabulary>>,
}

impl Index {
    /// Makes searches of a large index quicker. It can take seconds, so call it in the background,
    /// after [`Self::tidy`]. Returns `false` if a writer came in between.
    pub fn list_words(&self) -> Result<bool> {
        let (snapshot, file) = (self.snapshot()?, &self.storage.vocabulary);
        let segments = large_segments(&snapshot);
        let listed = file.current().map(|it| it.segments.clone()).unwrap_or_default();
        let Some(path) = file.path.as_ref().filter(|_| listed != segments) else { return Ok(true) };
        let body = snapshot.reading(|| write(&snapshot, &segments))?;

        let Some(_lock) = self.storage.lock(Duration::ZERO)? else { return Ok(false) };
        if large_segments(&*self.refresh()?) != segments {
            return Ok(false);
        }
        let checksum = xxh3_64_with_seed(&body, FORMAT).to_le_bytes();
        files::replace(path, |file| file.write_all(&checksum).and_then(|()| file.write_all(&body)))
            .map_err(Error::file(path))?;
        Ok(true)
    }
}

impl Locations {
    pub const ANYWHERE: Self = Self(u64::MAX);

    fn of(segment: usize, field: usize) -> Self {
        Self(1 << (FIELD_BITS + segment % SEGMENT_BITS) | 1 << field)
    }

    /// These fields of every segment.
    pub fn of_fields(fields: impl Iterator<Item = usize>) -> Self {
        Self(fields.fold(u64::MAX << FIELD_BITS, |all, field| all | 1 << field))
    }

    /// `segment` is its [number](Vocabulary::number_of).
    pub fn include(self, segment: usize, field: usize) -> bool {
        self.meet(Self::of(segment, field))
    }

    /// Whether the two have both a field and a segment in common.
    pub fn meet(self, other: Self) -> bool {
        let both = self.0 & other.0;
        both >> FIELD_BITS != 0 && both << SEGMENT_BITS != 0
    }
}

impl Vocabulary {
    /// `None` for a segment that it does not speak for.
    pub fn number_of(&self, segment: SegmentId) -> Option<usize> {
        self.segments.binary_search(&segment).ok()
    }

    /// Where a text that holds all of these terms may be.
    pub fn locations<'a>(&self, terms: impl IntoIterator<Item = &'a str>) -> Locations {
        let listed = terms.into_iter().filter(|term| is_plain(term));
        Locations(listed.fold(u64::MAX, |all, word| all & self.words.get(word).unwrap_or(0)))
    }

    fn read(bytes: &[u8]) -> Option<Self> {
        let (checksum, body) = bytes.split_first_chunk()?;
        (u64::from_le_bytes(*checksum) == xxh3_64_with_seed(body, FORMAT)).then_some(())?;
        let (segments, words) = body.split_at(memchr::memchr(b'\n', body)?);
        Some(Self {
            segments: serde_json::from_slice(segments).ok()?,
            words: Map::from_bytes(words[1..].to_vec()).ok()?,
            long_words: OnceLock::new(),
        })
    }
}

impl VocabularyFile {
    pub fn at(path: PathBuf) -> Self {
        Self { path: Some(path), ..Self::default() }
    }

    /// As any process last wrote it. `None` if it is missing or damaged.
    pub fn current(&self) -> Option<Arc<Vocabulary>> {
        let path = self.path.as_ref()?;
        let stamp = path.metadata().and_then(|it| Ok((it.len(), it.modified()?))).ok();
        let mut loaded = self.loaded();
        if loaded.stamp != stamp {
            let vocabulary = fs::read(path).ok().and_then(|bytes| Vocabulary::read(&bytes));
            *loaded = Loaded { stamp, vocabulary: vocabulary.map(Arc::new) };
        }
        loaded.vocabulary.clone()
    }

    /// Removes it if it may list the words of a segment that is gone. Needs the index's lock.
    pub fn prune(&self, snapshot: &Snapshot) -> Result<()> {
        let Some(path) = &self.path else { return Ok(()) };
        let exists = |id: &SegmentId| snapshot.segments().any(|(_, it)| it.content.id == *id);
        let is_true = self.current().is_some_and(|it| it.segments.iter().all(exists));
        let stale = [Some(path.with_extension("draft")), (!is_true).then(|| path.clone())];
        stale.into_iter().flatten().try_for_each(|path| match fs::remove_file(&path) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(Error::file(&path)(error)),
            _ => Ok(()),
        })
    }

    fn loaded(&self) -> MutexGuard<'_, Loaded> {
        self.loaded.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Whether [`each_word`] would list the term.
fn is_plain(term: &str) -> bool {
    term.chars().all(|it| it.is_ascii_lowercase() || !it.is_ascii() && it.is_alphabetic())
}

fn large_segments(snapshot: &Snapshot) -> Vec<SegmentId> {
    let has_a_bit_for_each_field = snapshot.lengths.len() <= FIELD_BITS;
    let segments = snapshot.segments().map(|(_, segment)| &segment.reader);
    let large = segments.filter(|it| has_a_bit_for_each_field && it.max_doc() >= LEAST_DOCUMENTS);
    let mut ids: Vec<_> = large.map(|it| it.segment_id()).collect();
    ids.sort_unstable();
    ids
}

fn write(snapshot: &Snapshot, segments: &[SegmentId]) -> tantivy::Result<Vec<u8>> {
    let mut words = HashMap::<Box<str>, u64, RandomState>::default();
    for (_, segment) in snapshot.segments() {
        let Ok(number) = segments.binary_search(&segment.content.id) else { continue };
        for (field, text) in segment.content.fields.iter().enumerate() {
            let Locations(here) = Locations::of(number, field);
            each_word(text, &Letters::ANY, &mut |word| match words.get_mut(word) {
                Some(bits) => *bits |= here,
                None => _ = words.insert(word.into(), here),
            })?;
        }
    }
    let mut words: Vec<_> = words.into_iter().collect();
    words.sort_unstable();

    let mut body = serde_json::to_vec(segments)?;
    body.push(b'\n');
    let mut map = MapBuilder::new(&mut body).map_err(io::Error::other)?;
    map.extend_iter(words.iter().map(|(word, bits)| (&**word, *bits)))
        .and_then(|()| map.finish())
        .map_err(io::Error::other)?;
    Ok(body)
}
