//! Retitles all chats, in a pass that can be interrupted and taken up again.

use std::time::{Duration, Instant};

use anyhow::Result;
use clew_conversation::{Conversation, Role, Session};
use clew_history::ProfileExt;
use clew_runtime::faults::describe;
use clew_runtime::gate::GateError;
use clew_runtime::ledger::Reason;
use clew_runtime::queue::{NewTask, Task};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::ask::is_bad_reply;
use super::progress::{Mark, Progress};
use super::schedule::has_content;
use super::{NAME, Retitled, Titles};

pub(super) const RETITLE_ALL: &str = "retitle-all";

/// How long a background pass works before it lets other tasks have the model.
const SLICE: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Selection {
    /// The most chats to retitle, newest first.
    pub limit: Option<usize>,
    /// Skips chats with fewer messages from the user and the assistant.
    pub min_messages: usize,
}

/// The chats that a pass has yet to retitle.
#[derive(Debug, Default, Serialize)]
pub struct Plan {
    pub chats: Vec<Planned>,
    /// Eligible chats beyond the limit, at most.
    pub beyond_limit: usize,
    /// Chats whose title is the user's or of unknown origin.
    pub protected: usize,
    pub too_short: usize,
    /// Chats that an unfinished pass has already dealt with.
    pub already_done: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct Planned {
    pub session_id: String,
    pub title: Option<String>,
}

#[derive(Debug, Default, Serialize)]
pub struct Pass {
    pub retitled: Vec<Retitled>,
    pub failed: Vec<Failure>,
    /// Planned chats that were not reached.
    pub remaining: usize,
    /// Why the pass could not go on.
    pub stopped: Option<String>,
    #[serde(skip)]
    error: Option<anyhow::Error>,
}

#[derive(Debug, Serialize)]
pub struct Failure {
    pub session_id: String,
    pub error: String,
}

impl Titles {
    /// Calls no model and writes nothing.
    pub fn plan(&self, selection: Selection) -> Result<Plan> {
        let began = self.profile.store().read(|db| Mark::BULK_BEGAN.get(db))?;
        let mut plan = Plan::default();
        let listed = self.profile.hermes_history().sessions()?.into_iter();
        for session in listed.filter(|session| session.is_foreground() && !session.hidden) {
            let progress = self.profile.store().read(|db| Progress::load(db, &session.id))?;
            if !self.is_open(&session)? {
                plan.protected += 1;
            } else if began.is_some() && progress.regenerated_at >= began {
                plan.already_done += 1;
            } else if selection.limit == Some(plan.chats.len()) {
                plan.beyond_limit += 1;
            } else if self.is_long_enough(&session, selection.min_messages)? {
                plan.chats.push(Planned { title: session.masked_title(), session_id: session.id });
            } else {
                plan.too_short += 1;
            }
        }
        Ok(plan)
    }

    fn is_long_enough(&self, session: &Session, min_messages: usize) -> Result<bool> {
        let is_long_enough = |chat: &Conversation| {
            let messages = chat.messages.iter().filter(|message| message.role != Role::Tool);
            messages.count() >= min_messages && chat.turns.iter().any(has_content)
        };
        Ok(self
            .profile
            .hermes_history()
            .conversation(&session.id)?
            .as_deref()
            .is_some_and(is_long_enough))
    }

    /// Works through a plan for as long as `go_on` agrees. It is told how many chats are done.
    pub fn retitle(&self, plan: &Plan, mut go_on: impl FnMut(usize) -> bool) -> Result<Pass> {
        let store = self.profile.store();
        store.write(|change| match Mark::BULK_BEGAN.get(change)? {
            Some(_) => Ok(()),
            None => Mark::BULK_BEGAN.set(change, Timestamp::now()),
        })?;
        let mut pass = Pass { remaining: plan.chats.len(), ..Pass::default() };
        for (done, Planned { session_id, .. }) in plan.chats.iter().enumerate() {
            if !go_on(done) {
                break;
            }
            match self.retitle_one(session_id) {
                Ok(retitled) => pass.retitled.extend(retitled),
                // A model that is down or over budget would fail every further chat too.
                Err(error) if error.downcast_ref().is_none_or(is_bad_reply) => {
                    let session_id = session_id.clone();
                    pass.failed.push(Failure { session_id, error: describe(&error) });
                }
                Err(error) => {
                    (pass.stopped, pass.error) = (Some(describe(&error)), Some(error));
                    break;
                }
            }
            store.write(|change| {
                let progress = Progress::load(change, session_id)?;
                let regenerated_at = Some(Timestamp::now());
                Progress { regenerated_at, ..progress }.save(change, session_id)
            })?;
            pass.remaining -= 1;
        }
        if pass.remaining + plan.beyond_limit == 0 {
            store.write(|change| Mark::BULK_BEGAN.clear(change))?;
        }
        Ok(pass)
    }

    /// `None` if the chat was deleted, or titled by the user, since the plan was made.
    fn retitle_one(&self, session: &str) -> Result<Option<Retitled>> {
        match self.profile.hermes_history().conversation(session)? {
            Some(chat) if self.is_open(&chat.session)? => {
                self.regenerate(chat, Reason::RetitleAll).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// Leaves the rest of a pass to the engines, which work on it between turns.
    pub fn retitle_later(&self, selection: Selection, pass: &Pass) -> Result<()> {
        let rest = Selection { limit: selection.limit.map(|_| pass.remaining), ..selection };
        let payload = serde_json::to_value(rest)?;
        let task = NewTask { feature: NAME, kind: RETITLE_ALL, payload, ..NewTask::default() };
        self.profile.queue().push(&task)
    }

    pub(super) fn continue_pass(&self, task: &Task) -> Result<()> {
        let is_quiet = || self.profile.turns().any_running().is_ok_and(|running| !running);
        if !is_quiet() {
            return Err(GateError::TurnInProgress.into());
        }
        // A command may have finished the pass meanwhile.
        if self.profile.store().read(|db| Mark::BULK_BEGAN.get(db))?.is_none() {
            return Ok(());
        }
        let selection = Selection::deserialize(&task.payload)?;
        let (plan, began) = (self.plan(selection)?, Instant::now());
        let pass = self.retitle(&plan, |_| began.elapsed() < SLICE && is_quiet())?;
        if pass.remaining > 0 {
            self.retitle_later(selection, &pass)?;
        }
        pass.error.map_or(Ok(()), Err)
    }
}
