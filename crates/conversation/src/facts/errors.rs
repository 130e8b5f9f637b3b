//! Failures, followed until later work resolves them.

use std::collections::VecDeque;

use super::files::{self, Touch};
use super::job::Job;
use super::run::Run;
use super::shell::Joint;
use super::signs::{Sign, Signs};
use super::{OpenError, error_line, operands, paths};
use crate::{Outcome, ToolCall};

/// Failures beyond these, counted from the newest, are no longer followed.
const MAX_OPEN_ERRORS: usize = 50;
/// The files that are followed of one failed change.
const MAX_FILES: usize = 16;
/// Programs that only look, unless their output goes to a file.
const WRITERS: [&str; 4] = ["cat", "echo", "printf", "tee"];
/// How tools say that a path or an address was wrong.
const WRONG_PLACE: [&str; 5] =
    ["not exist", "no such file", "file not found", "failed to read", "404"];
/// How they say that there was nothing to do.
const NO_CHANGE: [&str; 2] = ["are identical", "exactly the same"];

#[derive(Default)]
pub struct Errors(VecDeque<Open>);

struct Open {
    error: OpenError,
    /// What a command set out to do, and how it failed.
    job: Option<(Job, Signs)>,
    /// The files that it was to change, and that nothing has changed since.
    files: Vec<String>,
    /// The place was wrong, so a file of that name or an address nearby is what was meant.
    is_misplaced: bool,
}

impl Errors {
    pub fn note_run(&mut self, call: &ToolCall, run: &Run, turn: usize) {
        if call.outcome == Outcome::Unanswered {
            return;
        }
        run.passed().for_each(|job| self.settle(job));
        let Some(failure) = &run.failure else { return };
        let Some(mut at) = failure.step else { return };
        if run.script.steps[at].program() == "cd" {
            // What was to be done there remains to be done.
            at = run.jobs.iter().rposition(Option::is_some).unwrap_or(at);
        }
        let (step, job) = (&run.script.steps[at], &run.jobs[at]);
        let writes = WRITERS.contains(&step.program()) || step.is("takes files");
        let files = if writes { changed(operands::touched(step)) } else { Vec::new() };
        if let Some(job) = job {
            self.settle(job);
        }
        let signs = &failure.signs;
        let is_harmless = signs.has(Sign::Harmless) && signs.failing_lines().next().is_none();
        // A few lines of script at the end of a pipe only look, as `jq` would.
        let is_piped_to = at > 0 && run.script.steps[at - 1].joint == Joint::Pipe;
        let is_filter = is_piped_to && job.as_ref().is_some_and(|job| job.is_inline);
        if !is_harmless && !is_filter && (job.is_some() || !files.is_empty()) {
            let (source, message) = (run.script.line.to_owned(), failure.cause.clone());
            let job = job.clone().map(|job| (job, signs.clone()));
            self.open(OpenError { source, message, turn }, job, files);
        }
    }

    /// Notes a call that is not to a shell.
    pub fn note_call(&mut self, call: &ToolCall, turn: usize) {
        let files = changed(files::touched_by(call));
        let path = call.argument("path").or(files.first().map(String::as_str));
        let source = format!("{} {}", call.name, path.unwrap_or_default()).trim_end().to_owned();
        self.0.retain(|open| open.error.source != source);
        let Some(message) = error_line(call) else { return };
        if files.is_empty() || !says(&message, &NO_CHANGE) {
            self.open(OpenError { source, message, turn }, None, files);
        }
    }

    /// Notes that a file was changed or deleted, by whatever means.
    pub fn note_change(&mut self, path: &str) {
        self.0.retain_mut(|open| {
            let waited = !open.files.is_empty();
            open.files.retain(|file| {
                !(paths::same(file, path)
                    || open.is_misplaced && paths::name(file) == paths::name(path))
            });
            !waited || !open.files.is_empty()
        });
    }

    /// A later run has the last word, whether it worked or failed in its own way.
    fn settle(&mut self, later: &Job) {
        self.0.retain(|open| {
            !open.job.as_ref().is_some_and(|(job, signs)| {
                later.settles(job, signs) || open.is_misplaced && later.requests_near(job)
            })
        });
    }

    fn open(&mut self, error: OpenError, job: Option<(Job, Signs)>, files: Vec<String>) {
        self.0.retain(|open| open.error.source != error.source);
        if self.0.len() == MAX_OPEN_ERRORS {
            self.0.pop_front();
        }
        let is_misplaced = says(&error.message, &WRONG_PLACE);
        self.0.push_back(Open { error, job, files, is_misplaced });
    }

    pub fn into_list(self) -> Vec<OpenError> {
        self.0.into_iter().map(|open| open.error).collect()
    }
}

fn changed(touched: Vec<(String, Touch)>) -> Vec<String> {
    let changed = touched.into_iter().filter(|(_, touch)| *touch != Touch::Read);
    changed.map(|(path, _)| path).take(MAX_FILES).collect()
}

fn says(message: &str, phrases: &[&str]) -> bool {
    let message = message.to_lowercase();
    phrases.iter().any(|phrase| message.contains(phrase))
}
