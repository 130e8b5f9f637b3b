//! A leased task, and the ways in which its lease ends.

use std::cell::Cell;
use std::time::Duration;

use anyhow::Result;
use rusqlite::{OptionalExtension, Row, Transaction};
use serde_json::Value;

use super::from_now;
use crate::Profile;
use crate::gate::GateError;
use crate::locks::Held;

pub(super) const MAX_ATTEMPTS: u32 = 6;
const FIRST_RETRY: Duration = Duration::from_secs(30);

pub struct Task<'a> {
    pub feature: String,
    pub kind: String,
    pub key: String,
    pub payload: Value,
    /// Earlier tries that failed.
    pub attempts: u32,
    id: i64,
    lease: i64,
    profile: &'a Profile,
    ended: Cell<bool>,
    _runner: Held,
}

#[derive(Debug, thiserror::Error)]
#[error("the task was cancelled, or another engine took it over")]
pub struct LeaseLost;

impl<'a> Task<'a> {
    pub(super) fn read(row: &Row, profile: &'a Profile, runner: Held) -> rusqlite::Result<Self> {
        let payload: String = row.get("payload")?;
        Ok(Self {
            feature: row.get("feature")?,
            kind: row.get("kind")?,
            key: row.get("key")?,
            payload: serde_json::from_str(&payload).unwrap_or(Value::String(payload)),
            attempts: row.get("attempts")?,
            id: row.get("id")?,
            lease: row.get("lease")?,
            profile,
            ended: Cell::new(false),
            _runner: runner,
        })
    }

    /// Stores a part of the result, only while the lease holds. The task stays open.
    pub fn write<T>(&self, change: impl FnOnce(&Transaction) -> Result<T>) -> Result<T> {
        self.profile.store().write(|transaction| {
            let held = "SELECT 1 FROM tasks WHERE id = ? AND lease = ? AND leased_by IS NOT NULL";
            transaction
                .query_row(held, (self.id, self.lease), |_| Ok(()))
                .optional()?
                .ok_or(LeaseLost)?;
            change(transaction)
        })
    }

    /// Stores the result and ends the task in one transaction, only while the lease holds.
    pub fn commit<T>(&self, change: impl FnOnce(&Transaction) -> Result<T>) -> Result<T> {
        self.end(|transaction| {
            let value = change(transaction)?;
            transaction.execute("DELETE FROM tasks WHERE id = ? AND NOT requeued", [self.id])?;
            transaction.execute(
                "UPDATE tasks SET attempts = 0, last_error = NULL WHERE id = ?",
                [self.id],
            )?;
            Ok(value)
        })
    }

    /// Gives the task back for later, at no cost in attempts.
    pub fn postpone(&self, delay: Duration) -> Result<()> {
        let update = "UPDATE tasks SET due_at = ? WHERE id = ?";
        self.end(|change| Ok(change.execute(update, (from_now(delay), self.id)).map(drop)?))
    }

    /// Ends the lease as the outcome of running the task demands.
    pub fn settle(self, outcome: &Result<()>) -> Result<()> {
        let settled = match outcome {
            Ok(()) if self.ended.get() => Ok(()),
            Ok(()) => self.commit(|_| Ok(())),
            Err(error) if self.ended.get() && !error.is::<LeaseLost>() => {
                self.profile.faults().report(&self.feature, error);
                Ok(())
            }
            Err(error) => match error.downcast_ref().and_then(GateError::wait) {
                Some(delay) => self.postpone(delay),
                None => self.fail(error),
            },
        };
        settled.or_else(|error| if error.is::<LeaseLost>() { Ok(()) } else { Err(error) })
    }

    /// Retries come after 30 s, 2 min, 8 min, half an hour and two hours.
    fn fail(&self, error: &anyhow::Error) -> Result<()> {
        let attempts = self.attempts + 1;
        let due =
            (attempts < MAX_ATTEMPTS).then(|| from_now(FIRST_RETRY * 4_u32.pow(self.attempts)));
        let message = crate::faults::describe(error);
        tracing::warn!("{} {} failed: {message}", self.feature, self.kind);
        let update = "UPDATE tasks SET due_at = ?, attempts = ?, last_error = ? WHERE id = ?";
        self.end(|change| {
            Ok(change.execute(update, (due, attempts, message, self.id)).map(drop)?)
        })
    }

    fn end<T>(&self, change: impl FnOnce(&Transaction) -> Result<T>) -> Result<T> {
        let value = self.write(|transaction| {
            let value = change(transaction)?;
            transaction.execute("UPDATE tasks SET leased_by = NULL WHERE id = ?", [self.id])?;
            Ok(value)
        })?;
        self.ended.set(true);
        Ok(value)
    }
}
