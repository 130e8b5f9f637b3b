//! What `status` and `doctor` say about guidelines.

use std::path::Path;

use anyhow::Result;
use clew_runtime::{Finding, Status};
use serde_json::{Map, json};

use super::conditions::Conditions;
use super::settings::Mode;
use super::store::{Standing, location};
use super::{Guidelines, NAME};

/// More unreadable files than this are only counted.
const FILES_NAMED: usize = 5;

/// The store's files as they are now.
pub struct Survey {
    pub readable: usize,
    pub problems: Vec<String>,
    /// Of the files that can be read: the fields that are ignored.
    pub ignored: Vec<String>,
}

impl Guidelines {
    pub(super) fn survey(&self) -> Survey {
        let store = self.files();
        let listing = store.list();
        let problems = listing.problems.iter().map(ToString::to_string).collect();
        let mut survey = Survey { readable: 0, problems, ignored: Vec::new() };
        for (path, _) in &listing.files {
            match store.read(path) {
                Ok(entity) => {
                    let problems = Conditions::of(&entity).problems.into_iter();
                    survey.ignored.extend(problems.map(|it| format!("{}: {it}", path.stem())));
                    survey.readable += 1;
                }
                Err(error) => survey.problems.push(error.to_string()),
            }
        }
        survey
    }

    /// Why the settings switch the feature off, if they do.
    pub(super) fn switched_off(&self) -> Option<Finding> {
        let settings = self.settings();
        if settings.mode == Mode::Server {
            let fix = "Unset EVOLVE_MODE, or run `clew config guidelines.mode lite`.";
            return Some(Finding::warning(
                "Guidelines are off: Evolve's mode is `server`, which Clew does not offer.",
                fix,
            ));
        }
        (!settings.enabled).then(|| {
            Finding::warning("Guidelines are off.", "Run `clew config guidelines.enabled true`.")
        })
    }

    pub(super) fn report(&self) -> Result<Status> {
        if let Some(finding) = self.switched_off() {
            // Its own switch needs no warning.
            let findings = self.settings().enabled.then_some(finding).into_iter().collect();
            return Ok(Status { summary: "off".to_owned(), findings, ..Status::default() });
        }
        let Survey { readable, problems, ignored } = self.survey();
        let (counts, unsettled, missing) = self.read_store(|store| {
            Ok((store.counts()?, store.unsettled()?.len(), store.folders()?.missing))
        })?;
        let mut tasks = self.profile.queue().list()?;
        tasks.retain(|task| task.feature == NAME);
        let waiting = tasks.iter().filter(|task| task.kind == super::learn::TASK).count();
        let pending = counts
            .iter()
            .find(|(standing, _)| *standing == Standing::Pending)
            .map_or(0, |(_, count)| *count);
        let root = self.folder();

        let skipped = |problem: &String| {
            Finding::warning(format!("A guideline is skipped: {problem}."), "Mend or remove it.")
        };
        let mut findings: Vec<_> = missing.iter().take(FILES_NAMED).map(missing_folder).collect();
        findings.extend(problems.iter().take(FILES_NAMED).map(skipped));
        findings.extend(ignored.iter().take(FILES_NAMED).map(|problem| {
            let fix = "Change it with `clew guidelines edit`. The guideline works without it.";
            Finding::warning(format!("In the guideline {problem}."), fix)
        }));
        findings.extend(location::unused_copy(self.profile.home(), &self.files()).map(|copy| {
            Finding::warning(
                format!("The guidelines in {} are another profile's.", root.display()),
                format!("To use this profile's own, run `clew config guidelines.dir {copy}`."),
            )
        }));
        if problems.len() > FILES_NAMED {
            let problem =
                format!("{} more guideline files are skipped.", problems.len() - FILES_NAMED);
            findings.push(Finding::warning(problem, "`clew guidelines list` names them all."));
        }
        if unsettled > 0 && missing.is_empty() {
            let problem =
                format!("Changes to guidelines have not reached their files: {unsettled}.");
            findings.push(Finding::warning(
                problem,
                format!("Make {} writable, then run `clew work`.", root.display()),
            ));
        }

        let notes = [
            Some(format!("{readable} in force")),
            (pending > 0).then(|| format!("{pending} to approve")),
            (waiting > 0).then(|| format!("chats to learn from: {waiting}")),
            (!self.settings().learn).then(|| "learning is off".to_owned()),
        ];
        let summary = notes.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let mut by_status: Map<_, _> =
            counts.iter().map(|(it, count)| (it.as_str().to_owned(), json!(count))).collect();
        by_status.insert(Standing::Active.as_str().to_owned(), json!(readable));
        let failing = tasks.iter().filter(|task| task.last_error.is_some()).count();
        let details = json!({"dir": root.to_string_lossy(), "counts": by_status, "chats_waiting": waiting, "tasks_failing": failing});
        Ok(Status { summary, details, findings })
    }
}

fn missing_folder(folder: impl AsRef<Path>) -> Finding {
    let folder = folder.as_ref().display();
    Finding::error(
        format!("The guidelines' folder {folder} is missing, so they are not recalled."),
        format!(
            "Mount or restore it, or name its new place with `clew config guidelines.dir FOLDER`. \
             If you meant to delete them, create it empty: `mkdir -p \"{folder}\"`."
        ),
    )
}
