//! What a conversation established, taken mechanically from its tool calls and its words.

mod activities;
mod commands;
mod effects;
mod errors;
mod files;
mod http;
mod job;
mod mentions;
mod operands;
mod paths;
mod programs;
mod run;
mod shell;
mod signs;
#[cfg(test)]
mod tests;
mod todos;

use std::collections::HashSet;

use clew_text::cut;
use serde_json::Value;

pub use activities::Activity;
pub(crate) use commands::delivers;
pub use commands::{Command, error_line};
pub use effects::{Effects, SimpleCommand, is_dev_tool};
pub use files::{File, Touch};
pub use mentions::identifiers;
pub use todos::Todo;

pub use crate::speech::{Rule, reminders, rules};
use crate::{Outcome, ToolCall, Turn};

/// A tool whose name or action has one of these words changes nothing that a note should list.
const LOOKUP_WORDS: [&str; 18] = [
    "search",
    "extract",
    "view",
    "list",
    "get",
    "read",
    "find",
    "fetch",
    "describe",
    "status",
    "poll",
    "analyze",
    "browser",
    "think",
    "calculate",
    "clarify",
    "code",
    "handoff",
];
/// Longer arguments are content rather than something to refer to.
const MAX_ARGUMENT_CHARS: usize = 60;
const MAX_DETAIL_CHARS: usize = 200;

/// A file, command or error is listed once, in the order in which it was last touched.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Facts {
    pub files: Vec<File>,
    pub commands: Vec<Command>,
    /// What other tools did that changed something: a job created, a message sent.
    pub actions: Vec<Action>,
    /// Failures that no later success made good.
    pub errors: Vec<OpenError>,
    /// The agent's task list as it last stood, in its own order.
    pub todos: Vec<Todo>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Action {
    pub tool: String,
    /// Its short arguments, and the first new id that it returned, as `name=value`.
    pub details: Vec<String>,
    pub turn: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OpenError {
    /// The command or tool that failed.
    pub source: String,
    pub message: String,
    pub turn: usize,
}

impl Facts {
    pub fn of<'a>(turns: impl IntoIterator<Item = &'a Turn>) -> Self {
        let mut builder = Builder::default();
        for turn in turns {
            for call in &turn.calls {
                match run::Run::of(call) {
                    Some(run) => builder.note_run(call, &run, turn.number),
                    None => builder.note_call(call, turn.number),
                }
            }
        }
        let Builder { files, commands, actions, errors, todos } = builder;
        let (files, commands) = (files.into_list(), commands.into_list());
        Self { files, commands, actions, errors: errors.into_list(), todos }
    }
}

#[derive(Default)]
struct Builder {
    files: files::Files,
    commands: commands::Commands,
    actions: Vec<Action>,
    errors: errors::Errors,
    todos: Vec<Todo>,
}

impl Builder {
    fn note_run(&mut self, call: &ToolCall, run: &run::Run, turn: usize) {
        for (path, touch) in run.done().flat_map(|(step, _)| operands::touched(step)) {
            self.note_file(&path, touch, "");
        }
        self.errors.note_run(call, run, turn);
        self.commands.note(call, run, turn);
    }

    fn note_call(&mut self, call: &ToolCall, turn: usize) {
        let touched = files::touched_by(call);
        if call.outcome != Outcome::Failed && !call.was_stopped() {
            let new_text = if touched.len() == 1 { files::new_text(call) } else { "" };
            touched.iter().for_each(|(path, touch)| self.note_file(path, *touch, new_text));
        }
        let is_todo_list = todos::note(call, &mut self.todos);
        if is_lookup(call) || call.outcome == Outcome::Unanswered {
            return;
        }
        self.errors.note_call(call, turn);
        if call.outcome == Outcome::Succeeded && touched.is_empty() && !is_todo_list {
            self.actions.push(Action { tool: call.name.clone(), details: details(call), turn });
        }
    }

    fn note_file(&mut self, path: &str, touch: Touch, new_text: &str) {
        self.files.note(path, touch, new_text);
        if touch != Touch::Read {
            self.errors.note_change(path);
        }
    }
}

impl ToolCall {
    /// Whether the host said that the call was denied, skipped or interrupted.
    pub fn was_stopped(&self) -> bool {
        self.outcome == Outcome::Unanswered && !self.output.is_empty()
    }
}

fn is_lookup(call: &ToolCall) -> bool {
    let verb = call.argument("action").or(call.argument("command"));
    call.name.split(['_', '-']).chain(verb).any(|word| LOOKUP_WORDS.contains(&word))
}

fn details(call: &ToolCall) -> Vec<String> {
    let arguments = call.arguments.as_object().into_iter().flatten().filter_map(|(name, value)| {
        let value = match value {
            Value::String(text) if name == "content" => cut::clip(text, MAX_DETAIL_CHARS).into(),
            Value::String(text) if text.chars().count() <= MAX_ARGUMENT_CHARS => text.clone(),
            Value::Number(_) | Value::Bool(_) => value.to_string(),
            _ => return None,
        };
        Some(format!("{name}={}", cut::one_line(&value)))
    });
    let ids = call.output.lines().filter_map(|line| {
        let (name, value) = line.split_once(": ")?;
        let is_id = ["id", "url"].iter().any(|kind| name.rsplit('_').next() == Some(kind));
        (is_id && value.len() <= MAX_DETAIL_CHARS).then(|| format!("{name}={value}"))
    });
    let mut details: Vec<_> = arguments.collect();
    let known: HashSet<_> = details.iter().collect();
    let new_ids: Vec<_> = ids.filter(|id| !known.contains(id)).take(1).collect();
    details.extend(new_ids);
    details
}
