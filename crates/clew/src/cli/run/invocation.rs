//! Who runs a command, and how the command reaches them before it ends.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use clew_runtime::{Chat, Profile};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::Response;
use super::guidelines::Cost;
use crate::cli::grammar::UsageError;
use crate::cli::grammar::setup::{InstallArgs, UninstallArgs};
use crate::engine::{Engine, Features};
use crate::setup::{InstallPlan, Takeover, UninstallPlan};

pub struct Invocation<'a> {
    pub engine: &'a Engine,
    /// Its scope bounds all that the command may show or change.
    pub chat: Chat,
    /// `None` inside Hermes: for a slash command, the dashboard or the desktop app.
    pub console: Option<&'a dyn Console>,
}

/// The terminal that a command was started from.
pub trait Console {
    /// Whether a person is at stdin, rather than a pipe.
    fn is_interactive(&self) -> bool;
    fn notify(&self, notice: Notice);
    /// Enter means yes. Fails if stdin is closed.
    fn confirm(&self, question: &str) -> Result<bool>;
    /// The text as the user's editor leaves it, if they changed it.
    fn edit(&self, text: &str) -> Result<Option<String>>;
    /// Answers each `{"query": …}` line of stdin with one line of JSON. A bad line gets
    /// `{"error": …}` and does not stop the rest. Returns whether every line was answered.
    fn answer_batch(&self, answer: &dyn Fn(&str) -> Result<Response>) -> Result<bool>;
}

/// Something to tell the user while a command runs, which is no part of its result.
pub enum Notice<'a> {
    HermesFound(&'a Path),
    WillInstall(&'a InstallPlan, &'a InstallArgs),
    WillInstallAlone(&'a InstallPlan, &'a InstallArgs),
    WillUninstall(&'a UninstallPlan, &'a UninstallArgs),
    Takeover(Takeover),
    Cost(&'a Cost),
}

impl<'a> Invocation<'a> {
    /// The owner, at the terminal.
    pub fn local(engine: &'a Engine, console: &'a dyn Console) -> Self {
        Self { engine, chat: Chat::local(""), console: Some(console) }
    }

    pub fn profile(&self) -> &Profile {
        &self.engine.profile
    }

    pub fn features(&self) -> &Features {
        &self.engine.features
    }

    pub fn in_terminal(&self) -> bool {
        self.console.is_some()
    }

    /// The console, or else a usage error with this message.
    pub fn require_terminal(&self, message: &str) -> Result<&dyn Console, UsageError> {
        self.console.ok_or_else(|| UsageError(message.into()))
    }

    /// A bar on a terminal's stderr, hidden elsewhere. It shows a count once it is given a length.
    pub fn progress(&self, label: &'static str) -> ProgressBar {
        if !self.in_terminal() {
            return ProgressBar::hidden();
        }
        let bar = ProgressBar::no_length().with_prefix(label).with_finish(ProgressFinish::AndClear);
        let template =
            ProgressStyle::with_template("{spinner} {prefix} {bar:24} {percent}% {wide_msg}");
        bar.set_style(template.unwrap_or_else(|_| ProgressStyle::default_bar()));
        bar.enable_steady_tick(Duration::from_millis(120));
        bar
    }

    /// Answers `query`, or with `batch` each query on stdin.
    pub fn answer(
        &self,
        query: &str,
        batch: bool,
        answer: impl Fn(&str) -> Result<Response>,
    ) -> Result<Response> {
        if !batch {
            return answer(query);
        }
        let console =
            self.require_terminal("--batch reads standard input, so it works only in a terminal.")?;
        Ok(if console.answer_batch(&answer)? {
            Response::BatchAnswered
        } else {
            Response::BatchFailed
        })
    }
}
