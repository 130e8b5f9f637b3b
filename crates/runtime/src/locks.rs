//! Locks between threads and between engines.
//!
//! Engines coordinate through file locks because the system frees them when a process dies,
//! so a kill needs no heartbeat and no clean-up.

use std::fs::{File, TryLockError};
use std::io;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use clew_hermes_files::private;

use crate::presence::Presence;

/// Locks a mutex. One failed request must not take the engine with it, so poison is ignored.
pub fn guard<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The folder of lock files. Each lock lasts until its [`Held`] is dropped.
#[derive(Clone)]
pub(crate) struct Locks {
    folder: PathBuf,
    presence: Option<Presence>,
}

pub(crate) struct Held(File);

impl Drop for Held {
    fn drop(&mut self) {
        // Closing alone is not enough while a forked child shares the descriptor.
        if let Err(error) = self.0.unlock() {
            tracing::warn!("cannot release a lock: {error}");
        }
    }
}

impl Locks {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, presence: None }
    }

    /// Takes no lock once the profile is gone, which would bring its folder back. The store opens
    /// under a lock, so the same holds for it.
    pub fn while_present(self, presence: Presence) -> Self {
        Self { presence: Some(presence), ..self }
    }

    pub fn exclusive(&self, name: &str) -> io::Result<Held> {
        let file = self.open(name)?;
        file.lock()?;
        Ok(Held(file))
    }

    pub fn shared(&self, name: &str) -> io::Result<Held> {
        let file = self.open(name)?;
        file.lock_shared()?;
        Ok(Held(file))
    }

    pub fn try_exclusive(&self, name: &str) -> io::Result<Option<Held>> {
        let file = self.open(name)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Held(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    /// The first free one of `count` numbered locks, with its name.
    pub fn try_slot(&self, family: &str, count: usize) -> io::Result<Option<(String, Held)>> {
        for name in (0..count).map(|number| format!("{family}-{number}")) {
            if let Some(held) = self.try_exclusive(&name)? {
                return Ok(Some((name, held)));
            }
        }
        Ok(None)
    }

    pub fn is_held(&self, name: &str) -> io::Result<bool> {
        Ok(self.try_exclusive(name)?.is_none())
    }

    fn open(&self, name: &str) -> io::Result<File> {
        self.presence.as_ref().map_or(Ok(()), Presence::check)?;
        private::append(&self.folder.join(name))
    }
}
