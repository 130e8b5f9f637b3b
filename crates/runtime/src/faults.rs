//! Failures with nobody waiting for them, kept for `status`.

use anyhow::Result;
use clew_text::{cut, secrets};
use jiff::Timestamp;
use serde::Serialize;

use crate::Profile;

const MESSAGE_CHARS: usize = 400;

/// The latest failure of one subject.
#[derive(Clone, Debug, Serialize)]
pub struct Fault {
    pub subject: String,
    pub message: String,
    pub at: Timestamp,
}

#[derive(Clone, Copy)]
pub struct Faults<'a>(pub(crate) &'a Profile);

impl Faults<'_> {
    pub fn report(self, subject: &str, error: &anyhow::Error) {
        let message = describe(error);
        tracing::warn!("{subject}: {message}");
        if self.0.is_inspecting() {
            return;
        }
        let fault = (subject, message, Timestamp::now().as_millisecond());
        let kept = self
            .0
            .store()
            .write(|db| Ok(db.execute("INSERT OR REPLACE INTO faults VALUES (?, ?, ?)", fault)?));
        if let Err(error) = kept {
            tracing::error!("cannot record a fault: {error:#}");
        }
    }

    /// The subject works again.
    pub fn clear(self, subject: &str) -> Result<()> {
        if self.list()?.iter().any(|fault| fault.subject == subject) {
            self.0.store().write(|change| {
                Ok(change.execute("DELETE FROM faults WHERE subject = ?", [subject])?)
            })?;
        }
        Ok(())
    }

    /// Those of the last day, newest first.
    pub fn list(self) -> Result<Vec<Fault>> {
        self.0.store().read(|connection| {
            let mut recent = connection.prepare_cached(
                "SELECT subject, message, at FROM faults WHERE at > 1000 * unixepoch('now', '-1 day') ORDER BY at DESC",
            )?;
            let faults = recent.query_map([], |row| {
                Ok(Fault { subject: row.get(0)?, message: row.get(1)?, at: crate::store::moment(row.get(2)?) })
            })?;
            Ok(faults.collect::<Result<_, _>>()?)
        })
    }
}

/// An error and its causes as one short line. A server's error may quote a key, so it is masked.
pub fn describe(error: &anyhow::Error) -> String {
    cut::clip(&cut::one_line(&secrets::mask(&format!("{error:#}"))), MESSAGE_CHARS).into_owned()
}
