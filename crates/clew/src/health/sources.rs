//! Whether other agents' chats can be read.

use clew_history::{Outside, SourceStatus};
use clew_runtime::{Finding, Profile, faults};

pub fn check(profile: &Profile) -> Vec<Finding> {
    let outside = Outside::of(profile);
    let mut findings = match outside.list() {
        Ok(sources) => sources.iter().filter_map(check_one).collect(),
        Err(error) => vec![Finding::error(
            format!("Other agents' chats cannot be read: {}", faults::describe(&error)),
            "Check the file's owner, and the disk. `clew sources list` sets a damaged copy aside.",
        )],
    };
    findings.extend(outside.store().set_aside().iter().map(|folder| {
        Finding::warning(
            format!("A damaged copy of other agents' chats was moved to {}.", folder.display()),
            "Restore it from a backup, or add the sources again. Then delete that folder.",
        )
    }));
    findings
}

fn check_one(source: &SourceStatus) -> Option<Finding> {
    let (kind, name) = (source.kind, source.kind.name());
    if source.missing {
        return Some(Finding::warning(
            format!("{kind}'s folder {} is missing or empty.", source.path.display()),
            format!("Its chats stay in Clew until `clew sources remove {name}`."),
        ));
    }
    let first = source.problems.first()?;
    Some(Finding::warning(
        format!("Not all of {} was read: {}.", first.path.display(), first.problem),
        "The rest is searched. `clew sources list` names every such file.",
    ))
}
