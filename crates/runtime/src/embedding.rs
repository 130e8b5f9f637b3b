//! Loads the embedding model once, when it is first needed.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use clew_retrieval::{Embedder, ModelSource};

use crate::guard;

/// `setup` may fetch the model while this engine runs.
const LOOK_AGAIN: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(crate) struct Embedding(Mutex<State>);

#[derive(Default)]
enum State {
    #[default]
    Unloaded,
    Loaded(String, Arc<Embedder>),
    Absent(String, Instant),
    #[cfg(any(test, feature = "fixtures"))]
    Fixed(Option<Arc<Embedder>>),
}

impl Embedding {
    /// `Ok(None)` if the model is not on disk, or has just failed to load.
    pub fn get(&self, model: &str) -> anyhow::Result<Option<Arc<Embedder>>> {
        let mut state = guard(&self.0);
        match &*state {
            State::Loaded(name, embedder) if name == model => return Ok(Some(embedder.clone())),
            State::Absent(name, since) if name == model && since.elapsed() < LOOK_AGAIN => {
                return Ok(None);
            }
            #[cfg(any(test, feature = "fixtures"))]
            State::Fixed(embedder) => return Ok(embedder.clone()),
            _ => *state = State::Absent(model.to_owned(), Instant::now()),
        }
        let Some(files) = ModelSource::parse(model)?.locate() else { return Ok(None) };
        let embedder = Arc::new(Embedder::load(&files)?);
        *state = State::Loaded(model.to_owned(), embedder.clone());
        Ok(Some(embedder))
    }

    #[cfg(any(test, feature = "fixtures"))]
    pub fn fix(&self, embedder: Option<Arc<Embedder>>) {
        *guard(&self.0) = State::Fixed(embedder);
    }
}
