//! `doctor`: what `status` finds, and the checks that are too slow for that.

use clew_runtime::{Finding, Profile, faults};
use serde::Serialize;

use super::repair::{Problem, Repair};
use super::{Health, adapter, has_error, indexes, inputs, installation, probe, sorted, store};
use crate::engine::Engine;

#[derive(Serialize)]
pub struct Diagnosis {
    /// No finding is an error.
    pub ok: bool,
    pub findings: Vec<Finding>,
    /// What `--fix` did.
    pub fixed: Vec<String>,
}

pub struct Doctor<'a> {
    engine: &'a Engine,
    fixed: Vec<String>,
    failed: Vec<Finding>,
}

impl<'a> Doctor<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        Self { engine, fixed: Vec::new(), failed: Vec::new() }
    }

    /// Makes every safe repair that is needed. One that fails is a finding, and stops no other.
    pub fn repair(&mut self, rebuild_indexes: impl FnOnce() -> anyhow::Result<()>) {
        let problems = repairable(&self.view()).into_iter();
        let mut repairs: Vec<_> = problems.filter_map(|problem| problem.repair).collect();
        repairs.sort();
        for repair in &repairs {
            self.note(repair.carry_out(self.engine));
        }
        if repairs.iter().any(|repair| matches!(repair, Repair::ClearIndex(_))) {
            self.note(rebuild_indexes().map(|()| "Indexed again.".into()));
        }
    }

    /// Changes nothing in the profile. Inside Hermes there is no need to see if the engine starts.
    pub fn diagnose(self, is_inside_hermes: bool) -> Diagnosis {
        let view = self.view();
        let mut findings = Health::of(&view).findings;
        findings.extend(repairable(&view).into_iter().map(|problem| problem.finding));
        findings.extend(inputs::load_model(&view.profile));
        if !is_inside_hermes {
            findings.extend(probe::check(&view.profile));
        }
        let findings = sorted([self.failed, findings].concat());
        Diagnosis { ok: !has_error(&findings), findings, fixed: self.fixed }
    }

    fn view(&self) -> std::sync::Arc<Engine> {
        Engine::new(Profile::inspect(self.engine.profile.home().clone()))
    }

    fn note(&mut self, outcome: anyhow::Result<String>) {
        match outcome {
            Ok(done) => self.fixed.push(done),
            Err(error) => self.failed.push(Finding::error(
                format!("A repair failed: {}", faults::describe(&error)),
                "Remove that cause, then run `clew doctor --fix` again.",
            )),
        }
    }
}

/// The results of every check that may come with a repair.
fn repairable(view: &Engine) -> Vec<Problem> {
    let profile = &view.profile;
    let mut problems = installation::check(profile);
    problems.extend(installation::check_files(view));
    problems.extend(adapter::check(profile.home()).into_iter().chain(store::check_file(profile)));
    problems.extend(indexes::check(profile));
    problems
}
