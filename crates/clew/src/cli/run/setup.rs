//! `clew setup` and `clew uninstall`: show the plan, ask, then carry it out.

use std::sync::Arc;

use anyhow::Result;
use clew_hermes_files::home::Home;
use clew_history::Outside;
use clew_retrieval::ModelSource;
use clew_runtime::host::NoHost;
use clew_runtime::settings::GeneralSettings;
use clew_runtime::{Feature, Profile};

use super::{Console, Invocation, Notice, Response, compact_offer, indexing, languages, sources};
use crate::cli::grammar::setup::{InstallArgs, UninstallArgs};
use crate::engine::Engine;
use crate::setup::{self, InstallPlan, Installed, UninstallPlan};

const WITHOUT_MODEL: &str = "Without the embedding model Clew matches by words alone: it misses chats, \
    skills and guidelines that say the same thing in other words. Run `clew setup` again to fetch it.";

pub fn install(console: &dyn Console, home: &Home, args: &InstallArgs) -> Result<Response> {
    let hermes = match setup::find_hermes(home, args.hermes.as_deref()) {
        Err(_) if args.hermes.is_none() && has_only_other_agents(home)? => {
            return install_alone(console, home, args);
        }
        found => found?,
    };
    console.notify(Notice::HermesFound(&hermes));
    let mut plans = Vec::new();
    for profile in profiles(home, args.all_profiles) {
        let plan = InstallPlan::new(profile, home)?;
        console.notify(Notice::WillInstall(&plan, args));
        plans.push(plan);
    }
    if !args.yes && !console.confirm("Go ahead?")? {
        return Ok(Response::Declined { profiles: [] });
    }
    let running =
        plans.iter().flat_map(|plan| &plan.predecessors).any(|(_, is_running)| *is_running);
    let question = "Disable the plugins that Clew replaces? While one runs, Clew's matching feature stands down.";
    let disable = running && !args.keep_predecessors && (args.yes || console.confirm(question)?);
    let mut profiles = Vec::new();
    for plan in plans {
        plan.install(&hermes)?;
        let engine = Engine::new(Profile::new(plan.home.clone(), Arc::new(NoHost)));
        setup::permissions::make_private_after_restore(&engine);
        let mut installed =
            plan.take_over(&engine, disable, |step| console.notify(Notice::Takeover(step)))?;
        let invocation = Invocation::local(&engine, console);
        if plan.home == *home {
            offer_sources(&invocation, console, args, &mut installed);
        }
        installed.warnings.extend(languages::offer_model(&invocation, console, args)?);
        build_indexes(&invocation, args, &mut installed);
        match compact_offer::make(&engine, console, !args.yes) {
            Ok(offer) => installed.compact_skills = offer,
            Err(error) => installed.warnings.push(format!("skills.index is unchanged: {error:#}")),
        }
        profiles.push(installed);
    }
    Ok(Response::Installed {
        hermes,
        profiles,
        is_on_path: which::which("clew").is_ok(),
        missing_from_other_profiles: !home.profiles().iter().all(setup::is_installed),
    })
}

fn has_only_other_agents(home: &Home) -> Result<bool> {
    let outside = Outside::of(&Profile::inspect(home.clone()));
    Ok(!setup::has_hermes(home) && (outside.exists() || !outside.found()?.is_empty()))
}

/// Without Hermes there is no plugin to install: only the model to fetch, and chats to index.
fn install_alone(console: &dyn Console, home: &Home, args: &InstallArgs) -> Result<Response> {
    console.notify(Notice::WillInstallAlone(&InstallPlan::new(home.clone(), home)?, args));
    if !args.yes && !console.confirm("Go ahead?")? {
        return Ok(Response::Declined { profiles: [] });
    }
    let engine = Engine::new(Profile::new(home.clone(), Arc::new(NoHost)));
    let invocation = Invocation::local(&engine, console);
    let mut installed = Installed { home: home.root().to_owned(), ..Installed::default() };
    offer_sources(&invocation, console, args, &mut installed);
    installed.warnings.extend(languages::offer_model(&invocation, console, args)?);
    build_indexes(&invocation, args, &mut installed);
    Ok(Response::InstalledAlone { profiles: [installed] })
}

fn offer_sources(
    invocation: &Invocation,
    console: &dyn Console,
    args: &InstallArgs,
    installed: &mut Installed,
) {
    match sources::offer(invocation, console, !args.yes) {
        Ok(left) => installed.sources_found = left,
        Err(error) => installed.warnings.push(format!("A source was not added: {error:#}")),
    }
}

pub fn uninstall(console: &dyn Console, home: &Home, args: &UninstallArgs) -> Result<Response> {
    let mut plans = Vec::new();
    for profile in profiles(home, args.all_profiles) {
        let plan = UninstallPlan::new(profile)?;
        console.notify(Notice::WillUninstall(&plan, args));
        plans.push(plan);
    }
    if !args.yes && !console.confirm("Go ahead?")? {
        return Ok(Response::Declined { profiles: [] });
    }
    let removed = plans.into_iter().map(|plan| plan.uninstall(args.purge));
    Ok(Response::Uninstalled { profiles: removed.collect::<Result<_>>()? })
}

/// The given profile, or with `all` every one of its installation.
fn profiles(home: &Home, all: bool) -> Vec<Home> {
    if all { home.profiles() } else { vec![home.clone()] }
}

/// A failure is only a warning, since the engine builds the indexes later too.
fn build_indexes(invocation: &Invocation, args: &InstallArgs, installed: &mut Installed) {
    let warnings = &mut installed.warnings;
    match fetch_model(invocation, args) {
        Ok(is_present) => installed.embeddings = is_present,
        Err(error) => warnings.push(format!("The embedding model could not be fetched: {error:#}")),
    }
    warnings.extend((!installed.embeddings).then(|| WITHOUT_MODEL.into()));
    let mut warn = |what: &str, error: Option<anyhow::Error>| {
        warnings.extend(error.map(|error| format!("Your {what} could not be indexed: {error:#}")));
    };
    if invocation.features().search.enabled() {
        warn("chats", indexing::chats(invocation, true).err());
    }
    warn("skills", indexing::skills(invocation, indexing::EMBEDDING_TIMEOUT).err());
    warn("guidelines", indexing::guidelines(invocation).err());
}

/// Returns whether the model is there to use.
fn fetch_model(invocation: &Invocation, args: &InstallArgs) -> Result<bool> {
    let settings = invocation.profile().settings::<GeneralSettings>();
    let source = ModelSource::parse(&settings.embedding_model)?;
    if args.no_embeddings || !settings.embeddings {
        return Ok(settings.embeddings && source.locate().is_some());
    }
    let bar = invocation.progress("Fetching the embedding model");
    source.download(|progress| {
        bar.set_length(progress.total.unwrap_or(progress.bytes));
        bar.set_position(progress.bytes);
    })?;
    Ok(true)
}
