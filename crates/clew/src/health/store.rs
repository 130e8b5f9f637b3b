//! Whether `clew.db` is whole, and the failures that it records.

use anyhow::Result;
use clew_runtime::{Feature, Finding, Profile, faults};

use super::Health;
use super::repair::{Problem, Repair};
use crate::engine::Engine;

/// Reads the whole file.
pub fn check_file(profile: &Profile) -> Option<Problem> {
    let store = profile.store();
    match store.is_damaged() {
        Ok(false) => None,
        Ok(true) => {
            let problem = format!("{} is damaged.", store.path().display());
            let fix = "Restore it from a backup, or let `clew doctor --fix` move it aside and start anew.";
            Some(Problem::new(Finding::error(problem, fix), Repair::SetStoreAside))
        }
        Err(error) => {
            let problem =
                format!("{} cannot be read: {}", store.path().display(), faults::describe(&error));
            Some(Finding::error(problem, "Check the file's owner, and the disk.").into())
        }
    }
}

pub fn check_records(engine: &Engine, health: &Health) -> Result<Vec<Finding>> {
    let (profile, mut findings) = (&engine.profile, Vec::new());
    if health.today.calls > 0 && health.today.calls >= health.budget.daily_calls {
        let fix = "Work goes on tomorrow, or after `clew config budget.daily_calls NUMBER`.";
        findings.push(Finding::warning("Today's model calls are used up.", fix));
    }
    let mut faults = profile.faults().list()?;
    for task in &health.tasks {
        let is_new = |error: &&String| faults.iter().all(|fault| !error.contains(&fault.message));
        if let Some(error) = task.last_error.as_ref().filter(is_new) {
            let problem = format!("{} {}: {error}", task.feature, task.kind);
            findings.push(Finding::warning(problem, "`clew work` tries again now."));
        }
    }
    for job in engine.features.all().into_iter().flat_map(Feature::jobs) {
        // Its feature reports that.
        if profile.gate().failing(job)?.is_some() {
            faults.retain(|fault| fault.subject != job.task);
        }
    }
    findings.extend(faults.iter().map(|fault| {
        let at = fault.at.to_zoned_datetime(profile.now().time_zone().clone());
        Finding::warning(
            format!("{} failed at {}: {}", fault.subject, at.strftime("%H:%M"), fault.message),
            "Queued work is retried later. Once the cause is fixed, `clew work` retries it now.",
        )
    }));
    findings.extend(profile.store().set_aside().iter().map(|folder| {
        let folder = folder.display();
        Finding::warning(
            format!("A damaged clew.db was moved to {folder}, and Clew began a new one."),
            "Chats and guidelines are not affected. Delete that folder when you no longer want it.",
        )
    }));
    Ok(findings)
}
