//! The feature as a whole, on a scratch profile with a scripted model.

mod calls;
mod conditions;
mod faults;
mod grounding;
mod learning;
mod life;
mod merging;
mod recall;
mod scope;
mod store;

use std::sync::{Arc, Mutex};

use clew_conversation::{Origin, Session};
use clew_hermes_files::state::fixture::{Fixture, Layout, Row};
use clew_runtime::fixtures::Scratch;
use clew_runtime::{Chat, Event, Feature, Next, TurnStart};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{Annotation, Draft, Guidelines, Selection, Standing};

struct World {
    scratch: Scratch,
    history: Fixture,
    guidelines: Guidelines,
    /// What the model finds in a stretch, and how it judges each neighbour.
    script: Arc<Mutex<(Value, &'static str)>>,
}

fn owner() -> Chat {
    Chat::local("now")
}

fn lesson(content: &str, turn: usize, quote: &str) -> Value {
    json!({"content": content, "evidence": [{"turn": turn, "quote": quote}]})
}

impl World {
    fn new() -> Self {
        Self::of(Scratch::new())
    }

    fn with_model() -> Self {
        Self::of(Scratch::with_embedder(clew_retrieval::default_embedder().unwrap()))
    }

    fn of(scratch: Scratch) -> Self {
        let history = Fixture::create(scratch.profile.home().state_db(), Layout::V19).unwrap();
        let guidelines = Guidelines::new(scratch.profile.clone());
        let script = Arc::new(Mutex::new((json!({"guidelines": []}), "different")));
        let world = Self { scratch, history, guidelines, script };
        world.follow_script();
        world
    }

    fn follow_script(&self) {
        let script = self.script.clone();
        self.scratch.host.answer_with(move |request| {
            let (findings, relation) = &*script.lock().unwrap();
            let verdicts: Vec<_> =
                (1..=6).map(|number| json!({"number": number, "relation": relation})).collect();
            let compares = request.messages[1].content.starts_with("<new>");
            Ok(if compares { json!({"verdicts": verdicts}) } else { findings.clone() }.to_string())
        });
    }

    fn restart(&mut self) {
        self.guidelines = Guidelines::new(self.scratch.another_engine());
    }

    fn model_finds(&self, lessons: &[Value]) {
        self.script.lock().unwrap().0 = json!({"guidelines": lessons});
    }

    fn model_judges(&self, relation: &'static str) {
        self.script.lock().unwrap().1 = relation;
    }

    fn append(&self, session: &str, rows: impl IntoIterator<Item = Row>) {
        // Times are stored in milliseconds, and the tests depend on their order.
        std::thread::sleep(std::time::Duration::from_millis(2));
        self.history.append(session, rows.into_iter().map(|row| row.at(Timestamp::now()))).unwrap();
    }

    /// Adds turns that the agent answers with "Done."
    fn say(&self, session: &str, requests: &[&str]) {
        let turn = |request: &&str| [Row::user(*request), Row::assistant("Done.")];
        self.append(session, requests.iter().flat_map(turn));
    }

    fn close(&self, session: &str) {
        self.tell(session, &Event::SessionClosed { reason: None });
        self.work();
    }

    fn tell(&self, session: &str, event: &Event) {
        self.guidelines.observe(&Chat::local(session), event).unwrap();
    }

    /// Learns from all of history. Returns the estimated number of model calls.
    fn mine(&self) -> usize {
        let estimate = self.guidelines.plan_learning(&owner(), &Selection::default()).unwrap();
        self.guidelines.start_learning(&estimate).unwrap();
        self.work();
        estimate.calls
    }

    fn work(&self) {
        while self.guidelines.catch_up().unwrap() == Next::Now {}
        self.scratch.run_tasks(&self.guidelines).into_iter().for_each(Result::unwrap);
    }

    /// A whole chat in which the user says this, and the model makes that lesson of it.
    fn teach(&self, session: &str, said: &str, content: &str) {
        self.model_finds(&[lesson(content, 2, said)]);
        self.say(session, &["Set up the project.", said]);
        self.close(session);
    }

    /// A chat on a messenger, with its session in the history.
    fn visitor(&self, platform: &str, user: &str, group: Option<&str>) -> Chat {
        let origin = Origin {
            platform: platform.into(),
            user_id: Some(user.into()),
            chat_id: Some(group.unwrap_or(user).into()),
            chat_type: Some(if group.is_some() { "group" } else { "dm" }.into()),
        };
        let id = format!("{platform}-{user}-{}", group.unwrap_or_default());
        let Origin { user_id, chat_id, chat_type, .. } = origin.clone();
        let session = Session { user_id, chat_id, chat_type, ..Session::new(&id, platform) };
        self.history.add_session(&session).unwrap();
        Chat { scope: self.scratch.profile.owners().scope_of(&origin), origin, ..Chat::local(id) }
    }

    fn file(&self, stem: &str, trigger: &str, content: &str) -> std::path::PathBuf {
        self.file_with(stem, &format!("trigger: {trigger}"), content)
    }

    fn file_with(&self, stem: &str, header: &str, content: &str) -> std::path::PathBuf {
        let text = format!("---\ntype: guideline\n{header}\n---\n\n{content}\n");
        self.scratch.write(format!("evolve/entities/guideline/{stem}.md"), text)
    }

    fn add(&self, chat: &Chat, content: &str) -> String {
        let draft = Draft { content: content.into(), ..Draft::default() };
        self.guidelines.add(chat, &draft).unwrap().1.id
    }

    fn save(&self, chat: &Chat, content: &str) -> anyhow::Result<Value> {
        self.guidelines.call_tool(chat, "evolve_save_guideline", &json!({"content": content}))
    }

    fn advice(&self, chat: &Chat, text: &str, in_context: &[String]) -> String {
        let turn =
            TurnStart { chat, text, is_first: in_context.is_empty(), in_context, budget: 1500 };
        let Some(advice) = self.guidelines.advise(&turn).unwrap() else { return String::new() };
        self.guidelines.delivered(chat, &advice.receipt).unwrap();
        advice.text
    }

    fn recalled(&self, chat: &Chat, text: &str) -> Vec<String> {
        self.guidelines.recall(chat, text, None).unwrap().into_iter().map(|it| it.content).collect()
    }

    fn listed(&self, standing: Standing) -> Vec<String> {
        let catalogue = self.guidelines.list(&owner(), &[standing]).unwrap();
        let mut contents: Vec<_> = catalogue.guidelines.into_iter().map(|it| it.content).collect();
        contents.sort();
        contents
    }

    /// The stems of the guideline files.
    fn files(&self) -> Vec<String> {
        let files = self.guidelines.files().list().files;
        let mut stems: Vec<_> = files.iter().map(|(path, _)| path.stem().to_owned()).collect();
        stems.sort();
        stems
    }

    fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.scratch.profile.home().root().join(path)).unwrap_or_default()
    }

    fn calls(&self) -> usize {
        self.scratch.host.requests().len()
    }

    fn inputs(&self) -> Vec<String> {
        self.scratch.host.requests().iter().map(|it| it.messages[1].content.clone()).collect()
    }

    fn annotation(&self, id: &str) -> Annotation {
        let guideline = self.guidelines.show(&owner(), id).unwrap().guideline;
        self.guidelines.annotate([&guideline]).unwrap().into_values().next().unwrap()
    }

    fn support(&self, id: &str) -> u32 {
        self.guidelines.show(&owner(), id).unwrap().guideline.support
    }
}
