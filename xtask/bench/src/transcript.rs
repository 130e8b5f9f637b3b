//! An agent's recorded run, and a chat as plain text.

use clew_hermes_files::state::fixture::Row;
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
pub struct Transcript {
    pub id: String,
    pub messages: Vec<Value>,
    #[serde(default)]
    pub probes: Vec<Probe>,
}

#[derive(Deserialize)]
pub struct Probe {
    pub expected_facts: Vec<String>,
}

impl Transcript {
    pub fn rows(&self) -> Vec<Row> {
        self.messages.iter().map(Row::from_openai).filter(|row| row.role != "system").collect()
    }
}

pub fn text(rows: &[Row]) -> String {
    let parts =
        rows.iter().flat_map(|row| [&*row.content, row.tool_calls.as_deref().unwrap_or_default()]);
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

/// The last `chars` characters: what a hand-off note has to do better than.
pub fn tail(rows: &[Row], chars: usize) -> String {
    let whole: Vec<char> = text(rows).chars().collect();
    whole[whole.len().saturating_sub(chars)..].iter().collect()
}
