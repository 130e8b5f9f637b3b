//! Keeps the index's words level with history.
//!
//! Each session's revision is stored with its documents, in the same commit. So a kill loses
//! nothing, any number of engines can take turns, and reading a session twice changes nothing.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use anyhow::Result;
use clew_conversation::{Owners, Session};
use clew_hermes_files::failpoint;
use clew_history::{
    Changes, Cursor, Freshness, History, ProfileExt, Revision, Subscription, or_no_history,
};
use clew_retrieval::{Batch, Snapshot};
use clew_runtime::guard;
use clew_text::secrets;

use super::documents::{self, Flags};
use super::turns::TurnText;
use super::{Coverage, Search};

/// Sessions read over one connection, and between two looks at the clock.
const SESSIONS_AT_ONCE: usize = 16;
const SESSIONS_AT_ONCE_IN_A_HURRY: usize = 64;
/// Long enough for another writer to finish a step.
const LOCK_TIMEOUT: Duration = Duration::from_millis(1500);

/// A step in the foreground. Whoever waits this long has the machine's cores and memory.
pub(super) const LONG_STEP: Duration = Duration::from_secs(8);

/// What this engine knows of the index's commits.
#[derive(Default)]
pub struct Progress {
    /// The checkpoint that the subscription's revisions belong to.
    checkpoint: Option<String>,
    subscription: Subscription,
}

/// Stored with each commit.
#[derive(serde::Serialize, serde::Deserialize)]
struct Checkpoint {
    /// `None` while chats are left to index.
    cursor: Option<Cursor>,
    /// Tells commits apart.
    written_at: jiff::Timestamp,
}

impl Progress {
    /// Adopts what other engines have committed.
    fn follow(&mut self, snapshot: &Snapshot) {
        if self.checkpoint.as_deref() == snapshot.checkpoint() {
            return;
        }
        let heads = snapshot.entries().filter(|entry| Flags::of(entry).is_head());
        let revisions = heads.map(|head| (head.group.to_owned(), documents::revision(&head)));
        let stored =
            snapshot.checkpoint().and_then(|text| serde_json::from_str::<Checkpoint>(text).ok());
        self.subscription = Subscription::new(revisions.collect(), stored.and_then(|it| it.cursor));
        self.checkpoint = snapshot.checkpoint().map(str::to_owned);
    }

    fn coverage(&self, pending: &[(String, Revision)]) -> Coverage {
        let indexed = self.subscription.handled();
        let outdated = pending.iter().filter(|(id, _)| indexed.contains_key(id)).count();
        Coverage {
            sessions: indexed.len() - outdated,
            sessions_pending: pending.len(),
            vectors_pending: 0,
        }
    }
}

impl Search {
    /// Indexes changed chats, newest first, until they are done or `timeout` has run out.
    pub(super) fn index_words(&self, timeout: Duration) -> Result<Coverage> {
        self.catch_up_words(&self.profile.history(), Freshness::EXACT, timeout, |_| {})
    }

    /// `report` hears how many chats are left.
    pub(super) fn catch_up_words(
        &self,
        history: &History,
        freshness: Freshness,
        timeout: Duration,
        mut report: impl FnMut(usize),
    ) -> Result<Coverage> {
        let deadline = Instant::now() + timeout;
        let index = self.store()?;
        let seen = index.snapshot()?;
        let (mut changes, coverage) = self.look(history, freshness, &seen)?;
        if timeout.is_zero() || changes.is_empty() {
            return Ok(coverage);
        }

        history.pause();
        let Some(mut batch) = index.batch(timeout.min(LOCK_TIMEOUT))? else {
            return Ok(coverage);
        };
        let mut at_once = SESSIONS_AT_ONCE;
        if timeout >= LONG_STEP {
            batch.hurry();
            at_once = SESSIONS_AT_ONCE_IN_A_HURRY;
        }
        let before = batch.snapshot();
        if before.checkpoint() != seen.checkpoint() {
            (changes, _) = self.look(&self.profile.history(), Freshness::EXACT, &before)?;
        }
        if before.checkpoint().is_none() {
            self.summaries.clear()?;
        }

        let mut written = Written::default();
        changes.deleted.iter().try_for_each(|id| self.remove(&mut batch, id, &mut written))?;
        let mut pending = &changes.changed[..];
        while !pending.is_empty() && (written.revisions.is_empty() || Instant::now() < deadline) {
            let (next, rest) = pending.split_at(pending.len().min(at_once));
            self.write(&mut batch, next, &mut written)?;
            pending = rest;
            report(pending.len());
        }
        self.commit(batch, written, pending.is_empty().then_some(changes.cursor))?;
        Ok(guard(&self.progress).coverage(pending))
    }

    /// Removes deleted chats and indexes nothing. A busy index is left for the next time.
    pub(super) fn drop_deleted(&self) -> Result<()> {
        let (index, history) = (self.store()?, self.profile.history());
        let (changes, _) = self.look(&history, Freshness::BACKGROUND, &*index.snapshot()?)?;
        if !changes.deleted.is_empty()
            && let Some(mut batch) = index.batch(LOCK_TIMEOUT)?
        {
            let mut written = Written::default();
            changes.deleted.iter().try_for_each(|id| self.remove(&mut batch, id, &mut written))?;
            self.commit(batch, written, None)?;
        }
        Ok(())
    }

    /// Compares history with a snapshot, and writes nothing.
    pub(super) fn look(
        &self,
        history: &History,
        freshness: Freshness,
        snapshot: &Snapshot,
    ) -> Result<(Changes, Coverage)> {
        let mut progress = guard(&self.progress);
        progress.follow(snapshot);
        let mut changes = match history.pending(&mut progress.subscription, freshness) {
            Err(error) if error.is_no_history() => progress.subscription.all_deleted(),
            changes => changes?,
        };
        changes.deleted.append(&mut changes.absent);
        let coverage = progress.coverage(&changes.changed);
        Ok((changes, coverage))
    }

    fn commit(&self, mut batch: Batch, written: Written, cursor: Option<Cursor>) -> Result<()> {
        if written.has_erased {
            drop_unused_prompts(&mut batch, &written);
            guard(&self.upkeep).note_erasure();
        }
        let mut progress = guard(&self.progress);
        progress.follow(&batch.snapshot());
        let checkpoint = Checkpoint { cursor, written_at: jiff::Timestamp::now() };
        let checkpoint = serde_json::to_string(&checkpoint)?;
        batch.set_checkpoint(checkpoint.clone());
        failpoint::step()?;
        batch.commit()?;
        progress.checkpoint = Some(checkpoint);
        for (id, revision) in written.revisions {
            progress.subscription.acknowledge(id, revision);
        }
        Ok(())
    }

    fn write(
        &self,
        batch: &mut Batch,
        sessions: &[(String, Revision)],
        written: &mut Written,
    ) -> Result<()> {
        let (history, before) = (self.profile.history(), batch.snapshot());
        // The owner sees every label, so labels need not change when the list of owners does.
        let no_owners = Owners::default();
        let mut scopes = history.scopes(&no_owners);
        let conversations =
            or_no_history(history.conversations(sessions.iter().map(|(id, _)| id)))?;
        for (id, revision) in sessions {
            let Some(conversation) = conversations.iter().find(|it| it.session.id == *id) else {
                self.remove(batch, id, written)?;
                continue;
            };
            let (scope, titles) =
                (scopes(&conversation.session)?, self.titles(&conversation.session));
            let profile = &*self.profile;
            let chat =
                documents::Chat { conversation, revision: *revision, scope, titles, profile };
            let indexed =
                || before.group(id).into_iter().flat_map(|group| before.entries_of(group));
            let first_changed =
                guard(&self.progress).subscription.first_changed_turn(conversation, *revision);
            // A job's turns share their prompts, and a new scope changes every document.
            let is_extended = conversation.session.is_foreground()
                && indexed().next().is_some_and(|entry| entry.label == chat.label());
            let (own, prompts) = chat.documents(if is_extended { first_changed } else { 0 });
            let turns: HashSet<_> =
                TurnText::all(conversation).map(|passage| passage.key).collect();
            if before.group(id).is_some() {
                let mut old = indexed().filter(|entry| !Flags::of(entry).is_head());
                written.has_erased |= old.any(|turn| !turns.contains(&turn.key));
                self.summaries.forget(id)?;
            }
            batch.retain_in(id, |key| turns.contains(&key) || key == revision.0.cast_unsigned());
            own.into_iter().try_for_each(|document| batch.put(document))?;
            for prompt in prompts {
                written.prompts.insert((prompt.group.clone(), prompt.key));
                batch.put(prompt)?;
            }
            written.revisions.insert(id.clone(), Some(*revision));
        }
        Ok(())
    }

    fn remove(&self, batch: &mut Batch, id: &str, written: &mut Written) -> Result<()> {
        batch.remove(id);
        written.revisions.insert(id.to_owned(), None);
        written.has_erased = true;
        self.summaries.forget(id)
    }

    /// The present title and then the earlier ones, masked. A store that fails costs only those.
    pub(super) fn titles(&self, session: &Session) -> Vec<String> {
        let history = self.profile.ledger().history(&session.id).unwrap_or_else(|error| {
            tracing::warn!("earlier titles are not searched: {error:#}");
            Vec::new()
        });
        let earlier = history.into_iter().rev().filter(|change| change.confirmed);
        let titles = earlier.flat_map(|change| [change.title, change.old_title]).flatten();
        let mut seen = HashSet::new();
        let distinct = session
            .title
            .clone()
            .into_iter()
            .chain(titles)
            .filter(|title| seen.insert(title.clone()));
        distinct.map(|title| secrets::mask(&title).into_owned()).collect()
    }
}

/// What one batch has done so far.
#[derive(Default)]
struct Written {
    /// `None` for a session that was removed.
    revisions: HashMap<String, Option<Revision>>,
    prompts: HashSet<(String, u64)>,
    has_erased: bool,
}

/// A job's prompt leaves with the last run that was given it.
fn drop_unused_prompts(batch: &mut Batch, written: &Written) {
    let before = batch.snapshot();
    let of_jobs = before.entries().filter(|entry| Flags::of(entry).job().is_some());
    let (prompts, runs): (Vec<_>, Vec<_>) = of_jobs.partition(|entry| Flags::of(entry).is_prompt());
    let untouched = runs.iter().filter(|run| !written.revisions.contains_key(run.group));
    let in_use: HashSet<_> = untouched.map(|run| (Flags::of(run).job(), run.key)).collect();
    for prompt in prompts {
        let job = Flags::of(&prompt).job();
        if !in_use.contains(&(job, prompt.key))
            && !written.prompts.contains(&(prompt.group.to_owned(), prompt.key))
        {
            batch.retain_in(prompt.group, |key| key != prompt.key);
        }
    }
}
