use std::fs;

use clap::Parser;
use clew_hermes_files::config::Config;
use clew_hermes_files::home::Home;
use clew_runtime::{PLUGIN, Profile};

use super::*;
use crate::cli::grammar::setup::UninstallArgs;
use crate::cli::grammar::{TerminalArgs, TerminalCommand};
use crate::cli::render::{self, View};
use crate::cli::run::{Response, setup};
use crate::cli::terminal::Stdio;
use crate::health::Health;
use crate::setup::program;

const CONFIG: &str = "\
# My models
model: small  # for now
memory:
  provider: evolve
plugins:
  enabled:
    - other  # needed at work
    - skill-router
";

fn with_predecessors() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("config.yaml", CONFIG);
    scratch.write("plugins/skill-router/plugin.yaml", "name: skill-router");
    scratch
}

fn install(home: &Home, flags: &str) -> Result<Response> {
    let line = split(&format!("clew setup --yes --no-embeddings {flags}"));
    let TerminalCommand::Setup(mut args) = TerminalArgs::parse_from(line).command else {
        unreachable!()
    };
    // Setup only records where Hermes is, so any program will do.
    args.hermes = std::env::current_exe().ok();
    setup::install(&Stdio, home, &args)
}

fn install_text(scratch: &Scratch, flags: &str) -> String {
    let response = install(scratch.profile.home(), flags).unwrap();
    render::text(&response, &View::terminal(&scratch.profile))
}

fn uninstall(home: &Home, purge: bool) {
    let args = UninstallArgs { yes: true, purge, all_profiles: false };
    setup::uninstall(&Stdio, home, &args).unwrap();
}

fn config_text(home: &Home) -> String {
    fs::read_to_string(home.config_file()).unwrap()
}

#[test]
fn an_upgrade_says_what_to_restart() {
    let scratch = Scratch::new();
    scratch.write("plugins/clew/plugin.yaml", "version: 0.1.0");

    assert!(install_text(&scratch, "").contains("keeps Clew 0.1.0 until you restart it"));
    assert!(!install_text(&scratch, "").contains("until you restart it"));
}

#[test]
fn setup_twice_changes_nothing_more_and_uninstall_restores_the_config() {
    let scratch = with_predecessors();
    let home = scratch.profile.home();

    let first = install(home, "").unwrap();
    let set_up = config_text(home);
    install(home, "").unwrap();

    assert_eq!(render::json(&first)["profiles"][0]["disabled"], json!(["skill-router", "evolve"]));
    assert_eq!(config_text(home), set_up);
    let findings = Health::of(&Engine::new(Profile::inspect(home.clone()))).findings;
    assert!(findings.iter().all(|it| !it.problem.contains("plugin")), "{findings:?}");

    let data = scratch.write("plugin-data/clew/kept", "");
    uninstall(home, false);

    assert_eq!(config_text(home), CONFIG);
    assert!(data.exists() && !home.plugin_dir(PLUGIN).exists() && !program(home).exists());

    uninstall(home, true);
    assert!(!data.exists() && home.plugin_dir("skill-router").exists());
}

#[test]
fn kept_predecessors_stay_enabled_and_setup_says_what_that_means() {
    let scratch = with_predecessors();

    let output = install_text(&scratch, "--keep-predecessors");

    assert!(output.contains("skills stands down while skill-router is enabled"));
    assert!(Config::load(scratch.profile.home()).unwrap().enables_plugin("skill-router"));
}

#[test]
fn a_broken_config_in_any_profile_stops_setup_before_it_changes_anything() {
    let scratch = Scratch::new();
    scratch.write("profiles/work/config.yaml", "plugins: [");

    assert!(install(scratch.profile.home(), "--all-profiles").is_err());
    assert!(!scratch.profile.home().plugin_dir(PLUGIN).exists());
}

#[test]
fn titling_that_an_old_auto_titler_left_off_is_noticed_and_left_alone() {
    let scratch = Scratch::new();
    scratch.write("config.yaml", "auxiliary:\n  title_generation:\n    enabled: false\n");
    scratch.write("plugins/hermes-auto-titler/plugin.yaml", "");

    assert!(install_text(&scratch, "").contains("Hermes' own titling is off"));
    assert!(config_text(scratch.profile.home()).contains("enabled: false"));
}

#[test]
fn a_config_without_plugins_is_left_as_it_was_found() {
    let scratch = Scratch::new();
    scratch.write("config.yaml", "model: small\n");

    install(scratch.profile.home(), "").unwrap();
    uninstall(scratch.profile.home(), false);

    assert_eq!(config_text(scratch.profile.home()), "model: small\n");
}

#[test]
fn a_plugin_list_stored_as_text_becomes_a_list_that_hermes_reads() {
    let scratch = Scratch::new();
    scratch.write("config.yaml", "plugins:\n  enabled: clew\n");
    let is_enabled = || Config::load(scratch.profile.home()).unwrap().enables_plugin(PLUGIN);
    assert!(!is_enabled());

    install(scratch.profile.home(), "").unwrap();

    assert!(is_enabled());
}

#[test]
fn variables_in_the_plugin_list_stay_as_they_are_written() {
    let scratch = Scratch::new();
    let (home, config) =
        (scratch.profile.home(), "plugins:\n  enabled:\n    - ${EXTRA}\n    - 7\n");
    scratch.write("config.yaml", config);
    scratch.write(".env", "EXTRA=weather");

    install(home, "").unwrap();
    assert_eq!(config_text(home), format!("{config}    - clew\n"));

    uninstall(home, false);
    assert_eq!(config_text(home), config);
}

#[test]
fn a_read_only_config_stops_setup_before_it_writes_unless_it_enables_clew_already() {
    let with_config = |text| {
        let scratch = Scratch::new();
        let file = scratch.write("config.yaml", text);
        let mut permissions = file.metadata().unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(file, permissions).unwrap();
        scratch
    };
    let scratch = with_config("model: small\n");
    let error = format!("{:#}", install(scratch.profile.home(), "").err().unwrap());
    assert!(error.contains("read-only") && error.contains("plugins.enabled"), "{error}");
    assert_eq!(fs::read_dir(scratch.profile.home().root()).unwrap().count(), 1);

    let scratch = with_config("plugins: {enabled: [clew]}\nmemory: {provider: evolve}\n");
    assert!(install_text(&scratch, "").contains("evolve is still enabled"));
}
