//! Turns flattened to text: in Evolve's form for the trajectory, and within a size for the model.

use clew_conversation::{ToolCall, Turn};
use clew_hermes_files::predecessors::evolve::TrajectoryMessage;
use clew_text::{cut, inert};

use super::recovery::{self, worked};
use super::speech;

/// Evolve's cut.
const TRAJECTORY_RESULT_CHARS: usize = 2000;

/// The most characters of each part of a turn, when there is room.
const REQUEST_CHARS: usize = 2400;
const PASTED_CHARS: usize = 600;
const REPLY_CHARS: usize = 800;
const CALL_CHARS: usize = 400;
const ERROR_CHARS: usize = 600;
/// What a tool returned is shown only enough to tell what happened.
const RESULT_CHARS: usize = 160;
/// Failures and their fixes are shown first; then the last other calls.
const MAX_CALLS: usize = 24;
const MAX_OTHER_CALLS: usize = 6;
const MAX_HALVINGS: u32 = 4;

pub fn call_line(call: &ToolCall) -> String {
    format!("{}({})", call.name, call.arguments)
}

pub fn trajectory(turns: &[&Turn]) -> Vec<TrajectoryMessage> {
    let mut messages = Vec::new();
    let mut add = |role, content: String| {
        messages.extend((!content.is_empty()).then_some(TrajectoryMessage { role, content }));
    };
    for turn in turns {
        add("user", speech::request(turn));
        for step in recovery::steps([*turn]) {
            let clip = |text: &str| cut::clip(text, TRAJECTORY_RESULT_CHARS).into_owned();
            add("assistant", format!("[tool_call] {}", clip(&call_line(step.call))));
            add("tool", format!("[tool_result] {}\n{}", step.call.name, clip(&step.call.output)));
        }
        add("assistant", turn.reply.clone());
    }
    messages
}

/// The turns in about `max_chars`, after the answer that the first of them may be correcting.
pub fn for_model(before: Option<&Turn>, turns: &[&Turn], max_chars: usize) -> String {
    let mut text = String::new();
    for halvings in 0..=MAX_HALVINGS {
        text.clear();
        if let Some(before) = before {
            element(&mut text, "previous_answer", &before.answer, REPLY_CHARS >> halvings);
        }
        text.extend(turns.iter().map(|turn| shortened(turn, halvings)));
        if text.chars().count() <= max_chars {
            break;
        }
    }
    text
}

/// The characters that a turn takes in [`for_model`] when there is room.
pub fn size(turn: &Turn) -> usize {
    shortened(turn, 0).chars().count()
}

fn shortened(turn: &Turn, halvings: u32) -> String {
    let mut text = format!("<turn number=\"{}\">\n", turn.number);
    let speech::Words { typed, examples, passed_on } = speech::Words::of(turn);
    element(&mut text, "user", &(typed + &examples), REQUEST_CHARS >> halvings);
    element(&mut text, "pasted", &passed_on, PASTED_CHARS >> halvings);
    for call in shown_calls(turn, MAX_CALLS >> halvings) {
        element(&mut text, "call", &call_line(call), CALL_CHARS >> halvings);
        let (tag, chars) =
            if worked(call) { ("result", RESULT_CHARS) } else { ("error", ERROR_CHARS) };
        element(&mut text, tag, &call.output, chars >> halvings);
    }
    element(&mut text, "agent", &turn.reply, REPLY_CHARS >> halvings);
    text + "</turn>\n"
}

fn shown_calls(turn: &Turn, most: usize) -> Vec<&ToolCall> {
    let calls: Vec<_> = recovery::steps([turn]).map(|step| step.call).collect();
    let after_failure =
        |place: &usize| calls[place.saturating_sub(2)..=*place].iter().any(|call| !worked(call));
    let (near_failure, others): (Vec<_>, Vec<_>) = (0..calls.len()).rev().partition(after_failure);
    let others = others.into_iter().take(MAX_OTHER_CALLS);
    let mut shown: Vec<_> = near_failure.into_iter().chain(others).take(most).collect();
    shown.sort_unstable();
    shown.into_iter().map(|place| calls[place]).collect()
}

fn element(text: &mut String, tag: &str, content: &str, max_chars: usize) {
    let content = cut::head_and_tail(content.trim(), max_chars);
    if !content.is_empty() {
        text.push_str(&format!("<{tag}>{}</{tag}>\n", inert::for_prompt(&content)));
    }
}
