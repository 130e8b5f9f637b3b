//! The result of every command.

use std::path::PathBuf;

use clew_features::guidelines::{Details, Outcome, Recalled, Standing};
use clew_features::handoff::{Check, Draft, Relay, Seed};
use clew_features::search::Indexed;
use clew_features::skills::{Clutter, Explanation, Forgotten, Route, SkillList, Stats};
use clew_features::titles::{Pass, Plan, Retitled};
use clew_history::{FoundSource, SourceStatus};
use clew_runtime::{Finding, Status};
use serde::Serialize;

use super::ChatLabel;
use super::config::Setting;
use super::exclude::Exclusion;
use super::guidelines::{Annotated, Change, Listing, ModelJob};
use super::hints::ChatHints;
use super::replay::{ChatReplay, ReplayTotals};
use super::search::{Results, Shown};
use super::timeline::{Timeline, Topics};
use super::titles::{TitleHistoryEntry, TitleReview};
use super::view::View;
use super::work::WorkReport;
use crate::health::{Diagnosis, Health};
use crate::setup::{Installed, Uninstalled};

/// Its serialized form is the command's `--json` output, so the field names are a stable interface.
/// Skipped fields are for the text alone.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Response {
    Search(Results),
    Show(Shown),
    Indexed(Indexed),

    Sources {
        sources: Vec<SourceStatus>,
        found: Vec<FoundSource>,
    },
    SourceAdded {
        sources: [SourceStatus; 1],
        #[serde(skip)]
        by_meaning: bool,
    },
    SourcesRemoved {
        removed: Vec<SourceStatus>,
    },

    Route {
        #[serde(flatten)]
        route: Route,
        #[serde(skip_serializing_if = "Option::is_none")]
        explanation: Option<Explanation>,
    },
    Skills(SkillList),
    SkillAudit {
        #[serde(flatten)]
        clutter: Box<Clutter>,
        #[serde(skip)]
        limit: usize,
    },
    SkillStats(Box<Stats>),
    SkillsReset {
        #[serde(flatten)]
        forgotten: Forgotten,
        #[serde(skip)]
        audit: bool,
    },

    TitleStatus {
        #[serde(flatten)]
        status: Status,
        #[serde(skip)]
        enabled: bool,
        /// The enabled plugin that writes titles instead.
        #[serde(skip)]
        rival: Option<&'static str>,
    },
    Renamed(Retitled),
    RenameUndone(Retitled),
    RetitleAll {
        dry_run: bool,
        plan: Plan,
        #[serde(skip_serializing_if = "Option::is_none")]
        pass: Option<Pass>,
    },
    TitleHistory {
        history: Vec<TitleHistoryEntry>,
        #[serde(skip)]
        of_all_chats: bool,
    },
    TitleReview(TitleReview),

    NoteDraft(Draft),
    NotePreview(Draft),
    NoteCancelled {
        cancelled: bool,
    },
    Relayed(Relay),
    RelayOffersReset {
        reset: usize,
    },
    RelayCheck(Check),
    RelayQuestion {
        text: String,
    },
    RelaySeed(Seed),
    RelayLinked {
        session_id: String,
        title: Option<String>,
    },

    Recalled {
        guidelines: Vec<Recalled>,
    },
    Guidelines {
        #[serde(flatten)]
        listing: Listing,
        /// The statuses asked for; empty means all.
        #[serde(skip)]
        statuses: Vec<Standing>,
    },
    GuidelineDetails {
        guidelines: [Box<Annotated<Details>>; 1],
    },
    GuidelineChanged {
        guidelines: Vec<Annotated>,
        #[serde(skip_serializing_if = "Option::is_none")]
        outcome: Option<Outcome>,
        #[serde(skip)]
        change: Change,
    },
    GuidelineJob(ModelJob),

    Topics(Topics),
    Timeline(Timeline),
    Replay(ChatReplay),
    ReplayTotals(ReplayTotals),
    Hints(ChatHints),
    View(View),
    Exclusion(Exclusion),
    Exclusions {
        chats: Vec<ChatLabel>,
        folders: Vec<String>,
        projects: Vec<String>,
    },
    Status(Health),
    Doctor(Diagnosis),
    Settings {
        settings: Vec<Setting>,
        findings: Vec<Finding>,
    },
    Setting {
        #[serde(flatten)]
        setting: Setting,
        findings: Vec<Finding>,
        #[serde(skip)]
        changed: bool,
    },
    Work(WorkReport),

    Installed {
        hermes: PathBuf,
        profiles: Vec<Installed>,
        #[serde(skip)]
        is_on_path: bool,
        #[serde(skip)]
        missing_from_other_profiles: bool,
    },
    /// `setup` on a machine that has only other agents.
    InstalledAlone {
        profiles: [Installed; 1],
    },
    Uninstalled {
        profiles: Vec<Uninstalled>,
    },
    /// The user said no to the command's question.
    Declined {
        profiles: [(); 0],
    },

    /// A `--batch` command, whose answers are already printed.
    BatchAnswered,
    /// The same, with an error among the answers.
    BatchFailed,
}

impl Response {
    /// Whether the exit status is 1, although there is a result to show.
    pub fn failed(&self) -> bool {
        match self {
            Self::RetitleAll { pass: Some(pass), .. } => {
                pass.stopped.is_some() || !pass.failed.is_empty()
            }
            Self::TitleReview(review) => review.stopped.is_some(),
            Self::GuidelineJob(ModelJob { tasks: Some(work), .. }) | Self::Work(work) => {
                !work.errors.is_empty()
            }
            Self::ReplayTotals(totals) => !totals.errors.is_empty(),
            Self::Doctor(diagnosis) => !diagnosis.ok,
            Self::Declined { .. } | Self::BatchFailed => true,
            _ => false,
        }
    }
}
