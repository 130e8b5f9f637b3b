//! Hermes' own `session_search`, to measure beside Clew's.

use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::json;

const PYTHON: &str = "CLEW_HERMES_PYTHON";

#[derive(Deserialize)]
pub struct Answer {
    pub sessions: Vec<String>,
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
