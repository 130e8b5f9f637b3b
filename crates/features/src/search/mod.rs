//! Finds past chats by words, meaning and date, at a bounded cost.
//!
//! The index holds no messages. It says which turns match, and history says what they hold.

mod access;
mod chunks;
mod contents;
mod documents;
mod files;
mod filter;
mod find;
mod found;
mod hits;
mod ingest;
mod jobs;
mod pages;
mod passages;
mod projects;
mod query;
mod rank;
mod recall;
mod request;
mod select;
mod settings;
mod show;
mod status;
mod summary;
#[cfg(test)]
mod tests;
mod tool;
mod turn_range;
mod turns;
mod upkeep;
mod verdict;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::{Context, Result};
use clew_conversation::ToolCall;
use clew_retrieval::Index;
use clew_runtime::advice::Proposal;
use clew_runtime::gate::Job;
use clew_runtime::settings::{Section, Settings};
use clew_runtime::{Chat, Feature, Next, Profile, Status, Tool, TurnContext, guard};
use clew_text::cut;
pub use found::{Correction, Coverage, Entry, Found, Overview, Period, Quote, Relay, Report, Span};
pub use request::{Options, Order, Request};
use serde_json::Value;
pub use settings::SearchSettings;
pub use show::{ShownChat, ShownTurn, Step};
pub use turn_range::TurnRange;
pub use turns::Part;
pub use upkeep::{Indexed, Stage};

pub struct Search {
    profile: Arc<Profile>,
    /// `None` keeps the index in memory.
    folder: Option<PathBuf>,
    index: OnceLock<Index>,
    progress: Mutex<ingest::Progress>,
    upkeep: Mutex<upkeep::Upkeep>,
    summaries: summary::Cache,
    siblings: Mutex<HashMap<PathBuf, Arc<Search>>>,
}

impl Search {
    pub fn new(profile: Arc<Profile>) -> Self {
        profile.store().register(&recall::SCHEMA);
        let folder = profile.index_dir("search");
        let inspected = profile.is_inspecting().then(|| Index::inspect(&folder, documents::LAYOUT));
        let index = inspected.map(OnceLock::from).unwrap_or_default();
        Self { index, ..Self::in_folder(profile, Some(folder)) }
    }

    fn in_folder(profile: Arc<Profile>, folder: Option<PathBuf>) -> Self {
        Self {
            profile,
            summaries: summary::Cache(folder.as_ref().map(|folder| folder.join("summaries"))),
            folder,
            index: OnceLock::new(),
            progress: Mutex::default(),
            upkeep: Mutex::default(),
            siblings: Mutex::default(),
        }
    }

    /// The result of `session_search` for a caller that works in `folder`, or else where its chat does.
    pub fn call_tool_in(&self, folder: Option<&Path>, chat: &Chat, arguments: &Value) -> Value {
        tool::call(self, folder, chat, arguments)
    }

    fn store(&self) -> Result<&Index> {
        if let Some(index) = self.index.get() {
            return Ok(index);
        }
        let opened = match &self.folder {
            Some(folder) => Index::open(folder, documents::LAYOUT)?,
            None => Index::in_memory(documents::LAYOUT),
        };
        Ok(self.index.get_or_init(|| opened))
    }

    fn has_index(&self) -> bool {
        self.folder.as_ref().is_some_and(|folder| folder.exists())
    }

    /// The search of another profile. Nothing is written to one that has no index of its own.
    fn sibling(&self, name: &str) -> Result<Arc<Self>> {
        let home = self.profile.home().sibling(name);
        let home =
            home.with_context(|| format!("profile '{}' does not exist", cut::clip(name, 60)))?;
        let mut siblings = guard(&self.siblings);
        let sibling = siblings.entry(home.root().to_owned()).or_insert_with(|| {
            let profile = Profile::inspect(home);
            let folder = Some(profile.index_dir("search")).filter(|folder| folder.exists());
            Arc::new(Self::in_folder(profile, folder))
        });
        Ok(sibling.clone())
    }
}

impl Feature for Search {
    fn name(&self) -> &'static str {
        "search"
    }

    fn enabled(&self) -> bool {
        self.profile.settings::<SearchSettings>().enabled
    }

    fn sections(&self) -> Vec<Section> {
        vec![SearchSettings::section(), recall::RecallSettings::section()]
    }

    fn warm_up(&self) -> Result<()> {
        if self.recalls() && self.has_index() {
            self.store()?.snapshot()?;
        }
        Ok(())
    }

    fn propose(&self, turn: &TurnContext) -> Result<Option<Proposal>> {
        self.recall(turn, None)
    }

    fn propose_after_failure(
        &self,
        turn: &TurnContext,
        call: &ToolCall,
    ) -> Result<Option<Proposal>> {
        self.recall(turn, Some(call))
    }

    fn delivered(&self, chat: &Chat, receipt: &Value) -> Result<()> {
        self.note_pointers(chat, receipt)
    }

    fn catch_up(&self) -> Result<Next> {
        self.step()
    }

    fn forget_deleted(&self) -> Result<()> {
        if self.has_index() {
            self.drop_deleted()?;
            if guard(&self.upkeep).may_hold_erased_text() {
                self.tidy()?;
            }
        }
        Ok(())
    }

    fn tools(&self) -> Vec<Tool> {
        vec![tool::definition(self.enabled())]
    }

    fn call_tool(&self, chat: &Chat, _name: &str, arguments: &Value) -> Result<Value> {
        Ok(self.call_tool_in(None, chat, arguments))
    }

    fn jobs(&self) -> &'static [Job] {
        &[summary::JOB]
    }

    fn status(&self) -> Result<Status> {
        self.report()
    }
}
