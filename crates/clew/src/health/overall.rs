//! Clew's health in one line.

use clew_runtime::{Finding, Severity};
use serde::Serialize;

use super::{FeatureHealth, FeatureState};

#[derive(Default, Serialize)]
pub struct Overall {
    /// That of the worst finding, if there is one.
    pub severity: Option<Severity>,
    pub summary: String,
}

impl Overall {
    pub(super) fn of(features: &[FeatureHealth], findings: &[Finding]) -> Self {
        let named = |state| {
            let chosen = features.iter().filter(|it| it.state == state);
            chosen.map(|it| it.name).collect::<Vec<_>>().join(", ")
        };
        let (failing, off) = (named(FeatureState::Failing), named(FeatureState::Off));
        let worst = findings.iter().map(|finding| finding.severity).max();
        let severity = if failing.is_empty() { worst } else { Some(Severity::Error) };
        let mut summary = match (severity, findings.len()) {
            _ if !failing.is_empty() => format!("Not working: {failing}."),
            (None, _) => "Nothing is wrong.".into(),
            (_, 1) => "One thing needs attention.".into(),
            (_, count) => format!("{count} things need attention."),
        };
        if !off.is_empty() {
            summary += &format!(" Switched off: {off}.");
        }
        Self { severity, summary }
    }
}
