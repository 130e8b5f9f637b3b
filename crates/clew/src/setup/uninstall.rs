//! Removes Clew from one profile.

use std::path::PathBuf;

use anyhow::Result;
use clew_hermes_files::config::{self, Config};
use clew_hermes_files::home::Home;
use clew_runtime::PLUGIN;
use serde::Serialize;

use super::record::Record;
use super::{ENABLED, files, set_listed, switching};

pub struct UninstallPlan {
    pub home: Home,
    pub record: Record,
}

#[derive(Serialize)]
pub struct Uninstalled {
    home: PathBuf,
    /// The predecessors that were enabled again.
    restored: Vec<&'static str>,
    purged: bool,
}

impl UninstallPlan {
    pub fn new(home: Home) -> Result<Self> {
        Ok(Self { record: Record::load(&home)?, home })
    }

    /// With `purge`, Clew's settings and data go too.
    pub fn uninstall(self, purge: bool) -> Result<Uninstalled> {
        let (home, record) = (&self.home, self.record);
        set_listed(home, "enabled", PLUGIN, false)?;
        let restored = switching::restore(home, &record.disabled)?;
        if record.added_list && Config::load(home)?.list(&ENABLED).is_empty() {
            config::remove(home, &ENABLED)?;
        }
        let program = files::program(home);
        let link =
            record.link.filter(|link| link.read_link().is_ok_and(|target| target == program));
        for path in link.into_iter().chain([home.plugin_dir(PLUGIN), Record::file(home)]) {
            files::remove(&path)?;
        }
        files::remove_program(home)?;
        if purge {
            let entry = ["plugins", "entries", PLUGIN];
            if Config::load(home)?.get(&entry).is_some() {
                config::remove(home, &entry)?;
            }
            files::remove(&home.plugin_data_dir(PLUGIN))?;
        }
        Ok(Uninstalled { home: home.root().to_owned(), restored, purged: purge })
    }
}
