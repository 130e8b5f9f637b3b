//! `clew status` and `clew doctor`. Lines are short and hold no table, so that they read well in a messenger.

use clew_hermes_files::home::Home;
use clew_runtime::{Finding, Profile, Severity};
use serde_json::json;

use super::{Output, style};
use crate::engine::Engine;
use crate::health::{self, Health, State};

/// More would not fit one screen.
const FINDINGS_SHOWN: usize = 4;

pub fn status(engine: &Engine) -> Output {
    let health = Health::of(engine);
    let mut lines =
        vec![style::bold(format!("Clew {}, profile {}", health.version, health.profile))];
    lines.extend(health.features.iter().map(|feature| {
        let mark = match feature.state {
            State::On => style::good("✓"),
            State::Failing => style::bad("✗"),
            State::Off | State::StandingDown => style::dim("–"),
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
        format!("  {}: {}, {tokens} tokens{failed}", spend.job, style::count(spend.calls, "call"))
    }));
    lines.push(format!("Added to chats today: about {} tokens", today.injected_tokens));
    if !health.tasks.is_empty() {
        lines.push(format!("Waiting: {}", style::count(health.tasks.len(), "task")));
    }
    lines.extend(health.findings.iter().take(FINDINGS_SHOWN).map(explained));
    if health.findings.len() > FINDINGS_SHOWN {
        lines.push(format!("`clew doctor` shows {} more.", health.findings.len() - FINDINGS_SHOWN));
    }
    Output::new(&health, lines.join("\n"))
}

pub fn doctor(home: &Home) -> Output {
    let engine = Engine::new(Profile::inspect(home.clone()));
    let health = Health::of(&engine);
    let mut findings = [health.findings, health::thorough_checks(&engine.profile)].concat();
    health::rank(&mut findings);
    let errors = findings.iter().filter(|finding| finding.severity == Severity::Error).count();
    let verdict = match findings.len() {
        0 => style::good("Nothing is wrong."),
        all => {
            format!("{}, {}.", style::count(errors, "error"), style::count(all - errors, "warning"))
        }
    };
    let heading = style::bold(format!("Clew {} in {}", health.version, home.root().display()));
    let lines: Vec<_> =
        [heading].into_iter().chain(findings.iter().map(explained)).chain([verdict]).collect();
    Output::new(json!({"ok": errors == 0, "findings": findings}), lines.join("\n"))
        .failing_if(errors > 0)
}

pub fn explained(finding: &Finding) -> String {
    let mark = match finding.severity {
        Severity::Warning => style::marked("!"),
        Severity::Error => style::bad("✗"),
    };
    format!("{mark} {}\n  {}", finding.problem, style::dim(&finding.fix))
}
