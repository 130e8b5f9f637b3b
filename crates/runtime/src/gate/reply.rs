//! Finds the answer in what a model sends.

use std::sync::LazyLock;

use clew_text::pattern;
use regex::Regex;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// Bounds the search for JSON in a reply that is nothing but brackets.
const MAX_JSON_STARTS: usize = 200;

static REASONING_TAG: LazyLock<Regex> = LazyLock::new(|| {
    let tags =
        r"(?i)[<\[](/?)(?:think|thinking|thought|reasoning|reasoning_scratchpad|analysis)[>\]]";
    pattern(tags)
});

/// What follows the model's reasoning. Some servers drop the opening tag; an unclosed block hides all the rest.
pub(super) fn without_reasoning(reply: &str) -> &str {
    let reply = reply.rsplit("<|channel|>final<|message|>").next().unwrap_or(reply);
    let (mut start, mut end) = (0, reply.len());
    for tag in REASONING_TAG.captures_iter(reply) {
        let whole = tag.get_match();
        let (closes, inside) = (!tag[1].is_empty(), end < reply.len());
        match (closes, inside) {
            (false, false) => end = whole.start(),
            (true, true) if !reply[start..end].trim().is_empty() => break,
            (true, _) => (start, end) = (whole.end(), reply.len()),
            (false, true) => {}
        }
    }
    reply[start..end].trim()
}

/// The last complete JSON object or array in a reply that is a `T`, whatever fences or prose surround it.
pub fn json_in<T: DeserializeOwned>(reply: &str) -> Result<T, String> {
    let mut found = Err("it holds no complete JSON".to_owned());
    let mut rest = reply;
    for _ in 0..MAX_JSON_STARTS {
        let Some(start) = rest.find(['{', '[']) else { break };
        let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<Value>();
        match values.next() {
            Some(Ok(value)) => {
                let parsed = serde_json::from_value(value)
                    .map_err(|error| format!("its JSON has another shape: {error}"));
                found = if parsed.is_ok() || found.is_err() { parsed } else { found };
                rest = &rest[start + values.byte_offset()..];
            }
            // The pieces inside cut JSON are not the answer.
            Some(Err(error)) if error.is_eof() => break,
            _ => rest = &rest[start + 1..],
        }
    }
    found
}

/// The JSON schema of an object that has exactly these properties.
pub fn object_schema(properties: Value) -> Value {
    let required: Vec<_> = properties.as_object().into_iter().flat_map(|all| all.keys()).collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn reasoning_is_removed_however_it_is_marked() {
        for (reply, answer) in [
            ("<think>hmm</think>Redis leak", "Redis leak"),
            ("hmm, a leak</think>\n Redis leak", "Redis leak"),
            ("<think>a</think> <THINKING>b</THINKING>Redis leak", "Redis leak"),
            ("Redis leak<think>was that right?</think>", "Redis leak"),
            (
                "<|channel|>analysis<|message|>hmm<|channel|>final<|message|>Redis leak",
                "Redis leak",
            ),
            ("<think>the user wants a title about", ""),
            ("Redis leak", "Redis leak"),
        ] {
            assert_eq!(without_reasoning(reply), answer, "{reply}");
        }
    }

    #[test]
    fn json_is_found_in_prose_but_never_inside_a_cut_reply() {
        let title = |reply| {
            json_in::<HashMap<String, String>>(reply).map(|mut fields| fields.remove("title"))
        };

        assert_eq!(
            title("Like {this} [1]:\n```json\n{\"title\": \"A\"}\n``` [2]"),
            Ok(Some("A".into()))
        );
        assert!(title(r#"{"all": [{"title": "A"}, {"title": "B"#).is_err());
        assert!(title("```").is_err());
    }

    #[test]
    fn fuzz_reply_envelope() {
        let seeds = [
            "<think> a </think> [THOUGHT] b [/thought] Like {this} [1]: ```json\n{\"title\": \"A\\\"\"}\n```",
            "<|channel|>analysis<|message|> a <|channel|>final<|message|> [{\"b\": [null, 1e9]}, {\"c",
        ];
        clew_hermes_files::fuzz::text(&seeds, |reply| {
            let answer = without_reasoning(reply);
            assert!(reply.contains(answer) && !REASONING_TAG.is_match(answer), "{answer:?}");

            let found = json_in::<Value>(reply).ok();
            let whole = serde_json::from_str::<Value>(reply).ok();
            if whole.as_ref().is_some_and(|whole| whole.is_object() || whole.is_array()) {
                assert_eq!(found, whole);
            }
        });
    }
}
