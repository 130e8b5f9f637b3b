//! Whether Hermes loads the plugin, and the plugin starts the engine.
//!
//! Hermes writes to any profile that it starts in. So it is given a scratch one with a copy of the
//! plugin, and neither the user's keys nor their other plugins.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use clew_hermes_files::home::Home;
use clew_hermes_files::private;
use clew_runtime::{Finding, PLUGIN, Profile, faults};
use clew_text::{cut, secrets};
use walkdir::WalkDir;

use crate::VERSION;
use crate::setup::{self, permissions, program};

/// A first start compiles all of Hermes' Python.
const TIMEOUT: Duration = Duration::from_secs(90);
const MAX_CAUSE_CHARS: usize = 400;

pub fn check(profile: &Profile) -> Option<Finding> {
    let home = profile.home();
    let own = program(home);
    // Those are findings already, and the plugin would mend the second.
    if !setup::is_installed(home) || own.exists() && !permissions::is_executable(&own) {
        return None;
    }
    match start(profile) {
        Ok(Ok(version)) if version == VERSION => None,
        Ok(Ok(version)) => Some(Finding::warning(
            format!("Hermes starts engine {version}, and this program is {VERSION}."),
            "Run `clew setup` with the newer of the two, then restart Hermes.",
        )),
        Ok(Err(cause)) => Some(Finding::error(
            format!("The engine does not start from Hermes: {cause}"),
            "Run `clew setup`, then restart Hermes.",
        )),
        Err(error) => Some(Finding::warning(
            format!(
                "Whether the engine starts from Hermes is unknown: {}",
                faults::describe(&error)
            ),
            "Run `clew setup --hermes EXE` with the Hermes that you use.",
        )),
    }
}

/// The engine's version, or Hermes' last words.
fn start(profile: &Profile) -> Result<Result<String, String>> {
    let mut command = setup::hermes_command(profile.home())?;
    let scratch = tempfile::tempdir()?;
    prepare(&mut command, profile, &Home::new(scratch.path()))?;
    let [output, errors] = ["stdout", "stderr"].map(|name| scratch.path().join(name));
    command.args([PLUGIN, "--version"]).stdin(Stdio::null());
    command.stdout(File::create(&output)?).stderr(File::create(&errors)?);
    let mut hermes = command.spawn().with_context(|| {
        format!("cannot start {} as the profile's user", command.get_program().display())
    })?;
    let Some(status) = setup::wait_or_kill(&mut hermes, TIMEOUT)? else {
        return Ok(Err(format!("no answer within {} s", TIMEOUT.as_secs())));
    };
    let name = |home: &Path| home.display().to_string();
    Ok(match last_line(&output)?.strip_prefix("clew ").filter(|_| status.success()) {
        Some(version) => Ok(version.to_owned()),
        None => Err(match last_line(&errors)? {
            words if words.contains("invalid choice") => "Hermes does not load the plugin.".into(),
            words if words.is_empty() => {
                format!("`hermes clew --version` gave no version ({status}).")
            }
            words => words.replace(&name(scratch.path()), &name(profile.home().root())),
        }),
    })
}

fn prepare(command: &mut Command, profile: &Profile, scratch: &Home) -> Result<()> {
    let home = profile.home();
    permissions::give_to_owner(scratch.root(), home)?;
    private::write(&scratch.config_file(), format!("plugins: {{enabled: [{PLUGIN}]}}\n"))?;
    let plugin = home.plugin_dir(PLUGIN);
    let files = WalkDir::new(&plugin).follow_links(true).into_iter();
    let is_source =
        |it: &walkdir::DirEntry| !matches!(it.file_name().to_str(), Some("__pycache__" | ".git"));
    for file in files.filter_entry(is_source).flatten().filter(|it| it.file_type().is_file()) {
        let copy = scratch.plugin_dir(PLUGIN).join(file.path().strip_prefix(&plugin)?);
        std::io::copy(&mut File::open(file.path())?, &mut private::append(&copy)?)?;
    }
    // The plugin looks for these by the profile's place, which the scratch one does not share.
    let installed = [home, &home.default_profile()].map(program);
    let installed = installed.into_iter().find(|it| permissions::is_executable(it));
    let sources = profile.sources();
    let chosen = sources.environment.get("CLEW_BIN").filter(|it| !it.is_empty()).map(Into::into);
    command.envs(chosen.or(installed).map(|engine| ("CLEW_BIN", engine)));
    command.env("HERMES_HOME", scratch.root()).current_dir(scratch.root());
    Ok(())
}

fn last_line(file: &Path) -> Result<String> {
    let bytes = fs::read(file)?;
    let text = String::from_utf8_lossy(&bytes);
    let line = text.lines().map(str::trim).rfind(|line| !line.is_empty()).unwrap_or_default();
    Ok(cut::clip(&secrets::mask(line), MAX_CAUSE_CHARS).into_owned())
}
