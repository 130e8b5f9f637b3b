//! What a program's output says about how it ended, as `signs.txt` has it.

use std::sync::LazyLock;

use clew_text::phrases::section;
use clew_text::{cut, inert, pattern};
use regex::Regex;
use regex::bytes::{RegexSet, RegexSetBuilder};

const MAX_LINE_CHARS: usize = 200;
/// The lines that are kept of each sign.
const MAX_LINES: usize = 20;
/// What task runners, Docker and Maven put before a line.
const PREFIX: &str = r"(?:\[[\w:./@ -]+\] +|#\d+ [\d.]+ |[\w@/-]+:[\w:-]+: )?";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    /// It looks like a failure, or comes with a failing status, but nothing is wrong.
    Harmless,
    /// A test that failed, by name.
    FailedTest,
    /// A file or package whose tests failed.
    Suite,
    /// The summary of a test run that failed.
    Tests,
    Passed,
    Conflict,
    /// The program is missing, or was called wrongly.
    Usage,
    /// A compiler's or linter's complaint.
    Diagnostic,
    /// A build tool or package manager gave up.
    Stopped,
    /// Any other error. Tests that pass print these too.
    Error,
}

const SECTIONS: [(&str, Sign); 10] = [
    ("harmless", Sign::Harmless),
    ("case", Sign::FailedTest),
    ("suite", Sign::Suite),
    ("tests", Sign::Tests),
    ("passed", Sign::Passed),
    ("conflict", Sign::Conflict),
    ("usage", Sign::Usage),
    ("diagnostic", Sign::Diagnostic),
    ("stopped", Sign::Stopped),
    ("error", Sign::Error),
];

/// The signs of failure, those that best name its cause first.
const FAILURES: [Sign; 8] = {
    use Sign::*;
    [FailedTest, Conflict, Diagnostic, Usage, Error, Suite, Stopped, Tests]
};

/// One pattern for each section.
static PATTERNS: LazyLock<RegexSet> = LazyLock::new(|| {
    let patterns = SECTIONS.map(|(name, _)| {
        let lines = section(include_str!("signs.txt"), name).map(|line| format!("(?:{line})"));
        format!("^{PREFIX}(?:{})", lines.collect::<Vec<_>>().join("|"))
    });
    RegexSetBuilder::new(patterns).unicode(false).build().expect("the listed patterns are valid")
});

/// Enough to name the cause of a failure, but not to prove one.
static COMPLAINT: LazyLock<Regex> = LazyLock::new(|| {
    pattern("(?i)error|failed|denied|not found|no such|cannot|refused|panicked|timed out")
});

/// The telling lines of some output, in order.
#[derive(Clone, Debug, Default)]
pub struct Signs {
    lines: Vec<(Sign, String)>,
    /// How many lines had each sign, kept or not.
    counts: [usize; SECTIONS.len()],
    last: Option<Sign>,
    /// The last error, if there was a traceback: that ends with its cause.
    raised: Option<String>,
}

impl Signs {
    pub fn of(output: &str) -> Self {
        let mut signs = Self::default();
        for line in inert::for_terminal(output).lines().map(str::trim_end) {
            let Some(section) = PATTERNS.matches(line.as_bytes()).iter().next() else { continue };
            let sign = SECTIONS[section].1;
            if sign == Sign::Error && (signs.raised.is_some() || line.contains("Traceback (")) {
                signs.raised = Some(shorten(line));
            }
            signs.last = Some(sign);
            signs.counts[sign as usize] += 1;
            if signs.counts[sign as usize] <= MAX_LINES {
                signs.lines.push((sign, shorten(line)));
            }
        }
        signs
    }

    pub fn has(&self, sign: Sign) -> bool {
        self.counts[sign as usize] > 0
    }

    /// Every line with that sign. `None` if there is none, or there are too many.
    pub fn all(&self, sign: Sign) -> Option<Vec<&str>> {
        (1..=MAX_LINES).contains(&self.counts[sign as usize]).then(|| self.with(sign).collect())
    }

    fn with(&self, sign: Sign) -> impl Iterator<Item = &str> {
        self.lines.iter().filter(move |(it, _)| *it == sign).map(|(_, line)| &**line)
    }

    pub fn failing_lines(&self) -> impl Iterator<Item = &str> {
        FAILURES.into_iter().flat_map(|sign| self.with(sign))
    }

    pub fn never_started(&self) -> bool {
        self.has(Sign::Usage) && self.failing_lines().count() == self.with(Sign::Usage).count()
    }

    pub fn tests_failed(&self) -> bool {
        [Sign::FailedTest, Sign::Suite, Sign::Tests].into_iter().any(|sign| self.has(sign))
    }

    /// Whether they show a failure. A run that passed excuses the errors that it logged, and those
    /// after its summary too if it `ran_alone`.
    pub fn show_failure(&self, ran_alone: bool) -> bool {
        let passed = self.last == Some(Sign::Passed) || ran_alone && self.has(Sign::Passed);
        self.tests_failed()
            || self.has(Sign::Stopped)
            || !passed && self.failing_lines().count() > 0
    }

    /// The line of a failure's output that best names its cause.
    pub fn cause(&self, output: &str) -> String {
        let raised = self.raised.as_deref().filter(|_| !self.has(Sign::FailedTest));
        let complaint = || output.lines().find(|line| COMPLAINT.is_match(line));
        let line = raised.or(self.failing_lines().next()).or_else(complaint);
        line.map_or_else(|| last_line(output), shorten)
    }
}

pub fn last_line(output: &str) -> String {
    shorten(output.lines().rfind(|line| line.contains(char::is_alphanumeric)).unwrap_or_default())
}

pub fn shorten(line: &str) -> String {
    let line = cut::one_line(&inert::for_terminal(line));
    cut::clip(line.trim_matches(['=', ' ']), MAX_LINE_CHARS).into_owned()
}
