//! How Clew is doing: what `status`, `doctor` and the dashboard's overview show.

use anyhow::Result;
use clew_hermes_files::home::Home;
use clew_retrieval::{Embedder, ModelSource};
use clew_runtime::gate::usage::{self, Injected, Spend};
use clew_runtime::queue::Queued;
use clew_runtime::settings::{GeneralSettings, ModelSettings};
use clew_runtime::{Feature, Finding, Profile, Severity, Status, faults};
use serde::Serialize;
use serde_json::Value;

use crate::engine::Engine;
use crate::serve::report::adapter_status;
use crate::{VERSION, setup};

/// How far back usage is reported.
const USAGE_DAYS: u32 = 14;

#[derive(Default, Serialize)]
pub struct Health {
    pub version: &'static str,
    pub profile: String,
    pub features: Vec<FeatureHealth>,
    pub adapter: Status,
    pub budget: Budget,
    pub today: Today,
    pub usage: Vec<Spend>,
    pub injected: Vec<Injected>,
    pub tasks: Vec<Queued>,
    /// The findings of every part, worst first.
    pub findings: Vec<Finding>,
}

#[derive(Serialize)]
pub struct FeatureHealth {
    pub name: &'static str,
    pub state: FeatureState,
    pub summary: String,
    /// The names under which its model calls are counted.
    pub jobs: Vec<&'static str>,
    pub details: Value,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FeatureState {
    On,
    Off,
    StandingDown,
    Failing,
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
}

/// What `doctor` finds: the findings of [`Health`], and those of slower checks.
#[derive(Serialize)]
pub struct Diagnosis {
    /// No finding is an error.
    pub ok: bool,
    pub findings: Vec<Finding>,
}

impl Diagnosis {
    /// Changes nothing in the profile.
    pub fn of(home: &Home) -> Self {
        let engine = Engine::new(Profile::inspect(home.clone()));
        let mut findings = [Health::of(&engine).findings, slow_checks(&engine.profile)].concat();
        sort_findings(&mut findings);
        Self { ok: findings.iter().all(|finding| finding.severity != Severity::Error), findings }
    }
}

impl Health {
    /// Never fails: what cannot be read is a finding.
    pub fn of(engine: &Engine) -> Self {
        let profile = &*engine.profile;
        let caps = profile.settings::<ModelSettings>();
        let adapter = adapter_status(profile.home());
        let mut health = Self {
            version: VERSION,
            profile: profile.home().profile_name().to_owned(),
            budget: Budget { daily_calls: caps.daily_calls, daily_tokens: caps.daily_tokens },
            findings: [setup::findings(profile), adapter.findings.clone(), engine.settings().1]
                .concat(),
            adapter,
            ..Self::default()
        };
        health.findings.extend(history_finding(profile).into_iter().chain(model_finding(profile)));
        health.findings.extend(profile.owner_findings());
        let store = health.read_store(profile);
        if let Err(error) = &store {
            health.findings.push(Finding::error(
                faults::describe(error),
                "Clew records nothing until this is fixed. `clew doctor` checks the store.",
            ));
        }
        for feature in engine.features.all() {
            health.add_feature(engine, feature, store.is_ok());
        }
        sort_findings(&mut health.findings);
        health
    }

    fn add_feature(&mut self, engine: &Engine, feature: &dyn Feature, store_opens: bool) {
        let name = feature.name();
        let status = feature.status();
        let is_readable = store_opens && status.is_ok();
        let status = status.unwrap_or_else(|error| {
            let finding = Finding::error(
                format!("{name}: {}", faults::describe(&error)),
                "Fix that, then run `clew doctor` to check.",
            );
            // A fault of either database is reported once, not for each feature.
            let is_its_own = store_opens && !error.is::<clew_history::Error>();
            let findings = is_its_own.then_some(finding).into_iter().collect();
            Status { summary: "cannot be read".into(), findings, details: Value::Null }
        });
        let fails = !is_readable
            || status.findings.iter().any(|finding| finding.severity == Severity::Error);
        let (state, summary) = match engine.rival(feature) {
            _ if !feature.enabled() => (FeatureState::Off, "off".into()),
            Some(rival) => {
                let problem = format!("{name} stands down while {} is enabled.", rival.plugin);
                self.findings.push(Finding::warning(problem, "Run `clew setup` to switch over."));
                (FeatureState::StandingDown, format!("standing down for {}", rival.plugin))
            }
            None if !engine.is_active(feature) => {
                (FeatureState::Off, "off while the plugin is disabled".into())
            }
            None => (if fails { FeatureState::Failing } else { FeatureState::On }, status.summary),
        };
        self.findings.extend(status.findings);
        let jobs = feature.jobs().iter().map(|job| job.task).collect();
        self.features.push(FeatureHealth { name, state, summary, jobs, details: status.details });
    }

    fn read_store(&mut self, profile: &Profile) -> Result<()> {
        let day = usage::today(profile);
        self.usage = usage::spend(profile, USAGE_DAYS)?;
        self.injected = usage::injected(profile, USAGE_DAYS)?;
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
            day,
        };
        if self.today.calls > 0 && self.today.calls >= self.budget.daily_calls {
            let fix = "Work goes on tomorrow, or after `clew config budget.daily_calls NUMBER`.";
            self.findings.push(Finding::warning("Today's model calls are used up.", fix));
        }
        let faults = profile.faults().list()?;
        for task in &self.tasks {
            let is_new =
                |error: &&String| faults.iter().all(|fault| !error.contains(&fault.message));
            if let Some(error) = task.last_error.as_ref().filter(is_new) {
                let problem = format!("{} {}: {error}", task.feature, task.kind);
                self.findings.push(Finding::warning(problem, "`clew work` tries again now."));
            }
        }
        self.findings.extend(faults.iter().map(|fault| {
            let at = fault.at.to_zoned_datetime(profile.now().time_zone().clone());
            let problem =
                format!("{} failed at {}: {}", fault.subject, at.strftime("%H:%M"), fault.message);
            Finding::warning(
                problem,
                "Queued work is retried later. Once the cause is fixed, `clew work` retries it now.",
            )
        }));
        self.findings.extend(profile.store().set_aside().iter().map(|folder| {
let folder = folder.display();
Finding::warning(format!("A damaged clew.db was moved to {folder}, and Clew began a new one."), "Chats and guidelines are not affected. Delete that folder when you no longer want it.")
        }));
        Ok(())
    }
}

/// Puts the worst first, and drops repeats.
fn sort_findings(findings: &mut Vec<Finding>) {
    let mut seen = std::collections::HashSet::new();
    findings.retain(|finding| seen.insert(finding.problem.clone()));
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
}

/// The checks that are too slow for `status`.
fn slow_checks(profile: &Profile) -> Vec<Finding> {
    let store = match profile.store().is_damaged() {
        Ok(false) => None,
        Ok(true) => Some(format!("{} is damaged.", profile.store().path().display())),
        Err(error) => Some(faults::describe(&error)),
    };
    let store = store.map(|problem| {
        let fix = "When Clew next reads the damaged part, it moves clew.db aside and starts anew.";
        Finding::error(problem, fix)
    });
    let settings = profile.settings::<GeneralSettings>();
    let files = ModelSource::parse(&settings.embedding_model)
        .ok()
        .filter(|_| settings.embeddings)
        .and_then(|source| source.locate());
    let model = files.and_then(|files| Embedder::load(&files).err());
    let model = model.map(|error| {
        Finding::warning(error.to_string(), "Run `clew setup` to fetch the model again.")
    });
    store.into_iter().chain(model).collect()
}

fn history_finding(profile: &Profile) -> Option<Finding> {
    let error = profile.state().recent_sessions(1).err()?;
    let finding = if error.is_no_history() { Finding::warning } else { Finding::error };
    Some(finding(format!("{} {}.", error.path.display(), error.problem), error.problem.fix()))
}

fn model_finding(profile: &Profile) -> Option<Finding> {
    let settings = profile.settings::<GeneralSettings>();
    let model = settings.embeddings.then_some(&settings.embedding_model)?;
    let problem = match ModelSource::parse(model) {
        Ok(source) if source.locate().is_some() => return None,
        Ok(_) => {
            format!("The embedding model {model} is not here, so Clew matches by words alone.")
        }
        Err(error) => format!("embedding_model: {error}"),
    };
    Some(Finding::warning(
        problem,
        "Run `clew setup` while online, or `clew config embeddings false`.",
    ))
}

#[cfg(test)]
mod tests {
    use clew_runtime::fixtures::Scratch;

    use super::*;
    use crate::cli::chat;
    use crate::cli::grammar::slash::split;

    #[test]
    fn a_damaged_history_is_reported_once_and_fails_search() {
        let scratch = Scratch::new();
        scratch.write("state.db", "not a database");

        let health = Health::of(&Engine::new(scratch.profile.clone()));

        let naming = health.findings.iter().filter(|finding| finding.problem.contains("state.db"));
        assert_eq!(naming.count(), 1);
        let search = health.features.iter().find(|feature| feature.name == "search").unwrap();
        assert!(matches!(search.state, FeatureState::Failing));
    }

    #[test]
    fn before_the_first_chat_search_says_why_it_is_empty_and_status_guesses_nothing() {
        let scratch = Scratch::new();
        let engine = Engine::new(scratch.profile.clone());

        let found = chat::query(&engine, &split("search dentist")).unwrap();

        assert!(found["notes"].to_string().contains("state.db does not exist"), "{found}");
        assert!(Health::of(&engine).features.iter().all(|it| !it.summary.contains("unknown")));
    }

    #[test]
    fn as_the_memory_provider_alone_only_guidelines_are_on() {
        let scratch = Scratch::new();
        scratch.write("config.yaml", "memory: {provider: clew}");

        let mut features = Health::of(&Engine::new(scratch.profile.clone())).features;

        features.retain(|feature| !matches!(feature.state, FeatureState::Off));
        assert_eq!(Vec::from_iter(features.iter().map(|feature| feature.name)), ["guidelines"]);
    }
}
