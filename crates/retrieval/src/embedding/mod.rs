//! Turns text into unit vectors with a sentence-embedding model.

mod bert;
mod cache;
mod centre;
mod encoder;
mod onnx;
mod recipe;
#[cfg(test)]
mod tests;
mod threads;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

pub use cache::EmbeddingCache;
use cache::Recent;
use centre::{Centre, UNRELATED_TEXTS};
use encoder::Encoder;
use recipe::{Languages, Recipe};
pub use threads::Priority;
use threads::Threads;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{ModelFiles, ModelSource, Result};

/// An English model cuts a word that it never learned into more pieces than this.
const MOST_TOKENS_PER_WORD: usize = 2;
const SAMPLED_WORDS: usize = 24;

/// A loaded model. It reads the first 128 tokens of a text, about 500 characters of English.
pub struct Embedder {
    encoder: Encoder,
    recipe: Recipe,
    threads: Threads,
    cache: Box<dyn EmbeddingCache>,
    fingerprint: u64,
    id: String,
    centre: Centre,
}

impl Embedder {
    /// Loads the model, and proves it on a few texts.
    pub fn load(files: &ModelFiles) -> Result<Self> {
        let encoder = Encoder::load(files)?;
        let recipe = Recipe::read(files, encoder.vocabulary_size())?;

        let threads = Threads::default();
        let unrelated = UNRELATED_TEXTS
            .lines()
            .filter(|text| text.is_ascii() || recipe.languages == Languages::Many);
        let prefixes = [&recipe.query_prefix, &recipe.passage_prefix].into_iter().cycle();
        let centre = Centre::of(prefixes.zip(unrelated).map(|(prefix, text)| {
            encoder.encode(&format!("{prefix}{text}"), recipe.pooling, threads.for_queries())
        }))?;
        let signature = recipe.signature() + if centre.is_zero() { "" } else { UNRELATED_TEXTS };
        let fingerprint = xxh3_64_with_seed(signature.as_bytes(), encoder.fingerprint);
        let (id, cache) = (format!("{fingerprint:016x}"), Box::new(Recent::default()));
        Ok(Self { encoder, recipe, threads, cache, fingerprint, id, centre })
    }

    /// Replaces the small in-memory cache.
    pub fn with_cache(self, cache: impl EmbeddingCache + 'static) -> Self {
        Self { cache: Box::new(cache), ..self }
    }

    /// Equal for two embedders only if their vectors can be compared. Safe in a file name.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The length of every vector.
    pub fn dimensions(&self) -> usize {
        self.centre.dimensions()
    }

    /// Whether the model knows the text's language. If not, its vector is mostly noise.
    pub fn can_read(&self, text: &str) -> bool {
        self.recipe.languages.cover(text)
    }

    /// Whether the model knows most of the text's words. Made-up words, foreign names and languages
    /// that [`Self::can_read`] cannot tell from English all get vectors that resemble each other.
    pub fn knows_words_of(&self, text: &str) -> bool {
        let words =
            text.split(|sign: char| !sign.is_alphanumeric()).filter(|word| !word.is_empty());
        let words: Vec<_> = words.take(SAMPLED_WORDS).collect();
        self.recipe.languages == Languages::Many
            || self.encoder.count_tokens(&words.join(" ")) <= MOST_TOKENS_PER_WORD * words.len()
    }

    /// Whether the model knows the word whole, as it does the common words of its languages.
    pub fn is_common_word(&self, word: &str) -> bool {
        self.can_read(word) && self.encoder.count_tokens(word) == 1
    }

    /// The vector of a query or a message. Asking again for a recent text costs nothing.
    pub fn embed(&self, text: &str) -> Result<Arc<[f32]>> {
        self.vector(&self.recipe.query_prefix, text, self.threads.for_queries())
    }

    /// The vectors of texts that queries will be compared with, in the same order.
    pub fn embed_passages(
        &self,
        texts: &[impl AsRef<str> + Sync],
        priority: Priority,
    ) -> Result<Vec<Arc<[f32]>>> {
        let next = AtomicUsize::new(0);
        let done = self.threads.share(priority, texts.len(), |thread| {
            let claimed = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let embed = |position: usize| {
                let text = texts.get(position)?.as_ref();
                Some((position, self.vector(&self.recipe.passage_prefix, text, thread)))
            };
            claimed.map_while(embed).collect::<Vec<_>>()
        });
        let mut done: Vec<_> = done.into_iter().flatten().collect();
        done.sort_unstable_by_key(|(position, _)| *position);
        done.into_iter().map(|(_, vector)| vector).collect()
    }

    fn vector(&self, prefix: &str, text: &str, thread: &threads::Thread) -> Result<Arc<[f32]>> {
        let input = [prefix, encoder::readable_part(text)].concat();
        let key = xxh3_64_with_seed(input.as_bytes(), self.fingerprint);
        if let Some(known) = self.cache.get(key) {
            return Ok(known);
        }
        let vector = self.encoder.encode(&input, self.recipe.pooling, thread)?;
        let vector = self.centre.remove_from(vector).into();
        self.cache.put(key, &vector);
        Ok(vector)
    }
}

/// The cosine of two unit vectors: 1 for the same meaning, about 0 for unrelated texts.
pub fn similarity(left: &[f32], right: &[f32]) -> f32 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

/// The default model for tests and benchmarks: fetched if missing, and loaded once per process.
pub fn default_embedder() -> Result<Arc<Embedder>> {
    static SHARED: Mutex<Option<Arc<Embedder>>> = Mutex::new(None);
    let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(embedder) = &*shared {
        return Ok(Arc::clone(embedder));
    }
    let embedder = Embedder::load(&ModelSource::default().download(|_| {})?)?;
    Ok(Arc::clone(shared.insert(Arc::new(embedder))))
}
