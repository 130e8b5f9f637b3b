//! Gathers what a note is written from: a stored chat, and the note that it started with.

use anyhow::{Context, Result, bail};
use clew_conversation::{Conversation, Frame, Lineage, Session};

use super::note::{self, Outline, Recipe, Source};
use super::store::Pending;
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
        let revision = self.profile.state().revision(session)?;
        let Some(conversation) = self.profile.state().conversation(session)? else {
            return Ok(None);
        };
        let mut chain = self.profile.chain().earlier(session)?;
        if chain.is_empty() {
            chain.extend(self.compacted_parent(&conversation.session)?);
        }
        let earlier =
            match (self.received_note(&conversation)?, chain.first().filter(|_| depth > 0)) {
                (Some(note), _) => Outline::parse(note::sections_of(&note)),
                // A rewrite deleted the note, or compaction split the chat.
                (None, Some(previous)) => match self.source_within(previous, depth - 1)? {
                    Some(previous) => {
                        Outline::parse(&previous.outline(&Recipe::default()).fit(note::MAX_CHARS))
                    }
                    None => Outline::default(),
                },
                (None, None) => Outline::default(),
            };
        Ok(Some(Source { conversation, earlier, chain, revision }))
    }

    /// The note that a chat started with, or is still to get.
    fn received_note(&self, conversation: &Conversation) -> Result<Option<String>> {
        let mut injected = conversation.messages.iter().flat_map(|message| &message.injected);
        if let Some(note) = injected.rfind(|injection| injection.frame == Frame::Handoff) {
            return Ok(Some(note.body.clone()));
        }
        let notes = self.profile.store().read(Pending::all)?;
        let due = notes
            .into_iter()
            .find(|note| note.successor.as_ref() == Some(&conversation.session.id));
        Ok(due.and_then(|note| note.text))
    }

    fn compacted_parent(&self, session: &Session) -> Result<Option<String>> {
        let Some(parent) =
            session.parent.as_ref().filter(|_| session.lineage == Some(Lineage::Continuation))
        else {
            return Ok(None);
        };
        let parent = self.profile.state().session(parent)?;
        Ok(parent.filter(Session::ended_by_compaction).map(|parent| parent.id))
    }
}
