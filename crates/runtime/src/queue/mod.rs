//! Durable tasks that any engine of the profile may run, each once.
//!
//! A claim leases a task to a runner, which holds a lock file meanwhile. The lease ends when that
//! lock is free, so a killed runner's task is taken over at once, or when its time is up.

mod task;
#[cfg(test)]
mod tests;

use std::time::Duration;

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Transaction};
use serde::Serialize;
use serde_json::Value;
pub use task::{LeaseLost, Task};

use crate::Profile;

/// Longer than the gate lets the calls of one task take.
const LEASE: Duration = Duration::from_secs(30 * 60);
const MAX_RUNNERS: usize = 32;

/// Work to be done later. There is one task for each feature, kind and key.
#[derive(Clone, Debug, Default)]
pub struct NewTask<'a> {
    pub feature: &'a str,
    pub kind: &'a str,
    pub key: &'a str,
    pub payload: Value,
    /// Higher runs first.
    pub priority: i64,
    pub delay: Duration,
}

#[derive(Clone, Debug, Serialize)]
pub struct Queued {
    pub feature: String,
    pub kind: String,
    pub key: String,
    /// `None` once its attempts are spent.
    pub due: Option<Timestamp>,
    pub attempts: u32,
    pub last_error: Option<String>,
}

#[derive(Clone, Copy)]
pub struct Queue<'a>(pub(crate) &'a Profile);

impl<'a> Queue<'a> {
    /// Adds the task, or gives the existing one this payload, priority and time.
    /// A task that is running now runs once more afterwards; one that is failing keeps its back-off.
    pub fn push(self, task: &NewTask) -> Result<()> {
        self.0.store().write(|change| self.push_in(change, task))
    }

    /// [`Self::push`] as a part of a larger change.
    pub fn push_in(self, change: &Transaction, task: &NewTask) -> Result<()> {
        change.execute(
            "INSERT INTO tasks (feature, kind, key, payload, priority, due_at) VALUES (?, ?, ?, ?, ?, ?)
             ON CONFLICT DO UPDATE SET
                payload = excluded.payload, priority = excluded.priority, requeued = leased_by IS NOT NULL,
                attempts = iif(due_at IS NULL, 0, attempts),
                due_at = iif(last_error IS NULL, excluded.due_at, max(coalesce(due_at, 0), excluded.due_at))",
            (task.feature, task.kind, task.key, task.payload.to_string(), task.priority, from_now(task.delay)),
        )?;
        self.0.task_notify().notify();
        Ok(())
    }

    /// Drops a task. If it is running, it can no longer commit.
    pub fn cancel(self, feature: &str, kind: &str, key: &str) -> Result<()> {
        let delete = "DELETE FROM tasks WHERE feature = ? AND kind = ? AND key = ?";
        self.0.store().write(|change| Ok(change.execute(delete, (feature, kind, key)).map(drop)?))
    }

    /// Makes every failed task due now, with fresh attempts.
    pub fn retry_failed(self) -> Result<()> {
        let update = "UPDATE tasks SET due_at = ?, attempts = 0 WHERE last_error IS NOT NULL";
        self.0
            .store()
            .write(|change| Ok(change.execute(update, [from_now(Duration::ZERO)]).map(drop)?))
    }

    /// Leases the most urgent task of these features that is due.
    pub fn claim(self, features: &[&str]) -> Result<Option<Task<'a>>> {
        let features = serde_json::to_string(features)?;
        self.lease_first(|connection, now| {
            let due = "SELECT id FROM tasks
                       WHERE leased_by IS NULL AND due_at <= ? AND feature IN (SELECT value FROM json_each(?))
                       ORDER BY priority DESC, due_at LIMIT 1";
            connection.query_row(due, (now, &features), |row| row.get(0)).optional()
        })
    }

    /// Leases one task whether or not it is due, for a command that runs it by itself.
    /// `None` if there is no such task or another runner has it.
    pub fn claim_one(self, feature: &str, kind: &str, key: &str) -> Result<Option<Task<'a>>> {
        self.lease_first(|connection, _| {
            let named = "SELECT id FROM tasks WHERE leased_by IS NULL AND feature = ? AND kind = ? AND key = ?";
            connection.query_row(named, (feature, kind, key), |row| row.get(0)).optional()
        })
    }

    /// The time until a waiting task of these features is due.
    pub fn next_due(self, features: &[&str]) -> Result<Option<Duration>> {
        let earliest = "SELECT min(due_at) FROM tasks
                        WHERE leased_by IS NULL AND feature IN (SELECT value FROM json_each(?))";
        let features = serde_json::to_string(features)?;
        let due: Option<i64> =
            self.0.store().read(|db| Ok(db.query_row(earliest, [features], |row| row.get(0))?))?;
        Ok(due.map(|due| {
            Duration::from_millis((due - from_now(Duration::ZERO)).try_into().unwrap_or(0))
        }))
    }

    pub fn list(self) -> Result<Vec<Queued>> {
        self.0.store().read(|connection| {
            let mut all = connection.prepare(
                "SELECT feature, kind, key, due_at, attempts, last_error FROM tasks ORDER BY id",
            )?;
            let tasks = all.query_map([], |row| {
                Ok(Queued {
                    feature: row.get(0)?,
                    kind: row.get(1)?,
                    key: row.get(2)?,
                    due: row.get::<_, Option<i64>>(3)?.map(crate::store::moment),
                    attempts: row.get(4)?,
                    last_error: row.get(5)?,
                })
            })?;
            Ok(tasks.collect::<Result<_, _>>()?)
        })
    }

    fn lease_first(
        self,
        find: impl FnOnce(&Connection, i64) -> rusqlite::Result<Option<i64>>,
    ) -> Result<Option<Task<'a>>> {
        self.0.store().write(|change| {
            let now = from_now(Duration::ZERO);
            self.end_dead_leases(change, now)?;
            let Some(id) = find(change, now)? else { return Ok(None) };
            let (runner, lock) = self.0.locks().try_slot("runner", MAX_RUNNERS)?.context("too many tasks are running")?;
            let lease = "UPDATE tasks SET lease = lease + 1, leased_by = ?, lease_until = ?, requeued = 0 WHERE id = ?
                         RETURNING *";
            Ok(Some(change.query_row(lease, (runner, from_now(LEASE), id), |row| Task::read(row, self.0, lock))?))
        })
    }

    /// A death counts as an attempt, so that a task that kills its runner is given up in the end.
    fn end_dead_leases(self, change: &Transaction, now: i64) -> Result<()> {
        let mut leased = change
            .prepare("SELECT id, leased_by, lease_until FROM tasks WHERE leased_by IS NOT NULL")?;
        let leases: Vec<(i64, String, i64)> =
            leased.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?;
        for (id, runner, until) in leases {
            if until < now || !self.0.locks().is_held(&runner)? {
                change.execute(
                    "UPDATE tasks SET leased_by = NULL, attempts = attempts + 1,
                        due_at = iif(attempts + 1 < ?1, due_at, NULL),
                        last_error = iif(attempts + 1 < ?1, last_error, 'the engine stopped while it ran')
                     WHERE id = ?2",
                    (task::MAX_ATTEMPTS, id),
                )?;
            }
        }
        Ok(())
    }
}

fn from_now(delay: Duration) -> i64 {
    Timestamp::now()
        .as_millisecond()
        .saturating_add(delay.as_millis().try_into().unwrap_or(i64::MAX))
}
