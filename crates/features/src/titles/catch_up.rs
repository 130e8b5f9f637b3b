//! Brings titles level with what happened while no hook told of it.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::{Context, Result};
use clew_conversation::Session;
use clew_hermes_files::predecessors::auto_titler::{self, Record};
use clew_history::{Freshness, ProfileExt, Subscription};
use jiff::Timestamp;

use super::Titles;
use super::cleanup::{cleaned, fitted};
use super::evaluate::evaluation;
use super::progress::{Candidate, Mark, Progress};

/// Hooks bring nearly everything, so history is looked at no more often than this.
pub(super) const INTERVAL: Duration = Duration::from_secs(10 * 60);

/// Older chats are left to `retitle-all`.
const RECENT_CHATS: usize = 200;

impl Titles {
    /// Queues an evaluation of each chat that was active since the last look. Whether a model call
    /// is due is then decided as after any turn. History from before Clew's first run is left alone.
    pub(super) fn follow_history(&self, subscription: &mut Subscription) -> Result<()> {
        let (history, now) = (self.profile.hermes_history().visit(), Timestamp::now());
        // Read before history is, so that a chat begun in between cannot seem deleted.
        subscription.watch(self.known_chats()?);
        let changes = history.pending(subscription, Freshness::BACKGROUND)?;
        let active = if changes.changed.len() > RECENT_CHATS {
            history.recent_sessions(RECENT_CHATS)?
        } else {
            let sessions = changes.changed.iter().map(|(id, _)| history.session(id));
            sessions.filter_map(Result::transpose).collect::<Result<_, _>>()?
        };
        drop(history);
        self.forget_missing(changes.deleted.clone())?;
        self.queue_missed_turns(active, now)?;
        changes.deleted.into_iter().for_each(|id| subscription.acknowledge(id, None));
        changes.changed.into_iter().for_each(|(id, it)| subscription.acknowledge(id, Some(it)));
        Ok(())
    }

    fn queue_missed_turns(&self, active: Vec<Session>, now: Timestamp) -> Result<()> {
        let store = self.profile.store();
        let since = store.read(|db| Mark::CAUGHT_UP.get(db))?.unwrap_or(now);
        let queued: HashSet<_> = self.queued()?.into_iter().map(|task| task.key).collect();
        let mut missed = Vec::new();
        for session in active {
            let is_new = session.last_active > since && !queued.contains(&session.id);
            if is_new && self.is_open(&session)? {
                missed.push(session);
            }
        }
        store.write(|change| {
            for session in &missed {
                let task = evaluation(&session.id, session.ended_at.is_some());
                self.profile.queue().push_in(change, &task)?;
            }
            Mark::CAUGHT_UP.set(change, now)
        })
    }

    /// The chats of which a title or an evaluation is stored.
    pub(super) fn known_chats(&self) -> Result<Vec<String>> {
        let mut known = self.profile.ledger().sessions()?;
        known.extend(self.profile.store().read(Progress::sessions)?);
        Ok(known)
    }

    /// The titles of a deleted chat leave Clew too. A chat that is only empty keeps them.
    pub(super) fn forget_missing(&self, chats: Vec<String>) -> Result<()> {
        let deleted =
            if chats.is_empty() { chats } else { self.profile.hermes_history().missing(chats)? };
        if deleted.is_empty() {
            return Ok(());
        }
        self.profile.store().write(|change| {
            deleted.iter().try_for_each(|session| {
                self.profile.ledger().forget(change, session)?;
                Progress::forget(change, session)
            })
        })
    }

    /// Takes over hermes-auto-titler's rename counts, candidates and unfinished work, once.
    /// Returns for how many chats.
    pub(super) fn inherit_state(&self) -> Result<usize> {
        let Some(file) = auto_titler::state_file(self.profile.home()) else { return Ok(0) };
        if self.profile.store().read(|db| Mark::INHERITED.get(db))?.is_some() {
            return Ok(0);
        }
        let records = auto_titler::records(&file)
            .with_context(|| format!("cannot read {}; mend or remove it", file.display()))?;
        let mut inherited = Vec::new();
        for record in records {
            inherited.extend(self.progress_of(&record)?.map(|progress| (record, progress)));
        }
        self.profile.store().write(|change| {
            for (record, progress) in &inherited {
                if Progress::load(change, &record.session)? == Progress::default() {
                    progress.save(change, &record.session)?;
                }
                if record.closed || record.retry {
                    let task = evaluation(&record.session, record.closed);
                    self.profile.queue().push_in(change, &task)?;
                }
            }
            Mark::INHERITED.set(change, Timestamp::now())?;
            Ok(inherited.len())
        })
    }

    /// `None` if the title has changed since the record was made, or is now the user's.
    fn progress_of(&self, record: &Record) -> Result<Option<Progress>> {
        let Some(session) = self.profile.hermes_history().session(&record.session)? else {
            return Ok(None);
        };
        let is_outdated = record.base_title.as_ref().is_some_and(|base| *base != session.title);
        if is_outdated || !self.is_open(&session)? {
            return Ok(None);
        }
        let candidate =
            record.candidate.clone().zip(session.masked_title()).map(|(proposed, base)| {
                let title = cleaned(&clew_text::secrets::mask(&proposed.0), "");
                let title = fitted(&title, "", &self.settings());
                Candidate { title, base, confirmations: proposed.1 }
            });
        let candidate = candidate.filter(|candidate| !candidate.title.is_empty());
        Ok(Some(Progress { candidate, inherited_renames: record.renames, ..Progress::default() }))
    }
}
