//! Finds and runs the `hermes` program.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clew_hermes_files::home::Home;

use super::record::Record;

const NOT_FOUND: &str = "Hermes Agent was not found. Install it with `pip install hermes-agent`, \
    or name it with `clew setup --hermes EXE`. To search other agents' chats without it, see \
    `clew sources add --help`. To see Clew at work, run `cargo xtask demo` in Clew's source folder.";

/// The one that is named, by `named` or `CLEW_HERMES`; else the one that `setup` used; else the usual one.
pub fn find_hermes(home: &Home, named: Option<&Path>) -> Result<PathBuf> {
    let variable =
        std::env::var_os("CLEW_HERMES").filter(|name| !name.is_empty()).map(PathBuf::from);
    let found = match named.or(variable.as_deref()) {
        Some(named) => which::which(named)
            .ok()
            .with_context(|| format!("{} is not a program. {NOT_FOUND}", named.display()))?,
        None => usual_places(home)?
            .into_iter()
            .find_map(|place| which::which(place).ok())
            .context(NOT_FOUND)?,
    };
    Ok(std::path::absolute(found)?)
}

/// Hermes for this profile. Root runs it as the profile's owner, whose files it writes.
pub fn hermes_command(home: &Home) -> Result<Command> {
    let mut command = Command::new(find_hermes(home, None)?);
    // Otherwise an `active_profile` file would send Hermes to another profile.
    if home.profile_name() == "default" {
        command.args(["-p", "default"]);
    }
    command.env("HERMES_HOME", home.root());
    super::permissions::run_as_owner(&mut command, home);
    Ok(command)
}

/// `None` if it had to be killed.
pub fn wait_or_kill(child: &mut Child, timeout: Duration) -> Result<Option<ExitStatus>> {
    let deadline = Instant::now() + timeout;
    while Instant::now() < deadline {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        thread::sleep(Duration::from_millis(20));
    }
    child.kill()?;
    child.wait()?;
    Ok(None)
}

fn usual_places(home: &Home) -> Result<Vec<PathBuf>> {
    let scripts = if cfg!(windows) { "Scripts" } else { "bin" };
    let places = [
        Record::load(home)?.hermes,
        Some("hermes".into()),
        // A wheel puts both programs into one environment, which need not be on the PATH.
        std::env::current_exe().ok().map(|clew| clew.with_file_name("hermes")),
        Some(home.default_profile().root().join("hermes-agent/venv").join(scripts).join("hermes")),
        std::env::home_dir().map(|user| user.join(".local/bin/hermes")),
    ];
    Ok(places.into_iter().flatten().collect())
}
