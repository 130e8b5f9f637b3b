//! What passes from one note to the next.

use serde::{Deserialize, Serialize};

use super::Section;
use super::entry::{Entry, OpenError, Rule};

/// Holds only what the note showed: a line that was dropped, or did not fit, does not come back.
/// It is stored as JSON, so its fields keep their names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Carryover {
    /// The lines that the user added.
    pub added: Vec<String>,
    pub rules: Vec<Rule>,
    pub first_request: Option<String>,
    pub goals: Vec<String>,
    pub request: Option<String>,
    /// How the request stood. Like the summary, it is repeated only by a chat without turns.
    pub progress: Vec<String>,
    pub summary: Vec<String>,
    pub decisions: Vec<String>,
    pub todos: Vec<String>,
    pub errors: Vec<OpenError>,
    pub changed_files: Vec<String>,
    pub identifiers: Vec<String>,
}

impl Carryover {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Keeps an entry of a note, if it is of a kind that passes on.
    pub(super) fn add(&mut self, section: Section, entry: Entry) {
        match (section, entry) {
            (_, Entry::Rule(rule)) => self.rules.push(rule),
            (_, Entry::FirstRequest(text)) => self.first_request = Some(text),
            (_, Entry::Request(text)) => self.request = Some(text).filter(|it| !it.is_empty()),
            (_, Entry::Goal(text)) => self.goals.push(text),
            (_, Entry::Error(error)) => self.errors.push(error),
            (_, Entry::ChangedFile { path, .. }) => self.changed_files.push(path),
            (Section::FromUser, Entry::Text(line)) => self.added.push(line),
            (Section::Task | Section::Progress, Entry::Text(line)) => self.progress.push(line),
            (Section::Summary, Entry::Text(line)) => self.summary.push(line),
            (Section::Decisions, Entry::Text(line)) => self.decisions.push(line),
            (Section::Todos, Entry::Text(line)) => self.todos.push(line),
            (Section::Identifiers, Entry::Text(line)) => self.identifiers.push(line),
            (_, Entry::Text(_) | Entry::DeletedFile(_)) => {}
        }
    }
}
