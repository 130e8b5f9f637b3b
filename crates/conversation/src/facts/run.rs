//! How a command line ended, and which of its steps is to blame.

use std::collections::HashSet;

use super::job::{Check, Job};
use super::shell::{Joint, Script, Step};
use super::signs::{self, Sign, Signs};
use super::{http, paths};
use crate::{Outcome, ToolCall};

pub struct Run<'a> {
    pub script: Script<'a>,
    /// For each step, what it sets out to do, unless it only looks.
    pub jobs: Vec<Option<Job>>,
    pub failure: Option<Failure>,
    /// For each step, whether the line would exit with 0 had it failed.
    hidden: Vec<bool>,
    call: &'a ToolCall,
}

pub struct Failure {
    /// The step that failed. `None` if the line has none.
    pub step: Option<usize>,
    /// The step is not merely the likeliest.
    is_certain: bool,
    pub cause: String,
    pub signs: Signs,
}

impl<'a> Run<'a> {
    /// `None` if the call is not to a shell.
    pub fn of(call: &'a ToolCall) -> Option<Self> {
        let script = Script::of(call)?;
        let jobs: Vec<_> = script.steps.iter().map(Job::of).collect();
        let mut hidden = hidden(&script.steps, &jobs);
        if call.exit_code.is_none() && call.outcome == Outcome::Succeeded {
            hidden.fill(true);
        }
        let mut run = Self { script, jobs, failure: None, hidden, call };
        run.failure = match call.outcome {
            Outcome::Unanswered => None,
            Outcome::Succeeded => run.hidden_failure(),
            Outcome::Failed => Some(run.reported_failure()),
        };
        Some(run)
    }

    /// The steps that ran and, for all that is known, worked.
    pub fn done(&self) -> impl Iterator<Item = (&Step, Option<&Job>)> {
        let is_done = move |at: &usize| match &self.failure {
            None => !self.call.was_stopped(),
            Some(failure) if failure.step == Some(*at) => false,
            Some(_) if self.call.outcome == Outcome::Succeeded => true,
            Some(failure) => Some(*at) < failure.step && (failure.is_certain || self.hidden[*at]),
        };
        let done = (0..self.jobs.len()).filter(is_done);
        done.map(|at| (&self.script.steps[at], self.jobs[at].as_ref()))
    }

    /// The jobs that are known to have worked. A check that was only started is not.
    pub fn passed(&self) -> impl Iterator<Item = &Job> {
        let is_detached = self.call.arguments["background"] == true;
        // Any check whose status is hidden may have had a part in a failure.
        let is_shared = self.failure.is_some() && self.call.outcome == Outcome::Succeeded;
        self.done().filter_map(move |(step, job)| {
            let is_unknown = is_detached || is_shared || step.joint == Joint::Background;
            job.filter(|job| job.check.is_none() || !is_unknown)
        })
    }

    fn working(&self) -> impl DoubleEndedIterator<Item = (usize, &Job)> {
        self.jobs.iter().enumerate().filter_map(|(at, job)| Some((at, job.as_ref()?)))
    }

    fn reported_failure(&self) -> Failure {
        let signs = Signs::of(&self.call.output);
        let cause = signs.cause(&self.call.output);
        // The status is that of the last steps. If those only look, the rest may have failed too.
        let last: Vec<_> = (0..self.jobs.len()).filter(|at| !self.hidden[*at]).collect();
        let only_looked = last.iter().all(|at| self.jobs[*at].is_none());
        if only_looked && let Some(failure) = self.hidden_failure() {
            return failure;
        }
        let mut failure = self.blame(&last, cause, signs);
        failure.is_certain |= only_looked;
        failure
    }

    fn hidden_failure(&self) -> Option<Failure> {
        let output = &self.call.output;
        let requests: Vec<_> =
            self.working().filter(|(_, job)| job.fetches).map(|(at, _)| at).collect();
        let prints_status = self.script.line.contains("%{http_code}");
        if let Some(&last) = requests.last()
            && let Some(refusal) = http::refusal(output, requests.len(), prints_status)
        {
            let (cause, signs) = (signs::shorten(refusal), Signs::default());
            return Some(Failure { step: Some(last), is_certain: true, cause, signs });
        }

        let suspects = self.working().filter(|(at, job)| self.hidden[*at] && !job.fetches);
        let suspects: Vec<_> = suspects.map(|(at, _)| at).collect();
        if suspects.is_empty() {
            return None;
        }
        let signs = Signs::of(output);
        let mut jobs = suspects.iter().filter_map(|at| self.jobs[*at].as_ref());
        let has_check = jobs.clone().any(|job| job.check.is_some());
        let could_be_quoted = self.shows_a_file() && (signs.has(Sign::Passed) || !has_check)
            || signs.tests_failed() && jobs.all(|job| job.is_inline);
        let cause = signs.cause(output);
        let mut looking = (0..self.jobs.len()).filter(|at| self.jobs[*at].is_none());
        let is_from_probe = signs.never_started() && looking.any(|at| self.complains(at, &cause));
        let failed = match self.echoed_failure() {
            Some(false) if suspects.len() == 1 => false,
            Some(true) => true,
            _ if could_be_quoted || is_from_probe => false,
            _ => signs.show_failure(self.working().count() == 1),
        };
        failed.then(|| self.blame(&suspects, cause, signs))
    }

    /// Whether a step prints a file that the line did not write, or some other record.
    fn shows_a_file(&self) -> bool {
        let steps = &self.script.steps;
        let written = steps.iter().flat_map(|step| {
            step.outputs.iter().chain(if step.program() == "tee" { step.arguments() } else { &[] })
        });
        let written: HashSet<_> = written.map(|file| &file.text).collect();
        let is_piped_to = |at: usize| at > 0 && steps[at - 1].joint == Joint::Pipe;
        steps.iter().enumerate().any(|(at, step)| {
            let shows = step.is("shows") || step.has(&["logs", "--log", "--log-failed"]);
            let is_printed = !step.captured && step.outputs.is_empty() && step.joint != Joint::Pipe
                || step.joint == Joint::Pipe && steps.get(at + 1).is_some_and(Step::only_looks);
            shows
                && self.jobs[at].is_none()
                && is_printed
                && !is_piped_to(at)
                && !step.arguments().iter().any(|word| written.contains(&word.text))
        })
    }

    /// What the line itself says of a job, by `job; echo "exit $?"` or `check || echo broken`.
    fn echoed_failure(&self) -> Option<bool> {
        let steps = &self.script.steps;
        let (at, job) = self.working().next_back()?;
        let mut echoes = (at + 1..steps.len()).take_while(|at| steps[*at].program() == "echo");
        let text = |at: usize| {
            steps[at].operands(&[]).iter().map(|word| &*word.text).collect::<Vec<_>>().join(" ")
        };
        let mut lines = self.call.output.lines().rev().map(str::trim);
        if let Some((before, after)) = text(echoes.clone().next()?).split_once("$?") {
            let (before, after) = (before.trim_start(), after.trim_end());
            let status = lines.find_map(|line| {
                line.strip_prefix(before)?.strip_suffix(after)?.parse::<u8>().ok()
            });
            return status.map(|status| status != 0);
        }
        let alarm = text(echoes.find(|at| steps[at - 1].joint == Joint::Or)?);
        (job.check.is_some() && !alarm.is_empty()).then(|| lines.any(|line| line == alarm))
    }

    /// Whether the line comes from that step or is about it, as in `ls: no such file`.
    fn complains(&self, at: usize, line: &str) -> bool {
        let program = self.script.steps[at].program();
        !program.is_empty()
            && line.split(':').take(4).any(|part| paths::name(part.trim()) == program)
    }

    /// Picks the step that the output names, else one of the kind that failed, else the last job.
    fn blame(&self, suspects: &[usize], cause: String, signs: Signs) -> Failure {
        let jobs = || suspects.iter().filter_map(|&at| Some((at, self.jobs[at].as_ref()?)));
        let is_named = |job: &Job| {
            let tag = format!("[{}", job.verb);
            let names = |line: &str| match &*job.program {
                "git" => line.split(' ').any(|word| word == job.verb),
                _ => line.contains(&tag),
            };
            !job.verb.is_empty() && signs.failing_lines().any(names)
        };
        let of_kind = |kinds: &[Check]| {
            jobs().find(|(_, job)| job.check.is_some_and(|check| kinds.contains(&check)))
        };
        let by_kind = || {
            if signs.tests_failed() {
                of_kind(&[Check::Test])
            } else if signs.has(Sign::Conflict) {
                jobs().find(|(_, job)| job.merges())
            } else if signs.has(Sign::Diagnostic) || signs.has(Sign::Stopped) {
                of_kind(&[Check::Build, Check::Lint, Check::Test])
            } else {
                None
            }
        };
        let named = jobs().rfind(|(_, job)| is_named(job)).or_else(by_kind).map(|(at, _)| at);
        let certain =
            named.or_else(|| suspects.iter().copied().find(|at| self.complains(*at, &cause)));
        let likely = jobs().next_back().map(|(at, _)| at).or(suspects.last().copied());
        Failure { step: certain.or(likely), is_certain: certain.is_some(), cause, signs }
    }
}

/// A step's status is the line's only if nothing but `&&` joins it to the pipelines that follow.
/// One with a job to fall back on, as in `a || b`, hides nothing either.
fn hidden(steps: &[Step], jobs: &[Option<Job>]) -> Vec<bool> {
    let mut hidden = vec![true; steps.len()];
    // The step that follows, and whether the status of its pipeline is hidden.
    let mut next: Option<(usize, bool)> = None;
    for (at, step) in steps.iter().enumerate().rev().filter(|(_, step)| !step.captured) {
        let pipeline = match (step.joint, next) {
            (Joint::Background, _) | (Joint::Then, Some(_)) => true,
            (_, None) => false,
            (Joint::And | Joint::Pipe, Some((_, is_hidden))) => is_hidden,
            (Joint::Or, Some((next, is_hidden))) => is_hidden || jobs[next].is_none(),
        };
        hidden[at] = pipeline || step.joint == Joint::Pipe;
        next = Some((at, pipeline));
    }
    hidden
}
