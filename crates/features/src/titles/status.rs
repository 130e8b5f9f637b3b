//! How titling stands, and who writes first titles.

use anyhow::Result;
use clew_history::ProfileExt;
use clew_runtime::gate::usage;
use clew_runtime::queue::Queued;
use clew_runtime::settings::Kind;
use clew_runtime::{Finding, Status};
use serde_json::json;

use super::ask::JOB;
use super::progress::Mark;
use super::settings::FirstTitleMode;
use super::{NAME, Titles};

const LET_CLEW: &str = "`clew config titles.first_title_mode plugin`";

impl Titles {
    pub(super) fn describe(&self) -> Result<Status> {
        let settings = self.settings();
        // Before Hermes' first chat there is nothing to tell its version by.
        let has_provenance = self.profile.hermes_history().has_title_source().ok();
        let mode = self.first_title_mode().ok();
        let host_titles = self.host_titles();
        let (writer, finding) = first_titles(mode, host_titles, has_provenance);
        let spend = usage::spend(&self.profile, 1)?.into_iter().find(|spend| spend.job == JOB.task);
        let calls = spend.as_ref().map_or(0, |spend| spend.calls);
        let unfinished = self.profile.store().read(|db| Mark::BULK_BEGAN.get(db))?;
        let pace = if settings.follow_topics {
            "following topics".to_owned()
        } else {
            format!("evaluated every {} turns", settings.every_n_turns)
        };
        let first = mode.map(|_| format!(", first titles by {writer}")).unwrap_or_default();
        Ok(Status {
            summary: format!("{pace}{first}, model calls today: {calls}"),
            details: json!({
                "enabled": settings.enabled,
                "first_title_mode": settings.first_title_mode,
                "effective_first_title_mode": mode,
                "first_titles_by": writer,
                "host_titles_enabled": host_titles,
                "host_records_provenance": has_provenance,
                "follow_topics": settings.follow_topics,
                "strategy": settings.strategy,
                "route": self.route(),
                "calls_today": calls,
                "queued": self.queued()?.len(),
                "retitle_all_unfinished_since": unfinished,
            }),
            findings: finding.into_iter().filter(|_| settings.enabled).collect(),
        })
    }

    pub(super) fn queued(&self) -> Result<Vec<Queued>> {
        Ok(self.profile.queue().list()?.into_iter().filter(|task| task.feature == NAME).collect())
    }

    /// Whether Hermes' own titling is on. `None` if its config cannot be read.
    fn host_titles(&self) -> Option<bool> {
        let sources = self.profile.sources();
        let written = sources.config.get(&["auxiliary", "title_generation", "enabled"]);
        let is_on = |value| Kind::Switch.read(value).is_some_and(|on| on == true);
        sources.config_error.is_none().then(|| written.filter(|it| !it.is_null()).is_none_or(is_on))
    }

    fn route(&self) -> String {
        let settings = self.settings();
        let chosen = [&settings.provider, &settings.title_model].map(String::as_str);
        match chosen {
            ["", ""] => format!("auxiliary.{} (host default)", self.profile.gate().route(&JOB)),
            ["", only] | [only, ""] => only.to_owned(),
            both => both.join(" / "),
        }
    }
}

fn first_titles(
    mode: Option<FirstTitleMode>,
    host_titles: Option<bool>,
    has_provenance: Option<bool>,
) -> (&'static str, Option<Finding>) {
    let warning = |problem, fix: String| Some(Finding::warning(problem, fix));
    match (mode, host_titles) {
        (Some(FirstTitleMode::Plugin), _) => ("Clew", None),
        (None, _) => ("unknown", None),
        (_, None) => {
            let problem =
                "Whether Hermes writes first titles is unknown: config.yaml is unreadable.";
            ("unknown", warning(problem, "Fix config.yaml; `clew doctor` names the error.".into()))
        }
        (_, Some(false)) => {
            let problem = "Nobody writes first titles: Clew leaves them to Hermes, whose own \
                           titling is off. Old releases of hermes-auto-titler turned it off.";
            let enable = "`hermes config set auxiliary.title_generation.enabled true`";
            let fix = format!("Run {enable} and restart Hermes, or run {LET_CLEW}.");
            ("nobody", warning(problem, fix))
        }
        _ if has_provenance == Some(false) => {
            let problem = "Titles cannot follow their chats: this Hermes does not record who wrote \
                           a title, so its own are protected like yours.";
            ("Hermes", warning(problem, format!("Run {LET_CLEW}.")))
        }
        _ => ("Hermes", None),
    }
}
