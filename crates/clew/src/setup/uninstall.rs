//! `clew uninstall`.

use anyhow::Result;
use clap::Args;
use clew_hermes_files::config::{self, Config};
use clew_hermes_files::home::Home;
use clew_runtime::PLUGIN;
use serde_json::{Value, json};

use super::record::Record;
use super::{ENABLED, confirm, files, profiles, set_listed, switching};
use crate::cli::terminal::say;
use crate::cli::{Output, style};

#[derive(Args, Default)]
pub struct Uninstall {
    /// Ask nothing
    #[arg(long, short)]
    pub(super) yes: bool,
    /// Also delete Clew's settings, index, title history and pending notes; guideline files stay
    #[arg(long)]
    pub(super) purge: bool,
    /// Remove Clew from every profile of this Hermes
    #[arg(long)]
    pub(super) all_profiles: bool,
}

impl Uninstall {
    pub fn run(self, home: &Home) -> Result<Output> {
        let homes = profiles(home, self.all_profiles);
        for home in &homes {
            say(&style::bold(format!("In the profile {}, uninstall will:", home.profile_name())));
            say(&format!(
                "  • remove {} and {}",
                home.plugin_dir(PLUGIN).display(),
                files::program(home).display()
            ));
            for plugin in Record::load(home)?.disabled {
                say(&format!("  • enable {plugin} again"));
            }
            let fate = if self.purge { "delete" } else { "keep" };
            say(&format!(
                "  • {fate} Clew's settings and {}",
                home.plugin_data_dir(PLUGIN).display()
            ));
        }
        if !self.yes && !confirm("Go ahead?")? {
            return Ok(
                Output::new(json!({"profiles": []}), "Nothing was changed.").failing_if(true)
            );
        }
        let removed =
            homes.iter().map(|home| self.remove_from(home)).collect::<Result<Vec<_>>>()?;
        let text = "Clew is removed. Restart Hermes. Your chats, titles and guideline files stay as they are.";
        Ok(Output::new(json!({"profiles": removed}), text))
    }

    fn remove_from(&self, home: &Home) -> Result<Value> {
        let record = Record::load(home)?;
        set_listed(home, "enabled", PLUGIN, false)?;
        let restored = switching::restore(home, &record.disabled)?;
        if record.added_list && Config::load(home)?.list(&ENABLED).is_empty() {
            config::remove(home, &ENABLED)?;
        }
        let program = files::program(home);
        let link =
            record.link.filter(|link| link.read_link().is_ok_and(|target| target == program));
        for path in link.into_iter().chain([home.plugin_dir(PLUGIN), Record::file(home), program]) {
            files::remove(&path)?;
        }
        if self.purge {
            let entry = ["plugins", "entries", PLUGIN];
            if Config::load(home)?.get(&entry).is_some() {
                config::remove(home, &entry)?;
            }
            files::remove(&home.plugin_data_dir(PLUGIN))?;
        }
        Ok(json!({"home": home.root(), "restored": restored, "purged": self.purge}))
    }
}
