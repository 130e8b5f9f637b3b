//! Whether a text holds a labelled phrase, ignoring case and white space.

use std::sync::LazyLock;

use clew_text::pattern;
use regex::{Captures, Regex};
use serde_json::Value;

static ESCAPE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?:\\u[0-9a-fA-F]{4})+|\\["\\/bfnrt]"#));

/// What an agent reads in some texts. A phrase must lie within one of them.
pub struct Readable(Vec<String>);

impl Readable {
    /// Tool calls and results are JSON, often cut short, so a text is also read with its escapes
    /// undone, as often as it has any.
    pub fn text(text: &str) -> Self {
        let readings = std::iter::successors(Some(text.to_owned()), |text| {
            Some(unescaped(text)).filter(|plainer| plainer != text)
        });
        Self(readings.map(|reading| folded(&reading)).collect())
    }

    /// Every string in a JSON value, its keys aside.
    pub fn json(value: &Value) -> Self {
        let within = |value| Self::json(value).0;
        match value {
            Value::String(text) => Self::text(text),
            Value::Array(values) => Self(values.iter().flat_map(within).collect()),
            Value::Object(fields) => Self(fields.values().flat_map(within).collect()),
            _ => Self(Vec::new()),
        }
    }

    pub fn holds_any(&self, phrases: &[String]) -> bool {
        let mut phrases = phrases.iter().map(|phrase| folded(phrase));
        phrases.any(|phrase| self.0.iter().any(|text| text.contains(&phrase)))
    }
}

fn folded(text: &str) -> String {
    text.chars().filter(|letter| !letter.is_whitespace()).flat_map(char::to_lowercase).collect()
}

fn unescaped(text: &str) -> String {
    let meaning = |escape: &Captures| {
        let escape = &escape[0];
        serde_json::from_str(&format!("\"{escape}\"")).unwrap_or_else(|_| escape.to_owned())
    };
    ESCAPE.replace_all(text, meaning).into_owned()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn holds(readable: &Readable, phrase: &str) -> bool {
        readable.holds_any(&["absent".into(), phrase.into()])
    }

    #[test]
    fn case_and_white_space_do_not_matter() {
        let text = Readable::text("Set the\n  Oven to 180");
        assert!(holds(&text, "the oven") && holds(&text, "to180"));
        assert!(!holds(&text, "the stove"));
    }

    #[test]
    fn escapes_are_read_as_what_they_stand_for() {
        let cut_short = r#"{"output": "mode = \"fast\"\nnext \u2192 C:\\new \ud83d"#;
        let result = Readable::json(&json!({"hits": [{"content": cut_short}]}));
        assert!(holds(&result, r#"mode = "fast" next → C:\new"#));
        assert!(holds(&Readable::text(r"split on \n"), r"on \n"));
    }

    #[test]
    fn a_phrase_is_not_pieced_together_from_keys_or_several_strings() {
        let result = Readable::json(&json!({"snippet": ["green", "tea"]}));
        assert!(holds(&result, "tea"));
        assert!(!holds(&result, "green tea") && !holds(&result, "snippet"));
    }
}
