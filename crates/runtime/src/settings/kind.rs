//! The types of settings, and the loose ways in which people write them.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Switch,
    Count,
    Number,
    Text,
    List,
    Choice(&'static [&'static str]),
}

impl Kind {
    pub(super) fn describe(self) -> String {
        match self {
            Self::Switch => "true or false".into(),
            Self::Count => "a whole number".into(),
            Self::Number => "a number".into(),
            Self::Text => "text".into(),
            Self::List => "a list".into(),
            Self::Choice(words) => format!("one of {}", words.join(", ")),
        }
    }

    /// The value in this type, if it can be read as one.
    pub fn read(self, value: &Value) -> Option<Value> {
        match self {
            Self::Switch => switch(value).map(Value::from),
            Self::Count => number(value)
                .filter(|number| {
                    number.fract() == 0.0 && (0.0..=f64::from(u32::MAX)).contains(number)
                })
                .map(|number| Value::from(number as u32)),
            Self::Number => number(value).map(Value::from),
            Self::Text => text(value).map(Value::from),
            Self::List => list(value).map(Value::from),
            Self::Choice(words) => choice(value, words).map(Value::from),
        }
    }
}

fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.trim().to_owned()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

fn switch(value: &Value) -> Option<bool> {
    match text(value)?.to_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}

fn number(value: &Value) -> Option<f64> {
    text(value)?.replace('_', "").parse().ok().filter(|number: &f64| number.is_finite())
}

/// Hermes 0.19's `config set` stores a list as the text that was typed.
fn list(value: &Value) -> Option<Vec<String>> {
    if let Value::Array(items) = value {
        return items.iter().map(text).collect();
    }
    let written = text(value)?;
    let items = written
        .trim_matches(['[', ']'])
        .split(',')
        .map(|item| item.trim().trim_matches(['"', '\'']));
    Some(items.filter(|item| !item.is_empty()).map(str::to_owned).collect())
}

/// YAML reads a bare `off` as false.
fn choice(value: &Value, words: &[&'static str]) -> Option<&'static str> {
    let written = text(value)?;
    let exact = words.iter().find(|word| word.eq_ignore_ascii_case(&written));
    let as_switch = || {
        switch(value)
            .and_then(|on| words.iter().find(|word| switch(&Value::from(**word)) == Some(on)))
    };
    exact.or_else(as_switch).copied()
}

/// A Rust type that a setting can have. [`choice!`](crate::choice!) adds enums.
pub trait SettingType: Serialize + DeserializeOwned {
    const KIND: Kind;

    fn to_value(&self) -> Value {
        serde_json::json!(self)
    }

    fn from_value(value: &Value) -> Option<Self> {
        Self::deserialize(value).ok()
    }
}

impl SettingType for bool {
    const KIND: Kind = Kind::Switch;
}

impl SettingType for u32 {
    const KIND: Kind = Kind::Count;
}

impl SettingType for usize {
    const KIND: Kind = Kind::Count;
}

/// A count that may be left unset.
impl SettingType for Option<usize> {
    const KIND: Kind = Kind::Count;
}

impl SettingType for f64 {
    const KIND: Kind = Kind::Number;
}

impl SettingType for String {
    const KIND: Kind = Kind::Text;
}

impl SettingType for Vec<String> {
    const KIND: Kind = Kind::List;
}
