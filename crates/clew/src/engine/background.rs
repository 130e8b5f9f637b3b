//! The work that no turn waits for: catching up with history, and running queued tasks.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clew_history::{Freshness, WorkingFolders};
use clew_runtime::queue::Task;
use clew_runtime::{Feature, Next};

use super::{Engine, caught};

/// Other processes queue tasks and write chats without telling this one.
const LOOK_AROUND: Duration = Duration::from_secs(60);
/// Lets the turn that started the engine have the processor first.
const HEAD_START: Duration = Duration::from_secs(1);
const TURN_POLL: Duration = Duration::from_millis(250);
/// On a busy gateway some turn always runs, and not every task needs the model.
const TURN_TIMEOUT: Duration = Duration::from_secs(10);

impl Engine {
    /// A one-shot process only warms up: what it queues is left for an engine that stays.
    pub fn start_background(self: &Arc<Self>, long_lived: bool) {
        let engine = self.clone();
        thread::spawn(move || {
            // Side by side, since the first turn waits for them all.
            thread::scope(|threads| {
                for feature in engine.active() {
                    threads.spawn(|| engine.shielded(feature.name(), || feature.warm_up()));
                }
            });
            if long_lived {
                thread::scope(|threads| {
                    threads.spawn(|| engine.keep_catching_up(&engine.features.all()));
                    engine.keep_running_tasks();
                });
            }
        });
    }

    /// Keeps the index of chats current, and queues no task.
    pub fn start_indexing(self: &Arc<Self>) {
        let engine = self.clone();
        thread::spawn(move || engine.keep_catching_up(&[&engine.features.search]));
    }

    fn keep_catching_up(&self, features: &[&dyn Feature]) {
        thread::sleep(HEAD_START);
        loop {
            self.profile.turns().end_silent();
            let next = features.iter().filter_map(|it| self.catch_up(*it)).min();
            if next != Some(Next::Now) {
                if self.profile.ensure_present().is_ok() {
                    self.shielded("erasure", || self.forget_own(Freshness::BACKGROUND));
                }
                self.shielded("store", || self.profile.store().purge_log());
            }
            match next.unwrap_or(Next::Idle) {
                Next::Now => {}
                Next::After(delay) => {
                    _ = self.profile.catch_up_notify().wait(delay.min(LOOK_AROUND))
                }
                Next::Idle => _ = self.profile.catch_up_notify().wait(LOOK_AROUND),
            }
        }
    }

    fn catch_up(&self, feature: &dyn Feature) -> Option<Next> {
        self.profile.ensure_present().ok()?;
        let subject = format!("{} catching up", feature.name());
        let next = self.shielded(&subject, || {
            let next = self.step(feature)?;
            self.profile.faults().clear(&subject)?;
            Ok(next)
        });
        self.pass_on_announcements();
        next
    }

    /// Deleted chats also leave a feature that is not active.
    fn step(&self, feature: &dyn Feature) -> Result<Next> {
        let next = if self.is_active(feature) { feature.catch_up() } else { Ok(Next::Idle) };
        if !matches!(next, Ok(Next::Now)) {
            feature.forget_deleted()?;
        }
        next
    }

    /// Erases deleted and excluded chats from every file now. One failure does not stop the rest.
    pub fn forget_deleted(&self) -> Result<()> {
        let outcomes = self
            .features
            .all()
            .map(|feature| caught(|| feature.forget_deleted()).with_context(|| feature.name()));
        let own = self.forget_own(Freshness::EXACT);
        self.profile.store().purge_log()?;
        outcomes.into_iter().chain([own]).collect()
    }

    /// Erases what the engine itself has recorded of deleted chats.
    fn forget_own(&self, freshness: Freshness) -> Result<()> {
        let hints = self.hints().forget_deleted(freshness).context("hints");
        hints.and(WorkingFolders::forget_deleted(&self.profile).context("working folders"))
    }

    fn keep_running_tasks(&self) {
        loop {
            let pause = self.shielded("task queue", || {
                if self.profile.ensure_present().is_err() {
                    return Ok(None);
                }
                let next_due = || self.profile.queue().next_due(&self.active_names());
                if next_due()? == Some(Duration::ZERO) {
                    self.wait_for_quiet()?;
                }
                match self.claim()? {
                    Some(task) => self.run_task(task).map(|_| Some(Duration::ZERO)),
                    None => next_due(),
                }
            });
            self.profile
                .task_notify()
                .wait(pause.flatten().unwrap_or(LOOK_AROUND).min(LOOK_AROUND));
        }
    }

    fn wait_for_quiet(&self) -> Result<()> {
        let since = Instant::now();
        while self.profile.turns().any_running()? && since.elapsed() < TURN_TIMEOUT {
            thread::sleep(TURN_POLL);
        }
        Ok(())
    }

    /// Brings every feature level with history, and queues what they would otherwise wait with.
    /// Returns the failures.
    pub fn hurry(&self, mut progress: impl FnMut(&str)) -> Vec<anyhow::Error> {
        let hurry = |feature: &dyn Feature| {
            let level = caught(|| {
                progress(feature.name());
                while feature.catch_up()? == Next::Now {}
                feature.hurry()
            });
            level.err().map(|error| error.context(feature.name()))
        };
        let mut errors: Vec<_> = self.active().into_iter().filter_map(hurry).collect();
        errors.extend(self.forget_deleted().err());
        errors
    }

    /// Leases the most urgent task that is due.
    pub fn claim(&self) -> Result<Option<Task<'_>>> {
        self.profile.queue().claim(&self.active_names())
    }

    /// The inner result is the task's own, which the queue has recorded.
    pub fn run_task(&self, task: Task) -> Result<Result<()>> {
        let feature =
            self.features.all().into_iter().find(|feature| feature.name() == task.feature);
        let outcome = feature.map_or(Ok(()), |feature| caught(|| feature.run_task(&task)));
        task.settle(&outcome)?;
        self.pass_on_announcements();
        Ok(outcome)
    }

    fn active_names(&self) -> Vec<&'static str> {
        self.active().into_iter().map(Feature::name).collect()
    }
}
