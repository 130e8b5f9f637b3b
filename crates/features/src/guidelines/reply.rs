//! Asks for JSON strictly, and reads it as loosely as models without structured output write it.

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};

pub fn list(item: Value, most: usize) -> Value {
    json!({"type": "array", "items": item, "maxItems": most})
}

/// A list, a single item or null. A malformed item is left out, unless no item is well formed.
#[derive(Debug)]
pub struct Items<T>(pub Vec<T>);

impl<T> Default for Items<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for Items<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let values = match Value::deserialize(deserializer)? {
            Value::Array(values) => values,
            Value::Null => Vec::new(),
            single => vec![single],
        };
        let items: Vec<_> = values.iter().flat_map(T::deserialize).collect();
        if items.is_empty() && !values.is_empty() {
            return Err(D::Error::custom("no item has the form that was asked for"));
        }
        Ok(Self(items))
    }
}

/// `3`, `"3"` or `"turn 3"`.
pub fn number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<usize, D::Error> {
    let text = Value::deserialize(deserializer)?.to_string();
    let digits = text.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty());
    digits.unwrap_or_default().parse().map_err(D::Error::custom)
}

/// For a part that the rest of the reply does not depend on.
pub fn or_default<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(
    deserializer: D,
) -> Result<T, D::Error> {
    Ok(T::deserialize(Value::deserialize(deserializer)?).unwrap_or_default())
}
