//! Gathers what a note is written from: a stored chat, and the note that it started with.

use anyhow::{Context, Result, bail};
use clew_conversation::{Conversation, Frame, Lineage, Session};

use super::note::{self, Carryover, NoteSpec, Source};
use super::store::{self, PendingNote};
use super::{Handoff, NO_MESSAGES};

/// How many chats back a lost note is rebuilt from.
const MAX_REBUILT: usize = 10;

impl Handoff {
    pub(super) fn source(&self, session: &str) -> Result<Source> {
        let source = self
            .source_within(session, MAX_REBUILT)?
            .with_context(|| format!("Session {session} no longer exists."))?;
        if source.conversation.messages.is_empty() && source.earlier.is_empty() {
            bail!(NO_MESSAGES);
        }
        Ok(source)
    }

    fn source_within(&self, session: &str, depth: usize) -> Result<Option<Source>> {
        let revision = self.history().revision(session)?;
        let Some(conversation) = self.history().conversation(session)? else {
            return Ok(None);
        };
        let mut chain = self.profile.chain().earlier(session)?;
        if chain.is_empty() {
            chain.extend(self.compacted_parent(&conversation.session)?);
        }
        let earlier = match (self.received(&conversation)?, chain.first().filter(|_| depth > 0)) {
            (Some(carryover), _) => carryover,
            // A rewrite deleted the note, or compaction split the chat.
            (None, Some(previous)) => self
                .source_within(previous, depth - 1)?
                .map(|source| source.outline(&NoteSpec::default()).fit(note::MAX_CHARS).carryover())
                .unwrap_or_default(),
            (None, None) => Carryover::default(),
        };
        let topics = self.profile.topics(&conversation);
        Ok(Some(Source { conversation, topics, earlier, chain, revision }))
    }

    /// The carryover of the note that a chat started with, or is still to get.
    fn received(&self, conversation: &Conversation) -> Result<Option<Carryover>> {
        let (store, session) = (self.profile.store(), &conversation.session.id);
        let notes = store.read(PendingNote::all)?;
        let due = notes.into_iter().find(|note| note.successor.as_ref() == Some(session));
        let (due_text, due_carryover) = due.map(|it| (it.text, it.carryover)).unwrap_or_default();
        let mut injected = conversation.messages.iter().flat_map(|message| &message.injected);
        let seen = injected.rfind(|it| it.frame == Frame::Handoff);
        let Some(text) = seen.map(|it| Frame::Handoff.wrap(&it.body)).or(due_text.clone()) else {
            return Ok(None);
        };
        let stored = match due_text.as_ref() == Some(&text) {
            true => due_carryover,
            false => store.read(|db| store::carryover(db, session, &text))?,
        };
        Ok(Some(stored.unwrap_or_else(|| note::import(&text))))
    }

    fn compacted_parent(&self, session: &Session) -> Result<Option<String>> {
        let Some(parent) =
            session.parent.as_ref().filter(|_| session.lineage == Some(Lineage::Continuation))
        else {
            return Ok(None);
        };
        let parent = self.history().session(parent)?;
        Ok(parent.filter(Session::ended_by_compaction).map(|parent| parent.id))
    }
}
