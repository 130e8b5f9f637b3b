//! The slow work behind the words: vectors, newest first, and erasing what was removed.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use anyhow::Result;
use clew_history::{Freshness, ProfileExt, embed_backlog};
use clew_retrieval::{Embedder, Entry, Priority};
use clew_runtime::{Next, guard};
use serde::Serialize;

use super::documents::{title_chunk, turn_chunks};
use super::ingest::LONG_STEP;
use super::turns::TurnText;
use super::{Coverage, Search};

/// One step in the background. Longer steps make fewer, larger segments.
const STEP: Duration = Duration::from_secs(1);
/// How long another engine is left to its batch.
const BUSY_PAUSE: Duration = Duration::from_secs(2);
/// Without an erasure, merging can wait this long.
const TIDY_EVERY: Duration = Duration::from_secs(30 * 60);
/// The turns whose chats are read together.
const TURNS_AT_ONCE: usize = 256;
/// The texts embedded between two looks at the clock.
const TEXTS_AT_ONCE: usize = 8;

#[derive(Default)]
pub struct Upkeep {
    /// `None` when removed text may still lie in the index's files.
    tidied: Option<Instant>,
}

impl Upkeep {
    pub fn note_erasure(&mut self) {
        self.tidied = None;
    }

    pub fn may_hold_erased_text(&self) -> bool {
        self.tidied.is_none()
    }
}

/// How far [`Search::index`] has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Words { done: usize, total: usize },
    Vectors { done: usize, total: usize },
}

/// What the index holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Indexed {
    pub turns: usize,
    /// An embedding model is in use.
    pub by_meaning: bool,
    #[serde(flatten)]
    pub coverage: Coverage,
}

impl Search {
    /// Catches up completely, waiting for other engines where it has to.
    pub fn index(&self, words_only: bool, mut report: impl FnMut(Stage)) -> Result<Indexed> {
        let mut coverage = self.index_words(Duration::ZERO)?;
        let history = self.profile.history();
        loop {
            let (done, pending) = (coverage.sessions, coverage.sessions_pending);
            let total = done + pending;
            report(Stage::Words { done, total });
            coverage = self.catch_up_words(&history, Freshness::EXACT, LONG_STEP, |left| {
                report(Stage::Words { done: total.saturating_sub(left), total });
            })?;
            if coverage.sessions_pending == 0 {
                break;
            }
        }
        if let Some(embedder) = self.profile.embedder().filter(|_| !words_only) {
            let total = self.store()?.snapshot()?.without_vectors(&embedder)?.len();
            let mut left = total;
            while left > 0 {
                report(Stage::Vectors { done: total.saturating_sub(left), total });
                let Some(now_left) = self.embed(&embedder, STEP, Priority::Foreground, "")? else {
                    break;
                };
                left = now_left;
            }
        }
        if guard(&self.upkeep).may_hold_erased_text() {
            self.tidy()?;
        }
        if !words_only {
            self.store()?.list_words()?;
        }
        self.indexed()
    }

    pub(super) fn step(&self) -> Result<Next> {
        let history = self.profile.history();
        if self.catch_up_words(&history, Freshness::BACKGROUND, STEP, |_| {})?.sessions_pending > 0
        {
            return Ok(Next::Now);
        }
        let is_due = guard(&self.upkeep).tidied.is_none_or(|at| at.elapsed() > TIDY_EVERY);
        if is_due && !self.tidy()? || !self.store()?.list_words()? {
            return Ok(Next::After(BUSY_PAUSE));
        }
        let Some(embedder) = self.profile.embedder() else { return Ok(Next::Idle) };
        let left = self.embed(&embedder, STEP, Priority::Background, "")?;
        Ok(if left.is_some_and(|left| left > 0) { Next::Now } else { Next::Idle })
    }

    pub(super) fn tidy(&self) -> Result<bool> {
        let is_done = self.store()?.tidy()?;
        guard(&self.upkeep).tidied = is_done.then(Instant::now);
        Ok(is_done)
    }

    /// Embeds for about `timeout`, passing over the chat `except`. Returns how many documents
    /// still lack a vector, or `None` if it could do nothing for them: their chats have changed.
    pub(super) fn embed(
        &self,
        embedder: &Embedder,
        timeout: Duration,
        priority: Priority,
        except: &str,
    ) -> Result<Option<usize>> {
        let (deadline, index) = (Instant::now() + timeout, self.store()?);
        let snapshot = index.snapshot()?;
        let mut waiting = snapshot.without_vectors(embedder)?;
        waiting.retain(|entry| entry.group != except);
        let chats = waiting.chunks(TURNS_AT_ONCE).flat_map(by_session);
        let chunks = chats.map(|(session, keys)| self.chunks_of(session, &keys));
        let is_time_up = |embedded| embedded > 0 && Instant::now() >= deadline;
        let embedded = embed_backlog(index, embedder, priority, chunks, TEXTS_AT_ONCE, is_time_up)?;
        let left = snapshot.without_vectors(embedder)?.len();
        Ok((embedded.passages > 0 || left < waiting.len()).then_some(left))
    }

    fn chunks_of(&self, session: &str, keys: &HashSet<u64>) -> Result<Vec<String>> {
        let Some(conversation) = self.profile.history().conversation(session)? else {
            return Ok(Vec::new());
        };
        let wanted: Vec<_> =
            TurnText::all(&conversation).filter(|it| keys.contains(&it.key)).collect();
        let of_turns =
            wanted.iter().rev().flat_map(|passage| turn_chunks(passage, &conversation.session));
        Ok(title_chunk(&conversation.session).into_iter().chain(of_turns).collect())
    }
}

/// The keys of each session, in the order of the sessions' first entries.
fn by_session<'a>(entries: &[Entry<'a>]) -> Vec<(&'a str, HashSet<u64>)> {
    let mut keys: HashMap<_, HashSet<_>> = HashMap::new();
    for entry in entries {
        keys.entry(entry.group).or_default().insert(entry.key);
    }
    entries.iter().filter_map(|entry| keys.remove_entry(entry.group)).collect()
}
