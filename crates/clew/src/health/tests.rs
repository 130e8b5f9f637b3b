//! Each thing that is checked is broken in turn.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clew_hermes_files::state::fixture::{Fixture, Layout};
use clew_runtime::Feature;
use clew_runtime::fixtures::Scratch;
use clew_runtime::gate::Call;
use clew_runtime::host::HostError;
use serde_json::{Value, json};
use walkdir::WalkDir;

use super::*;
use crate::cli::chat;
use crate::cli::grammar::slash::split;
use crate::setup::files;

/// A profile in which nothing is wrong, with a chat and a guideline.
struct Patient(Scratch);

impl Patient {
    fn new() -> Self {
        let scratch = Scratch::new();
        scratch.write("config.yaml", "plugins: {enabled: [clew]}\n");
        scratch.set("embeddings", false);
        scratch.set("titles.first_title_mode", "plugin");
        files::install_plugin(scratch.profile.home(), &[]).unwrap();
        let state = Fixture::create(scratch.profile.home().state_db(), Layout::V19).unwrap();
        state.add_turn("a", "Where is the lighthouse key?", "Under the mat.").unwrap();
        let patient = Self(scratch);
        patient.run("guidelines add Lock the door.");
        patient.run("index --words-only");
        patient
    }

    fn engine(&self) -> Arc<Engine> {
        Engine::new(self.0.another_engine())
    }

    fn run(&self, command: &str) -> Value {
        chat::query(&self.engine(), &split(command)).unwrap()
    }

    fn path(&self, below: &str) -> PathBuf {
        self.0.profile.home().root().join(below)
    }

    /// Every file and folder with its permissions and content. Any reader may start Hermes' log.
    fn files(&self) -> BTreeMap<PathBuf, (fs::Permissions, Option<Vec<u8>>)> {
        let paths = WalkDir::new(self.path("")).into_iter().map(|it| it.unwrap().into_path());
        let state = |path: &Path| (path.metadata().unwrap().permissions(), fs::read(path).ok());
        let paths = paths.filter(|path| !path.to_string_lossy().contains("state.db-"));
        paths.map(|path| (path.clone(), state(&path))).collect()
    }

    #[track_caller]
    fn assert_finds(&self, words: &str) {
        let before = self.files();
        let findings = self.run("doctor")["findings"].to_string();
        assert!(findings.contains(words), "no {words:?} in {findings}");
        assert!(self.files() == before, "doctor changed something while it found {words:?}");
    }

    #[track_caller]
    fn assert_finds_and_fixes(&self, words: &str) {
        self.assert_finds(words);
        let after = self.run("doctor --fix");
        assert!(after["fixed"] != json!([]) && after["findings"] == json!([]), "{after:#}");
    }

    fn state_of(&self, name: &str) -> FeatureState {
        Health::of(&self.engine()).features.iter().find(|it| it.name == name).unwrap().state
    }
}

#[test]
fn a_healthy_profile_has_no_finding_and_needs_no_repair() {
    let patient = Patient::new();
    let before = patient.files();

    assert_eq!(patient.run("doctor --fix"), json!({"ok": true, "findings": [], "fixed": []}));
    assert!(patient.files() == before);
}

#[test]
fn any_damaged_file_of_an_index_is_found_untouched_and_rebuilt_on_request() {
    let patient = Patient::new();
    let cut: fn(&Path) = |file| fs::write(file, &fs::read(file).unwrap()[..10]).unwrap();
    let delete: fn(&Path) = |file| fs::remove_file(file).unwrap();
    for (index, ending, damage) in [
        ("search", ".term", cut),
        ("search", "meta.json", cut),
        ("search", ".store", delete),
        ("guidelines", ".idx", cut),
    ] {
        let files = fs::read_dir(patient.path(&format!("plugin-data/clew/index/{index}/words")));
        let mut files = files.unwrap().map(|file| file.unwrap().path());
        damage(&files.find(|file| file.to_string_lossy().ends_with(ending)).unwrap());

        patient.assert_finds_and_fixes(&format!("{index} is damaged"));
        assert_eq!(
            patient.run("status")["features"].to_string().matches("1 chat indexed").count(),
            1
        );
    }
}

#[test]
fn broken_files_of_the_installation_are_found_and_mended() {
    let patient = Patient::new();

    fs::remove_file(patient.path("plugins/clew/adapter/rpc.py")).unwrap();
    patient.assert_finds_and_fixes("rpc.py");

    patient.0.write("plugin-data/clew/adapter.json", "{");
    patient.assert_finds_and_fixes("adapter.json is unreadable");

    patient.0.write("plugin-data/clew/install.json", "{}");
    patient.assert_finds("is missing, as in a clone");

    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        patient.0.write("bin/clew", "");
        patient.assert_finds_and_fixes("is not executable");

        let restored = ["plugin-data/clew/clew.db", "evolve/entities/guideline/lock-the-door.md"];
        let restored = restored.map(|file| patient.path(file));
        restored
            .iter()
            .for_each(|it| fs::set_permissions(it, PermissionsExt::from_mode(0o644)).unwrap());
        patient.assert_finds_and_fixes("Other users have access");
        assert_eq!(
            restored.map(|it| it.metadata().unwrap().permissions().mode() & 0o777),
            [0o600; 2]
        );
    }
}

#[test]
fn a_damaged_store_is_moved_aside_only_on_request() {
    let patient = Patient::new();
    patient.0.write("plugin-data/clew/clew.db", "rubbish ".repeat(1000));
    patient.assert_finds("clew.db is damaged");

    let after = patient.run("doctor --fix");

    assert!(
        after["ok"] == true && after["findings"].to_string().contains("was moved to"),
        "{after}"
    );
}

#[test]
fn what_only_the_user_can_decide_is_found_and_left_alone() {
    for (file, content, words) in [
        ("config.yaml", "plugins: {enabled: []}", "not enabled"),
        ("config.yaml", "plugins: [", "cannot read"),
        ("config.yaml", "plugins: {enabled: [clew], isolation: host}", "isolation"),
        ("plugins/clew/plugin.yaml", "version: 9.0.0", "version 9.0.0"),
        ("state.db", "not a database", "state.db is damaged"),
        ("evolve/entities/guideline/blank.md", "", "blank.md"),
        (".env", "EVOLVE_MODE=server", "`server`"),
    ] {
        let patient = Patient::new();
        patient.0.write(file, content);

        patient.assert_finds(words);
        assert_eq!(patient.run("doctor --fix")["fixed"], json!([]));
    }
}

#[test]
fn a_missing_guidelines_folder_fails_that_feature() {
    let patient = Patient::new();
    fs::remove_dir_all(patient.path("evolve")).unwrap();

    patient.assert_finds("guideline is missing");
    assert_eq!(patient.state_of("guidelines"), FeatureState::Failing);
}

#[test]
fn a_feature_fails_while_all_its_calls_do_and_not_for_one_slip() {
    let patient = Patient::new();
    let engine = patient.engine();
    let job = &engine.features.guidelines.jobs()[0];
    let after_call = |status: Option<u16>| {
        patient.0.host.answer_with(move |_| match status {
            Some(_) => Err(HostError::Failed { status, message: "the key was revoked".into() }),
            None => Ok("fine".into()),
        });
        _ = engine.profile.gate().ask(&Call::new(job, String::new(), &|_| "?".into()), |_| Ok(()));
        patient.state_of("guidelines") == FeatureState::On
    };

    let is_well = [Some(401), None, Some(401), Some(401), Some(401)].map(after_call);

    assert_eq!(is_well, [false, true, true, true, false]);
    assert_eq!(patient.state_of("titles"), FeatureState::On);
    let report = patient.run("doctor");
    assert_eq!(report["findings"].to_string().matches("the key was revoked").count(), 1);
    assert!(report["findings"][0]["fix"].as_str().unwrap().contains("auxiliary.clew_guidelines"));
}

#[test]
fn no_feature_is_well_while_the_engine_is_down() {
    let patient = Patient::new();
    let fault = json!({"fault": {"problem": "killed", "fix": "wait", "at": 9, "recovered": false}});
    patient.0.write("plugin-data/clew/adapter.json", fault.to_string());
    assert_eq!(patient.state_of("skills"), FeatureState::Failing);

    patient.0.write(files::program(patient.0.profile.home()), "installed since");
    assert_eq!(patient.state_of("skills"), FeatureState::On);
}

#[test]
fn a_damaged_history_is_reported_once_and_fails_search() {
    let scratch = Scratch::new();
    scratch.write("state.db", "not a database");

    let health = Health::of(&Engine::new(scratch.profile.clone()));

    let naming = health.findings.iter().filter(|finding| finding.problem.contains("state.db"));
    assert_eq!(naming.count(), 1);
    let search = health.features.iter().find(|feature| feature.name == "search").unwrap();
    assert_eq!(search.state, FeatureState::Failing);
}

#[test]
fn before_the_first_chat_search_says_why_it_is_empty_and_status_guesses_nothing() {
    let scratch = Scratch::new();
    let engine = Engine::new(scratch.profile.clone());

    let found = chat::query(&engine, &split("search dentist")).unwrap();

    assert!(found["notes"].to_string().contains("state.db does not exist"), "{found}");
    assert!(Health::of(&engine).features.iter().all(|it| !it.summary.contains("unknown")));
}

#[test]
fn as_the_memory_provider_alone_only_guidelines_are_on() {
    let scratch = Scratch::new();
    scratch.write("config.yaml", "memory: {provider: clew}");

    let mut features = Health::of(&Engine::new(scratch.profile.clone())).features;

    features.retain(|feature| feature.state != FeatureState::Off);
    assert_eq!(Vec::from_iter(features.iter().map(|feature| feature.name)), ["guidelines"]);
}
