//! Names the right skill on the turn that needs it, and stays silent otherwise. A turn calls no model.

mod advice;
mod audit;
pub mod calibration;
mod catalog;
mod clutter;
mod compact;
mod examples;
mod hint;
mod learning;
mod matrix;
mod precedents;
mod ranking;
mod recent;
mod report;
mod request;
mod route;
mod router;
mod scoring;
mod settings;
mod stats;
#[cfg(test)]
mod tests;
mod turn;
mod upkeep;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
pub use audit::{Decision, Rejected};
use catalog::CatalogCache;
use clew_conversation::Scope;
use clew_history::{ProfileExt, or_no_history};
use clew_retrieval::Priority;
use clew_runtime::advice::{Proposal, Receipt};
use clew_runtime::gate::Job;
use clew_runtime::queue::Task;
use clew_runtime::settings::{Section, Settings};
use clew_runtime::store::Schema;
use clew_runtime::{
    Advice, Chat, Event, Feature, Next, Profile, Status, Tool, TurnContext, TurnStart,
};
pub use clutter::{Clutter, FlaggedSkill};
pub use compact::{IndexCost, IndexMode, IndexSettings};
pub use examples::ExampleSettings;
use jiff::Timestamp;
pub use learning::Association;
use learning::LearnedBoosts;
use precedents::{Asker, Precedents};
pub use report::{ListedSkill, SkillList};
use request::Request;
pub use route::{Considered, Evidence, Explanation, Level, Route, Silence, Suggestion, Verdict};
use router::{Background, Router};
use scoring::Weights;
pub use scoring::{Reading, Signal, Signals};
use serde::Deserialize;
use serde_json::Value;
pub use settings::SkillSettings;
pub use stats::{Diagnostics, Latest, Performance, SkillStats, Spread, Stage, Stats};
pub use upkeep::Forgotten;

static SCHEMA: Schema = Schema {
    component: "skills",
    migrations: &[
        include_str!("schema.sql"),
        include_str!("schema-2.sql"),
        include_str!("schema-3.sql"),
        include_str!("schema-4.sql"),
    ],
};

/// The platform of the terminal.
pub const LOCAL: &str = "cli";

pub struct Skills {
    profile: Arc<Profile>,
    cache: Arc<CatalogCache>,
    precedents: Precedents,
    weights: Arc<Weights>,
    chats: Mutex<turn::Chats>,
    upkeep: Mutex<upkeep::Progress>,
}

impl Skills {
    pub fn new(profile: Arc<Profile>) -> Self {
        profile.store().register(&SCHEMA);
        let (weights, chats, upkeep) = Default::default();
        let (cache, precedents) =
            (CatalogCache::new(Arc::clone(&profile)), Precedents::new(Arc::clone(&profile)));
        Self { profile, cache, precedents, weights, chats, upkeep }
    }

    /// Reads the skills now, and embeds them for at most `timeout`. False if that was too short;
    /// routing then goes by words wherever a vector is missing.
    pub fn prepare(&self, platform: &str, timeout: Duration) -> Result<bool> {
        self.cache.serve(platform);
        self.cache.refresh()?;
        self.import();
        self.cache.embed(Priority::Foreground, timeout)
    }

    /// Decides as for the first turn of a new chat, and records nothing.
    pub fn route(&self, text: &str, platform: &str, scope: &Scope) -> Result<Route> {
        let request = Request::of_message(text);
        let router = self.ready_router(platform)?;
        let asker = Asker { scope, session: "", now: Timestamp::MAX };
        router.route(&request, &self.learned(&router, asker, &request))
    }

    /// As [`Self::route`], and considers the skills that are not on offer too.
    pub fn explain(&self, text: &str, platform: &str, scope: &Scope) -> Result<Route> {
        let mut route = self.route(text, platform, scope)?;
        let request = Request::of_message(text);
        route
            .explanation
            .considered
            .extend(self.ready_router(platform)?.withheld_matches(&request)?);
        Ok(route)
    }

    pub fn list(&self, platform: &str) -> SkillList {
        let (inventory, offer) = catalog::inspect(&self.profile, platform);
        SkillList::new(&inventory, &offer)
    }

    /// The audit, with its last `feed` decisions, and what was learned from the owner's chats.
    pub fn stats(&self, feed: usize) -> Result<Stats> {
        self.import();
        let (inventory, offer) = catalog::inspect(&self.profile, LOCAL);
        let store = self.profile.store();
        let (decisions, mut learned) =
            store.read(|db| Ok((audit::read(db)?, learning::associations(db, &Scope::Owner)?)))?;
        learned.retain(|it| offer.find(&it.skill).is_some() || offer.names.contains(&it.skill));
        Ok(Stats::new(
            decisions,
            learned,
            report::status(&self.profile, &inventory, &offer).details,
            feed,
        ))
    }

    fn settings(&self) -> Arc<SkillSettings> {
        self.profile.settings()
    }

    /// One that goes by words alone. `None` while the skills are read for the first time.
    fn router(&self, platform: &str) -> Option<Router> {
        self.cache.nudge(platform);
        self.cache.current().map(|catalog| Router {
            offer: catalog.offer(&self.profile, platform),
            embedder: None,
            weights: Arc::clone(&self.weights),
            settings: self.settings(),
            catalog,
        })
    }

    fn ready_router(&self, platform: &str) -> Result<Router> {
        if self.cache.at_hand().is_none() {
            self.prepare(platform, Duration::ZERO)?;
        }
        let router = self.router(platform).context("the skills cannot be read")?;
        Ok(router.with(|| self.profile.embedder()))
    }

    /// What this person's earlier turns say about a request.
    fn learned(&self, router: &Router, asker: Asker, request: &Request) -> Background {
        if !router.settings.learning {
            return Background::default();
        }
        let recall = |db: &_| LearnedBoosts::recall(db, asker.scope, &request.words, &router.offer);
        let embedder = router.embedder.as_deref().filter(|it| it.can_read(&request.text));
        let likeness = embedder.map(|it| self.precedents.likeness(it, &request.gist, asker));
        Background {
            boosts: self.tolerate(self.profile.store().read(recall)),
            likeness: self.tolerate(likeness.transpose()).unwrap_or_default(),
            ..Background::default()
        }
    }

    /// Routing goes on without what a broken store or history would add. `status` reports those.
    fn tolerate<T: Default>(&self, read: Result<T, impl Into<anyhow::Error>>) -> T {
        read.map_err(Into::into)
            .inspect_err(|error| tracing::warn!("skills: {error:#}"))
            .unwrap_or_default()
    }
}

impl Feature for Skills {
    fn name(&self) -> &'static str {
        "skills"
    }

    fn enabled(&self) -> bool {
        self.settings().enabled
    }

    fn sections(&self) -> Vec<Section> {
        let mut section = SkillSettings::section();
        section.definitions.extend(IndexSettings::section().definitions);
        section.definitions.extend(ExampleSettings::section().definitions);
        vec![section]
    }

    fn take_over(&self) -> Result<Option<String>> {
        let taken = [self.import_learned()?, self.import_audit()?].into_iter().flatten();
        Ok(Some(taken.collect::<Vec<_>>().join("; ")).filter(|taken| !taken.is_empty()))
    }

    fn warm_up(&self) -> Result<()> {
        self.cache.refresh()?;
        self.cache.embed_later();
        Ok(())
    }

    fn propose(&self, turn: &TurnContext) -> Result<Option<Proposal>> {
        Ok(self.propose_skills(turn)?.map(|hint| self.describe_hint(turn.chat, hint)))
    }

    fn advise(&self, turn: &TurnStart) -> Result<Option<Advice>> {
        crate::compat::advise(self, &self.profile, turn)
    }

    fn delivered(&self, chat: &Chat, receipt: &Value) -> Result<()> {
        let Receipt { chars, .. } = Receipt::deserialize(receipt)?;
        self.amend(chat, |decision| decision.delivered_chars = chars)
    }

    fn observe(&self, chat: &Chat, event: &Event) -> Result<()> {
        self.note_event(chat, event)
    }

    fn catch_up(&self) -> Result<Next> {
        self.keep_up()
    }

    fn hurry(&self) -> Result<()> {
        self.plan_examples(true)
    }

    fn run_task(&self, task: &Task) -> Result<()> {
        ensure!(task.kind == examples::TASK, "skills has no task called {}", task.kind);
        self.write_examples(task)
    }

    fn jobs(&self) -> &'static [Job] {
        std::slice::from_ref(&examples::JOB)
    }

    fn forget_deleted(&self) -> Result<()> {
        self.forget_blocks()?;
        self.precedents.forget_deleted()?;
        let store = self.profile.store();
        let sessions = store.read(learning::sessions)?;
        if sessions.is_empty() {
            return Ok(());
        }
        let deleted = or_no_history(self.profile.history().missing(sessions))?;
        deleted.iter().try_for_each(|session| store.write(|db| learning::forget(db, session)))
    }

    fn tools(&self) -> Vec<Tool> {
        vec![self.search_tool()]
    }

    fn call_tool(&self, chat: &Chat, _name: &str, arguments: &Value) -> Result<Value> {
        self.search(chat, arguments)
    }

    fn status(&self) -> Result<Status> {
        let (inventory, offer) = catalog::inspect(&self.profile, LOCAL);
        self.with_saving(report::status(&self.profile, &inventory, &offer), &inventory, &offer)
    }
}
