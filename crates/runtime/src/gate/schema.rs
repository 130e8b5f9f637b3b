//! Keeps a reply's schema to what every main provider accepts.

use serde_json::{Map, Value};

/// The keywords that OpenAI, Anthropic, Gemini and llama.cpp have in common.
const PORTABLE: [&str; 5] = ["type", "enum", "required", "additionalProperties", "description"];
/// Anthropic refuses these, so the model is told of them in words.
const LIMITS: [(&str, &str); 2] = [("maxItems", "items"), ("maxLength", "characters")];

/// The schema without its other keywords. Whoever reads the reply must check those.
pub(super) fn portable(schema: &Value) -> Value {
    let Some(keywords) = schema.as_object() else { return schema.clone() };
    let kept = keywords.iter().filter_map(|(keyword, value)| {
        let value = match (&**keyword, value) {
            ("items", _) => portable(value),
            ("anyOf", Value::Array(choices)) => choices.iter().map(portable).collect(),
            ("properties", Value::Object(all)) => {
                all.iter().map(|(name, schema)| (name.clone(), portable(schema))).collect()
            }
            (keyword, _) if PORTABLE.contains(&keyword) => value.clone(),
            _ => return None,
        };
        Some((keyword.clone(), value))
    });
    let mut kept: Map<_, _> = kept.collect();
    for (keyword, unit) in LIMITS {
        if let Some(most) = keywords.get(keyword) {
            kept.entry("description").or_insert_with(|| format!("At most {most} {unit}.").into());
        }
    }
    kept.into()
}
