//! The project that a search is limited to, and the one that it prefers.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, bail};
use clew_conversation::Session;
use clew_hermes_files::project;
use clew_text::cut;

use super::files::resolve;

const MOST_NAMES_LISTED: usize = 12;

/// As the index labels it.
pub fn of(session: &Session) -> Option<String> {
    Some(project::of(session)?.to_string_lossy().replace('\n', " "))
}

pub fn of_folder(folder: &Path) -> Option<String> {
    of(&Session { cwd: Some(folder.to_str()?.into()), ..Session::default() })
}

/// Those of the `known` projects that have this name, or that hold this path as seen from `folder`.
pub fn named(
    name: &str,
    folder: Option<&Path>,
    known: &BTreeSet<String>,
) -> Result<BTreeSet<String>> {
    let name = name.trim();
    let wanted = name.to_lowercase();
    let has_name = |project: &&String| Path::new(&project.to_lowercase()).ends_with(&wanted);
    let mut found: BTreeSet<_> = known.iter().filter(has_name).cloned().collect();
    if found.is_empty() && name.contains(['/', '\\', '.', '~']) {
        found.extend(of_folder(&resolve(name, folder)).filter(|project| known.contains(project)));
    }
    if !found.is_empty() {
        return Ok(found);
    }
    let name = cut::clip(name, 60);
    let names = known.iter().filter_map(|project| Path::new(project).file_name()?.to_str());
    let names: BTreeSet<_> = names.map(|name| cut::clip(name, 40)).collect();
    if names.is_empty() {
        bail!("no chat is in the project {name:?}, or in any other: leave the project out");
    }
    let more = if names.len() > MOST_NAMES_LISTED { ", …" } else { "" };
    let names = Vec::from_iter(names.into_iter().take(MOST_NAMES_LISTED)).join(", ");
    bail!("no chat is in the project {name:?}: give its folder, or one of {names}{more}")
}
