//! Getting a note into exactly one new chat, exactly once.
//!
//! A note is first bound to its new chat, and then offered on each of that chat's turns until
//! Hermes confirms that the model has seen it. Both steps are stored, so a restart loses nothing.

use anyhow::{Context, Result, ensure};
use clew_conversation::{Agent, Frame, Injection, Session};
use clew_hermes_files::predecessors::session_relay;
use clew_history::{Exclusions, ProfileExt};
use clew_runtime::advice::{Item, Proposal};
use clew_runtime::host::SwapOutcome;
use clew_runtime::ledger::{Provenance, Reason};
use clew_runtime::{Chat, Event, TurnContext, guard};
use clew_text::{cut, inert, secrets};
use jiff::Timestamp;

use super::note::NoteSpec;
use super::store::{self, NOTE_TTL, PendingNote, Pickup};
use super::{Handoff, NoteOptions, title};

/// Prefix of the key for a Session Relay note that no longer names its old session.
const UNKNOWN_SESSION: &str = "session-relay:";
const MAX_TITLE_TRIES: usize = 100;

impl Handoff {
    /// The note that this turn should carry, if any.
    pub(super) fn note_for(&self, turn: &TurnContext) -> Result<Option<Proposal>> {
        let chat = turn.chat;
        let notes = self.profile.store().read(PendingNote::all)?;
        for note in notes.iter().filter(|note| is_abandoned(note, turn)) {
            self.erase(&note.session)?;
        }
        let mine =
            notes.iter().find(|note| note.successor.as_ref() == Some(&chat.session)).cloned();
        let note = match mine {
            Some(note) => Some(note),
            None => self.claim(&notes, turn)?,
        };
        let (session, text) = match note.filter(|note| chat.scope.may_see(&note.scope)) {
            Some(PendingNote { session, text, .. }) => (session, text),
            None => Default::default(),
        };
        // A retry or an undo of the first message takes its note away.
        let received = || self.profile.store().read(|db| store::received(db, &chat.session));
        let text = if text.is_none() && turn.is_first { received()? } else { text };
        let Some(text) = text else { return Ok(None) };
        // The chat was seeded with it, or a confirmation was lost.
        if turn.in_view(Frame::Handoff).next().is_some() {
            self.mark_delivered(chat, &session)?;
            return Ok(None);
        }
        let body = Injection::split(&text).1.pop().map_or(text, |framed| framed.body);
        Ok(Some(Proposal::new(Frame::Handoff, "", vec![Item::new(session, body, None)])))
    }

    /// Finds a note for a new chat whose reset Hermes did not report, or not yet.
    fn claim(&self, notes: &[PendingNote], turn: &TurnContext) -> Result<Option<PendingNote>> {
        let chat = turn.chat;
        for note in notes.iter().filter(|note| note.is_waiting() && note.session != chat.session) {
            let is_eligible = match &note.route {
                Some(_) => note.route == chat.session_key,
                None => {
                    note.pickup == Pickup::NextChat
                        && chat.origin.is_local()
                        && same_surface(&note.platform, &chat.origin.platform)
                }
            };
            if !is_eligible {
                continue;
            }
            let started_since = |session: Session| session.started_at >= note.prepared_at;
            if turn.is_first || self.history().session(&chat.session)?.is_some_and(started_since) {
                return self.bind(chat, &note.session, &chat.session);
            }
            // The messenger chat has moved on without it, unless it comes from another agent.
            if note.route.is_some() && Agent::of_session(&note.session).is_none() {
                self.erase(&note.session)?;
            }
        }
        let carried = chat
            .session_key
            .as_ref()
            .and_then(|route| session_relay::carried_to(self.profile.home(), route, &chat.session));
        let Some(carried) = carried.filter(is_unexpired) else { return Ok(None) };
        let words = inert::for_prompt(&secrets::mask(&carried.text)).into_owned();
        let note = PendingNote {
            session: format!("{UNKNOWN_SESSION}{}", chat.session),
            scope: chat.scope.clone(),
            platform: chat.origin.platform.clone(),
            route: chat.session_key.clone(),
            spec: NoteSpec::default(),
            text: Some(super::note::framed(&words, self.settings().note_chars)?),
            carryover: None,
            revision: None,
            pickup: Pickup::AfterReset,
            successor: Some(chat.session.clone()),
            titled: true,
            prepared_at: carried.created_at(),
        };
        self.profile.store().write(|db| note.save(db))?;
        Ok(Some(note))
    }

    /// `/new` has replaced `previous` with the chat's session.
    pub(super) fn handle_reset(&self, chat: &Chat, previous: &str) -> Result<()> {
        let notes = self.profile.store().read(PendingNote::all)?;
        for unused in notes
            .iter()
            .filter(|note| note.text.is_some() && note.successor.as_deref() == Some(previous))
        {
            self.erase(&unused.session)?;
        }
        let known = notes.iter().find(|note| note.session == previous);
        let follows = match known {
            Some(note) => note.is_waiting() && note.pickup != Pickup::Held,
            None => self.adopt(chat, previous)?,
        };
        if follows && previous != chat.session {
            self.bind(chat, previous, &chat.session)?;
            // The title is written in the background, so that the first turn does not wait for it.
            self.profile.catch_up_notify().notify();
        }
        Ok(())
    }

    /// Takes over a note that the agent prepared through Session Relay.
    fn adopt(&self, chat: &Chat, previous: &str) -> Result<bool> {
        let Some(theirs) =
            session_relay::prepared_in(self.profile.home(), previous).filter(is_unexpired)
        else {
            return Ok(false);
        };
        let Some(session) = self.history().session(previous)? else { return Ok(false) };
        let options = NoteOptions { summary: Some(theirs.text), no_model: true, goal: None };
        self.prepare(chat, &session, &options, Pickup::AfterReset).map(|_| true)
    }

    /// Gives a prepared note to a chat that the caller has created, and returns that chat's title.
    pub fn link(&self, chat: &Chat, session: &Session, successor: &str) -> Result<Option<String>> {
        ensure!(chat.scope.is_owner(), "Only the owner can link chats.");
        ensure!(
            successor != session.id && !successor.is_empty(),
            "Name the new chat's session, which must be another one."
        );
        self.bind(chat, &session.id, successor)?
            .context("That chat has no prepared note. Run `clew handoff preview` for it first.")?;
        self.title_successors()?;
        Ok(self.profile.history().session(successor)?.and_then(|new| new.masked_title()))
    }

    /// Assigns a waiting note to its new chat. The old chat is marked and linked in the same
    /// transaction, so only one new chat can get the note.
    fn bind(&self, chat: &Chat, session: &str, successor: &str) -> Result<Option<PendingNote>> {
        if let Some(Err(error)) = self.waiting(session)?.map(|note| self.refresh(&note)) {
            tracing::warn!("the note of {session} goes out as it was prepared: {error:#}");
        }
        if self.profile.history().is_excluded(session)? && self.waiting(session)?.is_some() {
            Exclusions::set(&self.profile, &[successor.to_owned()], true)?;
        }
        let bound = self.profile.store().write(|db| {
            let Some(note) = PendingNote::waiting_in(db, session)? else { return Ok(None) };
            let note = PendingNote { successor: Some(successor.to_owned()), ..note };
            note.save(db)?;
            store::mark(db, session, true)?;
            self.profile.chain().link(db, session, successor).map(|()| Some(note))
        })?;
        if let Some(note) = &bound {
            let old =
                Chat { session: session.to_owned(), scope: note.scope.clone(), ..chat.clone() };
            self.profile.announce(old, Event::Relayed);
        }
        Ok(bound)
    }

    /// Records that the model has seen the note, so that no later turn repeats it.
    pub(super) fn mark_delivered(&self, chat: &Chat, from: &str) -> Result<()> {
        guard(&self.watched).reset_baseline(chat);
        self.profile.store().write(|db| store::deliver(db, from))
    }

    pub(super) fn erase(&self, session: &str) -> Result<()> {
        self.profile.store().write(|db| store::erase(db, session))
    }

    /// Titles every new chat that Hermes has stored by now.
    pub(super) fn title_successors(&self) -> Result<()> {
        for note in self.profile.store().read(PendingNote::all)?.iter().filter(|note| !note.titled)
        {
            let Some(successor) = &note.successor else { continue };
            let Some(new) = self.profile.history().session(successor)? else { continue };
            let old = self.profile.history().session(&note.session)?;
            if old.map_or(Ok(true), |old| self.title_successor(&old, &new))? {
                self.profile.store().write(|db| store::set_titled(db, &note.session))?;
            }
        }
        Ok(())
    }

    /// False if the title changed meanwhile, so that the next catch-up tries again.
    fn title_successor(&self, old: &Session, new: &Session) -> Result<bool> {
        let ledger = self.profile.ledger();
        let (Some(title), Some(source)) = (&old.title, ledger.provenance(old)?) else {
            return Ok(true);
        };
        let is_ours = ledger
            .history(&new.id)?
            .iter()
            .any(|change| change.has_reason(Reason::Relay) && change.title == new.title);
        if is_ours || ledger.provenance(new)? == Some(Provenance::User) {
            return Ok(true);
        }
        let relayed = !self.profile.chain().earlier(&old.id)?.is_empty();
        let chat = self.history().conversation(&old.id)?.unwrap_or_default();
        let is_said = |word: &str| {
            let word = word.to_lowercase();
            chat.turns.iter().any(|turn| turn.request.to_lowercase().contains(&word))
        };
        for title in
            title::successors(&cut::one_line(title), relayed, is_said).take(MAX_TITLE_TRIES)
        {
            match ledger.retitle(new, Some(&title), source, Reason::Relay)? {
                SwapOutcome::Taken => {}
                outcome => return Ok(outcome == SwapOutcome::Written),
            }
        }
        Ok(true)
    }
}

/// Whether the note's messenger chat has moved to a session other than the one it is bound to.
fn is_abandoned(note: &PendingNote, turn: &TurnContext) -> bool {
    let elsewhere =
        note.successor.as_ref().is_some_and(|successor| *successor != turn.chat.session);
    elsewhere && note.text.is_some() && note.route.is_some() && note.route == turn.chat.session_key
}

/// The TUI and the desktop app share a backend, which does not always say which of them it serves.
fn same_surface(one: &str, other: &str) -> bool {
    let surface = |platform| match platform {
        "cli" | "oneshot" => "terminal",
        "acp" => "editor",
        _ => "app",
    };
    surface(one) == surface(other)
}

fn is_unexpired(note: &session_relay::Note) -> bool {
    Timestamp::now().duration_since(note.created_at()) < NOTE_TTL
}
