//! `install.json`: what `setup` did, so that `uninstall` can undo just that.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clew_hermes_files::home::Home;
use clew_hermes_files::{private, text_file};
use clew_runtime::PLUGIN;
use serde::{Deserialize, Serialize};

const MAX_BYTES: usize = 1 << 20;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub hermes: Option<PathBuf>,
    /// The plugin's files, relative to its folder.
    pub files: Vec<PathBuf>,
    /// The link that puts `clew` on the `PATH`.
    pub link: Option<PathBuf>,
    /// Whether `plugins.enabled` was new to the config.
    pub added_list: bool,
    /// The predecessors that were switched off.
    pub disabled: Vec<String>,
}

impl Record {
    pub fn load(home: &Home) -> Result<Self> {
        let file = Self::file(home);
        let Some(text) = text_file::read_if_present(&file, MAX_BYTES)? else {
            return Ok(Self::default());
        };
        serde_json::from_str(&text).with_context(|| {
            format!("{} is damaged; delete it and run `clew setup`", file.display())
        })
    }

    pub fn save(&self, home: &Home) -> Result<()> {
        Ok(private::write(&Self::file(home), serde_json::to_vec_pretty(self)?)?)
    }

    pub fn file(home: &Home) -> PathBuf {
        home.plugin_data_dir(PLUGIN).join("install.json")
    }
}
