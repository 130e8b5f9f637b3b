//! Resolves the escapes of JSON strings in a tool's output, and leaves all other backslashes alone.
//!
//! The JSON may be cut at either end or stand amid other text, so it is not parsed. A string is
//! JSON's if only JSON's punctuation leads to it from a bracket that program code did not open.

use std::borrow::Cow;

/// How deep JSON within JSON is followed.
const MAX_DEPTH: usize = 4;

/// What the text before a string makes of it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Context {
    Json,
    Code,
    /// Neither is sure: the start may be cut off.
    Unknown,
}

pub fn unescape(text: &str) -> Cow<'_, str> {
    unescape_at(text, 0)
}

fn unescape_at(text: &str, depth: usize) -> Cow<'_, str> {
    if depth == MAX_DEPTH || !text.contains('\\') {
        return text.into();
    }
    let mut plain = String::with_capacity(text.len());
    let mut push = |piece: &str, is_json: bool| match is_json.then(|| decode(piece)).flatten() {
        Some(decoded) => plain.push_str(&unescape_at(&decoded, depth + 1)),
        None => plain.push_str(piece),
    };
    let (mut rest, mut context) = (text, Context::Unknown);
    loop {
        let (gap, after) = split_at_quote(rest, false);
        let Some(after) = after.strip_prefix('"') else {
            push(gap, false);
            return plain.into();
        };
        let (string, after_string) = split_at_quote(after, true);
        // In JSON, only a key follows a brace.
        let is_no_key = after_string.strip_prefix('"').is_some_and(|it| it.starts_with([',', '}']));
        context = if is_no_key && gap.trim_end().ends_with('{') {
            Context::Code
        } else {
            context.after(gap)
        };
        let line_start = gap.rfind('\n').map_or(0, |at| at + 1);

        let is_separator = string.starts_with([',', ':', '}', ']']) && is_punctuation(string);
        if is_separator && context == Context::Unknown && !is_punctuation(gap) {
            // The quote closes a string whose start is cut off.
            let (before, tail) = gap.split_at(line_start);
            push(before, false);
            push(tail, has_code_point(tail));
            push("\"", false);
            rest = after;
            continue;
        }
        let is_json = match context {
            Context::Json => true,
            Context::Code => false,
            Context::Unknown => {
                let is_placed =
                    is_punctuation(&gap[line_start..]) || after_string.starts_with("\":");
                gap == ":"
                    || is_placed && has_code_point(string)
                    || holds_json(string) && !gap.ends_with(['(', ' '])
            }
        };
        push(gap, false);
        push("\"", false);
        push(string, is_json);
        rest =
            after_string.strip_prefix('"').inspect(|_| push("\"", false)).unwrap_or(after_string);
    }
}

impl Context {
    /// The context after the text between two strings.
    fn after(self, gap: &str) -> Self {
        let is_unbroken = is_punctuation(gap);
        if is_unbroken && self != Self::Unknown {
            return self;
        }
        let words = if is_unbroken { "" } else { gap.trim_end_matches(is_punctuation_char) };
        let Some(bracket) = gap[words.len()..].find(['{', '[']) else { return Self::Unknown };
        let before = &gap[..words.len() + bracket];
        let line = before.rsplit('\n').next().unwrap_or(before);
        let is_code = line.ends_with(|c: char| c.is_alphabetic() || "(`!&".contains(c))
            || [" = ", ":= ", "=> ", "return "].iter().any(|end| line.ends_with(end))
            || line.ends_with(", ") && line.contains('(');
        if is_code { Self::Code } else { Self::Json }
    }
}

/// Whether it is only what JSON has between strings.
fn is_punctuation(gap: &str) -> bool {
    let mut words = gap.split(is_punctuation_char);
    words.all(|word| matches!(word, "" | "true" | "false" | "null" | "e" | "E"))
}

/// With the line numbers that a file viewer adds.
fn is_punctuation_char(c: char) -> bool {
    c.is_whitespace() || c.is_ascii_digit() || "{}[],:.+-|→".contains(c)
}

/// Splits before the first quote that is not escaped, or before the end of the line if told to.
fn split_at_quote(text: &str, within_line: bool) -> (&str, &str) {
    let mut is_escaped = false;
    let end = text.bytes().position(|byte| {
        let ends = byte == b'"' && !is_escaped || byte == b'\n' && within_line;
        is_escaped = byte == b'\\' && !is_escaped;
        ends
    });
    text.split_at(end.unwrap_or(text.len()))
}

fn has_code_point(string: &str) -> bool {
    string.split("\\u").skip(1).any(|rest| code_unit(rest).is_some())
}

fn holds_json(string: &str) -> bool {
    string.starts_with(['{', '[']) && string.trim_start_matches(['{', '[']).starts_with("\\\"")
}

fn code_unit(text: &str) -> Option<u16> {
    let digits =
        text.get(..4).filter(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
    u16::from_str_radix(digits, 16).ok()
}

/// What a string stands for. `None` if it has no escapes, or one that JSON does not have.
fn decode(string: &str) -> Option<String> {
    let is_raw_path = string.get(1..3) == Some(":\\") && !string[3..].starts_with('\\');
    if is_raw_path || !string.contains('\\') {
        return None;
    }
    // A single word may be a secret, and a bare quote in it would end its mask too early.
    let keeps_quotes = !string.contains(' ') && !string.contains("\\\":");
    let (mut plain, mut rest) = (String::with_capacity(string.len()), string);
    while let Some((before, escape)) = rest.split_once('\\') {
        plain.push_str(before);
        let mut chars = escape.chars();
        let letter = chars.next();
        rest = chars.as_str();
        match letter {
            Some('u') => match code_point(rest) {
                Some((c, after)) => {
                    plain.push(c);
                    rest = after;
                }
                // The text was cut within the escape.
                None if rest.starts_with(|c: char| c.is_ascii_digit()) || rest.len() < 4 => {
                    plain.push_str("\\u")
                }
                None => return None,
            },
            Some('"') if keeps_quotes => plain.push_str("\\\""),
            Some(c @ ('"' | '\\' | '/')) => plain.push(c),
            Some('n') => plain.push('\n'),
            Some('t') => plain.push('\t'),
            Some('r') => plain.push('\r'),
            Some('b' | 'f') => plain.push(' '),
            None => plain.push('\\'),
            Some(_) => return None,
        }
    }
    Some(plain + rest)
}

/// Reads what follows `\u`, with the second half of a surrogate pair.
fn code_point(text: &str) -> Option<(char, &str)> {
    let (first, rest) = (code_unit(text)?, &text[4..]);
    let second = rest.strip_prefix("\\u").and_then(code_unit);
    Some(match char::decode_utf16([first].into_iter().chain(second)).next()? {
        Ok(c) if c.len_utf16() == 2 => (c, &rest[6..]),
        decoded => (decoded.unwrap_or(char::REPLACEMENT_CHARACTER), rest),
    })
}
