//! Follows `state.db`, so that a chat is learned from whether or not Hermes reports its end.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use anyhow::Result;
use clew_conversation::Conversation;
use clew_hermes_files::state::{Revision, Watermark, or_no_history};
use clew_runtime::guard;
use clew_runtime::queue::NewTask;

use super::TASK;
use super::progress::{self, Mark};
use crate::guidelines::{Guidelines, NAME};

const ROUND: Duration = Duration::from_secs(1);
/// With more changed chats than this, one look at all sessions spares opening the old ones.
const MANY: usize = 100;

/// What this process has dealt with.
pub struct Followed {
    watermark: Watermark,
    revisions: HashMap<String, Revision>,
}

impl Guidelines {
    /// Deals with changed chats for about a second. True once none is left.
    pub(in crate::guidelines) fn follow_history(&self) -> Result<bool> {
        let store = self.profile.store();
        let mut followed = guard(&self.followed);
        let followed = match &mut *followed {
            Some(followed) => followed,
            none => none.insert(Followed {
                watermark: Watermark::default(),
                revisions: store.read(progress::revisions)?,
            }),
        };
        let mut changes =
            match self.profile.state().changes(&followed.watermark, &followed.revisions) {
                Err(error) if error.is_no_history() => return Ok(true),
                changes => changes?,
            };
        for session in &changes.vanished {
            store.write(|change| progress::drop_session(change, session))?;
            followed.revisions.remove(session);
        }
        if changes.changed.len() > MANY {
            let old = self.old_sessions()?;
            let is_old = |(id, _): &mut (String, Revision)| {
                old.contains(id) && !followed.revisions.contains_key(id)
            };
            let old: Vec<_> = changes.changed.extract_if(.., is_old).collect();
            store.write(|change| {
                old.iter().try_for_each(|(id, it)| progress::mark(change, id, Mark::Revision(*it)))
            })?;
            followed.revisions.extend(old);
        }
        let started = Instant::now();
        for (session, revision) in changes.changed {
            if started.elapsed() > ROUND {
                return Ok(false);
            }
            // One chat that cannot be dealt with must not hold up the others.
            if let Err(error) = self.review_session(&session, Mark::Revision(revision)) {
                self.profile.faults().report(NAME, &error);
                continue;
            }
            followed.revisions.insert(session, revision);
        }
        followed.watermark = changes.watermark;
        Ok(true)
    }

    /// Those that nothing is learned from unasked.
    fn old_sessions(&self) -> Result<HashSet<String>> {
        let start = self.profile.store().read(progress::started_at)?;
        let sessions = self.profile.state().sessions()?.into_iter();
        Ok(sessions
            .filter(|it| it.last_active < start || !it.is_foreground())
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
    ) -> Result<Option<Conversation>> {
        Ok(or_no_history(self.profile.state().conversation(session))?)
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
            progress::keep_text_of(change, session, &conversation.turns)?;
            self.queue_reading(change, session, &plan.stretches)?;
            progress::mark(change, session, mark)
        })
    }
}
