//! Reads the evaluation sets: a folder for each, with one JSON object a line in its files.

use std::path::Path;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;

use crate::Sets;

impl Sets {
    /// Whether `--only` lets this set run.
    pub fn wants(&self, set: &str) -> bool {
        self.only.as_ref().is_none_or(|only| set.contains(only))
    }

    pub fn rows<Row: DeserializeOwned>(&self, set: &str, file: &str) -> Result<Vec<Row>> {
        rows(&self.folder, set, file)
    }
}

/// The rows of a file such as `search-beam/queries.jsonl`.
pub fn rows<Row: DeserializeOwned>(folder: &Path, set: &str, file: &str) -> Result<Vec<Row>> {
    let path = folder.join(set).join(file);
    let text = std::fs::read_to_string(&path)
        .with_context(|| format!("cannot read {}; is DATA_DIR right?", path.display()))?;
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    let parse = |(number, line)| {
        serde_json::from_str(line).with_context(|| format!("{}:{number}", path.display()))
    };
    lines.map(parse).collect()
}
