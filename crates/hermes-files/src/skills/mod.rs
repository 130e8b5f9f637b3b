//! Skills on disk: where Hermes looks for them, what they say, and when it offers them.

mod conditions;
mod front_matter;
#[cfg(test)]
mod fuzz;
pub mod prompt;
mod scan;
#[cfg(test)]
mod tests;
mod usage;

use std::io;
use std::path::Path;

use clew_text::cut::{clip, one_line};
use clew_text::inert::for_terminal;
pub use conditions::{Conditions, Toolbox, disabled};
use front_matter::{field, list};
pub use scan::{Scan, SkillFile, Unreadable, expand_path, roots, scan};
use serde_json::Value;
pub use usage::Usage;

use crate::text_file;

const MAX_FILE_BYTES: usize = 1 << 20;
/// A stray NUL comes from pasting; more than this are binary data.
const TEXT_BYTES_PER_NUL: usize = 20;
/// Hermes' own limits.
const MAX_NAME_CHARS: usize = 64;
const MAX_DESCRIPTION_CHARS: usize = 1024;
const MAX_TAGS: usize = 64;

/// What a `SKILL.md` says.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Skill {
    pub name: String,
    pub description: String,
    pub tags: Vec<String>,
    pub conditions: Conditions,
    pub body: String,
}

impl Skill {
    pub fn read(path: &Path) -> io::Result<Self> {
        let text = text_file::read(path, MAX_FILE_BYTES)?;
        if text.trim().is_empty() {
            return Err(io::Error::other("it is empty"));
        }
        if text.matches('\0').count() * TEXT_BYTES_PER_NUL > text.len() {
            return Err(io::Error::other("it is not text"));
        }
        let folder = path.parent().and_then(Path::file_name).unwrap_or_default();
        Ok(Self::parse(&for_terminal(&text), &folder.to_string_lossy()))
    }

    /// A skill without a name takes its folder's, and one without a description its first line.
    fn parse(text: &str, folder: &str) -> Self {
        let (header, body) = front_matter::split(text);
        let hermes = field(field(&header, "metadata"), "hermes");
        let name = front_matter::text(field(&header, "name")).map(|name| one_line(&name));
        let name = name.filter(|name| !name.is_empty()).unwrap_or_else(|| one_line(folder));
        let mut description = one_line(&prose(field(&header, "description")));
        if description.is_empty() {
            let mut lines = body.lines().map(one_line);
            let first = lines.find(|line| !line.is_empty() && !line.starts_with('#'));
            description = first.unwrap_or_default();
        }
        let mut tags = [hermes, &header].map(|owner| list(field(owner, "tags"))).concat();
        tags.truncate(MAX_TAGS);
        Self {
            name: name.chars().take(MAX_NAME_CHARS).collect(),
            description: clip(&description, MAX_DESCRIPTION_CHARS).into_owned(),
            tags: tags.iter().map(|tag| clip(tag, MAX_NAME_CHARS).into_owned()).collect(),
            conditions: Conditions::read(&header, hermes),
            body: body.trim().to_owned(),
        }
    }
}

/// What Hermes finds wrong with a file that [`Skill::read`] may still make sense of.
pub fn fault(path: &Path) -> io::Result<Option<String>> {
    let text = text_file::read(path, MAX_FILE_BYTES)?;
    if str::from_utf8(&std::fs::read(path)?).is_err() {
        return Ok(Some("it is not saved as UTF-8".into()));
    }
    Ok(front_matter::fault(&text))
}

/// An indented sentence with a colon or a dash is a mapping or a list to YAML, but not to its author.
fn prose(value: &Value) -> String {
    match value {
        Value::Array(items) => items.iter().map(|item| prose(item) + " ").collect(),
        Value::Object(entries) => entries
            .iter()
            .map(|(key, entry)| format!("{}: {} ", for_terminal(key), prose(entry)))
            .collect(),
        scalar => front_matter::text(scalar).unwrap_or_default(),
    }
}
