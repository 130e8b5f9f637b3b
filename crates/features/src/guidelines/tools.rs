//! The agent's two tools, under Evolve's names.

use anyhow::{Context, Result, bail, ensure};
use clew_conversation::Conversation;
use clew_history::ProfileExt;
use clew_runtime::{Chat, Tool};
use clew_text::{cut, inert, secrets};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::draft::{Draft, MAX_FIELD_CHARS};
use super::learn::grounding::LessonChecker;
use super::learn::speech;
use super::literal::statements;
use super::manage::Outcome;
use super::store::{Author, Evidence, EvidenceKind, Offer, Record, Standing};
use super::wording::Wording;
use super::{Guidelines, NAME, Recalled};

const GET: &str = "evolve_get_guidelines";
const SAVE: &str = "evolve_save_guideline";
const TOOLSET: &str = "evolve";
/// A sentence of the user's that has this share of a lesson's words is its evidence.
const SAID_SHARE: f32 = 0.5;

pub fn declare(offered: bool) -> Vec<Tool> {
    let text = |description: &str| json!({"type": "string", "description": description});
    let tool = |name, description: &str, required: &str, properties: Value| Tool {
        name,
        toolset: TOOLSET,
        description: description.to_owned(),
        parameters: json!({"type": "object", "properties": properties, "required": [required]}),
        replaces_builtin: false,
        offered,
    };
    vec![
        tool(
            GET,
            "Look up guidelines from earlier chats for a task. Those for the user's message are given to you already.",
            "task",
            json!({"task": text("What you are about to do.")}),
        ),
        tool(
            SAVE,
            "Save a lasting guideline for later chats: a rule from the user, or a fix that you saw work.",
            "content",
            json!({
                "content": text("What to do, in a sentence or two."),
                "trigger": text("The kind of task in which it applies."),
                "rationale": text("Why."),
            }),
        ),
    ]
}

impl Recalled {
    /// As a tool gives them.
    pub fn for_agent(recalled: &[Self]) -> Value {
        let shown = |text: &str| inert::for_prompt(&cut::clip(text, MAX_FIELD_CHARS)).into_owned();
        let guidelines = recalled.iter().map(
            |it| json!({"id": it.id, "content": shown(&it.content), "trigger": shown(&it.trigger)}),
        );
        json!({"guidelines": guidelines.collect::<Vec<_>>(), "count": recalled.len()})
    }
}

impl Guidelines {
    pub(super) fn run_tool(&self, chat: &Chat, name: &str, arguments: &Value) -> Result<Value> {
        ensure!(self.settings().expose_tools, "the guideline tools are switched off");
        let argument = |name: &str| arguments[name].as_str().unwrap_or_default().to_owned();
        match name {
            GET => self.look_up(chat, &argument("task")),
            SAVE => {
                let (content, trigger) = (argument("content"), argument("trigger"));
                let rationale = argument("rationale");
                self.save(chat, &Draft { content, trigger, rationale }.cleaned()?)
            }
            _ => bail!("{NAME} has no tool called {name}"),
        }
    }

    fn look_up(&self, chat: &Chat, task: &str) -> Result<Value> {
        ensure!(!task.trim().is_empty(), "`task` is missing; describe the task in a few words");
        let recalled = self.recall_asked(chat, &secrets::mask(task))?;
        let result = Recalled::for_agent(&recalled);
        if !recalled.is_empty() {
            self.record_recall(
                chat,
                &recalled.into_iter().map(|it| it.path).collect::<Vec<_>>(),
                false,
            )?;
        }
        Ok(result)
    }

    fn save(&self, chat: &Chat, draft: &Draft) -> Result<Value> {
        ensure!(chat.is_foreground(), "subagents, cron jobs and reviews cannot save guidelines");
        ensure!(
            !self.profile.history().is_excluded(&chat.session)?,
            "this chat is kept out of Clew. The user can save the guideline with `/clew guidelines add`"
        );
        let unchecked = "the guideline cannot be checked against this chat; try again";
        let conversation = self.conversation(&chat.session).context(unchecked)?.unwrap_or_default();
        let turns: Vec<_> = conversation.turns.iter().collect();
        let (evidence, said_at) = source(&conversation, draft);
        let checker = LessonChecker::new(&conversation, &turns);
        if let Err(flaw) = checker.screen(draft).and_then(|()| checker.lasts(evidence.as_ref())) {
            bail!(
                "the guideline was not saved: {flaw}. The user can save it with `/clew guidelines add`"
            );
        }
        self.prepare()?;
        self.known.refresh_quickly(&self.profile)?;
        if self.known.for_chat(&self.profile, chat)?.saying(&draft.content)?.is_some() {
            let note = "Your memory or a skill says this already.";
            return Ok(json!({"saved": false, "note": note}));
        }

        let (audience, evidence) = (&self.audience(chat), evidence.as_slice());
        let fields = &self.limits(&conversation, draft, evidence, None)?;
        let offer = Offer { draft, fields, audience, author: Author::Agent, evidence, said_at };
        let (outcome, Record { path, standing, .. }) = self.accept(&offer)?;
        let status = standing.as_str();
        let note = match (outcome, standing) {
            (Outcome::Refused, _) => bail!("the guideline was not saved: it was {status} since"),
            (_, Standing::Pending) => "It takes effect once the owner approves it.",
            (Outcome::Merged, _) => "It was known already.",
            _ => "It will be recalled in later chats.",
        };
        Ok(json!({"saved": true, "id": path.stem(), "path": path, "status": status, "note": note}))
    }
}

/// The user's sentence behind a lesson and its time. Without one the lesson is the agent's, and may
/// be as old as the chat.
fn source(conversation: &Conversation, draft: &Draft) -> (Option<Evidence>, Timestamp) {
    let (session, lesson) = (&conversation.session.id, Wording::of(&draft.content));
    for turn in conversation.turns.iter().rev() {
        let says_it = |sentence: &&str| {
            let said = Wording::of(sentence);
            lesson.share_in(&said) >= SAID_SHARE && !lesson.reverses(&said)
        };
        if let Some(sentence) = statements(&speech::own_words(turn)).find(says_it) {
            return (Some(Evidence::new(EvidenceKind::Said, session, turn, sentence)), turn.at);
        }
    }
    let saved = |turn| Evidence::new(EvidenceKind::Saved, session, turn, &draft.content);
    let current = conversation.turns.last().map(saved);
    (current, conversation.turns.first().map_or_else(Timestamp::now, |first| first.at))
}
