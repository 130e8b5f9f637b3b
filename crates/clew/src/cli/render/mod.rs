//! Turns a [`Response`] into JSON or text. Nothing here reads or changes anything.
//!
//! The text has short lines and no tables, so that it also reads well in a messenger. It may hold
//! control codes from a title or a message: pass it through [`style::plain`] or [`style::for_terminal`].

mod clutter;
mod config;
mod exclude;
mod guidelines;
mod hints;
mod replay;
mod search;
mod setup;
mod show;
mod skills;
mod sources;
mod status;
pub mod style;
mod timeline;
mod titles;

use clew_features::handoff::Draft;
use clew_hermes_files::home::Home;
use clew_runtime::Profile;
use clew_text::dates;
use jiff::{Timestamp, ZonedDateTime};
use serde_json::{Value, json};

pub use self::status::finding;
use self::style::{count, dim};
use super::run::{Notice, Response};

const NOTHING_CHANGED: &str = "Nothing was changed.";
const HOW_TO_EDIT: &str = "Change it with /relay add: LINE, /relay drop: WORDS or /relay replace: TEXT. \
                           /relay hands it over, and /relay cancel drops it.";

/// Where and when the text is read.
pub struct View {
    in_terminal: bool,
    home: Home,
    now: ZonedDateTime,
}

impl View {
    pub fn terminal(profile: &Profile) -> Self {
        Self { in_terminal: true, home: profile.home().clone(), now: profile.now() }
    }

    pub fn chat(profile: &Profile) -> Self {
        Self { in_terminal: false, ..Self::terminal(profile) }
    }

    /// Such as "yesterday".
    fn relative(&self, at: Timestamp) -> String {
        dates::relative(at, &self.now)
    }
}

/// Null if there is nothing to print.
pub fn json(response: &Response) -> Value {
    let mut json = json!(response);
    if let Response::Search(results) = response {
        // A released result can gain no field.
        for (at, command) in results.resume.iter().enumerate() {
            json["results"][at]["resume"] = json!(command);
        }
    }
    json
}

/// Empty if there is nothing to print.
pub fn text(response: &Response, view: &View) -> String {
    use Response::*;
    match response {
        Search(results) => search::results(results, view),
        Show(shown) => show::chat(shown, view),
        Indexed(it) => {
            format!("Indexed {}, {}.", count(it.coverage.sessions, "chat"), count(it.turns, "turn"))
        }

        Sources { sources, found } => sources::list(sources, found),
        SourceAdded { sources: [source], by_meaning } => sources::added(source, *by_meaning),
        SourcesRemoved { removed } => sources::removed(removed),

        Route { route, explanation } => skills::route(route, explanation.as_ref()),
        Skills(list) => skills::list(list),
        SkillAudit { clutter, limit } => clutter::report(clutter, *limit),
        SkillStats(stats) => skills::stats(stats),
        SkillsReset { audit: false, .. } => "Forgot what was learned.".into(),
        SkillsReset { forgotten, .. } => {
            format!("Forgot what was learned, and {}.", count(forgotten.decisions, "decision"))
        }

        TitleStatus { status, enabled, rival } => titles::status(status, *enabled, *rival),
        Renamed(retitled) => titles::change(retitled),
        RenameUndone(retitled) => titles::undone(retitled),
        RetitleAll { plan, pass, .. } => titles::retitle_all(plan, pass.as_ref(), view),
        TitleHistory { history, of_all_chats } => titles::history(history, *of_all_chats, view),
        TitleReview(review) => titles::review(review),

        NoteDraft(draft) => with_warning(&draft.note, draft),
        NotePreview(draft) => note_preview(draft, view),
        NoteCancelled { cancelled: true } => "The hand-off note is dropped.".into(),
        NoteCancelled { cancelled: false } => "No note is waiting.".into(),
        Relayed(relay) => with_warning(&relay.next, &relay.draft),
        RelayOffersReset { reset } => format!("Reset {}.", count(reset, "mark")),
        RelayCheck(_)
        | RelayQuestion { .. }
        | RelaySeed(_)
        | RelayLinked { .. }
        | Response::View(_) => {
            format!("{:#}", json(response))
        }

        Recalled { guidelines } => guidelines::recalled(guidelines),
        Guidelines { listing, statuses } => guidelines::listing(listing, statuses),
        GuidelineDetails { guidelines: [it] } => guidelines::details(it, view.now.time_zone()),
        GuidelineChanged { guidelines: it, outcome, change } => {
            guidelines::changed(it, change, *outcome)
        }
        GuidelineJob(job) => guidelines::job(job),

        Topics(topics) => timeline::topics(topics, view),
        Timeline(timeline) => timeline::events(timeline, view),
        Replay(replay) => replay::chat_replay(replay),
        Hints(hints) => hints::list(hints),
        Exclusion(exclusion) => exclude::changed(exclusion),
        Exclusions { chats, folders, projects } => exclude::list(chats, folders, projects),
        ReplayTotals(totals) => replay::totals(totals),
        Status(health) => status::health(health),
        Doctor(diagnosis) => status::diagnosis(diagnosis, &view.home),
        Settings { settings, findings } => config::list(settings, findings),
        Setting { setting, findings, changed } => config::one(setting, findings, *changed),
        Work(report) => status::work(report),

        Installed { profiles, is_on_path, missing_from_other_profiles, .. } => {
            setup::installed(profiles, *is_on_path, *missing_from_other_profiles)
        }
        InstalledAlone { profiles: [profile] } => setup::installed_alone(profile),
        Uninstalled { .. } => setup::UNINSTALLED.into(),
        Declined { .. } => NOTHING_CHANGED.into(),
        BatchAnswered | BatchFailed => String::new(),
    }
}

/// Empty if there is nothing to print.
pub fn notice(notice: Notice) -> String {
    match notice {
        Notice::HermesFound(path) => format!("Hermes: {}", path.display()),
        Notice::WillInstall(plan, args) => setup::install_plan(plan, args),
        Notice::WillInstallAlone(plan, args) => setup::plan_alone(plan, args),
        Notice::WillUninstall(plan, args) => setup::uninstall_plan(plan, args),
        Notice::Takeover(step) => setup::takeover(step),
        Notice::Cost(cost) => guidelines::cost(cost),
    }
}

fn note_preview(draft: &Draft, view: &View) -> String {
    let next_step = if view.in_terminal {
        dim(format!("`clew handoff start {}` hands it over.", draft.session_id))
    } else {
        dim(HOW_TO_EDIT)
    };
    let dropped: String = draft.dropped.iter().map(|it| format!("Dropped: {it}\n")).collect();
    with_warning(&format!("{}\n\n{dropped}{next_step}", draft.sections()), draft)
}

fn with_warning(text: &str, draft: &Draft) -> String {
    draft.warning.as_ref().map_or_else(|| text.into(), |warning| format!("{text}\n\n{warning}"))
}

fn join_lines(lines: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(lines).join("\n")
}
