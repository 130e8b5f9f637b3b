//! A chat that was found, of which only the messages to be shown are read.

use std::collections::BTreeMap;
use std::sync::Mutex;

use anyhow::Result;
use clew_conversation::{Conversation, Message, Session};
use clew_history::History;
use clew_retrieval::{GroupId, Snapshot};
use clew_runtime::guard;

use super::access::Access;
use super::contents::Contents;
use super::documents::{self, Flags};
use super::turns;

pub struct Pages<'a> {
    history: &'a History,
    pub session: Session,
    pub contents: Contents,
    /// The messages read so far, by their place.
    read: Mutex<BTreeMap<usize, Message>>,
}

impl<'a> Pages<'a> {
    /// `None` if the chat is gone, or not the caller's to see.
    pub fn open(access: &'a Access, snapshot: &Snapshot, chat: GroupId) -> Result<Option<Self>> {
        let Some(session) = access.visible(snapshot.group_name(chat))? else { return Ok(None) };
        let history = &access.history;
        Ok(match stored_contents(history, snapshot, chat)? {
            Some(contents) => Some(Self { history, session, contents, read: Mutex::default() }),
            None => history.conversation(&session.id)?.map(|whole| Self::of_whole(access, &whole)),
        })
    }

    fn of_whole(access: &'a Access, conversation: &Conversation) -> Self {
        let messages = turns::readable(conversation).map(|(_, message)| message.clone());
        let (read, contents) = (
            Mutex::new(messages.enumerate().collect()),
            Contents::of(conversation, access.profile),
        );
        Self { history: &access.history, session: conversation.session.clone(), contents, read }
    }

    /// The messages at these places, less any that Hermes has deleted just now.
    pub fn read(&self, places: &[usize]) -> Result<Vec<(usize, Message)>> {
        let unread = places.iter().copied().filter(|place| !guard(&self.read).contains_key(place));
        let lines: Vec<_> =
            unread.filter_map(|place| Some((place, *self.contents.lines.get(place)?))).collect();
        let rows: Vec<_> = lines.iter().map(|(_, line)| line.row()).collect();
        let mut messages = self.history.messages(&self.session.id, &rows)?.into_iter();
        let mut read = guard(&self.read);
        for (place, line) in lines {
            let Some(skipped) = messages.as_slice().iter().position(|it| line.stands_for(it))
            else {
                continue;
            };
            read.extend(messages.nth(skipped).map(|message| (place, message)));
        }
        Ok(places.iter().filter_map(|place| Some((*place, read.get(place)?.clone()))).collect())
    }
}

/// The contents in the index, if it has them and the chat has not changed since.
fn stored_contents(
    history: &History,
    snapshot: &Snapshot,
    chat: GroupId,
) -> Result<Option<Contents>> {
    let Some(head) = snapshot.entries_of(chat).find(|entry| Flags::of(entry).is_head()) else {
        return Ok(None);
    };
    let stored = snapshot.payload(head.id)?;
    let indexed = documents::revision(&head).without_title();
    if stored.is_empty() || history.revision(head.group)? != Some(indexed) {
        return Ok(None);
    }
    let contents = serde_json::from_str(&stored);
    Ok(contents.inspect_err(|error| tracing::warn!("a chat is read in full: {error}")).ok())
}
