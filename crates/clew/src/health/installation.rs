//! Whether the plugin and the program are in place, and their files are the user's alone.

use clew_hermes_files::home::Home;
use clew_runtime::{Finding, PLUGIN, Profile};

use super::repair::{Problem, Repair};
use crate::VERSION;
use crate::engine::Engine;
use crate::setup::{self, files, permissions};

pub fn check(profile: &Profile) -> Vec<Problem> {
    let (home, sources) = (profile.home(), profile.sources());
    let mut problems = Vec::from_iter(check_plugin(profile));
    if setup::is_installed(home) {
        problems.extend(check_program(home));
    }
    if sources.config.get(&["plugins", "isolation"]).is_some_and(|it| it == "host") {
        let problem = "With `plugins.isolation: host`, Clew's commands do not work inside Hermes.";
        let fix = "Run `hermes config set plugins.isolation in_process`, then restart Hermes.";
        problems.push(Finding::warning(problem, fix).into());
    }
    problems.extend(setup::titling_left_off(home, &sources.config).map(Problem::from));
    problems
}

/// Looks at every file.
pub fn check_files(engine: &Engine) -> Vec<Problem> {
    let home = engine.profile.home();
    let owner = first_and_more(&permissions::held_by_root(engine)).map(|files| {
        let problem = format!("Root owns {files}, so this profile's user is shut out.");
        let fix = format!("Run `sudo clew --home \"{}\" doctor --fix`.", home.root().display());
        Problem::new(Finding::error(problem, fix), Repair::GiveBack)
    });
    let privacy = first_and_more(&permissions::exposed(home)).map(|files| {
        let problem = format!("Other users have access to {files}, as after a restore.");
        Problem::new(Finding::warning(problem, "Run `clew doctor --fix`."), Repair::MakePrivate)
    });
    let is_ours = files::installed_version(home).is_some_and(|version| version == VERSION);
    let altered = first_and_more(&files::altered_files(home)).filter(|_| is_ours).map(|files| {
        let problem = format!("The plugin differs from this program's own in {files}.");
        let fix = "Run `clew doctor --fix`, then restart Hermes.";
        Problem::new(Finding::warning(problem, fix), Repair::WritePlugin)
    });
    [owner, privacy, altered].into_iter().flatten().collect()
}

fn check_plugin(profile: &Profile) -> Option<Problem> {
    let sources = profile.sources();
    let is_enabled = sources.config.enables_plugin(PLUGIN);
    let finding = match files::installed_version(profile.home()) {
        None if super::is_without_hermes(profile) => return None,
        None if is_enabled => Finding::warning(
            "Clew is not installed in this profile, although config.yaml enables it.",
            "Run `clew setup`.",
        ),
        None => Finding::warning("Clew is not installed in this profile.", "Run `clew setup`."),
        Some(_) if !is_enabled && sources.config_error.is_none() => {
            Finding::warning("The plugin is not enabled.", "Run `clew setup`, then restart Hermes.")
        }
        Some(version) if version != VERSION => Finding::warning(
            format!("The plugin is version {version}, and this program is {VERSION}."),
            "Run `clew setup` with the newer of the two, then restart Hermes.",
        ),
        Some(_) => return None,
    };
    Some(finding.into())
}

fn check_program(home: &Home) -> Option<Problem> {
    let program = files::program(home);
    let (problem, repair) = match program.exists() {
        true if !permissions::is_executable(&program) => {
            ("is not executable, as after a restore", Repair::MakeExecutable)
        }
        false if setup::was_set_up(home) => ("is missing, as in a clone", Repair::CopyProgram),
        _ => return None,
    };
    let problem = format!("The program {} {problem}.", program.display());
    Some(Problem::new(Finding::warning(problem, "Run `clew doctor --fix`."), repair))
}

fn first_and_more(paths: &[impl AsRef<std::path::Path>]) -> Option<String> {
    let (first, rest) = paths.split_first()?;
    let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
    Some(format!("{}{more}", first.as_ref().display()))
}
