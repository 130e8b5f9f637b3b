//! How Clew is doing: what `status`, `doctor` and the dashboard's overview show.

mod adapter;
mod doctor;
mod features;
mod indexes;
mod inputs;
mod installation;
mod model;
mod overall;
mod probe;
mod repair;
mod sources;
mod store;
#[cfg(test)]
mod tests;

use anyhow::Result;
use clew_history::Outside;
use clew_runtime::gate::usage::{self, Injected, Spend};
use clew_runtime::queue::Queued;
use clew_runtime::settings::ModelSettings;
use clew_runtime::{Finding, Profile, Severity, Status, faults};
pub use doctor::{Diagnosis, Doctor};
pub use features::{FeatureHealth, FeatureState};
use overall::Overall;
use serde::Serialize;

use crate::engine::{Engine, Saved};
use crate::{VERSION, setup};

/// How far back usage is reported.
const USAGE_DAYS: u32 = 14;

#[derive(Default, Serialize)]
pub struct Health {
    pub version: &'static str,
    pub profile: String,
    pub overall: Overall,
    pub features: Vec<FeatureHealth>,
    pub adapter: Status,
    pub budget: Budget,
    pub today: Today,
    pub usage: Vec<Spend>,
    pub injected: Vec<Injected>,
    pub saved: Vec<Saved>,
    pub tasks: Vec<Queued>,
    /// The findings of every part, worst first.
    pub findings: Vec<Finding>,
}

#[derive(Default, Serialize)]
pub struct Budget {
    pub daily_calls: u32,
    pub daily_tokens: u32,
}

#[derive(Default, Serialize)]
pub struct Today {
    pub day: String,
    pub calls: u32,
    pub tokens: i64,
    pub injected_tokens: i64,
    pub saved_tokens: i64,
}

impl Health {
    /// Never fails: what cannot be read is a finding.
    pub fn of(engine: &Engine) -> Self {
        let profile = &*engine.profile;
        let caps = profile.settings::<ModelSettings>();
        let mut health = Self {
            version: VERSION,
            profile: profile.home().profile_name().to_owned(),
            budget: Budget { daily_calls: caps.daily_calls, daily_tokens: caps.daily_tokens },
            adapter: adapter::status(profile.home()),
            ..Self::default()
        };
        let problems =
            installation::check(profile).into_iter().chain(adapter::check(profile.home()));
        let mut findings: Vec<_> = problems.map(|problem| problem.finding).collect();
        findings.extend(health.adapter.findings.iter().cloned().chain(engine.settings().1));
        findings.extend(inputs::check(profile).chain(profile.owner_findings()));
        findings.extend(sources::check(profile));
        let store = health.read_store(engine).and_then(|()| store::check_records(engine, &health));
        let conditions = features::Conditions {
            store_opens: store.is_ok(),
            engine_is_down: has_error(&health.adapter.findings),
        };
        findings.extend(store.unwrap_or_else(|error| {
            let fix = "Clew records nothing until this is fixed. `clew doctor` checks the store.";
            vec![Finding::error(faults::describe(&error), fix)]
        }));
        for feature in engine.features.all() {
            let (feature, found) = FeatureHealth::of(engine, feature, conditions);
            health.features.push(feature);
            findings.extend(found);
        }
        let findings = sorted(findings);
        Self { overall: Overall::of(&health.features, &findings), findings, ..health }
    }

    fn read_store(&mut self, engine: &Engine) -> Result<()> {
        let profile = &*engine.profile;
        let day = usage::today(profile);
        self.usage = usage::spend(profile, USAGE_DAYS)?;
        self.injected = usage::injected(profile, USAGE_DAYS)?;
        self.saved = engine.savings(USAGE_DAYS)?;
        self.tasks = profile.queue().list()?;
        let spent = || self.usage.iter().filter(|spend| spend.day == day);
        self.today = Today {
            calls: spent().map(|spend| spend.calls).sum(),
            tokens: spent().map(|spend| spend.input_tokens + spend.output_tokens).sum(),
            injected_tokens: self
                .injected
                .iter()
                .filter(|added| added.day == day)
                .map(|added| added.tokens)
                .sum(),
            saved_tokens: self.saved.iter().filter(|it| it.day == day).map(|it| it.tokens).sum(),
            day,
        };
        Ok(())
    }
}

/// Whether Clew serves other agents alone, so that nothing of Hermes' is expected.
fn is_without_hermes(profile: &Profile) -> bool {
    Outside::of(profile).exists() && !setup::has_hermes(profile.home())
}

fn has_error(findings: &[Finding]) -> bool {
    findings.iter().any(|finding| finding.severity == Severity::Error)
}

/// The worst first, and without repeats.
fn sorted(mut findings: Vec<Finding>) -> Vec<Finding> {
    let mut seen = std::collections::HashSet::new();
    findings.retain(|finding| seen.insert(finding.problem.clone()));
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    findings
}
