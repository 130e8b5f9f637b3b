//! Finds the JSON in what a model sends.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// Bounds the search for JSON in a reply that is nothing but brackets.
const MAX_JSON_STARTS: usize = 200;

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
    use crate::gate::reasoning::without_reasoning;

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
            let mut rest = reply.chars();
            assert!(answer.chars().all(|kept| rest.any(|it| it == kept)), "{answer:?}");

            let found = json_in::<Value>(reply).ok();
            let whole = serde_json::from_str::<Value>(reply).ok();
            if whole.as_ref().is_some_and(|whole| whole.is_object() || whole.is_array()) {
                assert_eq!((found, &*answer), (whole, reply.trim()));
            }
        });
    }
}
