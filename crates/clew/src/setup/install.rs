//! `clew setup`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use clap::Args;
use clew_hermes_files::config::Config;
use clew_hermes_files::home::Home;
use clew_hermes_files::predecessors::Predecessor;
use clew_retrieval::ModelSource;
use clew_runtime::host::NoHost;
use clew_runtime::settings::GeneralSettings;
use clew_runtime::{Feature, PLUGIN, Profile};
use serde::Serialize;
use serde_json::json;

use super::record::Record;
use super::{ENABLED, confirm, files, find_hermes, profiles, set_listed, switching};
use crate::cli::terminal::{self, say};
use crate::cli::{Invocation, Output, guidelines, search, skills, style};
use crate::engine::Engine;

const EXAMPLES: &str = "\
Examples:
  clew setup                        show the changes, and ask
  clew setup --yes --all-profiles   every profile, unasked
  clew setup --no-embeddings        download nothing";

#[derive(Args, Default)]
#[command(after_help = EXAMPLES)]
pub struct Install {
    /// The hermes program, if it is not on the PATH
    #[arg(long, value_name = "EXE")]
    pub(super) hermes: Option<PathBuf>,
    /// Ask nothing, and accept every offer
    #[arg(long, short)]
    pub(super) yes: bool,
    /// Do not download the embedding model
    #[arg(long)]
    pub(super) no_embeddings: bool,
    /// Leave the plugins that Clew replaces enabled; its matching features stand down
    #[arg(long)]
    pub(super) keep_predecessors: bool,
    /// Set up every profile of this Hermes
    #[arg(long)]
    pub(super) all_profiles: bool,
}

/// What is about to change in one profile.
struct Plan {
    home: Home,
    link: Option<PathBuf>,
    predecessors: Vec<(&'static Predecessor, bool)>,
}

#[derive(Default, Serialize)]
struct Installed {
    home: PathBuf,
    predecessors: Vec<&'static str>,
    disabled: Vec<&'static str>,
    embeddings: bool,
    warnings: Vec<String>,
}

impl Install {
    pub fn run(self, home: &Home) -> Result<Output> {
        let hermes = find_hermes(home, self.hermes.as_deref())?;
        say(&format!("Hermes: {}", hermes.display()));
        let plans =
            profiles(home, self.all_profiles).into_iter().map(|profile| self.plan(profile, home));
        let plans = plans.collect::<Result<Vec<_>>>()?;
        if !self.yes && !confirm("Go ahead?")? {
            return Ok(
                Output::new(json!({"profiles": []}), "Nothing was changed.").failing_if(true)
            );
        }
        let running =
            plans.iter().flat_map(|plan| &plan.predecessors).any(|(_, is_running)| *is_running);
        let question = "Disable the plugins that Clew replaces? While one runs, Clew's matching feature stands down.";
        let disable = running && !self.keep_predecessors && (self.yes || confirm(question)?);
        let installed = plans
            .iter()
            .map(|plan| self.carry_out(plan, &hermes, disable))
            .collect::<Result<Vec<_>>>()?;

        let command = if which::which("clew").is_ok() { "clew" } else { "hermes clew" };
        let mut lines: Vec<_> =
            installed.iter().flat_map(|profile| &profile.warnings).map(style::marked).collect();
        lines.push(format!(
            "{} Restart Hermes, then try `/clew` in a chat or `{command} status` here.",
            style::good("Clew is set up.")
        ));
        if home.profiles().iter().any(|other| files::installed_version(other).is_none()) {
            lines.push(format!(
                "Other profiles do not have it yet: `{command} setup --all-profiles`."
            ));
        }
        Ok(Output::new(json!({"hermes": hermes, "profiles": installed}), lines.join("\n")))
    }

    fn plan(&self, home: Home, chosen: &Home) -> Result<Plan> {
        let config = Config::load(&home).context("Nothing was changed")?;
        let link = files::wanted_link(&home).filter(|_| home == *chosen);
        let predecessors = switching::found(&home, &config);
        let settings = Profile::inspect(home.clone()).settings::<GeneralSettings>();
        let is_absent = ModelSource::parse(&settings.embedding_model)
            .is_ok_and(|model| model.locate().is_none());
        let steps = [
            Some(format!("copy the program to {}", files::program(&home).display())),
            link.as_ref().map(|link| format!("link it as {}", link.display())),
            Some(format!("write the plugin to {}", home.plugin_dir(PLUGIN).display())),
            (!config.enables_plugin(PLUGIN))
                .then(|| "enable it in config.yaml, keeping your comments".into()),
            (is_absent && settings.embeddings && !self.no_embeddings)
                .then(|| format!("download the embedding model {}", settings.embedding_model)),
            Some(format!("index your chats into {}", home.plugin_data_dir(PLUGIN).display())),
        ];
        let take_overs = predecessors.iter().map(|(found, is_running)| {
            let then = if *is_running && !self.keep_predecessors {
                ", and offer to disable it"
            } else {
                ""
            };
            format!("take over the settings and data of {}{then}", found.plugin)
        });
        say(&style::bold(format!("In the profile {}, setup will:", home.profile_name())));
        steps.into_iter().flatten().chain(take_overs).for_each(|step| say(&format!("  • {step}")));
        Ok(Plan { home, link, predecessors })
    }

    fn carry_out(&self, plan: &Plan, hermes: &Path, disable: bool) -> Result<Installed> {
        let home = &plan.home;
        let mut record = Record { hermes: Some(hermes.to_owned()), ..Record::load(home)? };
        files::install_program(home)?;
        record.files = files::install_plugin(home, &record.files)?;
        if let Some(link) = &plan.link {
            files::create_link(home, link)?;
            record.link = Some(link.clone());
        }
        record.added_list |= Config::load(home)?.get(&ENABLED).is_none();
        record.save(home)?;
        set_listed(home, "disabled", PLUGIN, false)?;
        set_listed(home, "enabled", PLUGIN, true)?;

        let engine = Engine::new(Profile::new(home.clone(), Arc::new(NoHost)));
        let mut installed = Installed { home: home.root().to_owned(), ..Installed::default() };
        for &(predecessor, is_running) in &plan.predecessors {
            let name = predecessor.plugin;
            installed.predecessors.push(name);
            match switching::take_over(&engine, predecessor) {
                Ok(taken) if taken.is_empty() => {}
                Ok(taken) => say(&format!("From {name}: {}", taken.join("; "))),
                Err(error) => {
                    installed.warnings.push(format!("Not all of {name} was taken over: {error:#}"))
                }
            }
            if is_running && disable {
                // Noted first, so that `uninstall` knows of it whatever happens next.
                record.disabled.push(name.to_owned());
                record.save(home)?;
                switching::disable(home, predecessor)?;
                installed.disabled.push(name);
                say(&format!("Disabled {name}; its files are untouched."));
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

        let invocation = terminal::invocation(&engine);
        match self.fetch_model(&invocation) {
            Ok(is_here) => installed.embeddings = is_here,
            Err(error) => installed
                .warnings
                .push(format!("The embedding model could not be fetched: {error:#}")),
        }
        if !installed.embeddings {
            installed.warnings.push(WITHOUT_MODEL.into());
        }
        if engine.features.search.enabled()
            && let Err(error) = search::index(&invocation, true)
        {
            installed.warnings.push(format!("Your chats could not be indexed: {error:#}"));
        }
        if let Err(error) = skills::index(&invocation, skills::EMBEDDING_PATIENCE) {
            installed.warnings.push(format!("Your skills could not be indexed: {error:#}"));
        }
        if let Err(error) = guidelines::index(&invocation) {
            installed.warnings.push(format!("Your guidelines could not be indexed: {error:#}"));
        }
        Ok(installed)
    }

    /// Returns whether the model is there to use.
    fn fetch_model(&self, invocation: &Invocation) -> Result<bool> {
        let settings = invocation.profile().settings::<GeneralSettings>();
        let source = ModelSource::parse(&settings.embedding_model)?;
        if self.no_embeddings || !settings.embeddings {
            return Ok(settings.embeddings && source.locate().is_some());
        }
        let bar = invocation.progress("Fetching the embedding model");
        source.download(|progress| {
            bar.set_length(progress.total.unwrap_or(progress.bytes));
            bar.set_position(progress.bytes);
        })?;
        Ok(true)
    }
}

const WITHOUT_MODEL: &str = "Without the embedding model Clew matches by words alone: it misses chats, \
    skills and guidelines that say the same thing in other words. Run `clew setup` again to fetch it.";
