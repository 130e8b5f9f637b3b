//! Changes one field in the text of a lesson's file, and nothing else.

use std::fmt;
use std::ops::Range;
use std::sync::LazyLock;

use clew_text::pattern;
use regex::Regex;
use serde_json::Value;

use super::Entity;
use super::entity::{Parts, escape_headings, quote, read_entries, split_quoted};
use crate::yaml;

static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"\s+#\s.*$"));

/// A part of a lesson that its owner can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Field {
    Content,
    Trigger,
    Rationale,
    Kind,
    OnCommand,
    OnFile,
    Enforce,
    Project,
    Expires,
    Overrides,
}

impl Field {
    /// For all but the content and the rationale, this is the key in the front matter.
    pub fn name(self) -> &'static str {
        match self {
            Self::Content => "content",
            Self::Trigger => "trigger",
            Self::Rationale => "rationale",
            Self::Kind => "kind",
            Self::OnCommand => "on_command",
            Self::OnFile => "on_file",
            Self::Enforce => "enforce",
            Self::Project => "project",
            Self::Expires => "expires",
            Self::Overrides => "overrides",
        }
    }

    pub fn of(self, entity: &Entity) -> &str {
        match self {
            Self::Content => &entity.content,
            Self::Rationale => &entity.rationale,
            _ => entity.get(self.name()).unwrap_or_default(),
        }
    }

    /// The text with this field changed. `None` if it would not read back so, or if any other
    /// field would read differently.
    pub(super) fn set_in(self, text: &str, value: &str) -> Option<String> {
        let (mut wanted, parts) = (Entity::parse(text), Parts::of(text));
        let edited = match self {
            Self::Content => {
                value.clone_into(&mut wanted.content);
                replaced(text, parts.content, &escape_headings(value))
            }
            Self::Rationale => {
                value.clone_into(&mut wanted.rationale);
                with_rationale(text, parts, value)
            }
            _ => {
                wanted.set(self.name(), value);
                with_key(text, parts.header, self.name(), self.of(&wanted))
            }
        };
        Entity::parse(&edited).says_the_same(&wanted).then_some(edited)
    }
}

impl fmt::Display for Field {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

fn with_rationale(text: &str, parts: Parts, value: &str) -> String {
    let Parts { content, rationale, has_heading, .. } = parts;
    match (has_heading, value) {
        (false, "") => text.to_owned(),
        (false, _) => {
            replaced(text, content.end..content.end, &format!("\n\n## Rationale\n\n{value}"))
        }
        (true, "") => replaced(text, content.end..rationale.end, ""),
        (true, _) if rationale.is_empty() => replaced(text, rationale, &format!("\n\n{value}")),
        (true, _) => replaced(text, rationale, value),
    }
}

fn with_key(text: &str, header: Option<Range<usize>>, key: &str, value: &str) -> String {
    let Some(header) = header else {
        return match value {
            "" => text.to_owned(),
            _ => with_key(&format!("---\n---\n\n{text}"), Some(4..4), key, value),
        };
    };
    let mut entries = read_entries(text, header.clone());
    let indent = entries.last().map_or("", |entry| {
        let line = &text[entry.lines[0].clone()];
        &line[..line.len() - line.trim_start().len()]
    });
    // Evolve writes the trigger after the type.
    let after_type =
        entries.iter().find(|entry| entry.key == "type").and_then(|it| it.lines.last());
    let usual =
        after_type.filter(|_| key == Field::Trigger.name()).map_or(header.end, |line| line.end);
    entries.retain(|entry| entry.key == key);
    if value.is_empty() {
        return without(text, entries.into_iter().flat_map(|entry| entry.lines));
    }
    // Of two equal keys, the last counts.
    let mut lines = entries.pop().map(|entry| entry.lines).unwrap_or_default().into_iter();
    let place = lines.next().unwrap_or(usual..usual);
    let old = match &text[place.clone()] {
        "" => format!("{indent}{key}:"),
        line => line.to_owned(),
    };
    let is_yaml = yaml::parse(&text[header]).is_ok();
    replaced(&without(text, lines), place, &key_line(&old, value, is_yaml))
}

/// Keeps the line's key, its kind of quotes and its comment. Front matter that is YAML stays so.
fn key_line(old: &str, value: &str, is_yaml: bool) -> String {
    let (key, rest) = old.trim_end().split_once(':').unwrap_or_default();
    let written = rest.trim_start();
    let gap = if rest.is_empty() { " " } else { &rest[..rest.len() - written.len()] };
    let comment = match split_quoted(written) {
        Some((_, comment)) => comment,
        // Without quotes it was shown as part of the value, so the new value may have it too.
        None => COMMENT
            .find(written)
            .map(|comment| comment.as_str())
            .filter(|_| is_yaml && !COMMENT.is_match(value))
            .unwrap_or_default(),
    };
    let is_plain = || yaml::parse(&format!("key: {value}")).is_ok_and(|it| it["key"] == value);
    let quotes = split_quoted(written).and_then(|(quoted, _)| quoted.chars().next());
    let new = match quotes {
        Some('\'') => format!("'{}'", value.replace('\'', "''")),
        None if comment.is_empty() && (!is_yaml || is_plain()) => quote(value),
        _ => Value::from(value).to_string(),
    };
    let end = old[old.trim_end().len()..].trim_end_matches('\n');
    format!("{key}:{gap}{new}{comment}{end}\n")
}

fn replaced(text: &str, place: Range<usize>, new: &str) -> String {
    [&text[..place.start], new, &text[place.end..]].concat()
}

fn without(text: &str, lines: impl DoubleEndedIterator<Item = Range<usize>>) -> String {
    lines.rev().fold(text.to_owned(), |text, line| replaced(&text, line, ""))
}
