//! Commands and how they ended.

use std::collections::HashSet;

use super::run::Run;
use super::shell::Step;
use super::signs::{self, Signs};
use crate::{Outcome, ToolCall};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Command {
    pub line: String,
    /// By its output too: a failure behind a pipe has exit code 0.
    pub outcome: Outcome,
    pub exit_code: Option<i64>,
    /// The cause of a failure, or else the last line of output.
    pub ending: String,
    /// It only looked at something, as `ls` and `git status` do.
    pub inspects: bool,
    /// It tested, built or checked something, so its ending says where the work stands.
    pub verifies: bool,
    pub turn: usize,
}

/// The line of a failed call's output that best names the cause. `None` if it did not fail.
pub fn error_line(call: &ToolCall) -> Option<String> {
    match Run::of(call) {
        Some(run) => run.failure.map(|failure| failure.cause),
        None => {
            (call.outcome == Outcome::Failed).then(|| Signs::of(&call.output).cause(&call.output))
        }
    }
}

/// Whether a call commits or publishes work, which usually closes a task.
pub fn delivers(call: &ToolCall) -> bool {
    const VERBS: [&str; 5] = ["commit", "push", "publish", "deploy", "submit"];
    let is_delivery =
        |step: &Step| step.words.iter().skip(1).take(2).any(|it| VERBS.contains(&&*it.text));
    Run::of(call)
        .is_some_and(|run| run.done().any(|(step, job)| job.is_some() && is_delivery(step)))
}

#[derive(Default)]
pub struct Commands(Vec<Command>);

impl Commands {
    pub fn note(&mut self, call: &ToolCall, run: &Run, turn: usize) {
        let (outcome, ending) = match &run.failure {
            Some(failure) => (Outcome::Failed, failure.cause.clone()),
            None => (call.outcome, signs::last_line(&call.output)),
        };
        self.0.push(Command {
            line: run.script.line.to_owned(),
            outcome,
            exit_code: call.exit_code,
            ending,
            inspects: run.jobs.iter().all(Option::is_none),
            verifies: run.jobs.iter().flatten().any(|job| job.check.is_some()),
            turn,
        });
    }

    /// The last run of each command line.
    pub fn into_list(self) -> Vec<Command> {
        let mut seen = HashSet::new();
        let newest_first = self.0.into_iter().rev();
        let mut list: Vec<_> = newest_first.filter(|run| seen.insert(run.line.clone())).collect();
        list.reverse();
        list
    }
}
