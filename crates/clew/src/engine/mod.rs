//! Joins the features: passes each turn, event and tool call to those that are active.

mod background;
mod call;
mod failure;
mod features;
mod hints;
mod replay;
mod savings;
#[cfg(test)]
mod tests;
mod turn;

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use clew_hermes_files::predecessors::{PREDECESSORS, Predecessor};
use clew_history::{ExcludeSettings, WorkingFolders};
use clew_runtime::settings::{GeneralSettings, ModelSettings, Resolved, Section, Settings};
use clew_runtime::store::Schema;
use clew_runtime::{Caller, Chat, Event, Feature, Finding, PLUGIN, Profile, Tool};
pub use features::Features;
pub use hints::{Given, Hint, Hints};
pub use replay::{ReplayedCall, ReplayedTurn};
pub use savings::Saved;
use serde_json::Value;
pub use turn::{Delivery, TurnRequest};

static SCHEMA: Schema = Schema { component: "engine", migrations: &[include_str!("schema-1.sql")] };

pub struct Engine {
    pub profile: Arc<Profile>,
    pub features: Features,
}

impl Engine {
    pub fn new(profile: Arc<Profile>) -> Arc<Self> {
        profile.store().register(&SCHEMA);
        Arc::new(Self { features: Features::new(&profile), profile })
    }

    pub fn hints(&self) -> Hints<'_> {
        Hints(&self.profile)
    }

    /// Every section of settings.
    pub fn sections(&self) -> Vec<Section> {
        let of_features = self.features.all().into_iter().flat_map(Feature::sections);
        [GeneralSettings::section(), ModelSettings::section(), ExcludeSettings::section()]
            .into_iter()
            .chain(of_features)
            .collect()
    }

    /// The value of every setting, and what is wrong with those written.
    pub fn settings(&self) -> (Vec<Resolved>, Vec<Finding>) {
        let (values, mut findings) =
            self.profile.sources().review(self.profile.home(), self.sections());
        findings.extend(self.active().into_iter().flat_map(Feature::check_settings));
        (values, findings)
    }

    /// The enabled plugin that does this feature's work, and so makes it stand down.
    pub fn rival(&self, feature: &dyn Feature) -> Option<&'static Predecessor> {
        let sources = self.profile.sources();
        PREDECESSORS.iter().find(|plugin| {
            plugin.feature == feature.name()
                && plugin.is_running(self.profile.home(), &sources.config)
        })
    }

    pub fn is_active(&self, feature: &dyn Feature) -> bool {
        feature.enabled() && self.rival(feature).is_none() && self.is_chosen(feature)
    }

    /// Whoever disables the plugin and keeps Clew as the memory provider wants the guidelines alone.
    fn is_chosen(&self, feature: &dyn Feature) -> bool {
        let config = &self.profile.sources().config;
        feature.name() == self.features.guidelines.name()
            || config.enables_plugin(PLUGIN)
            || config.get(&["memory", "provider"]).is_none_or(|provider| provider != PLUGIN)
    }

    fn active(&self) -> Vec<&dyn Feature> {
        self.features.all().into_iter().filter(|feature| self.is_active(*feature)).collect()
    }

    pub fn observe(&self, caller: &Caller, event: &Event) {
        let chat = self.profile.chat(caller);
        let turns = self.profile.turns();
        let is_over = matches!(event, Event::TurnEnded { .. } | Event::SessionClosed { .. });
        match chat.is_foreground() {
            true if is_over => turns.end(&chat.session),
            // A subagent at work is a sign of life in its parent's turn.
            _ => turns.prolong(caller.parent_session.as_deref().unwrap_or(&chat.session)),
        }
        if is_over {
            self.shielded("working folder", || WorkingFolders::save(&self.profile, &chat.session));
        }
        self.tell_features(&chat, event);
        self.pass_on_announcements();
        if is_over {
            self.profile.catch_up_notify().notify();
            self.profile.task_notify().notify();
        }
    }

    /// Every tool. Those of a feature that is not active are not offered.
    pub fn tools(&self) -> Vec<Tool> {
        let of = |feature: &dyn Feature| {
            let is_active = self.is_active(feature);
            feature
                .tools()
                .into_iter()
                .map(move |tool| Tool { offered: tool.offered && is_active, ..tool })
        };
        self.features.all().into_iter().flat_map(of).collect()
    }

    /// `None` if no active feature offers the tool.
    pub fn call_tool(
        &self,
        caller: &Caller,
        name: &str,
        arguments: &Value,
    ) -> Result<Option<Value>> {
        let offers = |feature: &&dyn Feature| {
            feature.tools().iter().any(|tool| tool.name == name && tool.offered)
        };
        let Some(feature) = self.active().into_iter().find(offers) else { return Ok(None) };
        let result = feature.call_tool(&self.profile.chat(caller), name, arguments);
        self.pass_on_announcements();
        result.map(Some)
    }

    /// Hands what one feature has announced to all of them.
    pub fn pass_on_announcements(&self) {
        for (chat, event) in self.profile.take_announced() {
            self.tell_features(&chat, &event);
        }
    }

    fn tell_features(&self, chat: &Chat, event: &Event) {
        for feature in self.active() {
            self.shielded(feature.name(), || feature.observe(chat, event));
        }
    }

    /// Runs work that nobody waits for. Its failure goes to `status`, and harms no other feature.
    fn shielded<T>(&self, subject: &str, work: impl FnOnce() -> Result<T>) -> Option<T> {
        caught(work).inspect_err(|error| self.profile.faults().report(subject, error)).ok()
    }
}

fn caught<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(anyhow!("a bug in Clew stopped it; Hermes' log has the details")))
}
