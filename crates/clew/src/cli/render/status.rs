//! Health, findings and the task queue.

use clew_hermes_files::home::Home;
use clew_runtime::{Finding, Severity};

use super::join_lines;
use super::style::{bad, bold, count, dim, good, highlight};
use crate::VERSION;
use crate::cli::run::work::WorkReport;
use crate::health::{Diagnosis, FeatureState, Health};

/// More would not fit one screen.
const FINDINGS_SHOWN: usize = 4;

pub fn health(health: &Health) -> String {
    let mut lines = vec![bold(format!("Clew {}, profile {}", health.version, health.profile))];
    lines.extend(health.features.iter().map(|feature| {
        let mark = match feature.state {
            FeatureState::On => good("✓"),
            FeatureState::Failing => bad("✗"),
            FeatureState::Off | FeatureState::StandingDown => dim("–"),
        };
        format!("{mark} {}: {}", feature.name, feature.summary)
    }));
    let (today, budget) = (&health.today, &health.budget);
    lines.push(format!(
        "Model today: {} of {} calls, {} of {} tokens",
        today.calls, budget.daily_calls, today.tokens, budget.daily_tokens
    ));
    lines.extend(health.usage.iter().filter(|spend| spend.day == today.day).map(|spend| {
        let failed =
            if spend.failures > 0 { format!(", {} failed", spend.failures) } else { String::new() };
        let tokens = spend.input_tokens + spend.output_tokens;
        format!("  {}: {}, {tokens} tokens{failed}", spend.job, count(spend.calls, "call"))
    }));
    lines.push(format!("Added to chats today: about {} tokens", today.injected_tokens));
    if today.saved_tokens > 0 {
        lines.push(format!("Saved by the compact list today: about {} tokens", today.saved_tokens));
    }
    if !health.tasks.is_empty() {
        let tasks = count(health.tasks.len(), "background task");
        lines.push(format!("Waiting: {tasks}, for a running Hermes or `clew work`"));
    }
    lines.extend(health.findings.iter().take(FINDINGS_SHOWN).map(finding));
    if health.findings.len() > FINDINGS_SHOWN {
        lines.push(format!("`clew doctor` shows {} more.", health.findings.len() - FINDINGS_SHOWN));
    }
    lines.join("\n")
}

pub fn diagnosis(Diagnosis { findings, fixed, .. }: &Diagnosis, home: &Home) -> String {
    let errors = findings.iter().filter(|finding| finding.severity == Severity::Error).count();
    let verdict = match findings.len() {
        0 => good("Nothing is wrong."),
        all => {
            format!("{}, {}.", count(errors, "error"), count(all - errors, "warning"))
        }
    };
    let heading = bold(format!("Clew {VERSION} in {}", home.root().display()));
    let fixed = fixed.iter().map(|done| format!("{} {done}", good("✓")));
    join_lines(
        [heading].into_iter().chain(fixed).chain(findings.iter().map(finding)).chain([verdict]),
    )
}

pub fn finding(finding: &Finding) -> String {
    let mark = match finding.severity {
        Severity::Warning => highlight("!"),
        Severity::Error => bad("✗"),
    };
    format!("{mark} {}\n  {}", finding.problem, dim(&finding.fix))
}

pub fn work(WorkReport { done, waiting, errors }: &WorkReport) -> String {
    let summary = format!("{} done, {waiting} waiting.", count(done, "task"));
    join_lines(errors.iter().map(bad).chain([summary]))
}
