//! Puts Clew into a Hermes profile, and takes it out again.

pub mod files;
mod hermes;
mod install;
pub mod permissions;
mod record;
mod switching;
mod uninstall;

use anyhow::Result;
use clew_hermes_files::config::{self, Config};
use clew_hermes_files::environment::Environment;
use clew_hermes_files::home::Home;
pub use files::program;
pub use hermes::{find_hermes, hermes_command, wait_or_kill};
pub use install::{IndexOffer, InstallPlan, Installed, Takeover};
use record::Record;
use serde_json::Value;
pub use switching::titling_left_off;
pub use uninstall::{UninstallPlan, Uninstalled};

const ENABLED: [&str; 2] = ["plugins", "enabled"];

pub fn is_installed(home: &Home) -> bool {
    files::installed_version(home).is_some()
}

/// False on a machine where Clew serves only other agents.
pub fn has_hermes(home: &Home) -> bool {
    is_installed(home) || home.state_db().exists() || find_hermes(home, None).is_ok()
}

/// Whether `setup` installed it, rather than Hermes' own installer.
pub fn was_set_up(home: &Home) -> bool {
    Record::file(home).exists()
}

/// Adds a plugin to `plugins.<list>`, or takes it off.
fn set_listed(home: &Home, list: &str, plugin: &str, listed: bool) -> Result<()> {
    let names = list_with(home, list, plugin, listed)?;
    Ok(names.map_or(Ok(()), |names| config::set(home, &["plugins", list], &names))?)
}

/// The list after such a change, unless it needs none. Its other entries stay as they are written.
fn list_with(home: &Home, list: &str, plugin: &str, listed: bool) -> Result<Option<Value>> {
    let (path, written) = (["plugins", list], Config::as_written(home)?);
    let entries = written.get(&path).and_then(Value::as_array);
    let typed = || written.list(&path).into_iter().map(Value::from).collect();
    let mut names = entries.cloned().unwrap_or_else(typed);
    let environment = Environment::load(home);
    let is_it = |name: &Value| name.as_str().is_some_and(|it| environment.expand(it) == plugin);
    let is_in_force = Config::load(home)?
        .get(&path)
        .and_then(Value::as_array)
        .is_some_and(|all| all.iter().any(is_it));
    match (listed, names.iter().any(is_it)) {
        (false, false) => return Ok(None),
        (true, _) if is_in_force => return Ok(None),
        (true, true) => {}
        (true, false) => names.push(plugin.into()),
        (false, true) => names.retain(|name| !is_it(name)),
    }
    Ok(Some(names.into()))
}
