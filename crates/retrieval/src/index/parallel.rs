//! The threads that share the work of a query, such as the segments of a large index.

use std::num::NonZero;
use std::sync::LazyLock;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::{Segment, Snapshot};

/// With fewer, waking a thread costs more than it saves.
const LEAST_DOCUMENTS: usize = if cfg!(test) { 4 } else { 16_000 };
const MOST_THREADS: usize = 4;

/// Started by the first query that needs them. They sleep while there is no work.
static READERS: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    let pool = ThreadPoolBuilder::new().num_threads(cores.min(MOST_THREADS)).build();
    pool.inspect_err(|error| tracing::warn!("searching on one thread: {error}")).ok()
});

/// Does the jobs of a query that someone waits for, and keeps their order.
pub fn in_parallel<Job: Send, T: Send>(jobs: Vec<Job>, work: impl Fn(Job) -> T + Sync) -> Vec<T> {
    match (jobs.len() > 1).then(|| READERS.as_ref()).flatten() {
        Some(pool) => pool.install(|| jobs.into_par_iter().with_max_len(1).map(&work).collect()),
        None => jobs.into_iter().map(work).collect(),
    }
}

impl Snapshot {
    /// What `read` makes of each segment and the slot of its first document, in their order.
    pub(crate) fn map_segments<'a, T: Send>(
        &'a self,
        read: impl Fn(usize, &'a Segment) -> T + Sync,
    ) -> Vec<T> {
        self.side_by_side(self.segments().collect(), |(first, segment)| read(first, segment))
    }

    /// Does a job for each segment, and keeps their order.
    pub(crate) fn side_by_side<Job: Send, T: Send>(
        &self,
        jobs: Vec<Job>,
        work: impl Fn(Job) -> T + Sync,
    ) -> Vec<T> {
        let is_large = self.group_of().len() >= LEAST_DOCUMENTS;
        if is_large { in_parallel(jobs, work) } else { jobs.into_iter().map(work).collect() }
    }
}
