//! What the engine asks of each feature.

use std::time::Duration;

use anyhow::{Result, bail};
use clew_conversation::ToolCall;
use serde::Serialize;
use serde_json::Value;

use crate::advice::Proposal;
use crate::gate::Job;
use crate::hold::{CallContext, Hold};
use crate::queue::Task;
use crate::settings::Section;
use crate::{Chat, Event, TurnContext};

/// One of Clew's features. Its constructor does no I/O: the engine starts inside a user's turn.
pub trait Feature: Send + Sync {
    /// Also the name of its settings section and of its tasks' owner.
    fn name(&self) -> &'static str;

    /// While this is false it gives no advice, hears no events and does no background work. It is
    /// still asked for its status, and to forget deleted chats.
    fn enabled(&self) -> bool;

    /// Its settings.
    fn sections(&self) -> Vec<Section>;

    /// What is wrong with settings that are each valid, but do not fit together or with Hermes'.
    fn check_settings(&self) -> Vec<Finding> {
        Vec::new()
    }

    /// For `setup`: copies what its predecessor stored into Clew's keeping, and says what that was.
    /// It deletes nothing, and does no harm when it runs again.
    fn take_over(&self) -> Result<Option<String>> {
        Ok(None)
    }

    /// Loads what the first turn needs. Runs once, beside that turn, on a thread of its own.
    fn warm_up(&self) -> Result<()> {
        Ok(())
    }

    /// Whether its advice carries another chat into this one. Such advice has a budget of its own,
    /// and is also asked for when no user wrote the message.
    fn carries_notes(&self) -> bool {
        false
    }

    /// What it would tell the model on this turn. The engine frames it, and leaves out what is over
    /// the budget or was given before. The user is waiting: no host call, no model call, no long lock.
    /// It also runs for `clew replay`, and must then record nothing: see [`TurnContext::replayed`].
    fn propose(&self, _turn: &TurnContext) -> Result<Option<Proposal>> {
        Ok(None)
    }

    /// The same for the result of a call of this turn's that has just failed.
    fn propose_after_failure(
        &self,
        _turn: &TurnContext,
        _call: &ToolCall,
    ) -> Result<Option<Proposal>> {
        Ok(None)
    }

    /// Kept for callers of 0.1.0. The engine never calls it: implement [`Self::propose`].
    fn advise(&self, _turn: &TurnStart) -> Result<Option<Advice>> {
        Ok(None)
    }

    /// Whether a tool call should wait. Asked before every call, so most answers must cost nothing.
    fn check_call(&self, _call: &CallContext) -> Result<Option<Hold>> {
        Ok(None)
    }

    /// Hermes took the advice with this receipt into the turn. Late advice is never confirmed.
    fn delivered(&self, _chat: &Chat, _receipt: &Value) -> Result<()> {
        Ok(())
    }

    /// Events arrive in order. Slow work is queued: the process may be about to exit.
    fn observe(&self, _chat: &Chat, _event: &Event) -> Result<()> {
        Ok(())
    }

    /// Does a second or so of the work that brings the feature level with history, without the model.
    /// Runs in long-lived engines: at the start, after each turn and when asked for.
    fn catch_up(&self) -> Result<Next> {
        Ok(Next::Idle)
    }

    /// Erases what it holds of deleted and excluded chats. Runs once [`Self::catch_up`] has nothing
    /// left, and also while the feature is off.
    fn forget_deleted(&self) -> Result<()> {
        Ok(())
    }

    /// For `clew work`: queues at once what would otherwise wait for a better moment.
    fn hurry(&self) -> Result<()> {
        Ok(())
    }

    /// Runs a leased task. [`Task::commit`] stores its result; a plain `Ok` only marks it done.
    /// An error brings a retry, and a [`crate::gate::GateError`] that asks to wait costs no attempt.
    fn run_task(&self, task: &Task) -> Result<()> {
        bail!("{} has no task called {}", self.name(), task.kind)
    }

    /// Every tool, whether or not the settings offer it now.
    fn tools(&self) -> Vec<Tool> {
        Vec::new()
    }

    fn call_tool(&self, _chat: &Chat, name: &str, _arguments: &Value) -> Result<Value> {
        bail!("{} has no tool called {name}", self.name())
    }

    /// The kinds of model call it makes.
    fn jobs(&self) -> &'static [Job] {
        &[]
    }

    /// For `status` and `doctor`. Changes nothing and starts no Hermes.
    fn status(&self) -> Result<Status>;
}

/// A message on its way to the model. It is not in `state.db` yet.
#[derive(Clone, Copy, Debug)]
pub struct TurnStart<'a> {
    pub chat: &'a Chat,
    /// What the user typed, with secrets masked, and without pastes or Hermes' own additions.
    pub text: &'a str,
    pub is_first: bool,
    /// Clew's earlier advice that the model still sees, oldest first. Compaction and undo shorten it.
    pub in_context: &'a [String],
    /// The most characters of advice.
    pub budget: usize,
}

#[derive(Clone, Debug)]
pub struct Advice {
    /// Complete with its frame.
    pub text: String,
    /// Comes back in [`Feature::delivered`].
    pub receipt: Value,
}

/// When [`Feature::catch_up`] should run again, at the latest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Next {
    Now,
    After(Duration),
    Idle,
}

#[derive(Clone, Debug, Serialize)]
pub struct Tool {
    pub name: &'static str,
    pub toolset: &'static str,
    pub description: String,
    /// A JSON schema.
    pub parameters: Value,
    /// Takes over Hermes' own tool of this name.
    pub replaces_builtin: bool,
    /// Whether the settings offer it to the model now.
    pub offered: bool,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Status {
    /// One short line, such as "412 chats indexed".
    pub summary: String,
    pub details: Value,
    pub findings: Vec<Finding>,
}

/// Something that is wrong, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    pub severity: Severity,
    pub problem: String,
    pub fix: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Warning,
    Error,
}

impl Finding {
    /// Clew works, with a loss.
    pub fn warning(problem: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, problem: problem.into(), fix: fix.into() }
    }

    /// A feature does not work.
    pub fn error(problem: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { severity: Severity::Error, problem: problem.into(), fix: fix.into() }
    }
}
