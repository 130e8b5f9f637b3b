//! Puts Clew into a Hermes profile, and takes it out again.

mod files;
mod hermes;
mod install;
mod record;
mod switching;
#[cfg(test)]
mod tests;
mod uninstall;

use std::io::{self, Write};

use anyhow::{Result, bail};
use clew_hermes_files::config::{self, Config};
use clew_hermes_files::home::Home;
use clew_runtime::{Finding, PLUGIN, Profile};
pub use hermes::find_hermes;
pub use install::Install;
pub use uninstall::Uninstall;

use crate::VERSION;
use crate::cli::Usage;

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

/// Asks at the terminal. Enter means yes.
fn confirm(question: &str) -> Result<bool> {
    write!(io::stderr(), "{question} [Y/n] ")?;
    let mut answer = String::new();
    if io::stdin().read_line(&mut answer)? == 0 {
        writeln!(io::stderr())?;
        bail!(Usage(
            "Nobody answered, so nothing was changed. Pass --yes to go ahead unasked.".into()
        ));
    }
    Ok(matches!(answer.trim().to_lowercase().as_str(), "" | "y" | "yes"))
}

/// Adds a plugin to `plugins.<list>`, or takes it off. Returns whether that was a change.
fn set_listed(home: &Home, list: &str, plugin: &str, listed: bool) -> Result<bool> {
    let path = ["plugins", list];
    let mut names = Config::load(home)?.list(&path);
    if names.iter().any(|name| name == plugin) == listed {
        return Ok(false);
    }
    names.retain(|name| name != plugin);
    names.extend(listed.then(|| plugin.to_owned()));
    config::set(home, &path, &names.into())?;
    Ok(true)
}

/// The given profile, or with `all` every one of its installation.
fn profiles(home: &Home, all: bool) -> Vec<Home> {
    if all { home.profiles() } else { vec![home.clone()] }
}
