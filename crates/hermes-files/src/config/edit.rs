//! The smallest changes to a document's text that make it read as wanted.

use serde_json::{Map, Value};
use yaml_edit::{Mapping, ScalarValue, Sequence, YamlFile, YamlNode, YamlValue};

use crate::yaml;

const MAX_STEPS: usize = 1_000;

type Entries = Map<String, Value>;

/// Removes one difference at a time, and returns only a text that Hermes reads as `wanted`.
pub(super) fn rewrite(text: &str, wanted: &Value) -> Option<String> {
    if !text.is_empty() && !text.ends_with('\n') {
        let edited = rewrite(&format!("{text}\n"), wanted)?;
        let unended = edited.strip_suffix('\n').filter(|it| yaml::parse(it).as_ref() == Ok(wanted));
        return Some(unended.unwrap_or(&edited).to_owned());
    }
    let mut text = text.to_owned();
    for _ in 0..MAX_STEPS {
        let current = Some(yaml::parse(&text).ok()?).filter(|current| !current.is_null());
        let current = current.unwrap_or_else(|| Map::new().into());
        if current == *wanted {
            return Some(text);
        }
        let edited = edit_document(&text, current.as_object()?, wanted.as_object()?)?;
        if edited == text {
            return None;
        }
        text = edited;
    }
    None
}

fn edit_document(text: &str, current: &Entries, wanted: &Entries) -> Option<String> {
    let file: YamlFile = text.parse().ok()?;
    let document = file.ensure_document();
    let Some(root) = document.as_mapping() else {
        let (key, value) = wanted.iter().next()?;
        return document.set(string(key), to_yaml(value)).then(|| file.to_string());
    };
    let braced = root.is_flow_style();
    let placement = edit_mapping(&root, current, wanted)?;
    let mut edited = file.to_string();
    if root.is_empty() && !braced {
        // After a `{}`, every later setting would be written in flow style.
        edited = edited.split_inclusive('\n').filter(|line| line.trim() != "{}").collect();
    }
    Some(match placement {
        Placement::AsWritten => restore_comments(text, &edited),
        Placement::OwnLine => break_line(text, edited),
    })
}

/// Where an entry that was just added belongs.
enum Placement {
    AsWritten,
    OwnLine,
}

impl Placement {
    /// `yaml_edit` separates a new entry like the others, so it needs two to see one entry a line.
    fn of_next_entry(collection: &impl ToString, entries: usize) -> Self {
        let multiline = matches!(collection.to_string().as_bytes(), [b'[' | b'{', b'\n', ..]);
        if multiline && entries == 1 { Self::OwnLine } else { Self::AsWritten }
    }
}

/// `None` if a key must go that is not written here, but merged in from another mapping.
fn edit_mapping(node: &Mapping, current: &Entries, wanted: &Entries) -> Option<Placement> {
    let Some((key, value)) = wanted.iter().find(|(key, value)| current.get(*key) != Some(value))
    else {
        node.remove(current.keys().find(|key| !wanted.contains_key(*key))?)?;
        return Some(Placement::AsWritten);
    };
    // Of two equal keys, Hermes reads the last.
    let Some(entry) = node.find_all_entries_by_key(key).last() else {
        let placement = Placement::of_next_entry(node, node.len());
        node.set(string(key), to_yaml(value));
        return Some(placement);
    };
    let inside = match (entry.value_node(), current.get(key)?, value) {
        (Some(YamlNode::Mapping(node)), Value::Object(current), Value::Object(wanted))
            if !current.is_empty() && !wanted.is_empty() =>
        {
            return edit_mapping(&node, current, wanted);
        }
        (Some(YamlNode::Sequence(node)), Value::Array(current), Value::Array(wanted)) => {
            edit_sequence(&node, current, wanted)
        }
        _ => None,
    };
    inside.or_else(|| {
        entry.set_value(to_yaml(value), false);
        Some(Placement::AsWritten)
    })
}

/// `None` if the sequence must be replaced whole.
fn edit_sequence(node: &Sequence, current: &[Value], wanted: &[Value]) -> Option<Placement> {
    let same = current.iter().zip(wanted).take_while(|(old, new)| old == new).count();
    if same == current.len() {
        let placement = Placement::of_next_entry(node, same);
        node.push(to_yaml(wanted.get(same)?));
        return Some(placement);
    }
    (current.len() > 1 || node.is_flow_style()).then(|| {
        node.remove(same);
        Placement::AsWritten
    })
}

/// Puts back the comment lines inside a value that went, and the blanks after it.
fn restore_comments(before: &str, after: &str) -> String {
    let [before, mut after] =
        [before, after].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let head = before.iter().zip(&after).take_while(|(old, new)| old == new).count();
    let ends = before[head..].iter().rev().zip(after[head..].iter().rev());
    let tail = ends.take_while(|(old, new)| old == new).count();
    let (removed, end) = (&before[head..before.len() - tail], after.len() - tail);

    if let ([old], [new]) = (removed, &after[head..end])
        && !old.trim().is_empty()
        && !new.trim().is_empty()
    {
        let line = [new.trim_end(), &old[old.trim_end().len()..]].concat();
        return [after[..head].concat(), line, after[end..].concat()].concat();
    }
    let is_comment = |line: &&str| line.trim_start().starts_with('#');
    if !after[head..end].iter().any(is_comment) {
        let blanks = removed.iter().rev().take_while(|line| line.trim().is_empty());
        after.splice(end..end, removed.iter().copied().filter(is_comment).chain(blanks.copied()));
    }
    after.concat()
}

/// Moves the entry that was appended to a line onto the next.
fn break_line(before: &str, mut after: String) -> String {
    let at = before.bytes().zip(after.bytes()).take_while(|(old, new)| old == new).count();
    if after.get(at..at + 2) == Some(", ") && !after[..at].ends_with('\n') {
        let line = after[..at].rsplit('\n').next().unwrap_or_default();
        let indent = " ".repeat(line.len() - line.trim_start_matches(' ').len());
        after.replace_range(at..at + 2, &format!(",\n{indent}"));
    }
    after
}

fn to_yaml(value: &Value) -> YamlValue {
    match value {
        Value::Array(items) => YamlValue::Sequence(items.iter().map(to_yaml).collect()),
        Value::Object(entries) => YamlValue::Mapping(
            entries.iter().map(|(key, entry)| (key.clone(), to_yaml(entry))).collect(),
        ),
        Value::String(text) => YamlValue::Scalar(string(text)),
        // YAML 1.1 takes JSON's `1e-7` for text.
        Value::Number(number) if number.is_f64() => {
            YamlValue::scalar(number.as_f64().unwrap_or_default())
        }
        _ => YamlValue::Scalar(ScalarValue::parse(value.to_string())),
    }
}

/// Quotes all text that YAML 1.1 or 1.2 could read as something else.
fn string(text: &str) -> ScalarValue {
    let plain = text.starts_with(|first: char| first.is_alphabetic() || "/_".contains(first))
        && text.chars().all(|next| next.is_alphanumeric() || "-_./".contains(next))
        && !matches!(text, "y" | "Y" | "n" | "N")
        && yaml::resolve(text).is_string();
    if plain { ScalarValue::string(text) } else { ScalarValue::double_quoted(text) }
}
