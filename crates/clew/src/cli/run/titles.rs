//! `clew titles`.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clew_conversation::Session;
use clew_features::titles::{Replay, Retitled, Review, Selection, Strategy, TitleSettings};
use clew_hermes_files::predecessors::auto_titler;
use clew_runtime::ledger::{Provenance, TitleChange};
use clew_runtime::settings::Settings;
use clew_runtime::{Feature, Finding, faults};
use jiff::Timestamp;
use serde::Serialize;

use super::{ChatLabel, Invocation, Response, config};
use crate::cli::grammar::ConfigArgs;
use crate::cli::grammar::titles::{Action, ReviewArgs};

/// In a chat, `retitle-all` goes on in the background after this.
const CHAT_TIMEOUT: Duration = Duration::from_secs(20);

#[derive(Serialize)]
pub struct TitleHistoryEntry {
    pub session_id: String,
    pub old_title: Option<String>,
    pub title: Option<String>,
    pub source: Provenance,
    pub reason: String,
    pub at: Timestamp,
}

#[derive(Default, Serialize)]
pub struct TitleReview {
    pub variants: Vec<VariantTotals>,
    pub replays: Vec<Replay>,
    /// The error that ended the review early.
    pub stopped: Option<String>,
    /// Each chat with the number of its `replays`, in their order.
    #[serde(skip)]
    pub chats: Vec<(ChatLabel, usize)>,
}

/// How one model did with one strategy.
#[derive(Serialize)]
pub struct VariantTotals {
    pub model: String,
    pub strategy: Strategy,
    pub evaluations: usize,
    pub renames: usize,
    pub refused: usize,
    pub mean_score: Option<f64>,
}

pub fn run(invocation: &Invocation, action: Option<Action>) -> Result<Response> {
    let (titles, profile) = (&invocation.features().titles, invocation.profile());
    match action.unwrap_or(Action::Status) {
        Action::Status => status(invocation),
        Action::Config(args) => {
            // Here a key needs no section, and may have the name that hermes-auto-titler gave it.
            let key = args.key.map_or("titles".to_owned(), |key| {
                let name = key.strip_prefix("titles.").unwrap_or(&key);
                format!("titles.{}", auto_titler::current_name(name))
            });
            config::run(invocation.engine, ConfigArgs { key: Some(key), ..args })
        }
        Action::RenameNow { session, force } => {
            let session = named_or_latest(invocation, session, || invocation.latest_session_id())?;
            let _progress = invocation.progress("Asking the model");
            ensure_written(titles.rename_now(&session.id, force)?).map(Response::Renamed)
        }
        Action::Undo { session } => {
            let latest = || Ok(profile.ledger().latest(1)?.pop().map(|change| change.session));
            let session = named_or_latest(invocation, session, latest)?;
            ensure_written(titles.undo(&session)?).map(Response::RenameUndone)
        }
        Action::RetitleAll { dry_run, limit, min_messages } => {
            retitle_all(invocation, Selection { limit, min_messages }, dry_run)
        }
        Action::History { session, limit } => history(invocation, session.as_deref(), limit),
        Action::Review(args) => review(invocation, &args).map(Response::TitleReview),
    }
}

/// The named chat, else the current one. A terminal has no current chat, so there it is `latest`.
fn named_or_latest(
    invocation: &Invocation,
    name: Option<String>,
    latest: impl FnOnce() -> Result<Option<String>>,
) -> Result<Session> {
    let name = if name.is_none() && invocation.in_terminal() { latest()? } else { name };
    invocation.session(name.as_deref())
}

fn ensure_written(retitled: Retitled) -> Result<Retitled> {
    ensure!(
        retitled.title.is_some(),
        "Someone else changed the title meanwhile, so it stays. `clew titles rename-now --force` replaces it."
    );
    Ok(retitled)
}

fn status(invocation: &Invocation) -> Result<Response> {
    let (titles, profile) = (&invocation.features().titles, invocation.profile());
    let mut status = titles.status()?;
    status.findings.extend(profile.sources().resolve(profile.home(), TitleSettings::section()).1);
    let is_ours = |subject: &str| subject.contains(titles.name());
    let faults = profile.faults().list()?.into_iter().filter(|fault| is_ours(&fault.subject));
    status.findings.extend(faults.map(|fault| {
        Finding::warning(fault.message, "`clew titles rename-now` tries the model at once.")
    }));
    let rival = invocation.engine.rival(titles).map(|rival| rival.plugin);
    Ok(Response::TitleStatus { status, enabled: titles.enabled(), rival })
}

fn retitle_all(invocation: &Invocation, selection: Selection, dry_run: bool) -> Result<Response> {
    let (titles, progress) = (&invocation.features().titles, invocation.progress("Retitling"));
    let plan = titles.plan(selection)?;
    if dry_run {
        return Ok(Response::RetitleAll { dry_run, plan, pass: None });
    }
    progress.set_length(plan.chats.len() as u64);
    let began = Instant::now();
    let pass = titles.retitle(&plan, |done| {
        progress.set_position(done as u64);
        progress.set_message(format!("{done} of {}", plan.chats.len()));
        invocation.in_terminal() || began.elapsed() < CHAT_TIMEOUT
    })?;
    if pass.remaining > 0 && pass.stopped.is_none() {
        titles.retitle_later(selection, &pass)?;
    }
    Ok(Response::RetitleAll { dry_run, plan, pass: Some(pass) })
}

fn history(invocation: &Invocation, name: Option<&str>, limit: u32) -> Result<Response> {
    let (ledger, chat) = (invocation.profile().ledger(), &invocation.chat);
    let of_all_chats = name.is_none() && chat.session.is_empty() && chat.scope.is_owner();
    let changes = if of_all_chats {
        ledger.latest(limit)?
    } else {
        ledger.changes(&invocation.session(name)?)?.into_iter().rev().take(limit as usize).collect()
    };
    let entry = |TitleChange { session, old_title, title, source, reason, at, .. }| {
        TitleHistoryEntry { session_id: session, old_title, title, source, reason, at }
    };
    Ok(Response::TitleHistory { history: changes.into_iter().map(entry).collect(), of_all_chats })
}

fn review(invocation: &Invocation, args: &ReviewArgs) -> Result<TitleReview> {
    invocation
        .require_terminal("A review takes many model calls, so it runs only in a terminal.")?;
    let titles = &invocation.features().titles;
    let plan = review_plan(args, &invocation.profile().settings());
    let chats = match &args.sessions[..] {
        [] => titles.sample_chats(args.limit, args.seed)?,
        names => invocation.conversations(names)?,
    };
    let progress = invocation.progress("Replaying");
    progress.set_length(chats.len() as u64);
    let mut review = TitleReview::default();
    let finished = progress.wrap_iter(chats.iter()).try_for_each(|chat| {
        let replays = titles.replay(chat, &plan)?;
        review.chats.push((ChatLabel::of(&chat.session), replays.len()));
        review.replays.extend(replays);
        Ok(())
    });
    review.stopped = finished.err().as_ref().map(faults::describe);
    let variants = plan.variants.into_iter().enumerate();
    review.variants =
        variants.map(|(index, settings)| totals(index, settings, &review.replays)).collect();
    Ok(review)
}

fn review_plan(args: &ReviewArgs, settings: &TitleSettings) -> Review {
    let routed = |provider: &Option<String>, model: &String| TitleSettings {
        provider: provider.clone().unwrap_or_else(|| settings.provider.clone()),
        title_model: model.clone(),
        ..settings.clone()
    };
    let variants = given_or(&args.model, &settings.title_model).iter().flat_map(|model| {
        let strategies = given_or(&args.strategy, &settings.strategy).iter();
        strategies.map(|&strategy| TitleSettings { strategy, ..routed(&args.provider, model) })
    });
    Review {
        variants: variants.collect(),
        lengths: args.turns.clone(),
        judge: args.judge.as_ref().map(|model| routed(&args.judge_provider, model)),
    }
}

fn given_or<'a, T>(given: &'a [T], setting: &'a T) -> &'a [T] {
    if given.is_empty() { std::slice::from_ref(setting) } else { given }
}

fn totals(variant: usize, settings: TitleSettings, replays: &[Replay]) -> VariantTotals {
    let replays = replays.iter().filter(|replay| replay.variant == variant);
    let evaluations = replays.clone().count();
    let renames = replays.clone().filter(|replay| replay.renamed).count();
    let refused = replays.clone().filter(|replay| replay.error.is_some()).count();
    let scores: Vec<_> =
        replays.filter_map(|it| Some(f64::from(it.grade.as_ref()?.score))).collect();
    let mean_score = (!scores.is_empty()).then(|| scores.iter().sum::<f64>() / scores.len() as f64);
    let (model, strategy) = (settings.title_model, settings.strategy);
    VariantTotals { model, strategy, evaluations, renames, refused, mean_score }
}
