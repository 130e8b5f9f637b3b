//! `clew timeline`: a chat's topics, titles and relays, in the order of time.

use anyhow::Result;
use clew_conversation::topics::Topic;
use clew_conversation::{Conversation, Session};
use clew_runtime::ledger::{Provenance, TitleChange};
use clew_text::{cut, dates};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::json;

use super::titles::shown;
use super::{Invocation, Output, style};

#[derive(Serialize)]
struct Event {
    at: Timestamp,
    #[serde(flatten)]
    what: What,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum What {
    EarlierChat(Named),
    Topic(Topic),
    Title { title: Option<String>, old_title: Option<String>, source: Provenance, reason: String },
    LaterChat(Named),
}

#[derive(Serialize)]
struct Named {
    session_id: String,
    title: Option<String>,
}

pub fn run(invocation: &Invocation, name: Option<&str>) -> Result<Output> {
    let (profile, chat) = (invocation.profile(), invocation.conversation(name)?);
    let (events, now) = (events(invocation, &chat)?, profile.now());
    let (Named { session_id, title }, turns) = (Named::of(&chat.session), chat.turns.len());

    let heading = format!("{}, {}", style::bold(shown(&title)), style::count(turns, "turn"));
    let line = |Event { at, what }: &Event| {
        let when = style::dim(format!("({})", dates::relative(*at, &now)));
        format!("{} {when}", cut::one_line(&what.describe()))
    };
    let lines: Vec<_> = [heading].into_iter().chain(events.iter().map(line)).collect();
    let source = &chat.session.source;
    let json = json!({
        "session_id": session_id, "title": title, "source": source, "turns": turns, "events": events,
    });
    Ok(Output::new(json, lines.join("\n")))
}

fn events(invocation: &Invocation, chat: &Conversation) -> Result<Vec<Event>> {
    let (profile, session) = (invocation.profile(), &chat.session);
    let topic =
        |topic: Topic| Event { at: chat.turns[topic.first_turn - 1].at, what: What::Topic(topic) };
    let title = |TitleChange { at, title, old_title, source, reason, .. }| Event {
        at,
        what: What::Title { title, old_title, source, reason },
    };
    let mut events = relays(invocation, &profile.chain().earlier(&session.id)?, What::EarlierChat)?;
    events.extend(profile.topics(chat).into_iter().map(topic));
    events.extend(profile.ledger().changes(session)?.into_iter().map(title));
    events.extend(relays(invocation, &profile.chain().later(&session.id)?, What::LaterChat)?);
    events.sort_by_key(|event| event.at);
    Ok(events)
}

/// The starts of those chats that still exist and that the caller may see.
fn relays(invocation: &Invocation, ids: &[String], what: fn(Named) -> What) -> Result<Vec<Event>> {
    let (profile, mut events) = (invocation.profile(), Vec::new());
    for id in ids {
        if let Some(session) = profile.state().session(id)?
            && invocation.chat.scope.may_see(&profile.scope_of(&session)?)
        {
            events.push(Event { at: session.started_at, what: what(Named::of(&session)) });
        }
    }
    Ok(events)
}

impl Named {
    fn of(session: &Session) -> Self {
        Self { session_id: session.id.clone(), title: session.masked_title() }
    }
}

impl What {
    fn describe(&self) -> String {
        match self {
            Self::EarlierChat(it) => {
                format!("Relayed from {}, {}", shown(&it.title), it.session_id)
            }
            Self::Topic(Topic { first_turn, label, .. }) => {
                format!("Topic from turn {first_turn}: {label}")
            }
            Self::Title { title, reason, .. } => format!("Title: {}; {reason}", shown(title)),
            Self::LaterChat(it) => format!("Relayed to {}, {}", shown(&it.title), it.session_id),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use clew_hermes_files::state::fixture::{Fixture, Layout};
    use clew_runtime::Caller;
    use clew_runtime::fixtures::Scratch;

    use super::*;
    use crate::cli::chat::{query, reply};
    use crate::engine::Engine;

    /// A guest's chat, between the owner's `first` and `last`, with a deleted one in the chain.
    fn relayed_chats(scratch: &Scratch) -> (Arc<Engine>, Caller) {
        let profile = &scratch.profile;
        let db = Fixture::create(profile.home().state_db(), Layout::V22).unwrap();
        let (user_id, chat_type) = (Some("7".to_owned()), Some("dm".to_owned()));
        let guests = Session {
            user_id: user_id.clone(),
            chat_type: chat_type.clone(),
            ..Session::new("middle", "telegram")
        };
        db.add_turn("first", "plan the backup", "Done.").unwrap();
        db.set_title("first", Some("Key sk-ant-api03-Zq8vT2mN4xK7pL9wR3yB6cD1fG5hJ0aS"), None)
            .unwrap();
        db.add_session(&guests).unwrap();
        db.add_turn("middle", "restore the database backup", "Done.").unwrap();
        db.add_turn("last", "go on", "Done.").unwrap();
        for (previous, next) in [("first", "deleted"), ("deleted", "middle"), ("middle", "last")] {
            profile.store().write(|change| profile.chain().link(change, previous, next)).unwrap();
        }
        profile.ledger().write(&guests, Some("Backups"), Provenance::Llm, "first title").unwrap();
        let (session, platform) = (Some(guests.id), Some(guests.source));
        (
            Engine::new(profile.clone()),
            Caller { session, platform, user_id, chat_type, ..Caller::default() },
        )
    }

    #[test]
    fn topics_titles_and_relays_come_in_the_order_of_time_without_secrets() {
        let scratch = Scratch::new();
        let (engine, _) = relayed_chats(&scratch);

        let timeline = query(&engine, &["timeline".into(), "Backups".into()]).unwrap();

        let events = timeline["events"].as_array().unwrap();
        let kinds: Vec<_> = events.iter().map(|event| &event["kind"]).collect();
        assert_eq!(kinds, ["earlier_chat", "topic", "later_chat", "title"]);
        assert_eq!(events[0]["session_id"], "first");
        assert_eq!(events[0]["title"], format!("Key {}", clew_text::secrets::MASK));
        assert_eq!(events[1]["first_turn"], 1);
        assert_eq!(events[3]["title"], "Backups");
    }

    #[test]
    fn a_guest_learns_nothing_of_other_peoples_chats_in_the_chain() {
        let scratch = Scratch::new();
        let (engine, guest) = relayed_chats(&scratch);

        let own = reply(&engine, &guest, "clew", "timeline");

        assert!(own.contains("Title: Backups") && !own.contains("Relayed"), "{own}");
        assert!(reply(&engine, &guest, "clew", "timeline first").starts_with("No chat is called"));
    }
}
