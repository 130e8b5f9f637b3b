//! Wakes background threads, so that they need not poll.

use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use crate::guard;

/// A signal for one listener. A ring while nobody waits is kept for the next wait.
#[derive(Default)]
pub struct Bell {
    rung: Mutex<bool>,
    changed: Condvar,
}

impl Bell {
    pub fn ring(&self) {
        *guard(&self.rung) = true;
        self.changed.notify_all();
    }

    /// Returns whether the bell rang in time.
    pub fn wait(&self, limit: Duration) -> bool {
        let waited = self.changed.wait_timeout_while(guard(&self.rung), limit, |rung| !*rung);
        std::mem::take(&mut *waited.unwrap_or_else(PoisonError::into_inner).0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_early_ring_is_heard_once() {
        let bell = Bell::default();
        bell.ring();

        assert!(bell.wait(Duration::ZERO));
        assert!(!bell.wait(Duration::ZERO));
    }
}
