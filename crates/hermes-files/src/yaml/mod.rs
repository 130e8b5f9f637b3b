//! YAML as Hermes reads it: version 1.1 scalars, anchors, merge keys, and the last of two equal keys.

mod scalar;

use std::borrow::Cow;
use std::collections::HashMap;

use saphyr_parser::{Event, Marker, Parser, ScalarStyle, Span};
use serde_json::{Map, Value};

pub(crate) use scalar::resolve;

/// The largest document that is read.
pub const MAX_BYTES: usize = 4 << 20;
const MAX_DEPTH: usize = 64;
/// Bounds what anchors and aliases copy, so that a few lines cannot expand to gigabytes.
const MAX_COPIED_BYTES: usize = 16 << 20;
const PADDING: &str = "                                                                ";

#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub enum YamlError {
    #[error("line {line}, column {column}: {cause}")]
    Syntax { line: usize, column: usize, cause: String },
    #[error("it is larger than {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    #[error("it nests deeper than {MAX_DEPTH} levels")]
    TooDeep,
    #[error("its aliases expand to more than {} MiB", MAX_COPIED_BYTES >> 20)]
    TooManyAliases,
}

impl YamlError {
    fn at(marker: &Marker, cause: &str) -> Self {
        Self::Syntax { line: marker.line(), column: marker.col() + 1, cause: cause.to_owned() }
    }
}

/// The work done so far on one file. Its limits hold however often, and in however many pieces,
/// the file is parsed.
#[derive(Default)]
pub(crate) struct Effort {
    parsed_bytes: usize,
    copied_bytes: usize,
}

/// Reads one document. An empty one is null; keys and dates become strings.
pub fn parse(text: &str) -> Result<Value, YamlError> {
    parse_piece(text, &mut Effort::default())
}

pub(crate) fn parse_piece(text: &str, effort: &mut Effort) -> Result<Value, YamlError> {
    if text.len() > MAX_BYTES {
        return Err(YamlError::TooLarge);
    }
    // The parser would take one for the end of a value, or of the document.
    let is_control = |character: char| character.is_ascii_control() && !"\t\r".contains(character);
    let control = text
        .lines()
        .zip(1..)
        .find_map(|(text, line)| Some((line, text.chars().position(is_control)? + 1)));
    if let Some((line, column)) = control {
        return Err(YamlError::Syntax { line, column, cause: "a control character".into() });
    }
    let mut text = Cow::from(text.trim_start_matches('\u{feff}'));
    loop {
        effort.parsed_bytes += text.len();
        let error = match document(&text, &mut effort.copied_bytes) {
            Ok(value) => return Ok(value),
            Err(error) => error,
        };
        let at =
            line_to_pad(&text, &error).filter(|_| effort.parsed_bytes < MAX_BYTES).ok_or(error)?;
        text.to_mut().insert_str(at, PADDING);
    }
}

/// The parser wants the lines inside brackets and quotes indented, and Hermes does not.
fn line_to_pad(text: &str, error: &YamlError) -> Option<usize> {
    let YamlError::Syntax { line, cause, .. } = error else { return None };
    let starts = text.match_indices('\n').map(|(at, _)| at + 1);
    let unpadded = |at: &usize| !text[*at..].starts_with(PADDING);
    match cause.strip_prefix("invalid indentation")? {
        // This error points at the opening quote.
        " in quoted scalar" => starts.skip(line - 1).find(unpadded),
        _ => starts.clone().nth(line.checked_sub(2)?).filter(unpadded),
    }
}

fn document(text: &str, copied: &mut usize) -> Result<Value, YamlError> {
    let mut reader = Reader { events: Events::new(text), anchors: HashMap::new(), copied };
    let mut document = None;
    loop {
        match reader.events.next()? {
            (Event::StreamEnd, _) => return Ok(document.unwrap_or_default()),
            (Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd, _) => {}
            (_, span) if document.is_some() => {
                return Err(YamlError::at(&span.start, "a second document begins"));
            }
            (event, span) => document = Some(reader.node(event, span, 0)?),
        }
    }
}

/// A scalar as text, the way Hermes coerces names and keys.
pub(crate) fn text_of(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// The parser's events, one at a time, so that a limit stops it early.
struct Events<'a>(Parser<'a, saphyr_parser::StrInput<'a>>);

impl<'a> Events<'a> {
    fn new(text: &'a str) -> Self {
        Self(Parser::new_from_str(text))
    }

    fn next(&mut self) -> Result<(Event<'a>, Span), YamlError> {
        let event = self.0.next_event().unwrap_or(Ok((Event::StreamEnd, Span::default())));
        event.map_err(|error| YamlError::at(error.marker(), error.info()))
    }
}

struct Reader<'a> {
    events: Events<'a>,
    anchors: HashMap<usize, Value>,
    copied: &'a mut usize,
}

impl Reader<'_> {
    fn node(&mut self, event: Event, span: Span, depth: usize) -> Result<Value, YamlError> {
        if depth > MAX_DEPTH {
            return Err(YamlError::TooDeep);
        }
        let (anchor, value) = match event {
            Event::Scalar(text, style, anchor, tag) => {
                let typed = tag.map_or(style == ScalarStyle::Plain, |tag| tag.suffix != "str");
                (anchor, if typed { resolve(&text) } else { Value::String(text.into_owned()) })
            }
            Event::SequenceStart(anchor, _) => (anchor, self.sequence(depth)?),
            Event::MappingStart(anchor, _) => (anchor, self.mapping(depth)?),
            Event::Alias(anchor) => {
                let unknown = || YamlError::at(&span.start, "an alias refers to itself");
                let original = self.anchors.get(&anchor).ok_or_else(unknown)?;
                return copy(original, depth, self.copied);
            }
            _ => return Err(YamlError::at(&span.start, "a value is missing")),
        };
        if anchor != 0 {
            self.anchors.insert(anchor, copy(&value, depth, self.copied)?);
        }
        Ok(value)
    }

    fn sequence(&mut self, depth: usize) -> Result<Value, YamlError> {
        let mut items = Vec::new();
        loop {
            match self.events.next()? {
                (Event::SequenceEnd, _) => return Ok(Value::Array(items)),
                (event, span) => items.push(self.node(event, span, depth + 1)?),
            }
        }
    }

    fn mapping(&mut self, depth: usize) -> Result<Value, YamlError> {
        let mut entries = Map::new();
        loop {
            let (event, span) = self.events.next()?;
            if event == Event::MappingEnd {
                return Ok(Value::Object(entries));
            }
            let merges =
                matches!(&event, Event::Scalar(text, ScalarStyle::Plain, ..) if text == "<<");
            let key = self.node(event, span, depth + 1)?;
            let (event, value_span) = self.events.next()?;
            let value = self.node(event, value_span, depth + 1)?;
            if merges {
                merge(&mut entries, value)
                    .ok_or_else(|| YamlError::at(&span.start, "only mappings can be merged"))?;
            } else if key.is_array() || key.is_object() {
                return Err(YamlError::at(&span.start, "a list or mapping is used as a key"));
            } else {
                entries.insert(text_of(&key).unwrap_or_default(), value);
            }
        }
    }
}

fn merge(entries: &mut Map<String, Value>, source: Value) -> Option<()> {
    match source {
        Value::Array(sources) => sources.into_iter().try_for_each(|one| merge(entries, one)),
        Value::Object(inherited) => {
            for (key, value) in inherited {
                entries.entry(key).or_insert(value);
            }
            Some(())
        }
        _ => None,
    }
}

fn copy(value: &Value, depth: usize, copied: &mut usize) -> Result<Value, YamlError> {
    charge(value, depth, copied).map(|()| value.clone())
}

fn charge(value: &Value, depth: usize, copied: &mut usize) -> Result<(), YamlError> {
    *copied += size_of::<Value>() + value.as_str().map_or(0, str::len);
    match value {
        _ if depth > MAX_DEPTH => Err(YamlError::TooDeep),
        _ if *copied > MAX_COPIED_BYTES => Err(YamlError::TooManyAliases),
        Value::Array(items) => items.iter().try_for_each(|item| charge(item, depth + 1, copied)),
        Value::Object(entries) => entries.iter().try_for_each(|(key, entry)| {
            *copied += key.len();
            charge(entry, depth + 1, copied)
        }),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn scalars_follow_version_1_1() {
        let text = "[off, Yes, 'no', y, ~, 010, 0x1F, 1_000, 1:30, 1.5, 1e3, 1.0e+3, 2026-01-02, !!str 5, 09]";
        let expected = json!([
            false,
            true,
            "no",
            "y",
            null,
            8,
            31,
            1000,
            90,
            1.5,
            "1e3",
            1000.0,
            "2026-01-02",
            "5",
            "09"
        ]);
        assert_eq!(parse(text).unwrap(), expected);
    }

    #[test]
    fn own_keys_beat_merged_ones_and_the_last_duplicate_wins() {
        let value = parse("base: &b {a: 1, b: 2}\nx:\n  a: 3\n  <<: *b\n  c: 4\n  c: 5\n").unwrap();
        assert_eq!(value["x"], json!({"a": 3, "b": 2, "c": 5}));
    }

    #[test]
    fn empty_documents_and_values_are_null() {
        assert_eq!(parse("\u{feff}# nothing\r\n").unwrap(), Value::Null);
        assert_eq!(parse("a:\r\nb: ''\r\n").unwrap(), json!({"a": null, "b": ""}));
    }

    #[test]
    fn brackets_and_quotes_may_continue_without_indentation() {
        let text = "a:\n  list: [\n  one,\n  two\n  ]\n  text: \"long\nline\"\nb: [\n1\n]\n";
        let expected = json!({"a": {"list": ["one", "two"], "text": "long line"}, "b": [1]});
        assert_eq!(parse(text).unwrap(), expected);
    }

    #[test]
    fn a_syntax_error_names_its_line() {
        assert!(matches!(parse("a: 1\nb: c: d\n"), Err(YamlError::Syntax { line: 2, .. })));
        assert!(matches!(parse("a: 1\n---\nb: 2\n"), Err(YamlError::Syntax { line: 3, .. })));
        assert!(matches!(parse("a: 1\nb: 2\0\nc: 3"), Err(YamlError::Syntax { line: 2, .. })));
        assert!(matches!(parse("&a [*a]"), Err(YamlError::Syntax { .. })));
    }

    #[test]
    fn documents_past_a_limit_are_refused() {
        assert_eq!(parse(&"#".repeat(MAX_BYTES + 1)), Err(YamlError::TooLarge));
        assert_eq!(parse(&"- ".repeat(10_000)), Err(YamlError::TooDeep));
        let chain = |item: fn(usize) -> String| {
            let levels = (1..100).map(|n| format!("a{n}: &a{n} [{}]\n", item(n - 1)));
            parse(&format!("a0: &a0 x\n{}", levels.collect::<String>()))
        };
        assert_eq!(chain(|n| format!("*a{n},").repeat(9)), Err(YamlError::TooManyAliases));
        assert_eq!(chain(|n| format!("*a{n}")), Err(YamlError::TooDeep));
    }

    #[test]
    fn parsing_again_for_each_unindented_line_does_not_copy_without_end() {
        let aliases = format!("a: &a {}\nb: [{}]\n", "x".repeat(1000), "*a,".repeat(1000));
        let unindented = format!("c: [\n{}]\n", "1,\n".repeat(100));

        assert!(parse(&aliases).is_ok() && parse(&unindented).is_ok());
        assert_eq!(parse(&(aliases + &unindented)), Err(YamlError::TooManyAliases));
    }
}
