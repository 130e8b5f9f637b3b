//! Hand-off: a fresh chat that starts where the full one stopped.

mod carry;
mod dialogue;
mod note;
mod prepare;
mod relay;
mod settings;
mod source;
mod store;
mod summary;
#[cfg(test)]
mod tests;
mod title;
mod usage;
mod watch;

use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, ensure};
use clew_conversation::{Scope, Session};
use clew_history::{History, ProfileExt, or_no_history};
use clew_runtime::advice::{Proposal, Receipt};
use clew_runtime::gate::Job;
use clew_runtime::queue::Task;
use clew_runtime::settings::{Section, Settings};
use clew_runtime::{
    Advice, Chat, Event, Feature, Next, Profile, Status, Tool, TurnContext, TurnStart, guard,
};
use serde::Deserialize;
use serde_json::{Value, json};

#[allow(deprecated)]
pub use crate::compat::Wishes;
pub use note::Author;
pub use prepare::{Draft, Edit, NoteOptions};
pub use relay::{Relay, Seed, question_for_agent};
pub use settings::{HandoffSettings, Mode};
use store::{PendingNote, Pickup};
pub use usage::Usage;
pub use watch::Check;

const NAME: &str = "handoff";
const TOOL: &str = "session_relay_handoff";
const NO_MESSAGES: &str = "This chat has no messages yet, so there is nothing to hand over.";

pub struct Handoff {
    profile: Arc<Profile>,
    watched: Mutex<watch::WatchedChats>,
}

impl Handoff {
    pub fn new(profile: Arc<Profile>) -> Self {
        profile.store().register(&store::SCHEMA);
        Self { profile, watched: Mutex::new(watch::WatchedChats::new()) }
    }

    /// The session that the caller is talking in.
    pub fn own_session(&self, chat: &Chat) -> Result<Session> {
        ensure!(
            chat.scope != Scope::Nobody,
            "Clew cannot tell whose chat this is, so it cannot hand it over."
        );
        let session = or_no_history(self.history().session(&chat.session))?;
        session.context(NO_MESSAGES)
    }

    /// Lets one session, or all, be offered a relay again. Returns how many marks were removed.
    pub fn reset(&self, session: Option<&str>) -> Result<usize> {
        self.profile.store().write(|db| store::unmark(db, session))
    }

    /// An excluded chat is still handed over when the user asks, without a model call.
    fn history(&self) -> History {
        self.profile.history().with_excluded()
    }

    fn settings(&self) -> Arc<HandoffSettings> {
        self.profile.settings()
    }

    /// Deletes expired notes and marks, and the notes of deleted chats. Refreshes the notes that a
    /// new chat may claim, so that its first turn does not have to.
    fn clean_up(&self) -> Result<()> {
        let store = self.profile.store();
        if store.read(store::has_expired)? {
            store.write(|db| store::prune(db))?;
        }
        for note in store.read(PendingNote::all)?.iter().filter(|note| note.is_waiting()) {
            if self.history().revision(&note.session)?.is_none() {
                self.erase(&note.session)?;
            } else if note.pickup != Pickup::Held {
                self.refresh(note)?;
            }
        }
        Ok(())
    }
}

impl Feature for Handoff {
    fn name(&self) -> &'static str {
        NAME
    }

    fn sections(&self) -> Vec<Section> {
        vec![HandoffSettings::section()]
    }

    fn enabled(&self) -> bool {
        self.settings().enabled
    }

    fn carries_notes(&self) -> bool {
        true
    }

    fn propose(&self, turn: &TurnContext) -> Result<Option<Proposal>> {
        if !turn.chat.is_foreground() || turn.replayed.is_some() {
            return Ok(None);
        }
        match self.note_for(turn)? {
            // Nobody reads the answer to a message that Clew sent itself.
            None if !turn.typed.is_empty() => self.offer_via_agent(turn.chat),
            note => Ok(note),
        }
    }

    fn advise(&self, turn: &TurnStart) -> Result<Option<Advice>> {
        crate::compat::advise(self, &self.profile, turn)
    }

    fn delivered(&self, chat: &Chat, receipt: &Value) -> Result<()> {
        match Receipt::deserialize(receipt)?.items.first() {
            Some(session) => {
                self.mark_delivered(chat, session).and_then(|()| self.title_successors())
            }
            None => self.mark_offered(&chat.session),
        }
    }

    fn observe(&self, chat: &Chat, event: &Event) -> Result<()> {
        match *event {
            _ if !chat.is_foreground() => {}
            Event::ContextMeasured { used, window, compacts_at } => {
                guard(&self.watched).measure(chat, Usage { used, window, compacts_at });
            }
            Event::TurnEnded { completed: true, .. } => self.turn_ended(chat)?,
            Event::SessionClosed { .. } => guard(&self.watched).forget(&chat.session),
            Event::SessionReset { previous: Some(ref previous) } => {
                self.handle_reset(chat, previous)?
            }
            _ => {}
        }
        Ok(())
    }

    fn catch_up(&self) -> Result<Next> {
        let next = self.advance_full_chats()?;
        self.clean_up()?;
        self.title_successors()?;
        Ok(next)
    }

    /// A deleted chat's words may be in the note of every later chat, so all those are erased.
    fn forget_deleted(&self) -> Result<()> {
        let store = self.profile.store();
        let sessions = store.read(store::sessions)?;
        if sessions.is_empty() {
            return Ok(());
        }
        let deleted = match self.profile.history().missing(sessions.clone()) {
            Err(error) if error.is_no_history() => {
                let is_hermes = |id: &String| clew_conversation::Agent::of_session(id).is_none();
                let (own, others): (Vec<_>, Vec<_>) = sessions.into_iter().partition(is_hermes);
                [own, self.profile.history().missing(others)?].concat()
            }
            missing => missing?,
        };
        let notes = store.read(PendingNote::all)?;
        for session in deleted {
            // The user asked for this note after excluding its chat.
            let is_asked_for = notes.iter().any(|it| it.session == session && it.spec.is_excluded);
            if !is_asked_for || or_no_history(self.history().session(&session))?.is_none() {
                self.erase(&session)?;
            }
            let mut affected = self.profile.chain().later(&session)?;
            affected.push(session);
            store.write(|db| affected.iter().try_for_each(|it| store::erase_received(db, it)))?;
        }
        Ok(())
    }

    fn run_task(&self, task: &Task) -> Result<()> {
        self.summarise(task)
    }

    fn tools(&self) -> Vec<Tool> {
        vec![self.tool()]
    }

    fn call_tool(&self, chat: &Chat, _name: &str, arguments: &Value) -> Result<Value> {
        Ok(self.answer_tool(chat, arguments))
    }

    fn jobs(&self) -> &'static [Job] {
        &[summary::JOB]
    }

    fn check_settings(&self) -> Vec<clew_runtime::Finding> {
        let (settings, config) = (self.settings(), &self.profile.sources().config);
        let finding = usage::check_threshold(settings.threshold_percent, config);
        Vec::from_iter(finding.filter(|_| settings.mode != Mode::Off))
    }

    fn status(&self) -> Result<Status> {
        let settings = self.settings();
        let (notes, relayed) = self
            .profile
            .store()
            .read(|db| Ok((PendingNote::all(db)?, store::count_relayed(db)?)))?;
        let pending = notes.iter().filter(|note| note.text.is_some()).count();
        let when = match (settings.mode, settings.threshold_percent) {
            (Mode::Off, _) => "on /relay only".to_owned(),
            (mode, 0) => format!("{} shortly before compaction", mode.as_str()),
            (mode, percent) => format!("{} at {percent}%", mode.as_str()),
        };
        Ok(Status {
            summary: format!("{when}; {relayed} relayed in 30 days, {pending} pending"),
            details: json!({
                "mode": settings.mode,
                "threshold_percent": settings.threshold_percent,
                "relayed": relayed,
                "pending": pending,
            }),
            findings: Vec::new(),
        })
    }
}
