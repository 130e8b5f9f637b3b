//! Values as YAML that versions 1.1 and 1.2 read alike.

use serde_json::Value;

use crate::yaml;

/// What follows a colon or dash that stands at column `indent`.
pub(super) fn block(value: &Value, indent: usize) -> String {
    let margin = " ".repeat(indent + 2);
    match value {
        Value::Object(entries) if !entries.is_empty() => entries
            .iter()
            .map(|(key, entry)| {
                format!("\n{margin}{}:{}", string(key, false), block(entry, indent + 2))
            })
            .collect(),
        Value::Array(items) if !items.is_empty() => {
            items.iter().map(|item| format!("\n{margin}- {}", inline(item, false))).collect()
        }
        _ => format!(" {}", inline(value, false)),
    }
}

/// The value on one line. With `json`, a file that is JSON stays JSON.
pub(super) fn inline(value: &Value, json: bool) -> String {
    match value {
        Value::String(text) => string(text, json),
        Value::Array(items) => {
            let items: Vec<_> = items.iter().map(|item| inline(item, json)).collect();
            format!("[{}]", items.join(", "))
        }
        Value::Object(entries) => {
            let pair = |(key, entry): (&String, _)| {
                format!("{}: {}", string(key, json), inline(entry, json))
            };
            format!("{{{}}}", entries.iter().map(pair).collect::<Vec<_>>().join(", "))
        }
        // Version 1.1 takes `1e-7` for text.
        Value::Number(number) if number.is_f64() => {
            let digits = number.as_f64().unwrap_or_default().to_string();
            if digits.contains('.') { digits } else { digits + ".0" }
        }
        _ => value.to_string(),
    }
}

pub(super) fn string(text: &str, json: bool) -> String {
    let plain = text.starts_with(|first: char| first.is_alphabetic() || "/_".contains(first))
        && text.chars().all(|next| next.is_alphanumeric() || "-_./".contains(next))
        && !matches!(text, "y" | "Y" | "n" | "N")
        && yaml::resolve(text).is_string();
    if plain && !json {
        return text.to_owned();
    }
    // JSON leaves these raw, and YAML refuses them or takes them for line breaks.
    let escape = |character: char| match character {
        '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
            format!("\\u{:04x}", u32::from(character))
        }
        _ => character.to_string(),
    };
    Value::from(text).to_string().chars().map(escape).collect()
}
