//! The index of the guideline files, by words and by meaning.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::Result;
use clew_conversation::speech;
use clew_hermes_files::predecessors::evolve::{Entity, Stamp, Store};
use clew_history::{embed_backlog, stored_passages};
use clew_retrieval::{Document, Embedder, Layout, Priority, Snapshot};
use clew_runtime::guard;
use clew_text::cut;
use xxhash_rust::xxh3::xxh3_64;

use super::lessons::Lesson;
use crate::guidelines::audience;
use crate::guidelines::mirror::FileIndex;

const LAYOUT: Layout = Layout { version: 3, fields: &["text"] };

/// The names and labels of the documents that are no lessons, and their texts to compare with.
pub const SMALL_TALK: &str = "small talk";
const SAMPLES: [(&str, &str); 2] =
    [(SMALL_TALK, speech::SMALL_TALK), ("routine work", ROUTINE_WORK)];

/// Requests that any software project has every day.
pub const ROUTINE_WORK: &str = include_str!("routine-work.txt");

/// The key of a document whose lesson [is conditional](Lesson::is_conditional).
pub const CONDITIONAL: u64 = 1;

/// A turn checks only the folders, which show a file that was added, removed or replaced. Background
/// work finds an edit in place, and does so more often than this.
const MAX_SCAN_AGE: Duration = Duration::from_secs(90);

pub struct GuidelineIndex {
    mirror: FileIndex,
    seen: Mutex<Option<Seen>>,
}

/// The store at the last refresh.
struct Seen {
    store: Store,
    at: Instant,
    folders: Vec<(PathBuf, Option<Stamp>)>,
}

/// A lesson as one line, which is how it is embedded and shown to the model.
pub fn line(entity: &Entity) -> String {
    match entity.trigger() {
        "" => cut::one_line(&entity.content),
        trigger => format!("[{trigger}] {}", cut::one_line(&entity.content)),
    }
}

impl GuidelineIndex {
    pub fn new(folder: PathBuf) -> Self {
        Self { mirror: FileIndex::new(folder, LAYOUT), seen: Mutex::default() }
    }

    /// `None` while there are no lessons.
    pub fn snapshot(&self) -> Result<Option<Arc<Snapshot>>> {
        let snapshot = self.mirror.exists().then(|| self.mirror.snapshot()).transpose()?;
        Ok(snapshot.filter(|snapshot| !snapshot.is_empty()))
    }

    /// Indexes what has changed, and returns a number that changes with any of the files.
    pub fn refresh(&self, store: &Store, timeout: Duration) -> Result<u64> {
        let listing = store.list();
        let root = xxh3_64(store.root().as_os_str().as_encoded_bytes());
        let mut sources: Vec<_> = listing
            .files
            .iter()
            .map(|(path, stamp)| (path.as_str(), stamp.digest() ^ root))
            .collect();
        let digest = sources
            .iter()
            .fold(root, |sum, (name, stamp)| sum.wrapping_add(xxh3_64(name.as_bytes()) ^ stamp));
        if !sources.is_empty() {
            sources.extend(SAMPLES.map(|(name, text)| (name, xxh3_64(text.as_bytes()))));
        }
        let is_level = sources.is_empty() && !self.mirror.exists()
            || self.mirror.update(&sources, |name| document(store, name), timeout)?;
        let seen = Seen { store: store.clone(), at: Instant::now(), folders: listing.folders };
        *guard(&self.seen) = is_level.then_some(seen);
        Ok(digest)
    }

    /// [`Self::refresh`] at a cost that a turn can bear.
    pub fn refresh_quickly(&self, store: &Store) -> Result<()> {
        let is_unchanged = guard(&self.seen).as_ref().is_some_and(|seen| {
            seen.at.elapsed() < MAX_SCAN_AGE
                && seen.store == *store
                && seen.folders.iter().all(|(folder, stamp)| Stamp::of(folder) == *stamp)
        });
        if !is_unchanged || self.snapshot()?.is_none() {
            self.refresh(store, Duration::ZERO)?;
        }
        Ok(())
    }

    /// How many documents lack a vector.
    pub fn backlog(&self, embedder: &Embedder) -> Result<usize> {
        self.snapshot()?.map_or(Ok(0), |snapshot| Ok(snapshot.without_vectors(embedder)?.len()))
    }

    /// Embeds for about so long, newest first. True once nothing is left.
    pub fn embed(&self, embedder: &Embedder, priority: Priority, time: Duration) -> Result<bool> {
        let Some(snapshot) = self.snapshot()? else { return Ok(true) };
        let (index, started) = (self.mirror.index()?, Instant::now());
        let missing = snapshot.without_vectors(embedder)?;
        let lessons = missing.chunks(1).map(|lesson| stored_passages(&snapshot, lesson));
        let is_time_up = |_| started.elapsed() > time;
        Ok(embed_backlog(&index, embedder, priority, lessons, 1, is_time_up)?.is_complete)
    }

    /// Takes the words and vectors of removed lessons off the disk.
    pub fn tidy(&self) -> Result<()> {
        if self.mirror.exists() {
            self.mirror.index()?.tidy()?;
        }
        Ok(())
    }
}

/// `None` for a file that cannot be read, which `status` names.
fn document(store: &Store, name: &str) -> Option<Document> {
    let with_text = |text: &str| {
        let passages: Vec<_> = text.lines().map(str::to_owned).collect();
        Document { payload: passages.join("\n"), passages, ..Document::default() }
    };
    if let Some((name, text)) = SAMPLES.iter().find(|(sample, _)| *sample == name) {
        return Some(Document {
            label: (*name).to_owned(),
            fields: vec![String::new()],
            ..with_text(text)
        });
    }
    let lesson = Lesson::read(store, name.to_owned().into())?;
    let text = line(&lesson.entity);
    Some(Document {
        key: if lesson.is_conditional() { CONDITIONAL } else { 0 },
        label: audience::label(&lesson.path, &lesson.entity),
        at: lesson.stamp.modified().unwrap_or_default().as_second(),
        fields: vec![text.clone()],
        ..with_text(&text)
    })
}
