//! What the adapter wrote to `adapter.json`: the things that a dead engine could not record.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use clew_hermes_files::home::Home;
use clew_hermes_files::text_file;
use clew_runtime::{Finding, PLUGIN, Status};
use clew_text::{cut, secrets};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::repair::{Problem, Repair};
use crate::VERSION;
use crate::setup::program;

const MAX_BYTES: usize = 1 << 20;
const HOUR: i64 = 60 * 60;

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
struct Report {
    versions: Option<Versions>,
    fault: Option<Fault>,
    late_turn: Option<LateTurn>,
    /// What is lost, and why.
    fallbacks: BTreeMap<String, String>,
}

#[derive(Deserialize, Serialize)]
struct Versions {
    plugin: String,
    engine: String,
    hermes: Option<String>,
    python: String,
}

#[derive(Deserialize, Serialize)]
struct Fault {
    problem: String,
    fix: String,
    at: i64,
    /// An engine has started since.
    recovered: bool,
}

#[derive(Deserialize, Serialize)]
struct LateTurn {
    at: i64,
    deadline_ms: u64,
}

/// How Clew has fared inside Hermes.
pub fn status(home: &Home) -> Status {
    let Ok(mut report) = read(home) else {
        return Status { summary: "unknown".into(), ..Status::default() };
    };
    // `setup` and `doctor --fix` may have removed the cause.
    let installed = program(home).metadata().and_then(|it| it.modified()).ok();
    let installed = installed.and_then(|at| Timestamp::try_from(at).ok()).unwrap_or_default();
    report.fault.take_if(|fault| fault.at < installed.as_second());
    report.status(Timestamp::now().as_second())
}

pub fn check(home: &Home) -> Option<Problem> {
    let (file, cause) = (file(home), read(home).err()?);
    let problem = format!("{} is unreadable: {cause}", file.display());
    let fix = "`clew doctor --fix` deletes it, and Hermes writes a new one.";
    Some(Problem::new(Finding::warning(problem, fix), Repair::DeleteReport(file)))
}

fn file(home: &Home) -> PathBuf {
    home.plugin_data_dir(PLUGIN).join("adapter.json")
}

fn read(home: &Home) -> io::Result<Report> {
    let text = text_file::read_if_present(&file(home), MAX_BYTES)?;
    Ok(text.map(|text| serde_json::from_str(&text)).transpose()?.unwrap_or_default())
}

impl Report {
    fn status(self, now: i64) -> Status {
        let summary = match (&self.fault, &self.versions) {
            (Some(Fault { recovered: false, .. }), _) => "the engine is down".into(),
            (_, Some(Versions { hermes: Some(version), .. })) => {
                format!("used by Hermes {version}")
            }
            (_, Some(_)) => "used by Hermes".into(),
            (_, None) => "not used by Hermes yet".into(),
        };
        let findings = [self.fault(now), self.late_turn(now), self.mismatch()];
        let fallbacks = self.fallbacks.iter().map(|(loss, cause)| {
            let problem = format!("{loss}, because this Hermes has changed ({}).", tidy(cause));
            Finding::warning(problem, "Update Clew.")
        });
        let findings = findings.into_iter().flatten().chain(fallbacks).collect();
        Status { summary, details: json!(self), findings }
    }

    fn fault(&self, now: i64) -> Option<Finding> {
        let fault = self.fault.as_ref()?;
        let age = now.saturating_sub(fault.at);
        let problem = format!("{} ({}).", tidy(&fault.problem), ago(age));
        if !fault.recovered {
            return Some(Finding::error(problem, &fault.fix));
        }
        (age < 24 * HOUR).then(|| Finding::warning(problem, "It has started again since."))
    }

    fn late_turn(&self, now: i64) -> Option<Finding> {
        let LateTurn { at, deadline_ms } = self.late_turn.as_ref()?;
        let age = now.saturating_sub(*at);
        let problem = format!(
            "A turn went on without Clew, which took over {deadline_ms} ms ({}).",
            ago(age)
        );
        let fix = "If this is frequent, raise CLEW_TURN_DEADLINE_MS in Hermes' .env.";
        (age < HOUR).then(|| Finding::warning(problem, fix))
    }

    fn mismatch(&self) -> Option<Finding> {
        let engine = &self.versions.as_ref()?.engine;
        let problem = format!("Hermes last ran engine {engine}, and this program is {VERSION}.");
        let fix =
            "Restart Hermes. If this stays, run `clew setup` with the newer of the two first.";
        (engine != VERSION).then(|| Finding::warning(problem, fix))
    }
}

/// The text may quote a crashed process.
fn tidy(text: &str) -> String {
    cut::one_line(&secrets::mask(text))
}

fn ago(seconds: i64) -> String {
    match seconds {
        ..60 => "just now".into(),
        60..HOUR => format!("{} min ago", seconds / 60),
        _ => format!("{} h ago", seconds / HOUR),
    }
}

#[cfg(test)]
mod tests {
    use clew_runtime::Severity;
    use serde_json::Value;

    use super::*;

    fn severities(report: &Value, now: i64) -> Vec<Severity> {
        let status = Report::deserialize(report).unwrap().status(now);
        status.findings.iter().map(|finding| finding.severity).collect()
    }

    #[test]
    fn a_fault_stands_until_an_engine_starts_and_then_fades() {
        let fault = |recovered| json!({"fault": {"problem": "killed", "fix": "wait", "at": 0, "recovered": recovered}});

        assert_eq!(severities(&fault(false), 100 * HOUR), [Severity::Error]);
        assert_eq!(severities(&fault(true), HOUR), [Severity::Warning]);
        assert_eq!(severities(&fault(true), 100 * HOUR), []);
    }

    #[test]
    fn an_engine_of_another_version_is_named() {
        let used =
            |engine| json!({"versions": {"plugin": VERSION, "engine": engine, "python": "3"}});

        assert_eq!(severities(&used("0.0.1"), 0), [Severity::Warning]);
        assert_eq!(severities(&used(VERSION), 0), []);
    }
}
