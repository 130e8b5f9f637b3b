//! Which agent wrote a file.

use std::io::Read;
use std::path::Path;

use clew_conversation::Agent;
use clew_text::inert::shell_word;
use serde_json::Value;

use crate::records::{Items, MAX_RECORD_BYTES};
use crate::{Skipped, chatgpt, claude, claude_code, codex};

const SAMPLED_RECORDS: usize = 32;

pub fn of_file(file: impl Read) -> Option<Agent> {
    let mut items = Items::new(file.take(MAX_RECORD_BYTES as u64));
    let records = std::iter::from_fn(|| items.next(&mut Skipped::default()).ok()?);
    records.take(SAMPLED_RECORDS).find_map(|record| of_record(&record))
}

/// The agent that writes records like this one.
pub fn of_record(record: &Value) -> Option<Agent> {
    let writers = [
        (Agent::ChatGpt, chatgpt::recognises(record)),
        (Agent::Claude, claude::recognises(record)),
        (Agent::ClaudeCode, claude_code::recognises(record)),
        (Agent::Codex, codex::recognises(record)),
    ];
    writers.into_iter().find_map(|(agent, is_theirs)| is_theirs.then_some(agent))
}

pub fn mismatch(path: &Path, expected: Agent, found: Agent) -> String {
    let path = path.to_string_lossy();
    let fix = format!("clew sources add {} {}", found.name(), shell_word(&path));
    format!("Expected chats of {expected}, but {path} holds chats of {found}. Run `{fix}`.")
}
