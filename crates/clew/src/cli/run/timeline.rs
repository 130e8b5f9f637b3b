//! `clew topics` and `clew timeline`.

use anyhow::Result;
use clew_conversation::Conversation;
use clew_conversation::topics::Topic;
use clew_runtime::ledger::{Provenance, TitleChange};
use jiff::Timestamp;
use serde::Serialize;

use super::{ChatLabel, Invocation, Response};

#[derive(Serialize)]
pub struct Topics {
    #[serde(flatten)]
    pub chat: ChatLabel,
    pub turns: usize,
    pub topics: Vec<DatedTopic>,
}

#[derive(Serialize)]
pub struct DatedTopic {
    #[serde(flatten)]
    pub topic: Topic,
    pub at: Timestamp,
}

#[derive(Serialize)]
pub struct Timeline {
    #[serde(flatten)]
    pub chat: ChatLabel,
    pub source: String,
    pub turns: usize,
    /// Oldest first.
    pub events: Vec<Event>,
}

#[derive(Serialize)]
pub struct Event {
    pub at: Timestamp,
    #[serde(flatten)]
    pub kind: EventKind,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum EventKind {
    EarlierChat(ChatLabel),
    Topic(Topic),
    Title { title: Option<String>, old_title: Option<String>, source: Provenance, reason: String },
    LaterChat(ChatLabel),
}

pub fn topics(invocation: &Invocation, name: Option<&str>) -> Result<Response> {
    let chat = invocation.conversation(name)?;
    let (turns, topics) = (chat.turns.len(), dated_topics(invocation, &chat).collect());
    Ok(Response::Topics(Topics { chat: ChatLabel::of(&chat.session), turns, topics }))
}

pub fn events(invocation: &Invocation, name: Option<&str>) -> Result<Response> {
    let (profile, chat) = (invocation.profile(), invocation.conversation(name)?);
    let session = &chat.session;
    let topic = |DatedTopic { topic, at }| Event { at, kind: EventKind::Topic(topic) };
    let title = |TitleChange { at, title, old_title, source, reason, .. }| Event {
        at,
        kind: EventKind::Title { title, old_title, source, reason },
    };
    let mut events =
        relays(invocation, &profile.chain().earlier(&session.id)?, EventKind::EarlierChat)?;
    events.extend(dated_topics(invocation, &chat).map(topic));
    events.extend(profile.ledger().changes(session)?.into_iter().map(title));
    events.extend(relays(invocation, &profile.chain().later(&session.id)?, EventKind::LaterChat)?);
    events.sort_by_key(|event| event.at);
    let (source, turns) = (session.source.clone(), chat.turns.len());
    Ok(Response::Timeline(Timeline { chat: ChatLabel::of(session), source, turns, events }))
}

fn dated_topics(invocation: &Invocation, chat: &Conversation) -> impl Iterator<Item = DatedTopic> {
    let topics = invocation.profile().topics(chat).into_iter();
    topics.map(|topic| DatedTopic { at: chat.turns[topic.first_turn - 1].at, topic })
}

/// The start of each of these chats that still exists and that the caller may see.
fn relays(
    invocation: &Invocation,
    ids: &[String],
    kind: fn(ChatLabel) -> EventKind,
) -> Result<Vec<Event>> {
    let sessions = ids.iter().filter_map(|id| invocation.visible_session(id).transpose());
    sessions
        .map(|found| found.map(|it| Event { at: it.started_at, kind: kind(ChatLabel::of(&it)) }))
        .collect()
}
