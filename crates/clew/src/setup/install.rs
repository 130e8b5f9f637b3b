//! Installs Clew into one profile.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clew_hermes_files::config::{self, Config};
use clew_hermes_files::home::Home;
use clew_hermes_files::predecessors::Predecessor;
use clew_history::FoundSource;
use clew_retrieval::ModelSource;
use clew_runtime::settings::GeneralSettings;
use clew_runtime::{PLUGIN, Profile};
use serde::Serialize;

use super::record::Record;
use super::{ENABLED, files, list_with, set_listed, switching};
use crate::VERSION;
use crate::engine::Engine;

/// Hermes' lists of plugins, each with whether Clew belongs in it.
const LISTS: [(&str, bool); 2] = [("disabled", false), ("enabled", true)];

/// What installing would change. Making a plan changes nothing.
pub struct InstallPlan {
    pub home: Home,
    /// The link that will put `clew` on the `PATH`.
    pub link: Option<PathBuf>,
    pub is_enabled: bool,
    /// The version that is installed, if it is another.
    pub replaces: Option<String>,
    /// The embedding model that the settings ask for, if it is not downloaded yet.
    pub missing_model: Option<String>,
    /// Each with whether it is running.
    pub predecessors: Vec<(&'static Predecessor, bool)>,
}

#[derive(Default, Serialize)]
pub struct Installed {
    pub home: PathBuf,
    /// The other version that was installed.
    pub replaced: Option<String>,
    pub predecessors: Vec<&'static str>,
    pub disabled: Vec<&'static str>,
    pub embeddings: bool,
    /// Other agents' folders that were not added.
    pub sources_found: Vec<FoundSource>,
    pub compact_skills: Option<IndexOffer>,
    pub warnings: Vec<String>,
}

/// The offer of `skills.index: compact`.
#[derive(Serialize)]
pub struct IndexOffer {
    pub profile: String,
    /// In each request.
    pub saved_tokens: u32,
    /// `None` if nobody was asked.
    pub accepted: Option<bool>,
}

/// A finished step of taking over from a predecessor.
pub enum Takeover {
    Copied { plugin: &'static str, data: Vec<String>, settings: usize },
    Disabled { plugin: &'static str },
}

impl InstallPlan {
    /// Only the `chosen` profile, the one that the command was run for, gets a link.
    pub fn new(home: Home, chosen: &Home) -> Result<Self> {
        let config = Config::load(&home).context("Nothing was changed")?;
        for (list, listed) in LISTS {
            if let Some(names) = list_with(&home, list, PLUGIN, listed)? {
                config::check_set(&home, &["plugins", list], &names).with_context(|| {
                    format!("Nothing was changed. Setup needs `{PLUGIN}` in plugins.enabled, and not in plugins.disabled")
                })?;
            }
        }
        let settings = Profile::inspect(home.clone()).settings::<GeneralSettings>();
        let model = settings.embedding_model.clone();
        let is_absent = ModelSource::parse(&model).is_ok_and(|source| source.locate().is_none());
        Ok(Self {
            link: files::wanted_link(&home).filter(|_| home == *chosen),
            replaces: files::installed_version(&home).filter(|version| version != VERSION),
            is_enabled: config.enables_plugin(PLUGIN),
            missing_model: (is_absent && settings.embeddings).then_some(model),
            predecessors: switching::found(&home, &config),
            home,
        })
    }

    /// Writes the program and the plugin, and enables the plugin.
    pub fn install(&self, hermes: &Path) -> Result<()> {
        let home = &self.home;
        let mut record = Record { hermes: Some(hermes.to_owned()), ..Record::load(home)? };
        files::install_program(home)?;
        record.files = files::install_plugin(home, &record.files)?;
        if let Some(link) = &self.link {
            files::create_link(home, link)?;
            record.link = Some(link.clone());
        }
        record.added_list |= Config::load(home)?.get(&ENABLED).is_none();
        record.save(home)?;
        LISTS.into_iter().try_for_each(|(list, listed)| set_listed(home, list, PLUGIN, listed))
    }

    /// Copies the predecessors' settings and data, and with `disable` switches them off.
    pub fn take_over(
        &self,
        engine: &Engine,
        disable: bool,
        report: impl Fn(Takeover),
    ) -> Result<Installed> {
        let (home, mut record) = (&self.home, Record::load(&self.home)?);
        let mut installed = Installed {
            home: home.root().to_owned(),
            replaced: self.replaces.clone(),
            ..Installed::default()
        };
        for &(predecessor, is_running) in &self.predecessors {
            let name = predecessor.plugin;
            installed.predecessors.push(name);
            match switching::take_over(engine, predecessor) {
                Ok(copied) => report(copied),
                Err(error) => {
                    installed.warnings.push(format!("Not all of {name} was taken over: {error:#}"))
                }
            }
            if is_running && disable {
                // Noted first, so that `uninstall` knows of it whatever happens next.
                record.disabled.push(name.to_owned());
                record.save(home)?;
                if let Err(error) = switching::disable(home, predecessor) {
                    installed.warnings.push(format!("{name} is still enabled: {error:#}"));
                    record.disabled.pop();
                    record.save(home)?;
                    continue;
                }
                installed.disabled.push(name);
                report(Takeover::Disabled { plugin: name });
            } else if is_running {
                installed
                    .warnings
                    .push(format!("{} stands down while {name} is enabled.", predecessor.feature));
            }
        }
        let left_off = switching::titling_left_off(home, &engine.profile.sources().config);
        installed
            .warnings
            .extend(left_off.map(|finding| format!("{} {}", finding.problem, finding.fix)));
        Ok(installed)
    }
}
