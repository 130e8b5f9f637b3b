//! Wakes background threads, so that they need not poll.

use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use crate::guard;

/// A signal for one listener. A notification while nobody waits is kept for the next wait.
#[derive(Default)]
pub struct Notify {
    pending: Mutex<bool>,
    changed: Condvar,
}

impl Notify {
    pub fn notify(&self) {
        *guard(&self.pending) = true;
        self.changed.notify_all();
    }

    /// Returns whether a notification came in time.
    pub fn wait(&self, limit: Duration) -> bool {
        let waited =
            self.changed.wait_timeout_while(guard(&self.pending), limit, |pending| !*pending);
        std::mem::take(&mut *waited.unwrap_or_else(PoisonError::into_inner).0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_early_notification_wakes_once() {
        let signal = Notify::default();
        signal.notify();

        assert!(signal.wait(Duration::ZERO));
        assert!(!signal.wait(Duration::ZERO));
    }
}
