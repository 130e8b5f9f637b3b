//! Whether a job's model calls work.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::OptionalExtension;

use super::{Gate, GateError, Job};
use crate::faults;

/// So many failures in a row are no accident, however recent the last success.
const FAILURES_IN_A_ROW: u32 = 3;

/// A job whose calls have all failed lately.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Failing {
    pub calls: u32,
    pub last_error: String,
}

impl Gate<'_> {
    /// `None` if no call failed in the last week, or if only one or two did after a success that day.
    pub fn failing(self, job: &Job) -> Result<Option<Failing>> {
        let query = "SELECT failures, error FROM call_outcomes
            WHERE job = ? AND failures > 0 AND failed_at > 1000 * unixepoch('now', '-7 days')
                AND (failures >= ? OR failed_at - coalesce(succeeded_at, 0) > 24 * 3600 * 1000)";
        self.0.store().read(|db| {
            let failing = db.query_row(query, (job.task, FAILURES_IN_A_ROW), |row| {
                Ok(Failing { calls: row.get(0)?, last_error: row.get(1)? })
            });
            Ok(failing.optional()?)
        })
    }

    pub(super) fn note_success(self, job: &Job) -> Result<()> {
        let note = "INSERT OR REPLACE INTO call_outcomes VALUES (?, ?, 0, NULL, NULL)";
        let now = Timestamp::now().as_millisecond();
        self.0.store().write(|change| Ok(change.execute(note, (job.task, now))?))?;
        self.0.faults().clear(job.task)
    }

    pub(super) fn note_failure(self, job: &Job, error: &GateError) -> Result<()> {
        let note = "INSERT INTO call_outcomes VALUES (?1, NULL, 1, ?2, ?3)
            ON CONFLICT DO UPDATE SET failures = failures + 1, failed_at = ?2, error = ?3";
        let error = anyhow::anyhow!("{error}");
        let failure = (job.task, Timestamp::now().as_millisecond(), faults::describe(&error));
        self.0.faults().report(job.task, &error);
        self.0.store().write(|change| Ok(change.execute(note, failure).map(drop)?))
    }
}
