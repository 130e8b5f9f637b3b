use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

const RECENT_VECTORS: usize = 256;

/// Remembers vectors under a key that stands for both the text and the model.
pub trait EmbeddingCache: Send + Sync {
    fn get(&self, key: u64) -> Option<Arc<[f32]>>;
    fn put(&self, key: u64, vector: &Arc<[f32]>);
}

/// The latest vectors, so that features which look at the same message embed it once.
#[derive(Default)]
pub(super) struct Recent(Mutex<VecDeque<(u64, Arc<[f32]>)>>);

impl EmbeddingCache for Recent {
    fn get(&self, key: u64) -> Option<Arc<[f32]>> {
        let recent = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        recent.iter().find(|(known, _)| *known == key).map(|(_, vector)| Arc::clone(vector))
    }

    fn put(&self, key: u64, vector: &Arc<[f32]>) {
        let mut recent = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        recent.truncate(RECENT_VECTORS - 1);
        recent.push_front((key, Arc::clone(vector)));
    }
}
