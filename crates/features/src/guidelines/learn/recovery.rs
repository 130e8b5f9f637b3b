//! Tool calls that failed, and what the agent did until the same tool worked.

use clew_conversation::facts::{Effects, error_line};
use clew_conversation::{Outcome, ToolCall, Turn};
use serde_json::Value;

use crate::guidelines::wording::Wording;

/// A success further than this from a failure is about something else.
const MAX_STEPS: usize = 8;

#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub turn: &'a Turn,
    pub call: &'a ToolCall,
}

pub struct Recovery<'a> {
    pub failure: Step<'a>,
    pub error: String,
    /// The calls that worked afterwards, up to the last of the same tool or a plain retry.
    pub steps: Vec<Step<'a>>,
}

impl Recovery<'_> {
    /// The very call that had failed worked in the end.
    pub fn was_retried(&self) -> bool {
        self.steps.last().is_some_and(|last| is_retry(self.failure.call, last.call))
    }

    /// Something was changed, so the failure did not pass by itself.
    pub fn has_fix(&self) -> bool {
        !self.was_retried() || self.steps.len() > 1
    }

    /// The fix was another way to call, or a step before it. Mending a file is the task itself.
    pub fn teaches(&self) -> bool {
        let edits = |call| matches!(Effects::of(call), Effects { commands, files, .. } if commands.is_empty() && !files.is_empty());
        self.has_fix()
            && self.fix().next().is_some()
            && !self.steps.iter().chain([&self.failure]).any(|it| edits(it.call))
    }

    /// The calls to show as the fix: those just before a retry, or else the one most like the failure.
    pub fn fix(&self) -> impl Iterator<Item = &ToolCall> {
        const BEFORE_RETRY: usize = 2;
        let calls = self.steps.iter().map(|step| step.call);
        let failed = Wording::of(&words(self.failure.call));
        let likeness = |call: &ToolCall| Wording::of(&words(call)).overlap(&failed);
        let shown: Vec<_> = match self.was_retried() {
            true => calls.rev().skip(1).take(BEFORE_RETRY).collect(),
            false => {
                let same_tool = calls.rev().filter(|call| call.name == self.failure.call.name);
                Vec::from_iter(same_tool.max_by(|a, b| likeness(a).total_cmp(&likeness(b))))
            }
        };
        shown.into_iter().rev()
    }
}

fn is_retry(failed: &ToolCall, call: &ToolCall) -> bool {
    (&failed.name, &failed.arguments) == (&call.name, &call.arguments)
}

/// The calls of some turns, but for those that fetch or store what Clew or Hermes remembers.
pub fn steps<'a>(turns: impl IntoIterator<Item = &'a Turn>) -> impl Iterator<Item = Step<'a>> {
    let all =
        turns.into_iter().flat_map(|turn| turn.calls.iter().map(move |call| Step { turn, call }));
    let remembers =
        |tool: &str| tool.starts_with("evolve_") || matches!(tool, "memory" | "session_search");
    all.filter(move |step| !remembers(&step.call.name))
}

pub fn worked(call: &ToolCall) -> bool {
    call.outcome == Outcome::Succeeded && error_line(call).is_none()
}

pub fn recoveries<'a>(turns: impl IntoIterator<Item = &'a Turn>) -> Vec<Recovery<'a>> {
    let all: Vec<_> = steps(turns).collect();
    let recovery = |(place, &failure): (usize, &Step<'a>)| {
        let error = error_line(failure.call)?;
        let later = all[place + 1..].iter().take(MAX_STEPS);
        let mut steps: Vec<_> = later.filter(|step| worked(step.call)).copied().collect();
        let retry = steps.iter().position(|step| is_retry(failure.call, step.call));
        let last =
            retry.or_else(|| steps.iter().rposition(|step| step.call.name == failure.call.name))?;
        steps.truncate(last + 1);
        Some(Recovery { failure, error, steps })
    };
    all.iter().enumerate().filter_map(recovery).collect()
}

/// A call's name and the values of its arguments, as text.
pub fn words(call: &ToolCall) -> String {
    let (mut text, mut values) = (call.name.clone(), vec![&call.arguments]);
    while let Some(value) = values.pop() {
        match value {
            Value::Array(items) => values.extend(items),
            Value::Object(entries) => values.extend(entries.values()),
            Value::String(string) => text.extend(["\n", string]),
            other => text.extend(["\n", &other.to_string()]),
        }
    }
    text
}
