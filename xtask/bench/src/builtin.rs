//! Hermes' own `session_search`, to measure beside Clew's.

use std::path::Path;

use anyhow::{Context, Result};
use clew_text::terms::{Kind, terms};
use serde::Deserialize;
use serde_json::json;

const PYTHON: &str = "CLEW_HERMES_PYTHON";

#[derive(Deserialize)]
pub struct Answer {
    pub sessions: Vec<String>,
    /// The JSON that the agent gets.
    pub result: String,
    pub milliseconds: f64,
}

/// Opens the database in Hermes, which creates it or adds what it lacks, and asks each query.
pub fn search(state_db: &Path, queries: &[String], limit: usize) -> Result<Vec<Answer>> {
    let python = std::env::var_os(PYTHON).with_context(|| {
        format!("set {PYTHON} to a Python that has Hermes, or use `cargo xtask bench`")
    })?;
    let input = json!({"state_db": state_db, "queries": queries, "limit": limit});
    crate::python::run(python, include_str!("builtin.py"), &input)
}

/// The form in which Hermes does best: content words joined by OR. It ranks Chinese only by
/// pieces of three characters or more.
pub fn any_word(query: &str) -> String {
    let all = terms(query);
    let pairs: Vec<_> = all.iter().filter(|term| term.kind == Kind::Gram).collect();
    let overlapping = pairs.windows(2).filter(|two| two[0].range.end > two[1].range.start);
    let triples = overlapping.map(|two| &query[two[0].range.start..two[1].range.end]);
    let words = all.iter().filter(|term| term.kind == Kind::Word && !term.stop);
    let words =
        words.map(|term| term.text.as_str()).filter(|word| pairs.is_empty() || word.len() > 2);
    words.chain(triples).collect::<Vec<_>>().join(" OR ")
}
