use std::fs;

use clew_runtime::fixtures::Scratch;

use super::*;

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

fn install() -> Install {
    // Setup only records where Hermes is, so any program will do.
    Install {
        hermes: std::env::current_exe().ok(),
        yes: true,
        no_embeddings: true,
        ..Install::default()
    }
}

fn config_text(home: &Home) -> String {
    fs::read_to_string(home.config_file()).unwrap()
}

#[test]
fn setup_twice_changes_nothing_more_and_uninstall_restores_the_config() {
    let scratch = with_predecessors();
    let home = scratch.profile.home();

    let first = install().run(home).unwrap();
    let set_up = config_text(home);
    install().run(home).unwrap();

    assert_eq!(
        first.json["profiles"][0]["disabled"],
        serde_json::json!(["skill-router", "evolve"])
    );
    assert_eq!(config_text(home), set_up);
    assert_eq!(findings(&Profile::inspect(home.clone())), []);

    let data = scratch.write("plugin-data/clew/kept", "");
    Uninstall { yes: true, ..Uninstall::default() }.run(home).unwrap();

    assert_eq!(config_text(home), CONFIG);
    assert!(data.exists() && !home.plugin_dir(PLUGIN).exists() && !files::program(home).exists());

    Uninstall { yes: true, purge: true, ..Uninstall::default() }.run(home).unwrap();
    assert!(!data.exists() && home.plugin_dir("skill-router").exists());
}

#[test]
fn kept_predecessors_stay_enabled_and_setup_says_what_that_means() {
    let scratch = with_predecessors();

    let output =
        Install { keep_predecessors: true, ..install() }.run(scratch.profile.home()).unwrap();

    assert!(output.text.contains("skills stands down while skill-router is enabled"));
    assert!(Config::load(scratch.profile.home()).unwrap().enables_plugin("skill-router"));
}

#[test]
fn a_broken_config_in_any_profile_stops_setup_before_it_changes_anything() {
    let scratch = Scratch::new();
    scratch.write("profiles/work/config.yaml", "plugins: [");

    assert!(Install { all_profiles: true, ..install() }.run(scratch.profile.home()).is_err());
    assert!(!scratch.profile.home().plugin_dir(PLUGIN).exists());
}

#[test]
fn an_upgrade_removes_only_the_plugins_own_outdated_files() {
    let scratch = Scratch::new();
    let [outdated, foreign, outside] = ["plugins/clew/old.py", "plugins/clew/notes.txt", "SOUL.md"]
        .map(|name| scratch.write(name, ""));

    files::install_plugin(scratch.profile.home(), &["old.py".into(), "../../SOUL.md".into()])
        .unwrap();

    assert_eq!([outdated, foreign, outside].map(|file| file.exists()), [false, true, true]);
}

#[test]
fn titling_that_an_old_auto_titler_left_off_is_noticed_and_left_alone() {
    let scratch = Scratch::new();
    scratch.write("config.yaml", "auxiliary:\n  title_generation:\n    enabled: false\n");
    scratch.write("plugins/hermes-auto-titler/plugin.yaml", "");

    assert!(
        install().run(scratch.profile.home()).unwrap().text.contains("Hermes' own titling is off")
    );
    assert!(config_text(scratch.profile.home()).contains("enabled: false"));
}

#[test]
fn a_config_without_plugins_is_left_as_it_was_found() {
    let scratch = Scratch::new();
    scratch.write("config.yaml", "model: small\n");

    install().run(scratch.profile.home()).unwrap();
    Uninstall { yes: true, ..Uninstall::default() }.run(scratch.profile.home()).unwrap();

    assert_eq!(config_text(scratch.profile.home()), "model: small\n");
}

#[test]
fn a_plugin_list_stored_as_text_becomes_a_list_that_hermes_reads() {
    let scratch = Scratch::new();
    scratch.write("config.yaml", "plugins:\n  enabled: clew\n");
    let is_enabled = || Config::load(scratch.profile.home()).unwrap().enables_plugin(PLUGIN);
    assert!(!is_enabled());

    install().run(scratch.profile.home()).unwrap();

    assert!(is_enabled());
}
