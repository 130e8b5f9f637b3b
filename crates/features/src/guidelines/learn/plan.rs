//! Which stretches of a chat are still to be read, and when.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::Result;
use clew_conversation::{Conversation, Lineage, Turn};
use clew_history::ProfileExt;
use clew_runtime::queue::NewTask;
use jiff::Timestamp;
use rusqlite::Transaction;

use super::TASK;
use super::progress::{self, Progress};
use super::stretch::{LearningPriority, Stretch, stretches};
use crate::guidelines::audience::Audience;
use crate::guidelines::{Guidelines, NAME};

/// The user may need the lesson in the very next chat.
const QUIET_AFTER_INSTRUCTION: Duration = Duration::from_secs(120);

pub struct Plan<'a> {
    pub audience: Audience,
    /// In the order of reading, each with the time that it still waits.
    pub stretches: Vec<(Duration, Stretch<'a>)>,
}

impl Guidelines {
    /// `asked` plans as if the user had just asked to learn from all of the chat.
    pub(super) fn plan<'a>(&self, conversation: &'a Conversation, asked: bool) -> Result<Plan<'a>> {
        let (session, settings) = (&conversation.session, self.settings());
        let audience =
            Audience::new(&self.profile.scope_of(session)?, &session.origin(), settings.scope);
        if !session.is_foreground()
            || audience.home().is_none()
            || conversation.turns.len() < settings.min_turns
        {
            return Ok(Plan { audience, stretches: Vec::new() });
        }
        let mut progress = self.profile.store().read(|db| progress::load(db, &session.id))?;
        if asked {
            progress.mined_to = Some(Timestamp::MAX);
        }
        let learns_unasked = settings.learn && session.agent().is_none();
        let is_wanted = |turn: &&Turn| {
            let is_new = learns_unasked && turn.at >= progress.started_at;
            !progress.read.contains(&turn.key) && (is_new || progress.mined_to >= Some(turn.at))
        };
        let mut unread: Vec<_> = conversation.turns.iter().filter(is_wanted).collect();
        let mut closed = 0;
        if !unread.is_empty() {
            let inherited = self.inherited(conversation)?;
            unread.retain(|turn| !inherited.contains(&turn.key));
            closed = self.last_closed_turn(conversation, &progress)?;
        }

        let idle = Duration::from_secs(60 * u64::from(settings.idle_minutes));
        let quiet =
            Timestamp::now().duration_since(session.last_active).try_into().unwrap_or_default();
        let wait = |stretch: &Stretch| match stretch.priority {
            _ if !stretch.open => Duration::ZERO,
            LearningPriority::Instruction => {
                idle.min(QUIET_AFTER_INSTRUCTION).saturating_sub(quiet)
            }
            _ => idle.saturating_sub(quiet),
        };
        let mut stretches: Vec<_> = stretches(conversation, &unread, closed)
            .into_iter()
            .map(|it| (wait(&it), it))
            .collect();
        stretches.sort_by_key(|(wait, stretch)| (*wait, std::cmp::Reverse(stretch.priority)));
        Ok(Plan { audience, stretches })
    }

    /// Queues the chat for when the first of these stretches is due.
    pub(super) fn queue_reading(
        &self,
        change: &Transaction,
        session: &str,
        stretches: &[(Duration, Stretch)],
    ) -> Result<()> {
        let Some((delay, next)) = stretches.first() else { return Ok(()) };
        // Below whatever the other features queue, unless the stretch is promising.
        let priority = next.priority as i64 - LearningPriority::Fix as i64;
        let task = NewTask { feature: NAME, kind: TASK, key: session, ..NewTask::default() };
        self.profile.queue().push_in(change, &NewTask { priority, delay: *delay, ..task })
    }

    /// The last turn before an end, a relay, a compaction, a new topic or a multiple of N turns.
    fn last_closed_turn(&self, conversation: &Conversation, progress: &Progress) -> Result<usize> {
        let turns = &conversation.turns;
        let ended = progress.closed_at.max(progress.mined_to).max(conversation.session.ended_at);
        let over = turns.iter().rfind(|turn| !turn.in_context || ended >= Some(turn.at));
        let over = over.map_or(0, |turn| turn.number);
        if over == turns.len() {
            return Ok(over);
        }
        let complete = turns.iter().filter(|turn| turn.complete).count();
        let rest = complete.checked_rem(self.settings().capture_every_n_turns);
        let counted = rest.map_or(0, |rest| complete - rest);
        let topics = self.profile.topics(conversation);
        let before_topic = topics.last().map_or(0, |current| current.first_turn - 1);
        Ok(over.max(counted).max(before_topic))
    }

    /// The turns that a branch or a continuation copied from its parent, where they are read.
    fn inherited(&self, conversation: &Conversation) -> Result<HashSet<u64>> {
        let session = &conversation.session;
        let copies = matches!(session.lineage, Some(Lineage::Branch | Lineage::Continuation));
        let Some(parent) = session.parent.as_ref().filter(|_| copies) else {
            return Ok(HashSet::new());
        };
        let Some(parent) = self.profile.history().conversation(parent)? else {
            return self.profile.store().read(|db| progress::turns_read(db, parent));
        };
        let originals: HashSet<_> =
            parent.turns.iter().map(|turn| (turn.key, &turn.answer)).collect();
        let copies =
            conversation.turns.iter().filter(|turn| originals.contains(&(turn.key, &turn.answer)));
        Ok(copies.map(|turn| turn.key).collect())
    }
}
