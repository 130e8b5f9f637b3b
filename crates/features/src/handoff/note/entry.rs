//! What one line of a note says, and how it is worded.

pub use clew_conversation::speech::Rule;
use std::borrow::Cow;

use clew_text::{cut, inert};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug)]
pub enum Entry {
    /// Prose with no further structure. [`Entry::text`] makes it.
    Text(String),
    Rule(Rule),
    /// The request that started the whole chain of chats.
    FirstRequest(String),
    /// What the user said that the work is for.
    Goal(String),
    Request(String),
    Error(OpenError),
    ChangedFile {
        path: String,
        definitions: Vec<String>,
    },
    DeletedFile(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OpenError {
    Command {
        command: String,
        message: String,
    },
    /// `call` is the tool's name, followed by the path that it was given, if any.
    Tool {
        call: String,
        message: String,
    },
    /// In the user's own words, so only the user can remove it.
    Other(String),
}

impl Entry {
    pub fn text(text: &str) -> Self {
        Self::Text(inert_line(text))
    }

    pub fn changed_file(path: &str, definitions: &[String]) -> Self {
        Self::ChangedFile { path: path.to_owned(), definitions: definitions.to_vec() }
    }

    /// The entry as the note shows it.
    pub fn line(&self) -> Cow<'_, str> {
        let words = match self {
            Self::Text(line) => return line.into(),
            Self::Rule(Rule { text, .. }) | Self::Error(OpenError::Other(text)) => text,
            Self::FirstRequest(text) => &format!("The work began with: {text}"),
            Self::Goal(text) => &format!("Goal: {text}"),
            Self::Request(text) => &format!("Request: {text}"),
            Self::Error(OpenError::Command { command, message }) => {
                &format!("$ {command} → {message}")
            }
            Self::Error(OpenError::Tool { call, message }) => &format!("{call} → {message}"),
            Self::ChangedFile { path, definitions } if definitions.is_empty() => path,
            Self::ChangedFile { path, definitions } => {
                &format!("{path} (defines {})", definitions.join(", "))
            }
            Self::DeletedFile(path) => &format!("{path} (deleted)"),
        };
        inert_line(words).into()
    }
}

/// One line that can neither close the note's frame nor pass for a heading.
fn inert_line(text: &str) -> String {
    let text = cut::one_line(&inert::for_prompt(text));
    let is_heading = text.trim_start_matches('#').starts_with(' ');
    if is_heading { text.trim_start_matches(['#', ' ']).to_owned() } else { text }
}
