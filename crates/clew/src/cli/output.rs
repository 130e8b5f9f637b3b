//! What a command returns.

use serde::Serialize;
use serde_json::{Value, json};

/// One result in two forms. The surface picks one, and makes the text safe to show.
#[derive(Debug, Default)]
pub struct Output {
    pub json: Value,
    pub text: String,
    /// The exit status is 1, though there is something to show.
    pub failed: bool,
}

impl Output {
    pub fn new(json: impl Serialize, text: impl Into<String>) -> Self {
        Self { json: json!(json), text: text.into(), failed: false }
    }

    pub fn failing_if(self, failed: bool) -> Self {
        Self { failed, ..self }
    }
}

/// An error in how a command was called. The exit status is 2.
#[derive(Debug)]
pub struct Usage(pub String);

impl std::fmt::Display for Usage {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Usage {}
