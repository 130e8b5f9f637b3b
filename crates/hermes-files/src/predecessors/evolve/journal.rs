//! The store's two records in JSON lines: what was recalled, and what was learned from.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;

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
pub struct Trajectory {
    file: PathBuf,
    session_id: String,
    reference: String,
}

/// Clew's own key in a line. Lines that Evolve wrote have none and are never touched.
#[derive(Deserialize)]
struct Mark {
    stretch: String,
}

impl Trajectory {
    pub fn new(store: &Store, bucket: &Bucket, session_id: &str) -> Self {
        let is_safe = |c: char| c.is_ascii_alphanumeric() || "_.-".contains(c);
        let name = session_id.replace(|c| !is_safe(c), "_");
        let reference = format!("trajectories/{name}.jsonl");
        let file = store.root().join(bucket.name()).join(&reference);
        Self { file, session_id: session_id.to_owned(), reference }
    }

    /// The value for an entity's `trajectory` key.
    pub fn reference(&self) -> &str {
        &self.reference
    }

    /// Adds a stretch, in place of any earlier line for the same stretch.
    pub fn record(&self, stretch: &str, messages: &[TrajectoryMessage]) -> io::Result<()> {
        let line = json!({
            "ts": Timestamp::now().as_duration().as_secs_f64(),
            "session_id": self.session_id,
            "messages": messages,
            "stretch": stretch,
        });
        let mut lines = self.lines_without(&[stretch])?;
        lines.extend(format!("{line}\n").bytes());
        private::write(&self.file, lines)
    }

    /// Removes stretches, and the file with the last of its lines.
    pub fn erase(&self, stretches: &[&str]) -> io::Result<()> {
        match self.lines_without(stretches)? {
            lines if lines.is_empty() => remove_file(&self.file),
            lines => private::write(&self.file, lines),
        }
    }

    fn lines_without(&self, stretches: &[&str]) -> io::Result<Vec<u8>> {
        let bytes = text_file::if_present(fs::read(&self.file))?.unwrap_or_default();
        let is_dropped = |line: &[u8]| {
            serde_json::from_slice(line).is_ok_and(|mark: Mark| stretches.contains(&&*mark.stretch))
        };
        let lines = bytes.split(|byte| *byte == b'\n');
        let kept = lines.filter(|line| !line.is_empty() && !is_dropped(line));
        Ok(kept.flat_map(|line| line.iter().chain(b"\n")).copied().collect())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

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

        trajectory.record("x", &messages).unwrap();
        trajectory.record("x", &messages).unwrap();
        assert_eq!(fs::read_to_string(&file).unwrap().lines().count(), 2);

        trajectory.erase(&["x"]).unwrap();
        assert_eq!(fs::read_to_string(&file).unwrap(), "{\"ts\": 1.5}\n");
    }
}
