//! Whether a user is waiting for the model, in this process or any other.

use std::collections::HashMap;
use std::io;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::guard;
use crate::locks::{Held, Locks};

const LOCK: &str = "turn";

/// A failed turn may never report its end, so silence for this long ends it.
const SILENCE: Duration = Duration::from_secs(15 * 60);

pub struct Turns {
    locks: Locks,
    running: Mutex<HashMap<String, Running>>,
}

struct Running {
    last_sign: Instant,
    _lock: Held,
}

impl Turns {
    pub(crate) fn new(locks: Locks) -> Self {
        Self { locks, running: Mutex::default() }
    }

    pub fn begin(&self, session: &str) -> io::Result<()> {
        let running = Running { last_sign: Instant::now(), _lock: self.locks.shared(LOCK)? };
        guard(&self.running).insert(session.to_owned(), running);
        Ok(())
    }

    /// The turn showed a sign of life.
    pub fn prolong(&self, session: &str) {
        if let Some(running) = guard(&self.running).get_mut(session) {
            running.last_sign = Instant::now();
        }
    }

    pub fn end(&self, session: &str) {
        guard(&self.running).remove(session);
    }

    pub fn end_silent(&self) {
        guard(&self.running).retain(|_, running| running.last_sign.elapsed() < SILENCE);
    }

    /// Whether this engine has a turn of the session under way.
    pub fn is_running(&self, session: &str) -> bool {
        guard(&self.running).contains_key(session)
    }

    pub fn any_running(&self) -> io::Result<bool> {
        self.end_silent();
        self.locks.is_held(LOCK)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_engine_sees_turns_until_the_last_one_ends_or_its_engine_dies() {
        let folder = tempfile::tempdir().unwrap();
        let engine = || Turns::new(Locks::new(folder.path().to_owned()));
        let (gateway, cli) = (engine(), engine());

        gateway.begin("a").unwrap();
        gateway.begin("b").unwrap();
        gateway.end("a");
        assert!(cli.any_running().unwrap());

        drop(gateway);
        assert!(!cli.any_running().unwrap());
    }
}
