//! Follows history, so that a chat is learned from whether or not Hermes reports its end.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use clew_conversation::Conversation;
use clew_history::{Freshness, ProfileExt, Revision, Subscription, or_no_history};
use clew_runtime::guard;
use clew_runtime::queue::NewTask;

use super::TASK;
use super::progress::{self, Mark};
use crate::guidelines::{Guidelines, NAME};

const ROUND: Duration = Duration::from_secs(1);
/// With more changed chats than this, one look at all sessions spares opening the old ones.
const MANY: usize = 100;

impl Guidelines {
    /// Deals with changed chats for about a second. True once none is left.
    pub(in crate::guidelines) fn follow_history(&self) -> Result<bool> {
        let mut subscription = guard(&self.subscription);
        let subscription = match &mut *subscription {
            Some(subscription) => subscription,
            none => none.insert(self.subscribe()?),
        };
        let mut changed = self.drop_deleted(subscription)?;
        if changed.len() > MANY {
            let old = self.old_sessions()?;
            let is_old = |(id, _): &mut (String, Revision)| {
                old.contains(id) && !subscription.handled().contains_key(id)
            };
            let old: Vec<_> = changed.extract_if(.., is_old).collect();
            self.profile.store().write(|change| {
                old.iter().try_for_each(|(id, it)| progress::mark(change, id, Mark::Revision(*it)))
            })?;
            old.into_iter().for_each(|(id, revision)| subscription.acknowledge(id, Some(revision)));
        }
        let started = Instant::now();
        for (session, revision) in changed {
            if started.elapsed() > ROUND {
                return Ok(false);
            }
            // One chat that cannot be dealt with must not hold up the others.
            match self.review_session(&session, Mark::Revision(revision)) {
                Ok(()) => subscription.acknowledge(session, Some(revision)),
                Err(error) => self.profile.faults().report(NAME, &error),
            }
        }
        Ok(true)
    }

    pub(in crate::guidelines) fn subscribe(&self) -> Result<Subscription> {
        self.convert_trajectories()?;
        Ok(Subscription::new(self.profile.store().read(progress::revisions)?, None))
    }

    /// Erases the text of deleted chats, and returns the changed ones.
    pub(in crate::guidelines) fn drop_deleted(
        &self,
        subscription: &mut Subscription,
    ) -> Result<Vec<(String, Revision)>> {
        let changes =
            or_no_history(self.profile.history().pending(subscription, Freshness::BACKGROUND))?;
        for session in changes.deleted {
            self.profile
                .store()
                .write(|change| progress::drop_session(&self.trajectories(change), &session))?;
            subscription.acknowledge(session, None);
        }
        Ok(changes.changed)
    }

    /// Those that nothing is learned from unasked.
    fn old_sessions(&self) -> Result<HashSet<String>> {
        let start = self.profile.store().read(progress::started_at)?;
        let sessions = self.profile.history().sessions()?.into_iter();
        Ok(sessions
            .filter(|it| it.last_active < start || !it.is_foreground() || it.agent().is_some())
            .map(|it| it.id)
            .collect())
    }

    /// The chat has ended or was handed over, so its turns wait no longer. Reading it is left to
    /// the task: the next turn may be waiting behind this event.
    pub(in crate::guidelines) fn close_session(&self, session: &str) -> Result<()> {
        if !self.settings().learn {
            return Ok(());
        }
        self.profile.store().write(|change| {
            progress::mark(change, session, Mark::Closed)?;
            self.profile.queue().push_in(
                change,
                &NewTask { feature: NAME, kind: TASK, key: session, ..NewTask::default() },
            )
        })
    }

    /// As [`Self::close_session`], and gives the task the priority that the chat deserves.
    pub(in crate::guidelines) fn hurry_session(&self, session: &str) -> Result<()> {
        self.review_session(session, Mark::Closed)
    }

    /// `None` also while there is no history at all.
    pub(in crate::guidelines) fn conversation(
        &self,
        session: &str,
    ) -> Result<Option<Arc<Conversation>>> {
        Ok(or_no_history(self.profile.history().conversation(session))?)
    }

    /// Erases what Hermes has deleted, and queues what is unread.
    pub(super) fn review_session(&self, session: &str, mark: Mark) -> Result<()> {
        let Some(conversation) = self.conversation(session)? else { return Ok(()) };
        let store = self.profile.store();
        // The plan depends on the other marks; a revision must not be stored before its task is.
        if !matches!(mark, Mark::Revision(_)) {
            store.write(|change| progress::mark(change, session, mark))?;
        }
        let plan = self.plan(&conversation, false)?;
        store.write(|change| {
            progress::keep_text_of(&self.trajectories(change), session, &conversation.turns)?;
            self.queue_reading(change, session, &plan.stretches)?;
            progress::mark(change, session, mark)
        })
    }
}
