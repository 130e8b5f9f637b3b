//! The store's two records in JSON lines: what was recalled, and what was learned from.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use clew_text::secrets;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::layout::remove_file;
use super::{Bucket, EntityPath, Store, default_root};
use crate::home::Home;
use crate::{private, text_file};

/// Adds a row to `audit.log`, which Evolve's provenance tools read.
pub fn record_recall(home: &Home, session_id: &str, recalled: &[EntityPath]) -> io::Result<()> {
    let row = json!({
        "event": "recall",
        "session_id": session_id,
        "entities": recalled.iter().map(EntityPath::audit_id).collect::<Vec<_>>(),
        "ts": format!("{:.6}", Timestamp::now()),
    });
    private::append(&default_root(home).join("audit.log"))?.write_all(format!("{row}\n").as_bytes())
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct TrajectoryMessage {
    pub role: &'static str,
    pub content: String,
}

/// The file that holds the flattened stretches of one session, one to a line.
#[derive(Clone, Debug)]
pub struct Trajectory(pub PathBuf);

/// Clew's own key in a line. Lines that Evolve wrote have none and are never touched.
#[derive(Deserialize)]
struct Mark {
    turn_keys: Vec<String>,
}

impl Trajectory {
    pub fn new(store: &Store, bucket: &Bucket, session_id: &str) -> Self {
        Self(store.root().join(bucket.name()).join(Self::reference(session_id)))
    }

    /// The file's place in its bucket, which is the value of an entity's `trajectory` key.
    pub fn reference(session_id: &str) -> String {
        let is_safe = |c: char| c.is_ascii_alphanumeric() || "_.-".contains(c);
        format!("trajectories/{}.jsonl", session_id.replace(|c| !is_safe(c), "_"))
    }

    /// Adds a stretch, in place of any earlier line with one of its turns.
    pub fn record(
        &self,
        session_id: &str,
        turn_keys: &[u64],
        messages: &[TrajectoryMessage],
    ) -> io::Result<()> {
        let line = json!({
            "ts": Timestamp::now().as_duration().as_secs_f64(),
            "session_id": session_id,
            "messages": messages,
            "turn_keys": turn_keys.iter().map(|key| format!("{key:x}")).collect::<Vec<_>>(),
        });
        let mut lines = kept_lines(&self.read()?, |key| !turn_keys.contains(&key));
        lines.extend(format!("{line}\n").bytes());
        private::write(&self.0, lines)
    }

    /// Removes each stretch with a turn that `keep` refuses, and the file with its last line.
    pub fn retain(&self, keep: impl Fn(u64) -> bool) -> io::Result<()> {
        let before = self.read()?;
        match kept_lines(&before, keep) {
            lines if lines == before => Ok(()),
            lines if lines.is_empty() => remove_file(&self.0),
            lines => private::write(&self.0, lines),
        }
    }

    /// Masks the stretches that Clew wrote, for secrets that an earlier version did not know.
    pub fn mask_again(&self) -> io::Result<()> {
        let before = self.read()?;
        let lines = before.split_inclusive(|byte| *byte == b'\n');
        let after: Vec<_> =
            lines.flat_map(|line| masked_line(line).unwrap_or_else(|| line.to_vec())).collect();
        if after == before { Ok(()) } else { private::write(&self.0, after) }
    }

    fn read(&self) -> io::Result<Vec<u8>> {
        Ok(text_file::if_present(fs::read(&self.0))?.unwrap_or_default())
    }
}

/// `None` for a line that is not Clew's.
fn masked_line(line: &[u8]) -> Option<Vec<u8>> {
    let mut stretch: Value = serde_json::from_slice(line).ok()?;
    Mark::deserialize(&stretch).ok()?;
    for message in stretch.get_mut("messages")?.as_array_mut()? {
        if let Some(Value::String(content)) = message.get_mut("content") {
            *content = secrets::mask(content).into_owned();
        }
    }
    Some(format!("{stretch}\n").into_bytes())
}

fn kept_lines(bytes: &[u8], keep: impl Fn(u64) -> bool) -> Vec<u8> {
    let is_kept = |line: &&[u8]| match serde_json::from_slice(line) {
        Ok(Mark { turn_keys }) => {
            turn_keys.iter().flat_map(|key| u64::from_str_radix(key, 16)).all(&keep)
        }
        Err(_) => !line.is_empty(),
    };
    let lines = bytes.split(|byte| *byte == b'\n').filter(is_kept);
    lines.flat_map(|line| [line, b"\n"]).collect::<Vec<_>>().concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_recall_is_logged_in_evolves_format() {
        let root = tempfile::tempdir().unwrap();

        record_recall(&Home::new(root.path()), "s1", &[Bucket::user("7").guideline("a")]).unwrap();

        let log = fs::read_to_string(root.path().join("evolve/audit.log")).unwrap();
        let row: Value = serde_json::from_str(&log).unwrap();
        assert_eq!((&row["event"], &row["entities"]), (&json!("recall"), &json!(["guideline/a"])));
        assert_eq!(row["ts"].as_str().unwrap().len(), "2026-01-01T00:00:00.000000Z".len());
    }

    #[test]
    fn a_stretch_is_kept_once_and_evolves_own_lines_are_left_alone() {
        let root = tempfile::tempdir().unwrap();
        let trajectory = Trajectory::new(&Store::new(root.path()), &Bucket::shared(), "../a:b");
        let file = root.path().join("trajectories/.._a_b.jsonl");
        private::write(&file, r#"{"ts": 1.5}"#).unwrap();
        let messages = [TrajectoryMessage { role: "user", content: "two\nlines".to_owned() }];

        trajectory.record("../a:b", &[1], &messages).unwrap();
        trajectory.record("../a:b", &[1, 2], &messages).unwrap();
        assert_eq!(fs::read_to_string(&file).unwrap().lines().count(), 2);

        trajectory.retain(|key| key != 2).unwrap();
        assert_eq!(fs::read_to_string(&file).unwrap(), "{\"ts\": 1.5}\n");
    }
}
