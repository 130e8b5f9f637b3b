//! The settings and the saved state of hermes-auto-titler.

use std::io;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use crate::config::Config;
use crate::home::Home;
use crate::{text_file, yaml};

pub const PLUGIN: &str = "hermes-auto-titler";

/// Where its settings panel writes in Hermes' config. These win over its own file.
pub const SETTINGS_KEY: [&str; 4] = ["plugins", "entries", PLUGIN, "settings"];

const MAX_SETTINGS_BYTES: usize = 1 << 20;
const MAX_STATE_BYTES: usize = 64 << 20;

/// What it had noted about one chat.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub session: String,
    /// The title that the record was made for. The outer `None` if that was not noted.
    pub base_title: Option<Option<String>>,
    pub renames: u32,
    /// A proposed title, with the endorsements it has had.
    pub candidate: Option<(String, u32)>,
    /// The chat was closed before its title was evaluated.
    pub closed: bool,
    /// An evaluation failed, and was to be tried again.
    pub retry: bool,
}

pub fn panel_settings(config: &Config) -> Map<String, Value> {
    let settings = config.get(&SETTINGS_KEY).and_then(Value::as_object);
    settings.map(with_current_names).unwrap_or_default()
}

pub fn settings_file(home: &Home) -> PathBuf {
    home.plugin_dir(PLUGIN).join("config.yaml")
}

/// Empty if there is no such file.
pub fn file_settings(home: &Home) -> io::Result<Map<String, Value>> {
    let text = text_file::read_if_present(&settings_file(home), MAX_SETTINGS_BYTES)?;
    match yaml::parse(&text.unwrap_or_default()).map_err(io::Error::other)? {
        Value::Object(settings) => Ok(with_current_names(&settings)),
        Value::Null => Ok(Map::new()),
        _ => Err(io::Error::other("it holds no `key: value` lines")),
    }
}

/// The name that a setting has in the panel, however the file or a command spells it.
pub fn current_name(key: &str) -> String {
    match key.trim().to_lowercase().replace(['-', ' '], "_") {
        key if key == "model" => "title_model".into(),
        key => key,
    }
}

fn with_current_names(settings: &Map<String, Value>) -> Map<String, Value> {
    let given = settings.iter().filter(|(key, value)| *key != "model" || *value != "");
    given.map(|(key, value)| (current_name(key), value.clone())).collect()
}

/// Its state file, if it has one. Older releases kept it beside the settings.
pub fn state_file(home: &Home) -> Option<PathBuf> {
    let folders = [home.plugin_data_dir(PLUGIN), home.plugin_dir(PLUGIN)];
    folders.into_iter().map(|folder| folder.join("state.json")).find(|file| file.exists())
}

pub fn records(state_file: &Path) -> io::Result<Vec<Record>> {
    let state: Value = serde_json::from_str(&text_file::read(state_file, MAX_STATE_BYTES)?)?;
    let sessions = state["sessions"].as_object().ok_or(io::Error::other("it lists no sessions"))?;
    let records = sessions.iter().filter(|(_, fields)| fields.is_object());
    Ok(records.map(|(session, fields)| record(session, fields)).collect())
}

fn record(session: &str, fields: &Value) -> Record {
    let count = |value: &Value| value.as_u64().and_then(|n| n.try_into().ok()).unwrap_or(0);
    let kinds = fields["kind"].as_str().unwrap_or_default();
    let is = |kind: &str| kinds.split('+').any(|it| it == kind) || fields[kind].is_object();
    // Older records hold the review's fields themselves.
    let review = fields.get("pending_review").filter(|it| it.is_object()).unwrap_or(fields);
    let base_title = fields.get("base_title").filter(|_| fields["base_title_known"] != false);
    let candidate = review["candidate"].as_str();
    Record {
        session: session.to_owned(),
        base_title: base_title.map(|title| title.as_str().map(str::to_owned)),
        renames: count(&fields["rename_count"]),
        candidate: candidate.map(|title| (title.to_owned(), count(&review["confirmations"]))),
        closed: is("finalize") || is("finalize_intent"),
        retry: is("retry"),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::private;

    #[test]
    fn a_loosely_saved_settings_file_is_read_under_the_panels_names() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::new(folder.path());
        assert_eq!(file_settings(&home).unwrap(), Map::new());

        private::write(&settings_file(&home), "\u{feff}model: tiny\r\nEvery-N-Turns: 3\r\n")
            .unwrap();
        let settings = Value::Object(file_settings(&home).unwrap());
        assert_eq!(settings, json!({"title_model": "tiny", "every_n_turns": 3}));
    }

    #[test]
    fn nested_and_flat_records_read_alike() {
        let nested = json!({
            "kind": "finalize+pending", "base_title": "Old", "base_title_known": true,
            "rename_count": 2, "pending_review": {"candidate": "New", "confirmations": 1},
            "finalize": {"attempts": 0}, "unknown": [],
        });
        let flat = json!({
            "kind": "finalize", "base_title": "Old", "rename_count": 2,
            "candidate": "New", "confirmations": 1,
        });
        let expected = Record {
            session: "s".into(),
            base_title: Some(Some("Old".into())),
            renames: 2,
            candidate: Some(("New".into(), 1)),
            closed: true,
            retry: false,
        };
        assert_eq!([record("s", &nested), record("s", &flat)], [expected.clone(), expected]);
    }
}
