//! Puts Clew into a Hermes profile, and takes it out again.

mod files;
mod hermes;
mod install;
mod record;
mod switching;
mod uninstall;

use anyhow::Result;
use clew_hermes_files::config::{self, Config};
use clew_hermes_files::home::Home;
use clew_runtime::{Finding, PLUGIN, Profile};
pub use files::program;
pub use hermes::find_hermes;
pub use install::{InstallPlan, Installed, Takeover};
pub use uninstall::{UninstallPlan, Uninstalled};

use crate::VERSION;

const ENABLED: [&str; 2] = ["plugins", "enabled"];

pub fn is_installed(home: &Home) -> bool {
    files::installed_version(home).is_some()
}

/// What is wrong with the installation.
pub fn findings(profile: &Profile) -> Vec<Finding> {
    let (home, sources) = (profile.home(), profile.sources());
    let installed = files::installed_version(home);
    let finding = match &installed {
        None => {
            Some(Finding::warning("Clew is not installed in this profile.", "Run `clew setup`."))
        }
        Some(_) if !sources.config.enables_plugin(PLUGIN) && sources.config_error.is_none() => {
            Some(Finding::warning(
                "The plugin is not enabled.",
                "Run `clew setup`, then restart Hermes.",
            ))
        }
        Some(version) if version != VERSION => Some(Finding::warning(
            format!("The plugin is version {version}, and this program is {VERSION}."),
            "Run `clew setup` with the newer of the two, then restart Hermes.",
        )),
        Some(_) => None,
    };
    finding.into_iter().chain(switching::titling_left_off(home, &sources.config)).collect()
}

/// Adds a plugin to `plugins.<list>`, or takes it off.
fn set_listed(home: &Home, list: &str, plugin: &str, listed: bool) -> Result<()> {
    let (path, config) = (["plugins", list], Config::load(home)?);
    let mut names = config.list(&path);
    let is_list = config.get(&path).is_some_and(|names| names.is_array());
    match (listed, names.iter().any(|name| name == plugin)) {
        (false, false) => return Ok(()),
        (true, true) if is_list => return Ok(()),
        (true, true) => {}
        (true, false) => names.push(plugin.to_owned()),
        (false, true) => names.retain(|name| name != plugin),
    }
    Ok(config::set(home, &path, &names.into())?)
}
