//! One evaluation of a chat's title, from "is it due?" to the write.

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
use super::confirm::{Step, step};
use super::evidence::Evidence;
use super::progress::{Candidate, Progress};
use super::reply::Verdict;
use super::schedule::{Due, Situation, completed};
use super::{NAME, Titles};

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
pub(super) struct Case {
    pub chat: Conversation,
    /// Masked, since a candidate is stored with the title that it is to replace.
    title: Option<String>,
    pub provenance: Option<Provenance>,
    pub topic: Option<Topic>,
    pub progress: Progress,
}

impl Case {
    /// The title, if it deserves a hearing. A derived one is replaced unseen.
    fn model_title(&self) -> Option<&str> {
        self.title.as_deref().filter(|_| self.provenance == Some(Provenance::Llm))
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
        let Some(mut case) = self.open_case(&task.key)? else { return Ok(()) };
        let (settings, session) = (self.settings(), case.chat.session.clone());
        let closed = task.payload["closed"] == true && settings.on_close;
        let situation = Situation {
            settings: &settings,
            progress: &case.progress,
            turns: &case.chat.turns,
            topic: case.topic.as_ref(),
            title: case.model_title(),
            writes_first: self.writes_first(&session)?,
            closed,
            now: Timestamp::now(),
        };
        match situation.due() {
            Due::No => return Ok(()),
            Due::After(wait) => return task.postpone(wait),
            Due::Now => {}
        }
        let verdict = match self.ask_about(&case) {
            Ok(verdict) => verdict,
            Err(error) => return self.do_without(task, case, error),
        };
        // The lease may have ended during the call.
        task.write(|_| Ok(()))?;
        let had_candidate = case.progress.candidate.is_some();
        self.act_on(verdict, &mut case)?;
        case.note_judged();
        // A closed chat gets no later turn to bring the endorsements. A wavering model ends this.
        let is_firming = |it: &Candidate| !had_candidate || it.confirmations > 0;
        let ask_again = closed && case.progress.candidate.as_ref().is_some_and(is_firming);
        task.commit(|change| {
            if ask_again {
                self.profile.queue().push_in(change, &evaluation(&session.id, true))?;
            }
            case.progress.save(change, &session.id)
        })
    }

    /// `None` if there is no such chat, or if its title is to stay whatever a model says.
    fn open_case(&self, id: &str) -> Result<Option<Case>> {
        let Some(session) = self.profile.history().session(id)? else { return Ok(None) };
        if !self.is_open(&session)? {
            self.profile.ledger().notice(id)?;
            return Ok(None);
        }
        let Some(chat) = self.profile.history().conversation(id)? else { return Ok(None) };
        // The swap compares with the session that was found to be open, not with a later reading.
        let case = self.case(Conversation { session, ..std::sync::Arc::unwrap_or_clone(chat) })?;
        Ok((!self.is_capped(&case)?).then_some(case))
    }

    /// Whether Clew may title the session without being told to.
    pub(super) fn is_open(&self, session: &Session) -> Result<bool> {
        Ok(session.is_foreground()
            && !session.hidden
            && self.profile.ledger().provenance(session)? != Some(Provenance::User))
    }

    pub(super) fn case(&self, chat: Conversation) -> Result<Case> {
        let session = &chat.session;
        let progress = self.profile.store().read(|db| Progress::load(db, &session.id))?;
        let (turns, title) = (completed(&chat.turns).count(), session.masked_title());
        Ok(Case {
            provenance: self.profile.ledger().provenance(session)?,
            topic: self.profile.topics(&chat).pop(),
            progress: progress.brought_level(turns, title.as_deref()),
            title,
            chat,
        })
    }

    fn is_capped(&self, case: &Case) -> Result<bool> {
        let cap = self.settings().max_renames_per_session as usize;
        if cap == 0 || self.is_unnamed(case)? {
            return Ok(false);
        }
        let history = self.profile.ledger().changes(&case.chat.session)?;
        let renames = history.iter().filter(|it| it.has_reason(Reason::FollowedSubject)).count();
        Ok(renames + case.progress.inherited_renames as usize >= cap)
    }

    /// Clew's own key words only hold the place of a first title.
    fn is_unnamed(&self, case: &Case) -> Result<bool> {
        let session = &case.chat.session;
        let last = self.profile.ledger().changes(session)?.pop();
        Ok(session.title.is_none()
            || last.is_some_and(|it| it.has_reason(Reason::KeyWords) && it.title == session.title))
    }

    fn ask_about(&self, case: &Case) -> Result<Verdict, GateError> {
        let (settings, chat) = (self.settings(), &case.chat);
        let evidence =
            Evidence::gather(chat, chat.turns.len(), &settings, settings.summary_preview_chars);
        let model = TitleModel {
            profile: &self.profile,
            settings: &settings,
            session: Some(&chat.session.id),
            urgency: Urgency::Background,
            room_to_think: case.progress.bad_replies > 0,
        };
        let current = case.model_title();
        let proposed = current.and(case.progress.candidate.as_ref()).map(|it| it.title.as_str());
        Ok(match model.verdict(Question { evidence: &evidence, current, proposed })? {
            Verdict::Rename(it) if current.is_some() && self.has_title(&chat.session, &it) => {
                Verdict::Keep
            }
            verdict => verdict,
        })
    }

    fn act_on(&self, verdict: Verdict, case: &mut Case) -> Result<()> {
        let candidate = case.progress.candidate.take();
        let step = match (case.model_title(), verdict) {
            (Some(current), verdict) => {
                step(verdict, current, candidate, self.settings().rename_confirmations)
            }
            (None, Verdict::Rename(title)) => Step::Write(title),
            (None, _) => return self.fall_back(case),
        };
        match step {
            Step::Keep => {}
            Step::Hold(candidate) => case.progress.candidate = Some(candidate),
            Step::Write(title) => {
                let reason = if self.is_unnamed(case)? {
                    Reason::FirstTitle
                } else {
                    Reason::FollowedSubject
                };
                self.write(&case.chat.session, &title, Provenance::Llm, reason)?;
            }
        }
        Ok(())
    }

    /// The gate has reported the error. A bad reply waits for further turns; the queue retries the rest.
    fn do_without(&self, task: &Task, mut case: Case, error: GateError) -> Result<()> {
        if !matches!(error, GateError::TurnInProgress | GateError::Busy) {
            self.fall_back(&case)?;
        }
        let session = case.chat.session.id.clone();
        if is_bad_reply(&error) {
            case.note_asked();
            case.progress.bad_replies += 1;
            return task.commit(|change| case.progress.save(change, &session));
        }
        if error.wait().is_none() {
            case.progress.asked_at = Some(Timestamp::now());
            task.write(|change| case.progress.save(change, &session))?;
        }
        Err(error.into())
    }

    /// Without a model's title, the key words of the running topic serve.
    fn fall_back(&self, case: &Case) -> Result<()> {
        let start = case.topic.as_ref().map_or(1, |topic| topic.first_turn);
        match case.model_title() {
            Some(_) => Ok(()),
            None => self.derive_title(&case.chat.session, &case.chat.turns[start - 1..]),
        }
    }
}
