mod carrying;
mod carryover;
mod notes;
mod tasks;
mod watching;

use clew_conversation::{Origin, Session};
use clew_hermes_files::state::fixture::{Fixture, Layout, Row};
use clew_runtime::fixtures::Scratch;

use super::*;
use crate::testing::{assert_has, seeded};

const SUMMARY: &str =
    "Task: move DNS\nState: in progress\nDone: zone exported\nNext: lower the TTL";

struct World {
    scratch: Scratch,
    db: Fixture,
    handoff: Handoff,
}

impl World {
    fn new(layout: Layout) -> Self {
        let scratch = Scratch::new();
        let db = Fixture::create(scratch.profile.home().state_db(), layout).unwrap();
        Self { handoff: Handoff::new(scratch.profile.clone()), scratch, db }
    }

    /// With a CLI chat called `old`.
    fn with_chat() -> Self {
        let world = Self::new(Layout::V19);
        world.say("old", "move the DNS zone to the new registrar", "The zone is exported.");
        world
    }

    fn restart(&mut self) {
        self.handoff = Handoff::new(self.scratch.another_engine());
    }

    fn say(&self, session: &str, request: &str, reply: &str) {
        self.db.add_turn(session, request, reply).unwrap();
    }

    fn session(&self, id: &str) -> Session {
        self.db.state().session(id).unwrap().unwrap()
    }

    fn note(&self, session: &str) -> String {
        self.draft(session, &NoteOptions::without_model()).note
    }

    fn draft(&self, session: &str, options: &NoteOptions) -> Draft {
        self.handoff.draft(&self.session(session), options).unwrap()
    }

    /// Relays the CLI chat `old`.
    fn relay_with(&self, options: &NoteOptions) -> Relay {
        self.handoff.relay(&Chat::local("old"), &self.session("old"), options).unwrap()
    }

    fn preview(&self, options: &NoteOptions) -> Draft {
        self.handoff.preview(&Chat::local("old"), &self.session("old"), options).unwrap()
    }

    /// Stores a session of a user's direct messages, and returns them as the caller.
    fn messenger(&self, user: &str, session: &str) -> Chat {
        let (id, route) = (Some(user.to_owned()), Some(format!("telegram:{user}")));
        let stored = Session {
            user_id: id.clone(),
            chat_id: id,
            chat_type: Some("dm".into()),
            session_key: route.clone(),
            ..Session::new(session, "telegram")
        };
        self.db.add_session(&stored).unwrap();
        let scope = self.scratch.profile.scope_of(&stored).unwrap();
        Chat { origin: stored.origin(), scope, session_key: route, ..Chat::local(session) }
    }

    fn relay(&self, chat: &Chat) -> Relay {
        let session = self.session(&chat.session);
        self.handoff.relay(chat, &session, &NoteOptions::without_model()).unwrap()
    }

    fn reset(&self, previous: &str, chat: &Chat) {
        let event = Event::SessionReset { previous: Some(previous.into()) };
        self.handoff.observe(chat, &event).unwrap();
    }

    fn advise(&self, chat: &Chat, is_first: bool, in_context: &[String]) -> Option<Advice> {
        self.handoff
            .advise(&TurnStart { chat, text: "go on", is_first, in_context, budget: 8_000 })
            .unwrap()
    }

    /// A turn that reaches the model. Returns what it carried.
    fn turn(&self, chat: &Chat) -> Option<String> {
        let stored = self.db.state().conversation(&chat.session).unwrap();
        let advice = self.advise(chat, stored.is_none_or(|stored| stored.messages.is_empty()), &[]);
        let request =
            Row::user("go on").injected(advice.as_ref().map_or("", |advice| &advice.text));
        self.db.append(&chat.session, [request, Row::assistant("Going on.")]).unwrap();
        let advice = advice?;
        self.handoff.delivered(chat, &advice.receipt).unwrap();
        Some(advice.text)
    }

    /// Relays a CLI chat, and returns the note that the new chat got.
    fn hand_over(&self, old: &str, new: &str) -> String {
        self.relay(&Chat::local(old));
        self.next_chat(old, new).unwrap()
    }

    /// `/new` in the CLI, and a first turn. Returns what that carried.
    fn next_chat(&self, old: &str, new: &str) -> Option<String> {
        self.reset(old, &Chat::local(new));
        self.turn(&Chat::local(new))
    }

    fn sql(&self, statement: &str) {
        self.scratch.profile.store().write(|db| Ok(db.execute_batch(statement)?)).unwrap();
    }
}

fn in_tui(session: &str) -> Chat {
    Chat { origin: Origin::new("tui"), ..Chat::local(session) }
}

/// The text of a note under one heading.
fn under<'a>(note: &'a str, heading: &str) -> &'a str {
    note.split("\n## ").find(|section| section.starts_with(heading)).unwrap_or_default()
}
