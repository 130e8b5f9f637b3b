mod commands;
mod evidence;
mod faults;
mod following;
mod ownership;
mod replies;

use clew_conversation::Session;
use clew_hermes_files::state::fixture::{Fixture, Layout};
use clew_runtime::fixtures::Scratch;
use serde_json::json;

use super::*;

const CHAT: &str = "chat";
const KEEP: &str = r#"{"action": "keep", "title": ""}"#;
const APPROVE: &str = r#"{"action": "approve", "title": ""}"#;

const BACKUP: [&str; 4] = [
    "restore last night's database backup",
    "the backup restore fails on the orders table",
    "restore the orders table from an older backup",
    "check that the restored database matches the backup",
];
const BREAD: [&str; 4] = [
    "my sourdough bread is dense",
    "how long should sourdough bread rise?",
    "which flour suits a sourdough starter?",
    "can sourdough bread rise in the fridge?",
];

fn rename(title: &str) -> String {
    json!({"action": "rename", "title": title}).to_string()
}

/// A scratch profile whose chats are driven as the hooks would, with the cool-down off.
struct World {
    scratch: Scratch,
    db: Fixture,
    titles: Titles,
}

impl World {
    fn new(layout: Layout) -> Self {
        let scratch = Scratch::new();
        scratch.set("titles.min_interval_minutes", 0);
        let db = Fixture::create(scratch.profile.home().state_db(), layout).unwrap();
        let titles = Titles::new(scratch.profile.clone());
        Self { scratch, db, titles }
    }

    /// A chat of four turns about a backup, which the model has titled. No call is due.
    fn titled(layout: Layout) -> Self {
        let world = Self::new(layout);
        world.store(CHAT, &BACKUP);
        world.rename_to("Backup restore");
        world
    }

    fn set(&self, key: &str, value: impl serde::Serialize) {
        self.scratch.set(&format!("titles.{key}"), value);
    }

    fn model_says(&self, reply: impl Into<String>) {
        self.scratch.host.reply(reply);
    }

    /// Turns that no hook tells of.
    fn store(&self, session: &str, requests: &[&str]) {
        requests.iter().for_each(|request| self.db.add_turn(session, request, "Done.").unwrap());
    }

    /// Sets the chat's title as Hermes would.
    fn set_title(&self, title: &str, source: &str) {
        self.db.set_title(CHAT, Some(title), Some(source)).unwrap();
    }

    /// Runs `rename-now`, with a model that proposes this title.
    fn rename_to(&self, title: &str) -> Retitled {
        self.model_says(rename(title));
        self.titles.rename_now(CHAT, false).unwrap()
    }

    /// Turns, during which the model gives this reply.
    fn play(&self, reply: impl Into<String>, requests: &[&str]) {
        self.model_says(reply);
        self.say(requests);
    }

    /// Checks the chat's title, and the number of model calls so far.
    #[track_caller]
    fn expect(&self, title: &str, calls: usize) {
        assert_eq!((self.title().as_str(), self.calls()), (title, calls));
    }

    fn tell(&self, session: &str, event: &Event) {
        self.titles.observe(&Chat::local(session), event).unwrap();
    }

    /// A turn, without the work that it queues.
    fn answer(&self, session: &str, request: &str) {
        self.store(session, &[request]);
        self.tell(session, &Event::TurnAnswered);
        self.tell(session, &Event::TurnEnded { completed: true, reply: None });
    }

    fn say(&self, requests: &[&str]) {
        for request in requests {
            self.answer(CHAT, request);
            self.work();
        }
    }

    fn work(&self) {
        self.scratch.run_tasks(&self.titles).into_iter().for_each(Result::unwrap);
    }

    fn session(&self, id: &str) -> Session {
        self.db.state().session(id).unwrap().unwrap()
    }

    fn title(&self) -> String {
        self.session(CHAT).title.unwrap_or_default()
    }

    fn calls(&self) -> usize {
        self.scratch.host.requests().len()
    }

    /// The instructions and the input of the last model call.
    fn prompt(&self) -> (String, String) {
        let messages = self.scratch.host.requests().pop().unwrap().messages;
        (messages[0].content.clone(), messages[1].content.clone())
    }
}
