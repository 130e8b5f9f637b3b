//! What stands under Clew's `settings` in `config.yaml`, however its keys are spelt.

use clew_hermes_files::config::Config;
use serde_json::Value;

use super::{Definition, ROOT};

pub(crate) struct Written<'a> {
    /// One key, or a section and a key.
    keys: Vec<&'a str>,
    pub value: &'a Value,
}

impl<'a> Written<'a> {
    pub fn all(config: &'a Config) -> Vec<Self> {
        let settings = config.get(&ROOT).and_then(Value::as_object).into_iter().flatten();
        let entries = settings.flat_map(|(key, value)| match value {
            Value::Object(section) => {
                section.iter().map(|(name, value)| Self { keys: vec![key, name], value }).collect()
            }
            _ => vec![Self { keys: vec![key], value }],
        });
        entries.filter(|entry| !entry.value.is_null()).collect()
    }

    /// The entries for one setting. The one that counts is first: Hermes' settings form wins.
    pub fn of(definition: &Definition, config: &'a Config) -> Vec<Self> {
        let mut entries = Self::all(config);
        entries.retain(|entry| entry.sets(definition));
        entries.sort_by_key(|entry| entry.key() != definition.flat_key());
        entries
    }

    pub fn sets(&self, definition: &Definition) -> bool {
        let key = self.key().to_lowercase().replace(['.', '-'], "_");
        key == definition.flat_key() || (definition.is_unprefixed && key == definition.name)
    }

    pub fn key(&self) -> String {
        self.keys.join(".")
    }

    /// From the top of `config.yaml`.
    pub fn path(&self) -> Vec<&'a str> {
        [&ROOT[..], &self.keys].concat()
    }
}
