//! What a step sets out to do, in a form that can be compared with a later attempt.

use super::paths::{self, MAX_PATH_BYTES};
use super::programs::{self, FOLDER_OPTIONS};
use super::shell::Step;
use super::signs::{Sign, Signs};

/// Further operands do not tell one run from another.
const MAX_OPERANDS: usize = 32;
/// Words that come before the subcommand or task that matters.
const LEAD_INS: [&str; 5] = ["run", "run-script", "clean", "pip", "compose"];
/// Options whose value picks some tests, or a part of the project.
const SELECTORS: [&str; 8] =
    ["-run", "-k", "-t", "-Dtest", "--filter", "--test", "--tests", "--grep"];
/// Options whose value brings in tests that are otherwise left out.
const SUITE_OPTIONS: [&str; 3] = ["-tags", "--tags", "--features"];
const WHOLE_SUITES: [&str; 2] = ["all", "ci"];
/// Git's subcommands that can stop at a conflict.
const MERGING: [&str; 6] = ["merge", "pull", "rebase", "cherry-pick", "revert", "am"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    Test,
    Lint,
    Build,
}

#[derive(Clone, Debug, Default)]
pub struct Job {
    /// For an interpreter, the script.
    pub program: String,
    /// The subcommand or task, or else the first operand.
    pub verb: String,
    pub check: Option<Check>,
    pub fetches: bool,
    /// Its program is written out in the line, as in `python -c`.
    pub is_inline: bool,
    /// `None` for what could run anything: `make`, or a script of the project's.
    ecosystem: Option<String>,
    runs_tasks: bool,
    /// The `integration` of `test:integration`.
    suite: String,
    folder: String,
    operands: Vec<String>,
}

impl Job {
    /// `None` if the step only looks.
    pub fn of(step: &Step) -> Option<Self> {
        if step.only_looks() {
            return None;
        }
        let (launcher, mut operands) = (step.plain_program(), operands(step));
        let is_inline = step.has(&["-c", "-e", "-"]) || step.edits_in_place();
        let is_script = step.is("interprets") && !is_inline && !operands.is_empty();
        let program = if is_script { operands.remove(0) } else { launcher.to_owned() };
        let is_own = is_script || step.words[0].text.contains('/');
        let runs_tasks = step.is("runs tasks") || is_own && programs::ecosystem(launcher).is_none();
        let folder = step.value(&FOLDER_OPTIONS).and_then(|to| paths::join(&step.folder, &to.text));
        let mut job = Self {
            program: paths::name(&program).to_owned(),
            fetches: step.is("fetches"),
            is_inline: is_inline && step.is("interprets"),
            ecosystem: programs::ecosystem(launcher)
                .or((!runs_tasks).then_some(launcher))
                .map(str::to_owned),
            runs_tasks,
            suite: step.value(&SUITE_OPTIONS).map(|suite| suite.text).unwrap_or_default(),
            folder: folder.unwrap_or_else(|| step.folder.to_string()),
            ..Self::default()
        };
        if job.fetches {
            job.verb = address(step).chars().take(MAX_PATH_BYTES).collect();
            return Some(job);
        }
        let lead_in = operands.iter().take_while(|word| LEAD_INS.contains(&word.as_str())).count();
        operands.drain(..lead_in);
        job.operands = operands;
        job.classify(step);
        Some(job)
    }

    /// Settles the kind of check, and takes the verb from the operands.
    fn classify(&mut self, step: &Step) {
        let kinds = [("tests", Check::Test), ("lints", Check::Lint), ("builds", Check::Build)];
        let named_by = |name: &str| {
            let words: Vec<_> = name.split([':', '-', '_', '.']).collect();
            kinds.iter().find_map(|(role, check)| {
                let role = format!("{role} words");
                let at = words.iter().position(|word| programs::is(&role, word))?;
                Some((*check, words.get(at + 1).copied().unwrap_or_default().to_owned()))
            })
        };
        let listed = |command: &str| {
            kinds.iter().find(|(role, _)| programs::is(role, command)).map(|(_, check)| *check)
        };
        self.check = listed(&self.program);
        if self.check.is_some() {
            return;
        }
        if self.program.contains('.')
            && let Some((check, _)) = named_by(&self.program)
        {
            self.check = Some(check);
            // One file of tests is not all of them.
            self.operands.extend((!self.runs_tasks).then(|| self.program.clone()));
            return;
        }
        if self.operands.is_empty() {
            self.check = self.program.ends_with("make").then_some(Check::Build);
            return;
        }
        self.verb = self.operands.remove(0);
        self.check = listed(&format!("{} {}", self.program, self.verb));
        let has_tasks =
            self.program != "git" && !step.is("takes files") && !self.verb.contains(['/', '.']);
        if let Some((check, suite)) = named_by(&self.verb).filter(|_| has_tasks) {
            self.check.get_or_insert(check);
            if self.suite.is_empty() {
                self.suite = suite;
            }
        }
    }

    /// Whether this run has the last word on an earlier one, which failed with these signs.
    pub fn settles(&self, failed: &Self, signs: &Signs) -> bool {
        let (here, there) = (&self.folder, &failed.folder);
        let is_nested = paths::holds(here, there) || paths::holds(there, here);
        if !(here.is_empty() || there.is_empty() || is_nested) {
            return false;
        }
        let is_same_program = self.program == failed.program;
        if is_same_program && self.program == "git" {
            return self.settles_git(failed, signs);
        }
        // What never started is done by the next thing of its kind.
        let stands_in = self.check.is_some() && self.ecosystem == failed.ecosystem;
        if signs.never_started() && self.check == failed.check && (is_same_program || stands_in) {
            return true;
        }
        if failed.check.is_some() {
            return self.checks_the_same(failed) && (self.spans(failed) || self.reruns(signs));
        }
        if self.installs() && failed.installs() && self.ecosystem == failed.ecosystem {
            let has =
                |wanted: &String| self.operands.iter().any(|it| package(it) == package(wanted));
            return failed.operands.iter().all(has);
        }
        let is_same_kind = is_same_program
            || self.fetches && failed.fetches
            || self.runs_tasks && failed.runs_tasks && !self.verb.is_empty();
        is_same_kind && self.verb == failed.verb && self.has_like_operands(failed)
    }

    fn settles_git(&self, failed: &Self, signs: &Signs) -> bool {
        match &*self.verb {
            "push" => failed.verb == "push" && self.has_like_operands(failed),
            "commit" | "reset" if signs.has(Sign::Conflict) => true,
            "checkout" | "switch" => matches!(&*failed.verb, "checkout" | "switch"),
            verb => verb == failed.verb || self.merges() && failed.merges(),
        }
    }

    /// Whether this request goes to the same part of a service as the other.
    pub fn requests_near(&self, other: &Self) -> bool {
        let parts = || other.verb.split('/');
        let shared = parts().zip(self.verb.split('/')).take_while(|(a, b)| a == b).count();
        self.fetches && other.fetches && shared >= parts().count().saturating_sub(2).max(2)
    }

    pub fn merges(&self) -> bool {
        self.program == "git" && MERGING.contains(&&*self.verb)
    }

    fn installs(&self) -> bool {
        programs::is("installing verbs", &self.verb)
    }

    /// Whether the two differ only in what one of them leaves out.
    fn has_like_operands(&self, other: &Self) -> bool {
        let within = |a: &Self, b: &Self| {
            let is_in_b =
                |word: &String| b.operands.iter().any(|it| paths::name(it) == paths::name(word));
            a.operands.iter().all(|word| word == "HEAD" || is_in_b(word))
        };
        within(self, other) || within(other, self)
    }

    fn checks_the_same(&self, failed: &Self) -> bool {
        let ecosystems = [&self.ecosystem, &failed.ecosystem];
        if matches!(ecosystems, [Some(a), Some(b)] if a != b) {
            return false;
        }
        match (self.check, failed.check) {
            // Each linter finds other things, and a task runs whichever the project uses.
            (Some(Check::Lint), Some(Check::Lint)) => {
                self.runs_tasks
                    || failed.runs_tasks
                    || (&self.program, &self.verb) == (&failed.program, &failed.verb)
            }
            // A toolchain's own linter compiles first.
            (Some(Check::Lint), Some(Check::Build)) => {
                self.program == failed.program && !self.runs_tasks
            }
            (Some(Check::Test), Some(Check::Build)) => {
                !ecosystems.into_iter().flatten().any(|it| programs::is("tests need no build", it))
            }
            (now, then) => now == then,
        }
    }

    /// Whether it checks all that the other did.
    fn spans(&self, other: &Self) -> bool {
        let is_whole = |job: &Self| WHOLE_SUITES.contains(&&*job.suite);
        let has_suite = self.suite == other.suite
            || is_whole(self)
            || self.suite.is_empty() && (is_whole(other) || other.suite == "unit")
            || other.suite.is_empty() && !self.runs_tasks;
        let ((paths, names), (other_paths, other_names)) = (self.selection(), other.selection());
        let covers = |these: &[&str], those: &[&str], holds: fn(&str, &str) -> bool| {
            !those.is_empty() && those.iter().all(|that| these.iter().any(|this| holds(this, that)))
        };
        has_suite
            && if names.is_empty() {
                paths.is_empty() || covers(&paths, &other_paths, paths::holds)
            } else {
                covers(&names, &other_names, |this, that| that.contains(this))
                    || paths.is_empty() && covers(&names, &other_paths, paths::holds)
            }
    }

    /// Whether it picks out all the tests that failed, though it runs fewer than were run then.
    fn reruns(&self, signs: &Signs) -> bool {
        let (paths, names) = self.selection();
        let picks = |line: &&str| paths.iter().chain(&names).any(|part| line.contains(part));
        let are_picked = |sign| signs.all(sign).is_some_and(|lines| lines.iter().all(picks));
        let names_cases = !names.is_empty() && signs.has(Sign::FailedTest);
        are_picked(Sign::FailedTest) || !names_cases && are_picked(Sign::Suite)
    }

    /// The paths, and the names of tests, that a check is limited to.
    fn selection(&self) -> (Vec<&str>, Vec<&str>) {
        let parts = self.operands.iter().flat_map(|operand| operand.split('|'));
        let parts = parts.flat_map(|part| match part.split_once("::") {
            Some((file, name)) if file.contains('.') => [file, name],
            _ => [part, ""],
        });
        let (mut paths, mut names) = (Vec::new(), Vec::new());
        for part in parts.take(2 * MAX_OPERANDS) {
            let list = if part.contains(['/', '.']) { &mut paths } else { &mut names };
            let part = part.trim_matches(['.', '/', '*', '^', '$', '(', ')']);
            list.extend((!part.is_empty()).then_some(part));
        }
        (paths, names)
    }
}

/// The operands that say what is worked on: no messages, numbers or settings.
fn operands(step: &Step) -> Vec<String> {
    let (mut operands, mut previous) = (Vec::new(), "");
    for word in step.arguments() {
        let option = std::mem::replace(&mut previous, &word.text);
        let (text, is_selected) = match word.text.split_once('=') {
            Some((option, value)) if SELECTORS.contains(&option) => (value, true),
            _ => (&*word.text, SELECTORS.contains(&option)),
        };
        let is_setting = FOLDER_OPTIONS.contains(&option)
            || SUITE_OPTIONS.contains(&option)
            || programs::is("settings", option)
            || text.contains(char::is_whitespace) && !is_selected;
        let is_number = text.trim_end_matches(['s', 'm']).parse::<u64>().is_ok();
        let is_operand =
            !text.starts_with(['-', '+']) && (1..=MAX_PATH_BYTES).contains(&text.len());
        if is_operand && !is_setting && !is_number && operands.len() < MAX_OPERANDS {
            operands.push(text.to_owned());
        }
    }
    operands
}

/// What a request goes to, without its scheme and query.
fn address(step: &Step) -> &str {
    let words =
        || step.arguments().iter().map(|word| &*word.text).filter(|word| !word.contains(' '));
    let url =
        words().find_map(|word| word.strip_prefix("http")?.split_once("://")).map(|(_, url)| url);
    let bare = || {
        words().find(|word| !word.starts_with(['-', '/', '{']) && word.contains(['/', ':', '$']))
    };
    url.or_else(bare)
        .and_then(|url| url.split('?').next())
        .unwrap_or_default()
        .trim_end_matches('/')
}

/// A package's name without its version.
fn package(operand: &str) -> &str {
    operand.trim_start_matches('@').split(['@', '=', '<', '>', '~', '[']).next().unwrap_or(operand)
}
