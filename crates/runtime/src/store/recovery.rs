//! A damaged store is set aside, never overwritten.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::ErrorCode;

use super::{Store, open_read_only};
use crate::guard;

const SET_ASIDE: &str = "damaged-";

pub(super) fn is_damage(error: &anyhow::Error) -> bool {
    matches!(code(error), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
}

/// SQLite calls it a mere I/O error when there is no room for the files beside the store.
pub(super) fn with_likely_fix(error: anyhow::Error) -> anyhow::Error {
    match code(&error) {
        Some(ErrorCode::SystemIoFailure) => error.context("check that the disk has free space"),
        _ => error,
    }
}

fn code(error: &anyhow::Error) -> Option<ErrorCode> {
    error.downcast_ref::<rusqlite::Error>()?.sqlite_error_code()
}

impl Store {
    /// Reads the whole file, and changes nothing.
    pub fn is_damaged(&self) -> Result<bool> {
        if !self.path.exists() {
            return Ok(false);
        }
        let verdict = open_read_only(&self.path).and_then(|connection| {
            // The quick check passes an index that disagrees with its table, which fails writes.
            connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get::<_, String>(0))
        });
        match verdict.map_err(anyhow::Error::from) {
            Ok(verdict) => Ok(verdict != "ok"),
            Err(error) if is_damage(&error) => Ok(true),
            Err(error) => Err(error),
        }
    }

    /// The folders that hold stores found damaged.
    pub fn set_aside(&self) -> Vec<PathBuf> {
        let entries = self
            .path
            .parent()
            .and_then(|folder| fs::read_dir(folder).ok())
            .into_iter()
            .flatten()
            .flatten();
        entries
            .filter(|entry| entry.file_name().to_string_lossy().starts_with(SET_ASIDE))
            .map(|entry| entry.path())
            .collect()
    }

    /// Returns whether opening the store is worth another try.
    pub fn set_aside_if_damaged(&self) -> Result<bool> {
        if self.read_only {
            return Ok(false);
        }
        let _opening = self.locks.exclusive("store")?;
        // Another engine may have replaced it already.
        if self.is_damaged()? {
            // Windows moves no file that is open.
            guard(&self.pool).idle.clear();
            self.move_away().with_context(|| {
                let path = self.path.display();
                format!("cannot set the damaged {path} aside; close every Hermes and try again")
            })?;
        }
        Ok(true)
    }

    fn move_away(&self) -> Result<()> {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        let folder = self.path.with_file_name(format!(
            "{SET_ASIDE}{}",
            Timestamp::now().strftime("%Y%m%d-%H%M%S%.3f")
        ));
        clew_hermes_files::private::create_dir(&folder)?;
        for part in ["-wal", "-shm", ""].map(|suffix| format!("{name}{suffix}")) {
            let file = self.path.with_file_name(&part);
            if file.exists() {
                // The folder goes again only if it is still empty.
                fs::rename(file, folder.join(part)).inspect_err(|_| _ = fs::remove_dir(&folder))?;
            }
        }
        tracing::error!("the store was damaged and is now in {}", folder.display());
        Ok(())
    }
}
