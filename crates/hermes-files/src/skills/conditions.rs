//! When Hermes offers a skill.

use std::collections::HashSet;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::front_matter::{field, list};
use crate::config::Config;
use crate::environment::Environment;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conditions {
    systems: Vec<String>,
    environments: Vec<String>,
    session_platforms: Vec<String>,
    requires_tools: Vec<String>,
    requires_toolsets: Vec<String>,
    fallback_for_tools: Vec<String>,
    fallback_for_toolsets: Vec<String>,
    #[serde(default)]
    is_manual: bool,
}

/// What the agent on a platform can use. `None` where that is not known.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Toolbox {
    pub tools: Option<Vec<String>>,
    pub toolsets: Option<Vec<String>>,
}

impl Conditions {
    pub(super) fn read(header: &Value, hermes: &Value) -> Self {
        let names = |owner, key| list(field(owner, key));
        let words = |owner, key| names(owner, key).iter().map(|name| name.to_lowercase()).collect();
        Self {
            systems: words(header, "platforms"),
            environments: words(header, "environments"),
            session_platforms: words(hermes, "session_platforms"),
            requires_tools: names(hermes, "requires_tools"),
            requires_toolsets: names(hermes, "requires_toolsets"),
            fallback_for_tools: names(hermes, "fallback_for_tools"),
            fallback_for_toolsets: names(hermes, "fallback_for_toolsets"),
            is_manual: ["disable-model-invocation", "disable_model_invocation"]
                .iter()
                .flat_map(|key| names(header, key))
                .any(|value| matches!(&*value.to_lowercase(), "true" | "yes" | "on" | "1")),
        }
    }

    /// Its author wants it used only when the user names it.
    pub fn is_manual(&self) -> bool {
        self.is_manual
    }

    /// Why the skill is not for this machine, if it is not.
    pub fn against_machine(&self, environment: &Environment) -> Option<String> {
        only_for(&self.systems, is_this_system)
            .or_else(|| only_for(&self.environments, |name| is_active(name, environment)))
    }

    /// Why the skill is not for this agent, if it is not.
    pub fn against_agent(&self, platform: &str, toolbox: &Toolbox) -> Option<String> {
        let mut kinds = [
            (&toolbox.tools, &self.requires_tools, &self.fallback_for_tools),
            (&toolbox.toolsets, &self.requires_toolsets, &self.fallback_for_toolsets),
        ]
        .into_iter();
        only_for(&self.session_platforms, |name| name == platform).or_else(|| {
            kinds.find_map(|(present, required, replaced)| {
                let present = present.as_ref()?;
                let missing = required.iter().find(|name| !present.contains(name));
                let needless = replaced.iter().find(|name| present.contains(name));
                let needless = needless.map(|name| format!("stands in for {name}, which is there"));
                missing.map(|name| format!("needs {name}")).or(needless)
            })
        })
    }
}

/// The names that the user has switched off, everywhere or on this platform.
pub fn disabled(config: &Config, platform: &str) -> HashSet<String> {
    [&["skills", "disabled"][..], &["skills", "platform_disabled", platform]]
        .into_iter()
        .flat_map(|path| config.list(path))
        .collect()
}

fn only_for(names: &[String], applies: impl Fn(&str) -> bool) -> Option<String> {
    let excluded = !names.is_empty() && !names.iter().any(|name| applies(name));
    excluded.then(|| format!("only for {}", names.join(", ")))
}

fn is_this_system(name: &str) -> bool {
    let system = std::env::consts::OS;
    match name {
        "darwin" => system == "macos",
        "win32" | "win" => system == "windows",
        "termux" => system == "android",
        "linux" => matches!(system, "linux" | "android"),
        _ => name == system,
    }
}

/// An environment that Hermes does not know hides nothing.
fn is_active(name: &str, environment: &Environment) -> bool {
    let exists = |paths: [&str; 2]| paths.iter().any(|path| Path::new(path).exists());
    match name {
        "kanban" => ["HERMES_KANBAN_TASK", "HERMES_KANBAN_BOARD"]
            .iter()
            .any(|variable| environment.get(variable).is_some_and(|value| !value.is_empty())),
        "docker" => exists(["/.dockerenv", "/run/.containerenv"]),
        "s6" => exists(["/run/s6", "/package/admin/s6-overlay"]),
        _ => true,
    }
}
