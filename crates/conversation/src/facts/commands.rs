//! Commands and how they ended.

use std::collections::HashSet;
use std::sync::LazyLock;

use clew_text::{cut, inert, pattern};
use regex::Regex;

use super::OpenError;
use super::shell::Script;
use crate::{Outcome, ToolCall};

const MAX_LINE_CHARS: usize = 200;
/// Failures beyond these, counted from the newest, are no longer followed.
const MAX_OPEN_ERRORS: usize = 50;

/// Output that shows a failure where no exit status does.
static FAILURE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?m)^(?:Traceback \(most recent|error(?:\[\w+\])?: |fatal: |FAILED )|\b[1-9][0-9]* failed\b",
    )
});

static VERIFIER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:\w*tests?|build|check|lint|make|clippy|tsc|mypy|jest|rspec)$"));

/// The lines that best name a failure's cause, best first.
static CAUSES: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    [
        r"(?m)^(?:FAILED |(?:error|fatal)(?:\[\w+\])?: |[\w.]*(?:Error|Exception): ).*",
        r"(?mi)^.*(?:error|failed|denied|not found|no such|cannot|refused|panicked|timed out).*",
    ]
    .map(pattern)
});

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Command {
    pub line: String,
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
    failed(call, Script::of(call).as_ref()).then(|| cause(&call.output))
}

fn failed(call: &ToolCall, script: Option<&Script>) -> bool {
    let status_is_hidden =
        |script: &Script| (script.piped || call.exit_code.is_none()) && script.work().count() > 0;
    call.outcome == Outcome::Failed
        || script.is_some_and(status_is_hidden) && FAILURE.is_match(&call.output)
}

fn cause(output: &str) -> String {
    // A traceback ends with its cause; a compiler starts with it.
    let backwards = output.contains("Traceback (most recent");
    let found = CAUSES.iter().find_map(|cause| {
        if backwards { cause.find_iter(output).last() } else { cause.find(output) }
    });
    found.map_or_else(|| last_line(output), |line| shorten(line.as_str()))
}

fn last_line(output: &str) -> String {
    shorten(output.lines().rfind(|line| line.contains(char::is_alphanumeric)).unwrap_or_default())
}

fn shorten(line: &str) -> String {
    let line = cut::one_line(&inert::for_terminal(line));
    cut::clip(line.trim_matches(['=', ' ']), MAX_LINE_CHARS).into_owned()
}

#[derive(Default)]
pub struct Commands {
    all: Vec<Command>,
    /// Each failure with what its working steps ran.
    open: Vec<(Vec<Vec<String>>, OpenError)>,
}

impl Commands {
    pub fn note(&mut self, call: &ToolCall, script: &Script, turn: usize) {
        let work: Vec<Vec<String>> = script
            .work()
            .map(|step| {
                [step.program()].into_iter().chain(step.operands()).map(str::to_owned).collect()
            })
            .collect();
        let failed = failed(call, Some(script));
        let command = Command {
            line: script.line.to_owned(),
            outcome: if failed { Outcome::Failed } else { call.outcome },
            exit_code: call.exit_code,
            ending: if failed { cause(&call.output) } else { last_line(&call.output) },
            inspects: work.is_empty(),
            verifies: work
                .iter()
                .any(|step| step.iter().take(3).any(|word| VERIFIER.is_match(word))),
            turn,
        };
        if call.outcome != Outcome::Unanswered {
            // A run of the same thing, or of more (`pytest` after `pytest a.py`), has the last word.
            let rerun = |step: &Vec<String>| work.iter().any(|again| step.starts_with(again));
            self.open.retain(|(steps, _)| !steps.iter().all(rerun));
        }
        if failed && !command.inspects {
            let (source, message) = (command.line.clone(), command.ending.clone());
            self.open.push((work, OpenError { source, message, turn }));
            self.open.drain(..self.open.len().saturating_sub(MAX_OPEN_ERRORS));
        }
        self.all.push(command);
    }

    pub fn open_errors(&self) -> impl Iterator<Item = OpenError> {
        self.open.iter().map(|(_, error)| error.clone())
    }

    /// The last run of each command line.
    pub fn into_list(self) -> Vec<Command> {
        let mut seen = HashSet::new();
        let newest_first = self.all.into_iter().rev();
        let mut list: Vec<_> = newest_first.filter(|run| seen.insert(run.line.clone())).collect();
        list.reverse();
        list
    }
}
