//! Who owns Clew's files, and who may read them. A restore from a backup loses both.

#[cfg(unix)]
mod unix;
#[cfg(not(unix))]
mod windows;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clew_hermes_files::home::Home;
use clew_hermes_files::predecessors::evolve;
use clew_hermes_files::private;
use clew_runtime::PLUGIN;
#[cfg(unix)]
use unix as system;
use walkdir::WalkDir;
#[cfg(not(unix))]
use windows as system;

pub use self::system::{is_executable, make_executable, run_as_owner};
use super::program;
use crate::engine::Engine;

/// Clew's data that other users can read.
pub fn exposed(home: &Home) -> Vec<PathBuf> {
    tree(&home.plugin_data_dir(PLUGIN)).filter(|path| system::is_exposed(path)).collect()
}

/// Closes Clew's data, and the guidelines and trajectories in the profile, to other users.
pub fn make_private(engine: &Engine) -> Result<()> {
    let folders = [engine.profile.data_dir()].into_iter().chain(guideline_folders(engine));
    for path in folders.flat_map(|folder| tree(&folder)).filter(|it| system::is_exposed(it)) {
        system::close(&path).with_context(|| format!("cannot change {}", path.display()))?;
    }
    Ok(())
}

/// Costs two looks, unless the profile has just come out of an archive.
pub fn make_private_after_restore(engine: &Engine) {
    let profile = &engine.profile;
    let is_restored =
        system::is_exposed(&profile.data_dir()) || system::is_exposed(profile.store().path());
    if is_restored && let Err(error) = make_private(engine) {
        tracing::warn!("{error:#}");
    }
}

/// The files that Clew writes and that belong to root, in a profile that does not.
pub fn held_by_root(engine: &Engine) -> Vec<PathBuf> {
    let home = engine.profile.home();
    if system::belongs_to_root(&owners_file(home)) {
        return Vec::new();
    }
    let own = [engine.profile.data_dir(), home.plugin_dir(PLUGIN), program(home)];
    let trees = own.into_iter().chain(guideline_folders(engine)).flat_map(|it| tree(&it));
    // An administrator may mean it to be root's, as long as Hermes can read it.
    let config = Some(home.config_file()).filter(|file| !system::is_exposed(file));
    let parents = ["plugin-data", "plugins", "bin"].map(|name| home.root().join(name));
    let all = parents.into_iter().filter(|it| !system::is_exposed(it)).chain(config).chain(trees);
    all.filter(|path| system::belongs_to_root(path)).collect()
}

/// Gives a file of root's to the profile's user.
pub fn give_to_owner(path: &Path, home: &Home) -> Result<()> {
    private::copy_owner(&owners_file(home), path)
        .with_context(|| format!("cannot change the owner of {}", path.display()))
}

/// Whoever runs Hermes owns it. In a container that may be root, in a folder that is a user's.
fn owners_file(home: &Home) -> PathBuf {
    Some(home.state_db()).filter(|file| file.exists()).unwrap_or_else(|| home.root().into())
}

/// One outside the profile, or the profile itself, holds more than Clew's files.
fn guideline_folders(engine: &Engine) -> impl Iterator<Item = PathBuf> {
    let home = engine.profile.home();
    let folders = [evolve::default_root(home), engine.features.guidelines.folder()];
    folders.into_iter().filter(|folder| home.relative(folder).is_some_and(|it| !it.is_empty()))
}

/// Without links, which may lead anywhere.
fn tree(root: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(root).follow_root_links(false).into_iter().flatten();
    entries.filter(|entry| !entry.path_is_symlink()).map(walkdir::DirEntry::into_path)
}
