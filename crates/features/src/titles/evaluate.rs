//! One evaluation of a chat's title, from "is it due?" to the write.

use std::sync::Arc;

use anyhow::Result;
use clew_conversation::topics::Topic;
use clew_conversation::{Conversation, Session};
use clew_history::ProfileExt;
use clew_runtime::gate::{GateError, Urgency};
use clew_runtime::ledger::{Provenance, Reason};
use clew_runtime::queue::{NewTask, Task};
use jiff::Timestamp;
use serde_json::json;

use super::ask::{Question, TitleModel, is_bad_reply};

use super::cleanup::same;
use super::evidence::Evidence;
use super::progress::{Candidate, Progress};
use super::reply::Verdict;
use super::schedule::completed;
use super::{NAME, TitleSettings, Titles};

pub(super) const EVALUATE: &str = "evaluate";

/// Above learning and bulk work: the call is small, and the user is looking at the title.
const OPEN_CHAT_PRIORITY: i64 = 10;

/// There is one such task for each chat, so one evaluation in flight.
pub(super) fn evaluation(session: &str, closed: bool) -> NewTask<'_> {
    NewTask {
        feature: NAME,
        kind: EVALUATE,
        key: session,
        payload: json!({"closed": closed}),
        priority: if closed { 0 } else { OPEN_CHAT_PRIORITY },
        ..NewTask::default()
    }
}

/// A chat whose title may be replaced, and what is known about it.
pub(super) struct OpenChat {
    pub chat: Arc<Conversation>,
    /// Masked, since a candidate is stored with the title that it is to replace.
    title: Option<String>,
    pub provenance: Option<Provenance>,
    /// The running topic.
    topic: Option<Topic>,
    pub progress: Progress,
    pub settings: Arc<TitleSettings>,
}

impl OpenChat {
    /// The title, if a model wrote it. A derived one is replaced without being shown to the model.
    pub fn model_title(&self) -> Option<&str> {
        self.title.as_deref().filter(|_| self.provenance == Some(Provenance::Llm))
    }

    /// The number of the running topic's first turn.
    pub fn topic_start(&self) -> usize {
        self.topic.as_ref().map_or(1, |topic| topic.first_turn)
    }

    fn note_asked(&mut self) {
        self.progress.asked_turns = completed(&self.chat.turns).count();
        self.progress.asked_at = Some(Timestamp::now());
    }

    pub fn note_judged(&mut self) {
        self.note_asked();
        self.progress.judged_turns = self.progress.asked_turns;
        self.progress.topic_start = self.topic.as_ref().map_or(0, |topic| topic.first_turn);
        self.progress.bad_replies = 0;
    }
}

impl Titles {
    pub(super) fn evaluate(&self, task: &Task) -> Result<()> {
        let Some(mut open) = self.load_if_open(&task.key)? else { return Ok(()) };
        let session = open.chat.session.clone();
        let closed = task.payload["closed"] == true && open.settings.on_close;
        let Some(wait) = open.due_in(closed, self.writes_first(&session)?) else { return Ok(()) };
        if !wait.is_zero() {
            return task.postpone(wait);
        }
        let verdict = match self.ask_about(&open) {
            Ok(verdict) => verdict,
            Err(error) => return self.do_without(task, open, error),
        };
        // The lease may have ended during the call.
        task.write(|_| Ok(()))?;
        let had_candidate = open.progress.candidate.is_some();
        self.act_on(verdict, &mut open)?;
        open.note_judged();
        // A closed chat gets no later turn to bring the endorsements. A wavering model ends this.
        let is_firming = |it: &Candidate| !had_candidate || it.confirmations > 0;
        let ask_again = closed && open.progress.candidate.as_ref().is_some_and(is_firming);
        task.commit(|change| {
            if ask_again {
                self.profile.queue().push_in(change, &evaluation(&session.id, true))?;
            }
            open.progress.save(change, &session.id)
        })
    }

    /// `None` if there is no such chat, or if its title is to stay whatever a model says.
    fn load_if_open(&self, id: &str) -> Result<Option<OpenChat>> {
        let Some(session) = self.profile.hermes_history().session(id)? else { return Ok(None) };
        if !self.is_open(&session)? {
            self.profile.ledger().notice(id)?;
            return Ok(None);
        }
        let Some(chat) = self.profile.hermes_history().conversation(id)? else { return Ok(None) };
        let open = self.load(chat)?;
        // The swap compares with this later reading, so it too must be open.
        Ok((self.is_open(&open.chat.session)? && !self.is_capped(&open)?).then_some(open))
    }

    /// Whether Clew may title the session without being told to.
    pub(super) fn is_open(&self, session: &Session) -> Result<bool> {
        Ok(session.is_foreground()
            && !session.hidden
            && self.profile.ledger().provenance(session)? != Some(Provenance::User))
    }

    pub(super) fn load(&self, chat: Arc<Conversation>) -> Result<OpenChat> {
        let session = &chat.session;
        let progress = self.profile.store().read(|db| Progress::load(db, &session.id))?;
        let (turns, title) = (completed(&chat.turns).count(), session.masked_title());
        Ok(OpenChat {
            provenance: self.profile.ledger().provenance(session)?,
            topic: self.profile.topics(&chat).pop(),
            progress: progress.reconciled(turns, title.as_deref()),
            settings: self.settings(),
            title,
            chat,
        })
    }

    fn is_capped(&self, open: &OpenChat) -> Result<bool> {
        let cap = self.settings().max_renames_per_session as usize;
        if cap == 0 || self.is_unnamed(open)? {
            return Ok(false);
        }
        let history = self.profile.ledger().changes(&open.chat.session)?;
        let renames = history.iter().filter(|it| it.has_reason(Reason::FollowedSubject)).count();
        Ok(renames + open.progress.inherited_renames as usize >= cap)
    }

    /// Clew's own key words only hold the place of a first title.
    fn is_unnamed(&self, open: &OpenChat) -> Result<bool> {
        let session = &open.chat.session;
        let last = self.profile.ledger().changes(session)?.pop();
        Ok(session.title.is_none()
            || last.is_some_and(|it| it.has_reason(Reason::KeyWords) && it.title == session.title))
    }

    fn ask_about(&self, open: &OpenChat) -> Result<Verdict, GateError> {
        let OpenChat { settings, chat, .. } = open;
        let evidence = Evidence::gather(chat, chat.turns.len(), settings);
        let model = TitleModel {
            profile: &self.profile,
            settings,
            session: Some(&chat.session.id),
            urgency: Urgency::Background,
            room_to_think: open.progress.bad_replies > 0,
        };
        let current = open.model_title();
        let proposed = current.and(open.progress.candidate.as_ref()).map(|it| it.title.as_str());
        let is_current = |title| current.is_some() && self.has_title(&chat.session, title);
        let verdict = model.verdict(Question { evidence: &evidence, current, proposed })?;
        Ok(if matches!(&verdict, Verdict::Rename(it) if is_current(it)) {
            Verdict::Keep
        } else {
            verdict
        })
    }

    /// A new title replaces one by a model only after later evaluations have endorsed it.
    fn act_on(&self, verdict: Verdict, open: &mut OpenChat) -> Result<()> {
        let waiting = open.progress.candidate.take();
        let endorsed = |it: Candidate| Candidate { confirmations: it.confirmations + 1, ..it };
        let candidate = match (verdict, waiting, open.model_title()) {
            (Verdict::Rename(title), _, None) => return self.accept(open, &title),
            (Verdict::Rename(title), Some(it), _) if same(&title, &it.title) => endorsed(it),
            (Verdict::Rename(title), _, Some(base)) => {
                Candidate { title, base: base.into(), confirmations: 0 }
            }
            (Verdict::Approve, Some(it), Some(_)) => endorsed(it),
            (Verdict::Keep | Verdict::Approve, ..) => return self.fall_back(open),
        };
        if candidate.confirmations >= open.settings.rename_confirmations {
            return self.accept(open, &candidate.title);
        }
        open.progress.candidate = Some(candidate);
        Ok(())
    }

    fn accept(&self, open: &OpenChat, title: &str) -> Result<()> {
        let reason =
            if self.is_unnamed(open)? { Reason::FirstTitle } else { Reason::FollowedSubject };
        self.write(&open.chat.session, title, Provenance::Llm, reason).map(drop)
    }

    /// The gate has reported the error. A bad reply waits for further turns; the queue retries the rest.
    fn do_without(&self, task: &Task, mut open: OpenChat, error: GateError) -> Result<()> {
        if !matches!(error, GateError::TurnInProgress | GateError::Busy) {
            self.fall_back(&open)?;
        }
        let session = open.chat.session.id.clone();
        if is_bad_reply(&error) {
            open.note_asked();
            open.progress.bad_replies += 1;
            return task.commit(|change| open.progress.save(change, &session));
        }
        if error.wait().is_none() {
            open.progress.asked_at = Some(Timestamp::now());
            task.write(|change| open.progress.save(change, &session))?;
        }
        Err(error.into())
    }

    /// Without a model's title, the key words of the running topic serve.
    fn fall_back(&self, open: &OpenChat) -> Result<()> {
        match open.model_title() {
            Some(_) => Ok(()),
            None => {
                self.derive_title(&open.chat.session, &open.chat.turns[open.topic_start() - 1..])
            }
        }
    }
}
