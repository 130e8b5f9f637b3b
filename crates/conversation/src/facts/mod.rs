//! What a conversation established, taken mechanically from its tool calls and its words.

mod commands;
mod files;
mod mentions;
mod shell;
#[cfg(test)]
mod tests;
mod todos;

use clew_text::cut;
use serde_json::Value;

pub use commands::{Command, error_line};
pub use files::{File, Touch};
pub use mentions::identifiers;
pub use todos::Todo;

pub use crate::speech::{Rule, reminders, rules};
use crate::{Outcome, ToolCall, Turn};

/// A tool whose name or action has one of these words only looks at things.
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

/// Every list has each thing once, in the order in which it was last touched.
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
    /// Its short arguments, and the ids that it returned, as `name=value`.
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
        let mut facts = Self::default();
        let (mut files, mut commands) = (files::Files::default(), commands::Commands::default());
        for turn in turns {
            for call in &turn.calls {
                if let Some(script) = shell::Script::of(call) {
                    if call.outcome != Outcome::Failed {
                        files.note_script(&script);
                    }
                    commands.note(call, &script, turn.number);
                } else {
                    let understood = files.note_call(call) || todos::note(call, &mut facts.todos);
                    facts.note_tool(call, turn.number, understood);
                }
            }
        }
        facts.files = files.into_list();
        facts.errors.extend(commands.open_errors());
        facts.errors.sort_by_key(|error| error.turn);
        facts.commands = commands.into_list();
        facts
    }

    fn note_tool(&mut self, call: &ToolCall, turn: usize, understood: bool) {
        if is_lookup(call) || call.outcome == Outcome::Unanswered {
            return;
        }
        let source = format!("{} {}", call.name, call.argument("path").unwrap_or_default());
        let source = source.trim_end().to_owned();
        self.errors.retain(|error| error.source != source);
        if let Some(message) = error_line(call) {
            self.errors.push(OpenError { source, message, turn });
        } else if !understood {
            self.actions.push(Action { tool: call.name.clone(), details: details(call), turn });
        }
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
    let new_ids: Vec<_> = ids.filter(|id| !details.contains(id)).take(1).collect();
    details.extend(new_ids);
    details
}
