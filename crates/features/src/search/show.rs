//! A stored chat, laid out for a person to read.

use anyhow::Result;
use clew_conversation::facts::error_line;
use clew_conversation::{Conversation, Kind, Message, Role, ToolCall, Turn};
use jiff::Timestamp;
use serde::Serialize;

use super::{TurnRange, tool, turns};

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct ShownChat {
    pub session_id: String,
    pub title: Option<String>,
    /// Of the whole chat.
    pub turn_count: usize,
    pub turns: Vec<ShownTurn>,
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct ShownTurn {
    /// 0 for what came before the user's first message.
    pub turn: usize,
    pub when: Timestamp,
    pub request: String,
    /// All that the agent said.
    pub reply: String,
    /// The same with tool calls and other voices, in order.
    #[serde(skip)]
    pub steps: Vec<Step>,
}

#[derive(Debug)]
#[non_exhaustive]
pub enum Step {
    Agent(String),
    ThirdParty(String),
    /// All that remains of turns that Hermes deleted.
    Summary(String),
    Call {
        tool: String,
        arguments: String,
        /// The file that it reads or writes, which says enough where it is folded.
        file: Option<String>,
        output: String,
        has_failed: bool,
    },
}

impl ShownChat {
    pub fn of(chat: &Conversation, range: Option<TurnRange>) -> Result<Self> {
        let start = chat.turns.first().map_or(chat.messages.len(), |first| first.messages.start);
        let preface = Turn { messages: 0..start, ..chat.preface.clone().unwrap_or_default() };
        let turns: Vec<_> = match range {
            Some(range) => range.within(chat.turns.len())?.map(|at| &chat.turns[at - 1]).collect(),
            None => [&preface].into_iter().chain(&chat.turns).collect(),
        };
        let summary = chat.orphaned_summary();
        let shown = turns.into_iter().filter_map(|turn| {
            let messages = &chat.messages[turn.messages.clone()];
            let request = messages.first().filter(|first| first.opens_turn()).map(turns::prose);
            let steps = steps(messages, &turn.calls, summary);
            (turn.number > 0 || !steps.is_empty()).then(|| ShownTurn {
                turn: turn.number,
                when: messages.first().map_or(turn.at, |first| first.at),
                request: request.unwrap_or_default().into(),
                reply: turn.reply.clone(),
                steps,
            })
        });
        Ok(Self {
            session_id: chat.session.id.clone(),
            title: chat.session.masked_title(),
            turn_count: chat.turns.len(),
            turns: shown.collect(),
        })
    }
}

/// `calls` are those of the messages, with their results.
fn steps(messages: &[Message], calls: &[ToolCall], summary: Option<&Message>) -> Vec<Step> {
    let (mut steps, mut answered) = (Vec::new(), calls.iter());
    for message in messages {
        let text = message.text.clone();
        match (message.kind, message.role) {
            (Kind::Delegation, _) => steps.push(Step::ThirdParty(text)),
            (Kind::Summary, _) if summary == Some(message) => steps.push(Step::Summary(text)),
            (Kind::Spoken, Role::Assistant) => {
                steps.extend((!text.is_empty()).then_some(Step::Agent(text)));
                let own =
                    message.calls.iter().filter_map(|call| answered.find(|it| it.id == call.id));
                steps.extend(own.map(step_of));
            }
            _ => {}
        }
    }
    steps
}

fn step_of(call: &ToolCall) -> Step {
    let all = turns::calls_text(std::slice::from_ref(call));
    let values = all.split_once(": ").map_or("", |(_, values)| values);
    Step::Call {
        tool: call.name.clone(),
        arguments: turns::command(call).unwrap_or(values).into(),
        file: call.argument("path").filter(|_| call.argument("pattern").is_none()).map(Into::into),
        // An earlier search quotes chats that may since have been deleted.
        output: if call.name == tool::NAME { String::new() } else { call.output.clone() },
        has_failed: error_line(call).is_some(),
    }
}
