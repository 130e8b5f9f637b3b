//! The embedding model for a run, and a disk cache of its vectors for quality runs.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use clap::Args;
use clew_retrieval::{DEFAULT_MODEL, Embedder, EmbeddingCache, ModelSource};

use crate::measure::scratch_folder;

#[derive(Args)]
pub struct Model {
    /// The embedding model: a hub name or a folder
    #[arg(long = "model", value_name = "MODEL", default_value = DEFAULT_MODEL)]
    pub name: String,
    /// Embed every text again, without the vectors kept under target/
    #[arg(long)]
    pub no_cache: bool,
}

impl Model {
    /// For measuring quality. It gives the same vectors, but never time anything with it.
    pub fn cached(&self) -> Result<Arc<Embedder>> {
        let embedder = self.uncached()?;
        if self.no_cache {
            return Ok(Arc::new(embedder));
        }
        let cache = DiskCache::open(&embedder)?;
        Ok(Arc::new(embedder.with_cache(cache)))
    }

    /// For measuring time: the embedder as the engine has it.
    pub fn uncached(&self) -> Result<Embedder> {
        Ok(Embedder::load(&ModelSource::parse(&self.name)?.download(|_| {})?)?)
    }
}

/// A file of keys, each followed by its vector. A record is appended in one write.
struct DiskCache {
    file: File,
    known: Mutex<HashMap<u64, Arc<[f32]>>>,
}

impl DiskCache {
    fn open(embedder: &Embedder) -> Result<Self> {
        let path = scratch_folder()?.join(format!("{}.embeddings", embedder.id()));
        let file = File::options().create(true).append(true).open(&path)?;
        let bytes = fs::read(&path)?;
        let records =
            bytes.chunks_exact(size_of::<u64>() + embedder.dimensions() * size_of::<f32>());
        if !records.remainder().is_empty() {
            file.set_len((bytes.len() - records.remainder().len()) as u64)?;
        }
        let known = records.filter_map(<[u8]>::split_first_chunk).map(|(key, vector)| {
            let vector = vector.as_chunks().0.iter().copied().map(f32::from_le_bytes);
            (u64::from_le_bytes(*key), vector.collect())
        });
        Ok(Self { file, known: Mutex::new(known.collect()) })
    }
}

impl EmbeddingCache for DiskCache {
    fn get(&self, key: u64) -> Option<Arc<[f32]>> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner).get(&key).cloned()
    }

    fn put(&self, key: u64, vector: &Arc<[f32]>) {
        let values = vector.iter().flat_map(|value| value.to_le_bytes());
        let record: Vec<u8> = key.to_le_bytes().into_iter().chain(values).collect();
        if let Err(error) = (&self.file).write_all(&record) {
            crate::table::note(format!("cannot keep a vector for the next run: {error}"));
        }
        self.known.lock().unwrap_or_else(PoisonError::into_inner).insert(key, Arc::clone(vector));
    }
}
