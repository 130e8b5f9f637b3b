//! The header of a `SKILL.md`, also where it is not quite YAML.

use clew_text::cut::clip;
use clew_text::inert::for_terminal;
use serde_json::{Map, Value};

use crate::yaml::{self, Effort};

const MAX_ITEMS: usize = 64;
const MAX_ITEM_CHARS: usize = 128;

/// The header's keys, and the text after it.
pub(super) fn split(text: &str) -> (Value, &str) {
    let is_fence = |line: &str| line.trim_end() == "..." || is_rule(line.trim_end());
    let Some((_, rest)) = text.trim_start().split_once('\n').filter(|(first, _)| is_fence(first))
    else {
        return (Value::Null, text);
    };
    // A header that is never closed ends at the first empty line.
    let (header, body) = split_at_line(rest, is_fence)
        .or_else(|| split_at_line(rest, |line| line.trim().is_empty()))
        .unwrap_or((rest, ""));
    let strictly = yaml::parse(header).ok().filter(Value::is_object);
    (strictly.unwrap_or_else(|| loosely(header, 0, &mut Effort::default())), body)
}

/// Why a strict reader gets no description from the header.
pub(super) fn fault(text: &str) -> Option<String> {
    let is_fence = |line: &str| line.trim_end() == "---";
    let Some((_, rest)) = text.split_once('\n').filter(|(first, _)| is_fence(first)) else {
        return Some("it does not start with a header between --- lines".into());
    };
    let Some((header, _)) = split_at_line(rest, is_fence) else {
        return Some("its header has no closing --- line".into());
    };
    // The empty line stands for the fence, so that an error names the file's own line.
    match yaml::parse(&format!("\n{header}")) {
        Err(error) => Some(format!("its header is not valid YAML: {error}")),
        Ok(header) => header["description"].is_null().then(|| "it has no description".into()),
    }
}

/// The value of a key in any letter case, or null.
pub(super) fn field<'a>(owner: &'a Value, name: &str) -> &'a Value {
    let mut entries = owner.as_object().into_iter().flatten();
    let alike = || entries.find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value);
    owner.get(name).or_else(alike).unwrap_or(&Value::Null)
}

/// A scalar as text. An escape in quotes can spell a control code that the file was cleaned of.
pub(super) fn text(value: &Value) -> Option<String> {
    yaml::text_of(value).map(|text| for_terminal(&text).into_owned())
}

/// A list, or names between commas.
pub(super) fn list(value: &Value) -> Vec<String> {
    let items: Vec<String> = match value {
        Value::Array(items) => items.iter().filter_map(text).collect(),
        scalar => {
            let text = text(scalar).unwrap_or_default();
            text.split([',', ';', '，', '、']).map(str::to_owned).collect()
        }
    };
    let is_wrapping = |character: char| character.is_whitespace() || "[]\"'".contains(character);
    let names = items.iter().map(|item| item.trim_matches(is_wrapping));
    let names = names.filter(|name| !name.is_empty()).take(MAX_ITEMS);
    names.map(|name| clip(name, MAX_ITEM_CHARS).into_owned()).collect()
}

fn is_rule(line: &str) -> bool {
    line.len() >= 3 && line.bytes().all(|byte| byte == b'-')
}

fn split_at_line(text: &str, is_boundary: impl Fn(&str) -> bool) -> Option<(&str, &str)> {
    let mut start = 0;
    text.split_inclusive('\n').find_map(|line| {
        let end = start + line.len();
        let before = &text[..std::mem::replace(&mut start, end)];
        is_boundary(line).then(|| (before, &text[end..]))
    })
}

/// Reads each key on its own, so that one loose line costs no other.
fn loosely(header: &str, depth: usize, effort: &mut Effort) -> Value {
    /// `metadata.hermes.tags` is the deepest key that is read.
    const MAX_DEPTH: usize = 2;

    let mut entries = Map::new();
    for block in blocks(header) {
        if let Ok(Value::Object(entry)) = yaml::parse_piece(&block, effort) {
            entries.extend(entry);
        } else if let Some((key, rest)) = block.split_once([':', '：']) {
            let nests = rest.trim_start_matches(' ').starts_with('\n') && depth < MAX_DEPTH;
            let value = if nests && !key.eq_ignore_ascii_case("description") {
                loosely(rest, depth + 1, effort)
            } else {
                rest.trim().trim_matches(['"', '\'']).into()
            };
            entries.insert(key.trim().to_owned(), value);
        }
    }
    entries.into()
}

/// Each key of the outermost level, with the lines that continue it.
fn blocks(header: &str) -> Vec<String> {
    let mut blocks: Vec<String> = Vec::new();
    let mut margin = None;
    for line in header.lines().map(|line| line.replace(['\t', '\u{a0}'], "  ")) {
        let text = line.trim_start_matches(' ');
        if text.is_empty() || text.starts_with('#') {
            continue;
        }
        let indent = line.len() - text.len();
        let indent = indent.saturating_sub(*margin.get_or_insert(indent));
        let has_key =
            text.split_once([':', '：']).is_some_and(|(key, _)| !key.trim().contains(' '));
        match blocks.last_mut() {
            Some(block) if indent > 0 || !has_key => {
                block.extend(["\n", &" ".repeat(indent.max(1)), text]);
            }
            _ => blocks.push(text.to_owned()),
        }
    }
    blocks
}
