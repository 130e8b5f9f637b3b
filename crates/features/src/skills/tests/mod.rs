mod catalog;
mod chat;
mod clutter;
mod compact;
mod examples;
mod learning;
mod precedents;
mod routing;

use clew_runtime::fixtures::Scratch;
use serde_json::json;

use super::*;

const SKILLS: [(&str, &str, &str); 8] = [
    (
        "pdf-tools",
        "Merge, split and compress PDF files.",
        "Run qpdf on the documents. Check the page count.",
    ),
    ("plan", "Write an implementation plan before coding.", "List the steps and the risks."),
    (
        "calendar-sync",
        "Add, move and cancel calendar events and meetings.",
        "Use the CalDAV server.",
    ),
    (
        "credential-files",
        "Safely edit credential files such as .env without losing secrets.",
        "Back the file up first.",
    ),
    ("meme-maker", "Generate meme images from templates.", "Pick a template and add captions."),
    (
        "home-lights",
        "Control smart home lights and scenes.",
        "Pair bulbs through zigbee2mqtt, then set the brightness.",
    ),
    (
        "code-review",
        "Review a pull request for bugs and style.",
        "Read the diff and leave comments.",
    ),
    ("ui", "Design screens and components for apps.", "Start from the design tokens."),
];
const MERGE: &str = "merge these PDFs";

struct Fixture {
    scratch: Scratch,
    skills: Skills,
    chat: Chat,
    in_context: Vec<String>,
    turns: usize,
}

impl Fixture {
    fn by_words() -> Self {
        Self::of(Scratch::new())
    }

    fn by_meaning() -> Self {
        Self::of(Scratch::with_embedder(clew_retrieval::default_embedder().unwrap()))
    }

    fn of(scratch: Scratch) -> Self {
        let skills = Skills::new(Arc::clone(&scratch.profile));
        let fixture =
            Self { scratch, skills, chat: Chat::local("first"), in_context: Vec::new(), turns: 0 };
        SKILLS.iter().for_each(|(name, description, body)| fixture.write(name, description, body));
        fixture.reload();
        fixture
    }

    fn write(&self, name: &str, description: &str, body: &str) {
        let text = format!("---\nname: {name}\ndescription: {description}\n---\n{body}");
        self.scratch.write(format!("skills/{name}/SKILL.md"), text);
    }

    fn reload(&self) {
        assert!(self.skills.prepare(LOCAL, Duration::MAX).unwrap());
    }

    fn route(&self, text: &str) -> Route {
        self.skills.route(text, LOCAL, &self.chat.scope).unwrap()
    }

    fn names(&self, text: &str) -> Vec<String> {
        self.route(text).skills.into_iter().map(|skill| skill.name).collect()
    }

    fn first(&self, text: &str) -> String {
        self.names(text).into_iter().next().unwrap_or_default()
    }

    /// Starts a turn, and returns what the model gets.
    fn say(&mut self, text: &str) -> String {
        let is_first = self.turns == 0;
        let turn = TurnStart {
            chat: &self.chat,
            text,
            is_first,
            in_context: &self.in_context,
            budget: 1_500,
        };
        let advice = self.skills.advise(&turn).unwrap();
        self.turns += 1;
        let Some(advice) = advice else { return String::new() };
        self.skills.delivered(&self.chat, &advice.receipt).unwrap();
        self.in_context.push(advice.text.clone());
        advice.text
    }

    fn call(&self, name: &str, arguments: Value, result: &str, succeeded: bool) {
        let event =
            Event::ToolFinished { name: name.into(), arguments, result: result.into(), succeeded };
        self.skills.observe(&self.chat, &event).unwrap();
    }

    fn load(&self, skill: &str) {
        self.call("skill_view", json!({ "name": skill }), "", true);
    }

    fn reply(&self, reply: &str) {
        let event = Event::TurnEnded { completed: true, reply: Some(reply.into()) };
        self.skills.observe(&self.chat, &event).unwrap();
    }

    fn new_chat(&mut self) {
        self.chat.session.push('+');
        (self.in_context, self.turns) = (Vec::new(), 0);
    }
}
