//! The threads that run the model. A passage gets one thread, since a small model gains more from
//! reading several texts at once than from splitting one. A query, for which someone waits, gets
//! two. Threads sleep while there is no work.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread::ScopedJoinHandle;

use rten::ThreadPool;

const MOST_FOREGROUND_THREADS: usize = 4;
const THREADS_PER_QUERY: usize = 2;

/// How much of the machine an embedding job may take.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Priority {
    /// Someone is waiting: up to four cores.
    Foreground,
    /// One thread, which yields to everything else.
    Background,
}

pub(super) type Thread = Arc<ThreadPool>;

#[derive(Default)]
pub(super) struct Threads {
    /// Never shared with passages, so that a query does not queue behind a backfill.
    queries: [OnceLock<Thread>; MOST_FOREGROUND_THREADS],
    next_query: AtomicUsize,
    foreground: [OnceLock<Thread>; MOST_FOREGROUND_THREADS],
    background: OnceLock<Thread>,
}

impl Threads {
    /// Each in turn, so that several chats are served at once.
    pub fn for_queries(&self) -> &Thread {
        let next = self.next_query.fetch_add(1, Ordering::Relaxed);
        self.queries[next % MOST_FOREGROUND_THREADS]
            .get_or_init(|| Arc::new(ThreadPool::with_num_threads(cores().min(THREADS_PER_QUERY))))
    }

    /// Runs `work` once for each thread that the priority allows and the jobs can keep busy.
    pub fn share<T: Send>(
        &self,
        priority: Priority,
        jobs: usize,
        work: impl Fn(&Thread) -> T + Sync,
    ) -> Vec<T> {
        if priority == Priority::Background {
            return vec![work(self.background.get_or_init(start_yielding))];
        }
        std::thread::scope(|scope| {
            let threads = self.foreground.iter().take(cores().min(jobs));
            let running: Vec<_> =
                threads.map(|thread| scope.spawn(|| work(thread.get_or_init(start)))).collect();
            running.into_iter().map(finished).collect()
        })
    }
}

/// Does two jobs at once.
pub(super) fn both<A, B: Send>(
    here: impl FnOnce() -> A,
    beside: impl FnOnce() -> B + Send,
) -> (A, B) {
    std::thread::scope(|scope| {
        let beside = scope.spawn(beside);
        (here(), finished(beside))
    })
}

fn finished<T>(worker: ScopedJoinHandle<T>) -> T {
    worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

fn start() -> Thread {
    Arc::new(ThreadPool::with_num_threads(1))
}

fn start_yielding() -> Thread {
    let thread = start();
    if !thread.run(lower_own_priority) {
        tracing::debug!("background embedding runs at normal priority on this system");
    }
    thread
}

#[cfg(target_os = "linux")]
#[expect(unsafe_code)]
fn lower_own_priority() -> bool {
    // SAFETY: the call takes plain integers. On Linux it affects the calling thread alone.
    unsafe { libc::setpriority(libc::PRIO_PROCESS, 0, 19) == 0 }
}

#[cfg(target_os = "macos")]
#[expect(unsafe_code)]
fn lower_own_priority() -> bool {
    // SAFETY: the call takes plain integers, and affects the calling thread alone.
    unsafe { libc::setpriority(libc::PRIO_DARWIN_THREAD, 0, libc::PRIO_DARWIN_BG) == 0 }
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn lower_own_priority() -> bool {
    false
}

#[cfg(test)]
#[cfg(target_os = "linux")]
mod tests {
    use super::*;

    fn own_niceness() -> i32 {
        let status = std::fs::read_to_string("/proc/thread-self/stat").unwrap();
        status.rsplit(") ").next().unwrap().split(' ').nth(16).unwrap().parse().unwrap()
    }

    #[test]
    fn background_work_takes_one_yielding_thread_and_slows_no_other() {
        let (threads, before) = (Threads::default(), own_niceness());

        let background = threads.share(Priority::Background, 9, |thread| thread.run(own_niceness));

        assert_eq!(background, [19]);
        assert_eq!([own_niceness(), threads.for_queries().run(own_niceness)], [before, before]);
    }
}
