//! The state of each feature.

use clew_runtime::{Feature, Finding, Status, faults};
use serde::Serialize;
use serde_json::Value;

use super::model::check_calls;
use super::{has_error, is_without_hermes};
use crate::engine::Engine;

#[derive(Serialize)]
pub struct FeatureHealth {
    pub name: &'static str,
    /// Its own setting. It may be idle all the same.
    pub enabled: bool,
    pub state: FeatureState,
    pub summary: String,
    /// The names under which its model calls are counted.
    pub jobs: Vec<&'static str>,
    pub details: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FeatureState {
    On,
    Off,
    StandingDown,
    Failing,
}

/// What every feature depends on. A fault in it is reported once, not for each of them.
#[derive(Clone, Copy)]
pub(super) struct Conditions {
    pub store_opens: bool,
    pub engine_is_down: bool,
}

impl FeatureHealth {
    pub(super) fn of(
        engine: &Engine,
        feature: &dyn Feature,
        Conditions { store_opens, engine_is_down }: Conditions,
    ) -> (Self, Vec<Finding>) {
        let name = feature.name();
        let status = feature.status();
        let works = store_opens && !engine_is_down && status.is_ok();
        let Status { mut summary, details, mut findings } = status.unwrap_or_else(|error| {
            let finding = Finding::error(
                format!("{name}: {}", faults::describe(&error)),
                "Fix that, then run `clew doctor` to check.",
            );
            let is_its_own = store_opens && !error.is::<clew_history::Error>();
            let findings = is_its_own.then_some(finding).into_iter().collect();
            Status { summary: "cannot be read".into(), findings, details: Value::Null }
        });
        let (state, summary) = match engine.rival(feature) {
            _ if !feature.enabled() => (FeatureState::Off, "off".into()),
            Some(rival) => {
                let problem = format!("{name} stands down while {} is enabled.", rival.plugin);
                findings.push(Finding::warning(problem, "Run `clew setup` to switch over."));
                (FeatureState::StandingDown, format!("standing down for {}", rival.plugin))
            }
            None if !engine.is_active(feature) => {
                (FeatureState::Off, "off while the plugin is disabled".into())
            }
            None if name != engine.features.search.name() && is_without_hermes(&engine.profile) => {
                return (Self::unused(name, details), Vec::new());
            }
            None => {
                for job in feature.jobs() {
                    if let Some(finding) = check_calls(&engine.profile, name, job) {
                        summary += "; its model calls fail";
                        findings.push(finding);
                    }
                }
                let is_well = works && !has_error(&findings);
                (if is_well { FeatureState::On } else { FeatureState::Failing }, summary)
            }
        };
        let jobs = feature.jobs().iter().map(|job| job.task).collect();
        (Self { name, enabled: feature.enabled(), state, summary, jobs, details }, findings)
    }

    fn unused(name: &'static str, details: Value) -> Self {
        let summary = "needs Hermes".into();
        Self { name, enabled: true, state: FeatureState::Off, summary, jobs: Vec::new(), details }
    }
}
