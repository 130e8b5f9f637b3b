//! Titles that follow the subject and never replace the user's.
//!
//! Each completed turn queues an evaluation, which asks the model only if `schedule` finds a
//! cause. The model sees `evidence`, its `reply` is checked, `evaluate` holds a new title back
//! until it is endorsed, and the ledger writes it in one compare-and-swap.

mod ask;
mod bulk;
mod catch_up;
mod cleanup;
mod evaluate;
mod evidence;
mod language;
mod manual;
mod progress;
mod reply;
mod review;
mod schedule;
mod settings;
mod status;
#[cfg(test)]
mod tests;
mod write;

use std::sync::{Arc, Mutex};
use std::time::Instant;

use anyhow::{Result, bail};
pub use bulk::{Failure, Pass, Plan, Planned, Selection};
use clew_history::Subscription;
use clew_runtime::gate::Job;
use clew_runtime::queue::Task;
use clew_runtime::settings::{Section, Settings};
use clew_runtime::{Chat, Event, Feature, Next, Profile, Status, guard};
use evaluate::evaluation;
pub use manual::Retitled;
pub use review::{Grade, Replay, Review};
pub use settings::{FirstTitleMode, Strategy, Style, TitleSettings};

const NAME: &str = "titles";

pub struct Titles {
    profile: Arc<Profile>,
    caught_up: Mutex<Option<Instant>>,
    subscription: Mutex<Subscription>,
}

impl Titles {
    pub fn new(profile: Arc<Profile>) -> Self {
        profile.store().register(&progress::SCHEMA);
        Self { profile, caught_up: Mutex::default(), subscription: Mutex::default() }
    }

    fn settings(&self) -> Arc<TitleSettings> {
        self.profile.settings()
    }
}

impl Feature for Titles {
    fn name(&self) -> &'static str {
        NAME
    }

    fn sections(&self) -> Vec<Section> {
        vec![TitleSettings::section()]
    }

    fn enabled(&self) -> bool {
        self.settings().enabled
    }

    fn take_over(&self) -> Result<Option<String>> {
        let chats = self.inherit_state()?;
        Ok((chats > 0).then(|| format!("rename counts and pending titles (chats: {chats})")))
    }

    fn observe(&self, chat: &Chat, event: &Event) -> Result<()> {
        if !chat.is_foreground() || chat.session.is_empty() {
            return Ok(());
        }
        let queue = |closed| self.profile.queue().push(&evaluation(&chat.session, closed));
        match event {
            Event::TurnAnswered => self.claim_first_title(&chat.session),
            Event::TurnEnded { completed: true, .. } => queue(false),
            Event::SessionClosed { .. } | Event::Relayed if self.settings().on_close => queue(true),
            _ => Ok(()),
        }
    }

    fn catch_up(&self) -> Result<Next> {
        let mut caught_up = guard(&self.caught_up);
        if caught_up.is_some_and(|at| at.elapsed() < catch_up::INTERVAL) {
            return Ok(Next::Idle);
        }
        *caught_up = Some(Instant::now());
        let outcomes =
            [self.inherit_state().map(drop), self.follow_history(&mut guard(&self.subscription))];
        outcomes.into_iter().try_for_each(unless_no_history)?;
        Ok(Next::Idle)
    }

    fn forget_deleted(&self) -> Result<()> {
        unless_no_history(self.forget_missing(self.known_chats()?))
    }

    fn run_task(&self, task: &Task) -> Result<()> {
        match task.kind.as_str() {
            evaluate::EVALUATE => unless_no_history(self.evaluate(task)),
            bulk::RETITLE_ALL => self.continue_pass(task),
            other => bail!("{NAME} has no task called {other}"),
        }
    }

    fn jobs(&self) -> &'static [Job] {
        std::slice::from_ref(&ask::JOB)
    }

    fn status(&self) -> Result<Status> {
        self.describe()
    }
}

/// A profile in which Hermes has stored no chat yet has nothing to title, which is no fault.
fn unless_no_history(outcome: Result<()>) -> Result<()> {
    match outcome {
        Err(error) if error.downcast_ref().is_some_and(clew_history::Error::is_no_history) => {
            Ok(())
        }
        outcome => outcome,
    }
}
