//! Lessons learned once, kept true, and recalled on the turn where they apply.
//!
//! A lesson is what a guideline says. The lessons in force are Markdown files in Evolve's layout,
//! and `conditions` tells when each applies. `recall` finds them for a message and `calls` for a
//! tool call; `learn` proposes new ones and checks them against the chat; `merge` settles
//! duplicates and rivals; and `store` records all of it, and alone changes the files.

mod annotate;
mod audience;
mod calls;
mod conditions;
mod draft;
mod known;
mod learn;
mod literal;
mod manage;
mod merge;
mod mirror;
mod projects;
mod recall;
mod reply;
mod settings;
mod status;
mod store;
#[cfg(test)]
mod tests;
mod tools;
mod view;
mod wording;

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

pub use annotate::Annotation;
use anyhow::{Result, bail};
use audience::Audience;
pub use calls::Conduct;
use clew_conversation::ToolCall;
use clew_hermes_files::predecessors::evolve::{EntityPath, Store};
use clew_history::Subscription;
use clew_retrieval::Priority;
use clew_runtime::advice::{Proposal, Receipt};
use clew_runtime::gate::Job;
use clew_runtime::hold::{CallContext, Hold};
use clew_runtime::queue::Task;
use clew_runtime::settings::{Section, Settings};
use clew_runtime::{
    Advice, Chat, Event, Feature, Next, Profile, Status, Tool, TurnContext, TurnStart,
};
pub use conditions::{Enforcement, Kind};
pub use draft::Draft;
use known::HostKnowledge;
pub use learn::history::{Estimate, Selection};
pub use manage::{Edit, Outcome};
pub use merge::likeness::{Likeness, likeness};
pub use merge::tidy::Tidying;
pub use recall::Recalled;
use recall::index::GuidelineIndex;
use recall::lessons::LessonCache;
use rusqlite::{Connection, Transaction};
use serde::Deserialize;
use serde_json::Value;
use settings::GuidelineSettings;
pub use store::{Evidence, EvidenceKind, HistoryEntry, Standing, TrackRecord, Use};
use store::{GuidelineStore, location};
pub use view::{Catalogue, Details, Guideline, Source};

const NAME: &str = "guidelines";

const FILE_FAULTS: &str = "guideline files";

static JOB: Job = Job {
    task: "clew_guidelines",
    label: "Clew guidelines",
    description: "Finds guidelines in chats and compares them with known ones",
    borrows: None,
};

/// How long a change waits for another engine's hold on the index.
const INDEX_TIMEOUT: Duration = Duration::from_secs(2);
const EMBEDDING_ROUND: Duration = Duration::from_secs(1);

pub struct Guidelines {
    profile: Arc<Profile>,
    index: GuidelineIndex,
    cache: LessonCache,
    known: HostKnowledge,
    prepared: OnceLock<()>,
    subscription: Mutex<Option<Subscription>>,
    /// The files' digest when the background last took in hand edits.
    reconciled: AtomicU64,
}

impl Guidelines {
    pub fn new(profile: Arc<Profile>) -> Self {
        profile.store().register(&store::SCHEMA);
        Self {
            index: GuidelineIndex::new(profile.index_dir(NAME)),
            cache: LessonCache::default(),
            known: HostKnowledge::new(profile.index_dir("guidelines-skills")),
            prepared: OnceLock::new(),
            subscription: Mutex::default(),
            reconciled: AtomicU64::default(),
            profile,
        }
    }

    /// Brings the index level with the files, vectors included, however long that takes.
    pub fn index(&self) -> Result<()> {
        self.finish_changes()?;
        self.index.refresh(&self.files(), INDEX_TIMEOUT)?;
        self.index_for(Priority::Foreground, Duration::MAX).map(drop)
    }

    /// The ids of the guidelines in force that came into being from this chat.
    pub fn learned_from(&self, session: &str) -> Result<Vec<String>> {
        let mut paths = self.read_store(|store| store.learned_from(session, 0))?;
        paths.retain(|path| self.files().file(path).exists());
        Ok(paths.iter().map(|path| path.stem().to_owned()).collect())
    }

    /// True once nothing is left.
    fn index_for(&self, priority: Priority, time: Duration) -> Result<bool> {
        if self.index.snapshot()?.is_none() {
            return Ok(true);
        }
        self.known.refresh(&self.profile)?;
        self.profile
            .embedder()
            .map_or(Ok(true), |embedder| self.index.embed(&embedder, priority, time))
    }

    fn settings(&self) -> Arc<GuidelineSettings> {
        self.profile.settings()
    }

    fn ensure_on(&self) -> Result<()> {
        self.switched_off().map_or(Ok(()), |finding| bail!("{} {}", finding.problem, finding.fix))
    }

    fn files(&self) -> Store {
        location::files_at(&self.profile, &self.settings().dir)
    }

    /// The folder of the guideline files.
    pub fn folder(&self) -> PathBuf {
        self.files().root().to_owned()
    }

    fn audience(&self, chat: &Chat) -> Audience {
        Audience::new(&chat.scope, &chat.origin, self.settings().scope)
    }

    fn with_store<T>(
        &self,
        db: &Connection,
        work: impl FnOnce(&GuidelineStore) -> Result<T>,
    ) -> Result<T> {
        let dir = &self.settings().dir;
        let name = &location::name_of(db, &self.profile, dir)?;
        work(&GuidelineStore { db, files: &location::files_at(&self.profile, dir), name })
    }

    fn read_store<T>(&self, work: impl FnOnce(&GuidelineStore) -> Result<T>) -> Result<T> {
        self.profile.store().read(|db| self.with_store(db, work))
    }

    fn write_store<T>(&self, work: impl FnOnce(&GuidelineStore) -> Result<T>) -> Result<T> {
        self.profile.store().write(|change| self.with_store(change, work))
    }

    /// Works on records that are level with the files, and then carries the result out on the files.
    fn change<T>(
        &self,
        work: impl FnOnce(&GuidelineStore, &Transaction) -> Result<T>,
    ) -> Result<T> {
        let value = self.profile.store().write(|change| self.on_synced_store(change, work))?;
        self.finish_changes().map(|()| value)
    }

    /// [`Self::change`] that also ends a task.
    fn commit(
        &self,
        task: &Task,
        work: impl FnOnce(&GuidelineStore, &Transaction) -> Result<()>,
    ) -> Result<()> {
        task.commit(|change| self.on_synced_store(change, work))?;
        self.finish_changes()
    }

    fn on_synced_store<T>(
        &self,
        change: &Transaction,
        work: impl FnOnce(&GuidelineStore, &Transaction) -> Result<T>,
    ) -> Result<T> {
        self.with_store(change, |store| {
            store.follow_move(&self.profile)?;
            store.reconcile()?;
            work(store, change)
        })
    }

    /// Writes and removes the files that are due, also those that a killed engine left.
    fn finish_changes(&self) -> Result<()> {
        if !self.read_store(|store| store.unsettled())?.is_empty() {
            match self.write_store(|store| store.settle())?.pop() {
                Some((_, error)) => self.profile.faults().report(FILE_FAULTS, &error.into()),
                None => self.profile.faults().clear(FILE_FAULTS)?,
            }
            self.index.refresh(&self.files(), INDEX_TIMEOUT)?;
            self.embed_small_backlog(EMBEDDING_ROUND)?;
        }
        Ok(())
    }

    /// For commands that are of use without the history too.
    fn follow_history_if_possible(&self) {
        if let Err(error) = self.follow_history() {
            self.profile.faults().report(NAME, &error);
        }
    }
}

impl Feature for Guidelines {
    fn name(&self) -> &'static str {
        NAME
    }

    fn enabled(&self) -> bool {
        self.switched_off().is_none()
    }

    fn sections(&self) -> Vec<Section> {
        vec![GuidelineSettings::section()]
    }

    fn take_over(&self) -> Result<Option<String>> {
        let found = self.survey().readable;
        Ok((found > 0).then(|| format!("its guidelines ({found}), used where they are")))
    }

    fn warm_up(&self) -> Result<()> {
        self.prepare_patterns()?;
        self.finish_changes()
    }

    fn propose(&self, turn: &TurnContext) -> Result<Option<Proposal>> {
        self.propose_lessons(turn)
    }

    fn advise(&self, turn: &TurnStart) -> Result<Option<Advice>> {
        crate::compat::advise(self, &self.profile, turn)
    }

    fn check_call(&self, call: &CallContext) -> Result<Option<Hold>> {
        self.hold(call)
    }

    fn delivered(&self, chat: &Chat, receipt: &Value) -> Result<()> {
        let Receipt { items, held, .. } = Receipt::deserialize(receipt)?;
        let paths = items.into_iter().filter(|key| !key.is_empty()).map(EntityPath::from);
        self.record_recall(chat, &paths.collect::<Vec<_>>(), held)
    }

    fn observe(&self, chat: &Chat, event: &Event) -> Result<()> {
        match event {
            Event::ToolFinished { name, arguments, result, .. } => {
                let (name, arguments) = (name.clone(), arguments.clone());
                self.note_conduct(
                    chat,
                    &ToolCall { name, arguments, ..ToolCall::default() },
                    result,
                )
            }
            _ if !chat.is_foreground() => Ok(()),
            Event::SessionClosed { .. } | Event::Relayed => self.close_session(&chat.session),
            Event::SessionReset { previous: Some(previous) } => self.close_session(previous),
            _ => Ok(()),
        }
    }

    fn catch_up(&self) -> Result<Next> {
        self.finish_changes()?;
        let files = self.index.refresh(&self.files(), INDEX_TIMEOUT)?;
        if self.reconciled.load(Ordering::Relaxed) != files {
            self.change(|_, _| Ok(()))?;
            self.index.tidy()?;
            self.reconciled.store(files, Ordering::Relaxed);
        }
        let indexed = self.index_for(Priority::Background, EMBEDDING_ROUND)?;
        Ok(if self.follow_history()? && indexed { Next::Idle } else { Next::Now })
    }

    fn forget_deleted(&self) -> Result<()> {
        let mut subscription = self.subscribe()?;
        if !subscription.handled().is_empty() {
            self.drop_deleted(&mut subscription)?;
        }
        Ok(())
    }

    fn hurry(&self) -> Result<()> {
        let mut waiting = self.profile.queue().list()?;
        waiting.retain(|task| task.feature == NAME && task.kind == learn::TASK);
        waiting.iter().try_for_each(|task| self.hurry_session(&task.key))
    }

    fn run_task(&self, task: &Task) -> Result<()> {
        match task.kind.as_str() {
            learn::TASK => self.learn(task),
            merge::TASK => self.compare(task),
            other => bail!("{NAME} has no task called {other}"),
        }
    }

    fn tools(&self) -> Vec<Tool> {
        tools::declare(self.settings().expose_tools)
    }

    fn call_tool(&self, chat: &Chat, name: &str, arguments: &Value) -> Result<Value> {
        self.run_tool(chat, name, arguments)
    }

    fn jobs(&self) -> &'static [Job] {
        std::slice::from_ref(&JOB)
    }

    fn status(&self) -> Result<Status> {
        self.report()
    }
}
