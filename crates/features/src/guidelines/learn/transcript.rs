//! Turns flattened to text: in Evolve's form for the trajectory, and within a size for the model.

use clew_conversation::facts::Effects;
use clew_conversation::topics::has_subject;
use clew_conversation::{Conversation, ToolCall, Turn};
use clew_hermes_files::predecessors::evolve::TrajectoryMessage;
use clew_text::{cut, inert};

use super::grounding::turn_before;
use super::{recovery, speech};

/// Evolve's cut.
const TRAJECTORY_RESULT_CHARS: usize = 2000;

/// The most characters of each part of a turn, when there is room. The user's words come first.
const REQUEST_CHARS: usize = 2400;
const PASTED_CHARS: usize = 120;
/// Of the answer that the user replies to, and of one that they correct.
const ANSWER_CHARS: usize = 120;
const CORRECTED_CHARS: usize = 400;
const CALL_CHARS: usize = 100;
const FIX_CHARS: usize = 200;
const CORRECTED_CALLS: usize = 3;
const MAX_FIXES: usize = 2;
const MAX_HALVINGS: u32 = 4;

fn call_line(call: &ToolCall) -> String {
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

/// The turns in about `max_chars`.
pub fn for_model(chat: &Conversation, turns: &[&Turn], max_chars: usize) -> String {
    let mut text = String::new();
    for halvings in 0..=MAX_HALVINGS {
        text = turns.iter().map(|turn| shortened(chat, turn, halvings)).collect();
        if text.chars().count() <= max_chars {
            break;
        }
    }
    text
}

/// The characters that a turn takes in [`for_model`] when there is room.
pub fn size(chat: &Conversation, turn: &Turn) -> usize {
    shortened(chat, turn, 0).chars().count()
}

fn shortened(chat: &Conversation, turn: &Turn, halvings: u32) -> String {
    let mut text = format!("<turn number=\"{}\">\n", turn.number);
    let mut add =
        |tag, content: &str, chars: usize| element(&mut text, tag, content, chars >> halvings);
    let speech::Words { typed, examples, passed_on } = speech::Words::of(turn);
    match turn_before(chat, turn) {
        Some(before) if speech::instructs(&typed) => {
            last_actions(before).for_each(|action| add("agent_did", &action, CALL_CHARS));
            add("agent_said", &before.answer, CORRECTED_CHARS);
        }
        Some(before) if has_subject(&typed) => add("agent_said", &before.answer, ANSWER_CHARS),
        _ => {}
    }
    add("user", &(typed + &examples), REQUEST_CHARS);
    add("pasted", &passed_on, PASTED_CHARS);
    for recovery in recovery::recoveries([turn]).iter().filter(|it| it.teaches()).take(MAX_FIXES) {
        add("failed", &action(recovery.failure.call), FIX_CHARS);
        add("error", &recovery.error, FIX_CHARS);
        recovery.fix().for_each(|call| add("worked", &action(call), FIX_CHARS));
    }
    text + "</turn>\n"
}

/// The last few different commands that a turn ran or files that it wrote.
fn last_actions(turn: &Turn) -> impl Iterator<Item = String> {
    let mut actions = Vec::new();
    for call in turn.calls.iter().rev() {
        let action = match Effects::of(call) {
            Effects { commands, .. } if !commands.is_empty() => action(call),
            Effects { files, .. } if !files.is_empty() => format!("wrote {}", files.join(", ")),
            _ => continue,
        };
        actions.extend((!actions.contains(&action)).then_some(action));
        if actions.len() == CORRECTED_CALLS {
            break;
        }
    }
    actions.into_iter().rev()
}

/// A command as it was typed, or else the call.
pub fn action(call: &ToolCall) -> String {
    call.argument("command").map_or_else(|| call_line(call), str::to_owned)
}

fn element(text: &mut String, tag: &str, content: &str, max_chars: usize) {
    let content = cut::head_and_tail(content.trim(), max_chars);
    if !content.is_empty() {
        text.push_str(&format!("<{tag}>{}</{tag}>\n", inert::for_prompt(&content)));
    }
}
