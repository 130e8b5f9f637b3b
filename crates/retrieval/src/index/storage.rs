//! The tantivy index behind an [`Index`](super::Index): opening, locking, committing, clearing.

use std::num::NonZero;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{fs, io};

use serde::{Deserialize, Serialize};
use tantivy::directory::error::{LockError, OpenReadError};
use tantivy::directory::{DirectoryLock, Lock, RamDirectory};
use tantivy::indexer::{IndexWriterOptions, NoMergePolicy};
use tantivy::{Directory, IndexMeta, IndexSettings, IndexWriter, TantivyError};

use super::Layout;
use super::folder::Folder;
use super::schema::{Schema, TOKENIZER};
use super::tokenizer::Terms;
use super::vocabulary::VocabularyFile;
use crate::{Error, Result, files};

/// Raise it with any change to the schema, or to which terms are stored.
const FORMAT: u32 = 4;
const MANIFEST: &str = "meta.json";
const VOCABULARY: &str = "vocabulary";
const LOCK: &str = ".batch.lock";
pub(super) const LOCK_RETRY: Duration = Duration::from_millis(5);

pub(super) struct Storage {
    pub schema: Arc<Schema>,
    pub vocabulary: Arc<VocabularyFile>,
    directory: Box<dyn Directory>,
    /// `None` in memory.
    folder: Option<PathBuf>,
    format: String,
    is_read_only: bool,
}

/// Proof that no one else is writing.
pub(super) struct WriteLock {
    _held: DirectoryLock,
}

/// What a writer may use. A thread ends its segment when its memory is full, and each segment
/// lists all the common words anew, so more memory means less work.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    threads: usize,
    bytes_per_thread: usize,
}

impl Effort {
    pub const MODEST: Self = Self { threads: 1, bytes_per_thread: 32 << 20 };

    /// The threads share one budget, so that more cores take no more memory.
    pub fn full() -> Self {
        let threads = std::thread::available_parallelism().map_or(1, NonZero::get).min(3);
        Self { threads, bytes_per_thread: (192 << 20) / threads }
    }
}

/// What each commit records beside its documents.
#[derive(Serialize, Deserialize)]
struct Stamp {
    format: String,
    checkpoint: Option<String>,
}

impl Storage {
    pub fn on_disk(folder: PathBuf, layout: Layout) -> Result<Self> {
        files::create_folder(&folder).map_err(Error::file(&folder))?;
        Ok(Self::new(Box::new(Folder(folder.clone())), Some(folder), layout))
    }

    pub fn read_only(folder: PathBuf, layout: Layout) -> Self {
        let directory = Box::new(Folder(folder.clone()));
        Self { is_read_only: true, ..Self::new(directory, Some(folder), layout) }
    }

    pub fn in_memory(layout: Layout) -> Self {
        Self::new(Box::new(RamDirectory::create()), None, layout)
    }

    fn new(directory: Box<dyn Directory>, folder: Option<PathBuf>, layout: Layout) -> Self {
        let Layout { version, fields } = layout;
        let format =
            format!("{FORMAT}.{}.{version} {}", clew_text::terms::VERSION, fields.join(" "));
        let vocabulary = folder.as_ref().map(|folder| VocabularyFile::at(folder.join(VOCABULARY)));
        let vocabulary = Arc::new(vocabulary.unwrap_or_default());
        Self {
            schema: Arc::new(Schema::new(layout)),
            vocabulary,
            directory,
            folder,
            format,
            is_read_only: false,
        }
    }

    pub fn lock(&self, timeout: Duration) -> Result<Option<WriteLock>> {
        if self.is_read_only {
            return Ok(None);
        }
        let (lock, started) = (Lock { filepath: LOCK.into(), is_blocking: false }, Instant::now());
        loop {
            match self.directory.acquire_lock(&lock) {
                Ok(held) => return Ok(Some(WriteLock { _held: held })),
                Err(LockError::LockBusy) if started.elapsed() >= timeout => return Ok(None),
                Err(LockError::LockBusy) => std::thread::sleep(LOCK_RETRY),
                Err(LockError::IoError(error)) => return Err(self.unwritable(error)),
            }
        }
    }

    /// The bytes that describe the latest commit, if there is one.
    pub fn manifest(&self) -> Result<Option<Vec<u8>>> {
        match self.directory.atomic_read(Path::new(MANIFEST)) {
            Err(OpenReadError::FileDoesNotExist(_)) => Ok(None),
            read => self.reading(|| Ok(Some(read?))),
        }
    }

    /// Opened anew for each use, since tantivy keeps a list of files that other processes extend.
    pub fn open(&self) -> tantivy::Result<tantivy::Index> {
        tantivy::Index::open(self.directory.clone())
    }

    /// The commit's checkpoint, provided that it was written in today's format.
    pub fn checkpoint(&self, meta: &IndexMeta) -> tantivy::Result<Option<String>> {
        match meta.payload.as_deref().map(serde_json::from_str::<Stamp>) {
            None if meta.segments.is_empty() && meta.schema == self.schema.tantivy => Ok(None),
            Some(Ok(stamp)) if stamp.format == self.format => Ok(stamp.checkpoint),
            _ => Err(TantivyError::SchemaError("it was written by another version".into())),
        }
    }

    /// Size on disk; `None` for a missing file, and in memory.
    pub fn file_size(&self, name: &Path) -> Option<u64> {
        self.folder.as_ref()?.join(name).metadata().ok().map(|metadata| metadata.len())
    }

    pub fn writer(&self, lock: &WriteLock, effort: Effort) -> Result<IndexWriter> {
        let index = if self.manifest()?.is_some() {
            self.open()
        } else {
            self.clear(lock)?;
            let settings =
                IndexSettings { docstore_compress_dedicated_thread: false, ..Default::default() };
            tantivy::Index::create(self.directory.clone(), self.schema.tantivy.clone(), settings)
        };
        let options = IndexWriterOptions::builder()
            .num_worker_threads(effort.threads)
            .num_merge_threads(1)
            .memory_budget_per_thread(effort.bytes_per_thread)
            .build();
        let writer = index.and_then(|index| {
            index.tokenizers().register(TOKENIZER, Terms::default());
            index.writer_with_options(options)
        });
        let writer: IndexWriter = match writer {
            Ok(writer) => writer,
            Err(error @ TantivyError::DataCorruption(_)) => {
                self.clear(lock)?;
                return Err(Error::Damaged(error.to_string()));
            }
            Err(error) => return Err(self.unwritable(error)),
        };
        writer.set_merge_policy(Box::new(NoMergePolicy));
        Ok(writer)
    }

    pub fn commit(&self, writer: &mut IndexWriter, checkpoint: Option<String>) -> Result<()> {
        let stamp = serde_json::to_string(&Stamp { format: self.format.clone(), checkpoint })
            .map_err(|error| self.unwritable(error))?;
        let committed = writer.prepare_commit().and_then(|mut commit| {
            commit.set_payload(&stamp);
            commit.commit()
        });
        committed.map(drop).map_err(|error| self.unwritable(error))
    }

    /// Removes every file but the locks. Whoever has one mapped can still read it.
    pub fn clear(&self, _: &WriteLock) -> Result<()> {
        let Some(folder) = &self.folder else { return Ok(()) };
        for entry in fs::read_dir(folder).map_err(Error::file(folder))? {
            let path = entry.map_err(Error::file(folder))?.path();
            if path.extension().is_none_or(|extension| extension != "lock") {
                match fs::remove_file(&path) {
                    Err(error) if path.ends_with(MANIFEST) => {
                        return Err(Error::file(&path)(error));
                    }
                    Err(error) => tracing::warn!("cannot remove {}: {error}", path.display()),
                    Ok(()) => {}
                }
            }
        }
        Ok(())
    }

    /// Tells damage, which a rebuild cures, from a refusal by the system, which it would not.
    pub fn reading<T>(&self, read: impl FnOnce() -> tantivy::Result<T>) -> Result<T> {
        unwound(read).map_err(|error| match error {
            TantivyError::OpenReadError(OpenReadError::IoError { io_error, filepath })
                if io_error.raw_os_error().is_some() =>
            {
                Error::file(&filepath)(io::Error::new(io_error.kind(), io_error))
            }
            error => Error::Damaged(error.to_string()),
        })
    }

    pub fn unwritable(&self, error: impl ToString) -> Error {
        let path = self.folder.clone().unwrap_or_else(|| "memory".into());
        Error::File { path, cause: io::Error::other(error.to_string()) }
    }
}

/// tantivy trusts its files, and may panic on a damaged one.
pub(super) fn unwound<T>(read: impl FnOnce() -> tantivy::Result<T>) -> tantivy::Result<T> {
    catch_unwind(AssertUnwindSafe(read))
        .unwrap_or_else(|_| Err(TantivyError::InternalError("a file is malformed".into())))
}
