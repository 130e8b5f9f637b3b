//! Finds the lessons for a message, while its sender waits.

pub mod index;
pub mod lessons;
pub mod list;
mod message;
mod rank;
mod repeats;
mod select;

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use clew_conversation::topics::share_a_word;
use clew_conversation::{Frame, speech};
use clew_hermes_files::predecessors::evolve::{self, EntityPath};
use clew_retrieval::Priority;
use clew_runtime::advice::{Addition, Item, Proposal, without_number};
use clew_runtime::{Chat, ChatKind, TurnContext};
use jiff::Timestamp;
use jiff::civil::Date;
use lessons::Lessons;
use rank::Hit;
use select::{Selector, Situation};
use serde::Serialize;

use super::Guidelines;
use super::store::Weight;

/// A few new lessons are embedded at once, since a one-shot process does nothing in the background.
const SMALL_BACKLOG: usize = 16;
const EMBEDDING_AT_START: Duration = Duration::from_millis(350);
const EMBEDDING_IN_TURN: Duration = Duration::from_millis(20);
const RECENT_TURNS: usize = 3;

/// A guideline that applies to a text.
#[derive(Clone, Debug, Serialize)]
pub struct Recalled {
    /// The file's stem.
    pub id: String,
    /// The file, below the store's root.
    pub path: EntityPath,
    pub content: String,
    pub trigger: String,
    /// About 0.2 for a faint match and 0.6 for a close one. A habit needs no match, and has 0.
    pub score: f64,
}

impl From<Hit> for Recalled {
    fn from(Hit { path, entity, score, .. }: Hit) -> Self {
        let (id, trigger) = (path.stem().to_owned(), entity.trigger().to_owned());
        let score = (f64::from(score) * 1000.0).round() / 1000.0;
        Self { id, path, content: entity.content, trigger, score }
    }
}

impl Guidelines {
    /// What the first turn of a new chat in this one's project would be given for this text: by
    /// default at most `prefetch_limit` matches, and then the habits. Nothing is recorded.
    pub fn recall(&self, chat: &Chat, text: &str, limit: Option<usize>) -> Result<Vec<Recalled>> {
        self.recall_in(chat, self.project_of(&chat.session)?.as_deref(), text, limit)
    }

    /// [`Self::recall`] in another project, or in none.
    pub fn recall_in(
        &self,
        chat: &Chat,
        project: Option<&Path>,
        text: &str,
        limit: Option<usize>,
    ) -> Result<Vec<Recalled>> {
        self.look_for(&Situation::new(chat, project, self.day(Timestamp::now())), text, limit)
    }

    /// For the agent that asks, and so gets the quiet lessons too.
    pub(super) fn recall_asked(&self, chat: &Chat, task: &str) -> Result<Vec<Recalled>> {
        let project = self.project_of(&chat.session)?;
        let situation = Situation::new(chat, project.as_deref(), self.day(Timestamp::now()));
        self.look_for(&Situation { is_asked: true, ..situation }, task, None)
    }

    fn look_for(&self, at: &Situation, text: &str, limit: Option<usize>) -> Result<Vec<Recalled>> {
        self.ensure_on()?;
        let Some(lessons) = self.lessons()? else { return Ok(Vec::new()) };
        self.embed_small_backlog(EMBEDDING_IN_TURN)?;
        let limit = limit.unwrap_or(self.settings().prefetch_limit);
        let hits = Selector::new(self, &lessons, at).select(&speech::typed(text), limit)?;
        Ok(hits.into_iter().map(Recalled::from).collect())
    }

    pub(super) fn propose_lessons(&self, turn: &TurnContext) -> Result<Option<Proposal>> {
        if turn.chat.kind == ChatKind::Review {
            return Ok(None);
        }
        let item = |hit: Hit| {
            let (id, reason) = (hit.path.stem().to_owned(), hit.reason(turn.typed));
            let addition = Some(Addition::Guideline { id, reason });
            Item::new(hit.path.as_str(), list::item(&hit.entity), addition)
        };
        let mut items: Vec<_> = self.for_turn(turn)?.into_iter().map(item).collect();
        let waiting = self.waiting(turn).inspect_err(|error| tracing::warn!("{error:#}"));
        // These have no file yet, and so no key.
        items.extend(waiting.iter().flatten().map(|said| Item::new("", list::item(said), None)));
        let has_items = !items.is_empty();
        Ok(has_items.then(|| Proposal::new(Frame::Guidelines, list::HEADING, items).numbered()))
    }

    fn for_turn(&self, turn: &TurnContext) -> Result<Vec<Hit>> {
        let Some(lessons) = self.lessons()? else { return Ok(Vec::new()) };
        self.embed_small_backlog(EMBEDDING_IN_TURN)?;
        let project = turn
            .project()
            .map_or_else(|| self.project_of(&turn.chat.session), |it| Ok(Some(it)))?;
        let past = turn.past();
        let shown: Vec<_> = turn.in_view(Frame::Guidelines).filter_map(without_number).collect();
        // What the running task was given may have gone with its first turn.
        let compacted = &past.turns()[..past.turns().len() - past.in_view().len()];
        let continues = !past.turns().is_empty() && !turn.starts_task();
        let task = (continues && !compacted.is_empty()).then(|| turn.task()).flatten();
        let opening =
            task.and_then(|task| compacted.iter().find(|it| it.number == task.first_turn));
        // The turns since may have begun a task that does not show as one yet.
        let opening = opening.map(|turn| turn.typed()).filter(|opening| {
            let mut since = past.in_view().iter().rev().take(RECENT_TURNS).peekable();
            since.peek().is_none() || since.any(|turn| share_a_word(opening, &turn.typed()))
        });
        let situation = Situation {
            shown: &shown,
            unlearned: &self.unlearned(turn)?,
            continues,
            turn: Some(turn),
            lost_opening: opening.as_deref(),
            ..Situation::new(turn.chat, project.as_deref(), self.day(turn.now))
        };
        Selector::new(self, &lessons, &situation).select(turn.typed, self.settings().prefetch_limit)
    }

    /// A replayed turn cannot know what was learned from it or from a later one.
    pub(super) fn unlearned(&self, turn: &TurnContext) -> Result<Vec<EntityPath>> {
        turn.replayed.map_or(Ok(Vec::new()), |number| {
            self.read_store(|store| store.learned_from(&turn.chat.session, number))
        })
    }

    /// `None` while there are none.
    pub(super) fn lessons(&self) -> Result<Option<Lessons>> {
        self.prepare()?;
        let files = self.files();
        self.index.refresh_quickly(&files)?;
        Ok(self.index.snapshot()?.map(|snapshot| self.cache.get(files, snapshot)))
    }

    /// The files alone are enough to go on with.
    pub(super) fn weight(&self, path: &EntityPath) -> Weight {
        let weight = self.read_store(|store| store.weight(path));
        weight.inspect_err(|error| tracing::warn!("{error:#}")).unwrap_or_default()
    }

    /// In the user's time zone.
    pub(super) fn day(&self, at: Timestamp) -> Date {
        self.profile.now().time_zone().to_datetime(at).date()
    }

    pub(super) fn record_recall(
        &self,
        chat: &Chat,
        paths: &[EntityPath],
        held: bool,
    ) -> Result<()> {
        if paths.is_empty() {
            return Ok(());
        }
        evolve::record_recall(self.profile.home(), &chat.session, paths)?;
        self.write_store(|store| {
            paths.iter().try_for_each(|path| store.note_given(path, &chat.session, held))
        })
    }

    /// Runs once in a process. A turn that comes meanwhile waits for it.
    pub(super) fn prepare(&self) -> Result<()> {
        let mut outcome = Ok(());
        self.prepared.get_or_init(|| outcome = self.load());
        outcome
    }

    fn load(&self) -> Result<()> {
        self.index.refresh(&self.files(), Duration::ZERO)?;
        if self.index.snapshot()?.is_some() {
            self.known.refresh_quickly(&self.profile)?;
            self.embed_small_backlog(EMBEDDING_AT_START)?;
        }
        Ok(())
    }

    pub(super) fn embed_small_backlog(&self, time: Duration) -> Result<()> {
        if let Some(embedder) = self.profile.embedder()
            && (1..=SMALL_BACKLOG).contains(&self.index.backlog(&embedder)?)
        {
            self.index.embed(&embedder, Priority::Foreground, time)?;
        }
        Ok(())
    }
}
