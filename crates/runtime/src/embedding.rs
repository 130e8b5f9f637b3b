//! Loads the embedding model once, when it is first needed.

use std::num::NonZero;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};

use clew_retrieval::{Embedder, ModelSource};

use crate::guard;

/// `setup` may fetch the model while this engine runs.
const LOOK_AGAIN: Duration = Duration::from_secs(30);

/// So many turns can embed their messages at once, and all still meet the deadline.
static MOST_TURNS: LazyLock<usize> =
    LazyLock::new(|| 2 * std::thread::available_parallelism().map_or(1, NonZero::get));

#[derive(Default)]
pub(crate) struct Embedding {
    state: Mutex<State>,
    permits: Permit,
}

/// Lets a turn use the model. The copies that are alive count the turns.
pub(crate) type Permit = Arc<()>;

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
        let mut state = guard(&self.state);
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

    pub fn try_permit(&self) -> Option<Permit> {
        let permit = Arc::clone(&self.permits);
        (Arc::strong_count(&permit) - 1 <= *MOST_TURNS).then_some(permit)
    }

    #[cfg(any(test, feature = "fixtures"))]
    pub fn fix(&self, embedder: Option<Arc<Embedder>>) {
        *guard(&self.state) = State::Fixed(embedder);
    }
}
