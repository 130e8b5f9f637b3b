//! What the user asks for by command: a new title now, or the last one back.

use std::thread::sleep;
use std::time::{Duration, Instant};

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use clew_conversation::{Conversation, Session};
use clew_history::ProfileExt;
use clew_runtime::gate::GateError;
use clew_runtime::ledger::{Provenance, Reason, TitleChange};
use clew_runtime::queue::{NewTask, Task};
use serde::Serialize;

use super::ask::{Question, TitleModel};
use super::evaluate::{EVALUATE, evaluation};
use super::evidence::Evidence;
use super::reply::Verdict;
use super::schedule::has_content;
use super::{NAME, TitleSettings, Titles};

/// How long a command waits for an evaluation of the same chat to end.
const TIMEOUT: Duration = Duration::from_secs(30);
const POLL: Duration = Duration::from_millis(200);

#[derive(Clone, Debug, Serialize)]
pub struct Retitled {
    pub session_id: String,
    pub old_title: Option<String>,
    /// The title that the chat has now, or `None` if somebody else changed it meanwhile.
    pub title: Option<String>,
    pub changed: bool,
}

impl Retitled {
    fn new(session: &Session, title: Option<String>) -> Self {
        Self {
            session_id: session.id.clone(),
            old_title: session.masked_title(),
            changed: title.is_some() && title != session.title,
            title,
        }
    }
}

impl Titles {
    /// Asks for a title without showing the present one, and writes it without confirmations.
    /// Only `force` replaces a protected title, which then follows the chat like any other.
    pub fn rename_now(&self, session: &str, force: bool) -> Result<Retitled> {
        if let Some((agent, _)) = clew_conversation::Agent::of_session(session) {
            anyhow::bail!("this chat is {agent}'s, and Clew only reads it; rename it there");
        }
        let chat = self.profile.hermes_history().conversation(session)?;
        let chat = chat.with_context(|| format!("there is no chat {session}"))?;
        ensure!(
            force || self.profile.ledger().provenance(&chat.session)? != Some(Provenance::User),
            "this title is yours, or of unknown origin, so it stays; add --force to replace it"
        );
        ensure!(!chat.session.hidden, "Hermes keeps this chat hidden, and finds it by its title");
        ensure!(chat.turns.iter().any(has_content), "this chat has no subject to name yet");
        self.regenerate(chat, Reason::RenameNow)
    }

    pub(super) fn regenerate(&self, chat: Arc<Conversation>, reason: Reason) -> Result<Retitled> {
        let task = self.lease(&chat.session.id)?;
        let outcome = self.ask_and_write(&task, chat, reason);
        // The user hears of a failure, so it is not tried again behind their back.
        task.settle(&Ok(()))?;
        outcome
    }

    fn ask_and_write(
        &self,
        task: &Task,
        chat: Arc<Conversation>,
        reason: Reason,
    ) -> Result<Retitled> {
        let (settings, mut open) = (self.settings(), self.load(chat)?);
        let session = open.chat.session.clone();
        let summary_preview_chars = match settings.retitle_summary_chars {
            0 => settings.preview_chars,
            chars => chars,
        };
        let settings = TitleSettings { summary_preview_chars, ..(*settings).clone() };
        let evidence = Evidence::gather(&open.chat, open.chat.turns.len(), &settings);
        let mut model = TitleModel::waited_for(&self.profile, &settings);
        model.session = Some(&session.id);
        let verdict =
            model.verdict(Question { evidence: &evidence, current: None, proposed: None });
        if verdict.is_err() && session.title.is_none() {
            self.derive_title(&session, &open.chat.turns)?;
        }
        let is_settled = open.provenance == Some(Provenance::Llm);
        let title = match verdict? {
            Verdict::Rename(it) if is_settled && self.has_title(&session, &it) => {
                session.title.clone()
            }
            Verdict::Rename(title) => self.write(&session, &title, Provenance::Llm, reason)?,
            Verdict::Keep | Verdict::Approve => {
                let why = "it holds no title".into();
                return Err(GateError::Unusable { why, cut_off: false }.into());
            }
        };
        open.note_judged();
        open.progress.candidate = None;
        task.commit(|change| open.progress.save(change, &session.id))?;
        Ok(Retitled::new(&session, title))
    }

    /// Takes the chat's one evaluation task, so that no other runs meanwhile.
    fn lease(&self, session: &str) -> Result<Task<'_>> {
        let (queue, began) = (self.profile.queue(), Instant::now());
        loop {
            // The delay keeps the workers from taking it first.
            queue.push(&NewTask { delay: TIMEOUT, ..evaluation(session, false) })?;
            match queue.claim_one(NAME, EVALUATE, session)? {
                Some(task) => return Ok(task),
                None if began.elapsed() < TIMEOUT => sleep(POLL),
                None => bail!("this chat's title is being evaluated right now; try again shortly"),
            }
        }
    }

    /// Brings back the title before the present one, as the user's own. Again, it goes further back.
    pub fn undo(&self, session: &Session) -> Result<Retitled> {
        let history = self.profile.ledger().changes(session)?;
        let last = history.last().context("Clew has not changed this chat's title")?;
        let is_clews = last.title == session.title && !last.has_reason(Reason::SetByHand);
        ensure!(is_clews, "the title has been set by hand since, so it stays");
        let earlier = not_undone(&history).pop().and_then(|change| change.old_title.as_deref());
        let earlier = earlier.context("this chat had no earlier title; set one with /title")?;
        Ok(Retitled::new(session, self.write(session, earlier, Provenance::User, Reason::Undo)?))
    }
}

/// The changes that no undo has taken back.
fn not_undone(history: &[TitleChange]) -> Vec<&TitleChange> {
    let mut not_undone = Vec::new();
    for change in history {
        if change.has_reason(Reason::Undo) {
            not_undone.pop();
        } else {
            not_undone.push(change);
        }
    }
    not_undone
}
