//! Files of the plugins that Clew replaces.

pub mod auto_titler;
pub mod evolve;
pub mod session_relay;
pub mod skill_router;

use sha2::{Digest, Sha256};

use crate::config::Config;
use crate::home::Home;

pub struct Predecessor {
    pub plugin: &'static str,
    /// The feature of Clew that does its work.
    pub feature: &'static str,
    /// Chosen through `memory.provider` rather than `plugins.enabled`.
    pub is_memory_provider: bool,
}

pub static PREDECESSORS: [Predecessor; 4] = [
    Predecessor { plugin: skill_router::PLUGIN, feature: "skills", is_memory_provider: false },
    Predecessor { plugin: auto_titler::PLUGIN, feature: "titles", is_memory_provider: false },
    Predecessor { plugin: session_relay::PLUGIN, feature: "handoff", is_memory_provider: false },
    Predecessor { plugin: "evolve", feature: "guidelines", is_memory_provider: true },
];

impl Predecessor {
    pub fn is_installed(&self, home: &Home) -> bool {
        home.plugin_dir(self.plugin).is_dir()
    }

    pub fn is_running(&self, home: &Home, config: &Config) -> bool {
        if self.is_memory_provider {
            // Hermes also finds providers outside the profile.
            return config.get(&["memory", "provider"]).is_some_and(|name| name == self.plugin);
        }
        config.enables_plugin(self.plugin) && self.is_installed(home)
    }
}

impl Config {
    /// Hermes ignores a `plugins.enabled` that is not a list.
    pub fn enables_plugin(&self, plugin: &str) -> bool {
        let lists = |key| {
            let names = self.get(&["plugins", key]).and_then(|names| names.as_array());
            names.is_some_and(|names| names.iter().any(|name| name == plugin))
        };
        lists("enabled") && !lists("disabled")
    }
}

/// The first `bytes` of a SHA-256 in hexadecimal, which is how the predecessors name a chat.
pub fn short_digest(text: &str, bytes: usize) -> String {
    Sha256::digest(text).iter().take(bytes).map(|byte| format!("{byte:02x}")).collect()
}
