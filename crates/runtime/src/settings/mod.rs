//! Settings, declared once with [`settings!`](crate::settings!).
//!
//! The declaration yields the struct that features read, the checks, the schema in
//! `plugin.yaml` and the reference page.

mod declare;
mod general;
mod kind;
mod review;
mod sources;
#[cfg(test)]
mod tests;
mod written;

use clew_hermes_files::config::Config;
use clew_hermes_files::home::Home;
pub use general::{GeneralSettings, ModelSettings};
pub use kind::{Kind, SettingType};
pub use review::closest;
use serde_json::Value;
pub(crate) use sources::Cache;
pub use sources::{Layer, Resolved, Source, Sources};
pub(crate) use written::Written;

/// Where Clew's settings live in Hermes' `config.yaml`.
pub const ROOT: [&str; 4] = ["plugins", "entries", crate::PLUGIN, "settings"];

/// A struct made by [`settings!`](crate::settings!).
pub trait Settings: Default + Send + Sync + 'static {
    fn section() -> Section;

    /// Takes one checked value for each definition, in order.
    fn from_values(values: &[Resolved]) -> Self;
}

/// Reads the files of a predecessor, highest priority first.
pub type Inherit = fn(&Home, &Config) -> Vec<Layer>;

pub struct Section {
    /// Empty for the settings that belong to no feature.
    pub name: &'static str,
    pub definitions: Vec<Definition>,
    pub inherit: Option<Inherit>,
}

#[derive(Clone, Debug)]
pub struct Definition {
    pub section: &'static str,
    pub name: &'static str,
    pub help: String,
    pub kind: Kind,
    pub default: Value,
    pub bounds: Option<Bounds>,
    pub variables: Vec<&'static str>,
    pub host_key: Option<&'static str>,
    is_unprefixed: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub least: f64,
    pub most: f64,
    /// Whether a number outside moves to the nearer end, rather than being refused.
    pub clamps: bool,
}

impl Definition {
    #[doc(hidden)]
    pub fn new<T: SettingType>(
        section: &'static str,
        name: &'static str,
        help: &str,
        default: &T,
    ) -> Self {
        Self {
            section,
            name,
            help: help.trim().to_owned(),
            kind: T::KIND,
            default: default.to_value(),
            bounds: None,
            variables: Vec::new(),
            host_key: None,
            is_unprefixed: false,
        }
    }

    /// A number outside is refused.
    pub fn range(self, least: impl Into<f64>, most: impl Into<f64>) -> Self {
        Self {
            bounds: Some(Bounds { least: least.into(), most: most.into(), clamps: false }),
            ..self
        }
    }

    /// A number outside moves to the nearer end.
    pub fn clamp(self, least: impl Into<f64>, most: impl Into<f64>) -> Self {
        Self {
            bounds: Some(Bounds { least: least.into(), most: most.into(), clamps: true }),
            ..self
        }
    }

    /// An environment variable, which wins over every file.
    pub fn variable(mut self, name: &'static str) -> Self {
        self.variables.push(name);
        self
    }

    /// A dotted key elsewhere in `config.yaml`, read when Clew's own is not set.
    pub fn host_key(self, key: &'static str) -> Self {
        Self { host_key: Some(key), ..self }
    }

    /// It may be written without its section, unless it is a feature's `enabled`.
    pub fn unprefixed(self) -> Self {
        Self { is_unprefixed: self.name != "enabled", ..self }
    }

    /// The dotted key that `clew config` takes.
    pub fn key(&self) -> String {
        if self.section.is_empty() {
            self.name.to_owned()
        } else {
            format!("{}.{}", self.section, self.name)
        }
    }

    /// Its key in `config.yaml`. Hermes' settings form cannot show a nested value.
    pub fn flat_key(&self) -> String {
        self.key().replace('.', "_")
    }

    /// What it takes, in words: "a whole number from 1 to 5".
    pub fn expects(&self) -> String {
        match self.bounds {
            Some(Bounds { least, most, .. }) => {
                format!("{} from {least} to {most}", self.kind.describe())
            }
            None => self.kind.describe(),
        }
    }

    /// The value in its proper type, or `None` if the setting cannot take it.
    pub fn check(&self, value: &Value) -> Option<Value> {
        let Some(Bounds { least, most, clamps }) = self.bounds else {
            return self.kind.read(value);
        };
        let number = Kind::Number.read(value)?.as_f64()?;
        let inside = number.clamp(least, most);
        (clamps || inside == number).then(|| self.kind.read(&inside.into())).flatten()
    }
}
