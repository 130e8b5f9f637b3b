//! Finds the lessons for a message, while its sender waits.

pub mod index;
pub mod list;
mod rank;
mod repeats;

use std::time::Duration;

use anyhow::Result;
use clew_conversation::topics::has_subject;
use clew_conversation::{Frame, speech};
use clew_hermes_files::predecessors::evolve::{self, EntityPath};
use clew_retrieval::Priority;
use clew_runtime::advice::{Addition, Item, Proposal, without_number};
use clew_runtime::{Chat, ChatKind, TurnContext};
pub use rank::Hit;
use rank::Ranker;
use serde::Serialize;

use super::Guidelines;
use super::wording::Wording;

/// A few new lessons are embedded at once, since a one-shot process does nothing in the background.
const SMALL_BACKLOG: usize = 16;
const EMBEDDING_AT_START: Duration = Duration::from_millis(350);
const EMBEDDING_IN_TURN: Duration = Duration::from_millis(20);
/// Of a longer message, not even the language is told from more than its two ends.
const MAX_READ_CHARS: usize = 20_000;

/// A guideline that applies to a text.
#[derive(Clone, Debug, Serialize)]
pub struct Recalled {
    /// The file's stem.
    pub id: String,
    /// The file, below the store's root.
    pub path: EntityPath,
    pub content: String,
    pub trigger: String,
    /// About 0.2 for a faint match and 0.6 for a close one.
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
    /// What the first turn of a new chat would be given for this text, by default at most
    /// `prefetch_limit` guidelines. Nothing is recorded.
    pub fn recall(&self, chat: &Chat, text: &str, limit: Option<usize>) -> Result<Vec<Recalled>> {
        self.ensure_on()?;
        let limit = limit.unwrap_or(self.settings().prefetch_limit);
        Ok(self
            .applying(chat, &speech::typed(text), limit, &[], &[])?
            .into_iter()
            .map(Recalled::from)
            .collect())
    }

    pub(super) fn propose_lessons(&self, turn: &TurnContext) -> Result<Option<Proposal>> {
        if turn.chat.kind == ChatKind::Review {
            return Ok(None);
        }
        // A replayed turn cannot know what was learned from it or from a later one.
        let unlearned = turn.replayed.map_or(Ok(Vec::new()), |number| {
            self.read_store(|store| store.learned_from(&turn.chat.session, number))
        })?;
        let shown: Vec<_> = turn.in_view(Frame::Guidelines).filter_map(without_number).collect();
        let limit = self.settings().prefetch_limit;
        let hits = self.applying(turn.chat, turn.typed, limit, &shown, &unlearned)?;
        let item = |hit: &Hit| {
            let (id, reason) = (hit.path.stem().to_owned(), hit.reason(turn.typed));
            let addition = Some(Addition::Guideline { id, reason });
            Item::new(hit.path.as_str(), list::item(&hit.entity), addition)
        };
        let list = Proposal::new(Frame::Guidelines, list::HEADING, hits.iter().map(item).collect());
        Ok((!hits.is_empty()).then(|| list.numbered()))
    }

    pub(super) fn record_recall(&self, chat: &Chat, paths: &[EntityPath]) -> Result<()> {
        evolve::record_recall(self.profile.home(), &chat.session, paths)?;
        self.write_store(|store| paths.iter().try_for_each(|path| store.count_recall(path)))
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

    /// The best `limit` lessons, each in one wording, less those that the model has before it
    /// already. They keep their places, so that a subject does not draw ever weaker lessons.
    fn applying(
        &self,
        chat: &Chat,
        text: &str,
        limit: usize,
        shown: &[&str],
        left_out: &[EntityPath],
    ) -> Result<Vec<Hit>> {
        let text = &*clew_text::cut::head_and_tail(text, MAX_READ_CHARS);
        if !has_subject(text) {
            return Ok(Vec::new());
        }
        self.prepare()?;
        let store = self.files();
        self.index.refresh_quickly(&store)?;
        let Some(snapshot) = self.index.snapshot()? else { return Ok(Vec::new()) };
        self.embed_small_backlog(EMBEDDING_IN_TURN)?;
        let (audience, embedder) = (self.audience(chat), self.profile.embedder());
        let embedder = embedder.as_deref();
        let hits =
            Ranker { snapshot: &snapshot, files: &store, audience: &audience, embedder, left_out }
                .rank(text, limit)?;
        if hits.is_empty() {
            return Ok(hits);
        }

        let wording = |line| Wording::of(list::without_trigger(line));
        let items: Vec<_> = hits.iter().map(|hit| list::item(&hit.entity)).collect();
        let lines = items.iter().map(String::as_str).chain(shown.iter().copied());
        let firsts = repeats::firsts(&lines.map(wording).collect::<Vec<_>>());
        let (firsts, firsts_of_shown) = firsts.split_at(hits.len());

        let hermes = self.known.for_chat(&self.profile, chat)?;
        let distinct = hits
            .into_iter()
            .enumerate()
            .filter(|(place, hit)| hit.applies && firsts[*place] == *place);
        let mut fresh = Vec::new();
        for (place, hit) in distinct.take(limit) {
            let is_shown =
                firsts_of_shown.contains(&place) || shown.contains(&items[place].as_str());
            if !is_shown && hermes.saying(&hit.entity.content)?.is_none() {
                fresh.push(hit);
            }
        }
        Ok(fresh)
    }
}
