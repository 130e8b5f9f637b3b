//! The searchable text of a conversation: which messages count, and as what.

use std::borrow::Cow;
use std::ops::Range;

use clew_conversation::{Conversation, Kind, Message, Role, ToolCall};
use clew_text::cut;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;

use super::tool;

/// Of a longer tool call or output, only the two ends are searched.
const MAX_TOOL_CHARS: usize = 100_000;

/// Their output is the same in every chat, and about none of them.
const CATALOGUE_TOOLS: [&str; 4] = ["skill_view", "skills_list", "tool_search", "tool_describe"];

/// The key of a summary that stands in for deleted turns. The preface has key 0.
pub(super) const SUMMARY_KEY: u64 = 1;

/// Where in a chat some text stands. Each is a field of the index, in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Title,
    User,
    Assistant,
    ToolCall,
    /// Also what third parties said.
    ToolOutput,
}

impl Part {
    pub(super) const ALL: [Self; 5] =
        [Self::Title, Self::User, Self::Assistant, Self::ToolCall, Self::ToolOutput];

    pub(super) fn is_prose(self) -> bool {
        !matches!(self, Self::ToolCall | Self::ToolOutput)
    }

    /// What a word counts for here.
    pub(super) fn weight(self) -> f32 {
        match self {
            Self::Title => 2.0,
            Self::User => 1.0,
            Self::Assistant => 0.8,
            Self::ToolCall => 0.4,
            Self::ToolOutput => 0.25,
        }
    }

    pub(super) fn role(self) -> Option<Role> {
        match self {
            Self::Title => None,
            Self::User => Some(Role::User),
            Self::Assistant | Self::ToolCall => Some(Role::Assistant),
            Self::ToolOutput => Some(Role::Tool),
        }
    }
}

/// One turn, as the unit that is ranked.
pub(super) struct TurnText<'a> {
    pub key: u64,
    pub turn: usize,
    pub at: Timestamp,
    /// Where it lies in [`Conversation::messages`].
    pub span: Range<usize>,
    conversation: &'a Conversation,
}

/// The text of one part of one message.
pub(super) struct Piece<'a> {
    pub message: &'a Message,
    pub part: Part,
    pub text: Cow<'a, str>,
}

impl<'a> TurnText<'a> {
    pub fn all(conversation: &'a Conversation) -> impl Iterator<Item = Self> {
        let summary = conversation.orphaned_summary().and_then(|summary| {
            let at = conversation.messages.iter().position(|it| std::ptr::eq(it, summary))?;
            Some(Self { key: SUMMARY_KEY, turn: 0, at: summary.at, span: at..at + 1, conversation })
        });
        // What was delivered before anyone spoke belongs to no turn, unless the agent answered it.
        let start = conversation.all_turns().next().map(|turn| turn.messages.start);
        let before = &conversation.messages[..start.unwrap_or(conversation.messages.len())];
        let delivered = before.iter().find(|it| it.kind == Kind::Delegation).map(|first| Self {
            key: 0,
            turn: 0,
            at: first.at,
            span: 0..before.len(),
            conversation,
        });
        summary.into_iter().chain(delivered).chain(conversation.all_turns().map(move |turn| Self {
            key: turn.key,
            turn: turn.number,
            at: turn.at,
            span: turn.messages.clone(),
            conversation,
        }))
    }

    pub fn pieces(&self) -> impl Iterator<Item = Piece<'a>> + use<'a> {
        let (messages, key) = (&self.conversation.messages[self.span.clone()], self.key);
        messages.iter().flat_map(move |message| pieces(message, key))
    }
}

/// What a message adds to the passage with this key.
pub(super) fn pieces(message: &Message, passage: u64) -> impl Iterator<Item = Piece<'_>> {
    let texts = match (message.kind, message.role) {
        (Kind::Spoken, Role::User) => [Some((Part::User, prose(message))), None],
        (Kind::Spoken, Role::Assistant) => [
            Some((Part::Assistant, prose(message))),
            Some((Part::ToolCall, calls_text(&message.calls).into())),
        ],
        (Kind::Spoken, Role::Tool) if !is_about_the_chat(message) => [None, None],
        (Kind::Spoken | Kind::Delegation, _) => [Some((Part::ToolOutput, output(message))), None],
        (Kind::Summary, _) if passage == SUMMARY_KEY => {
            [Some((Part::Assistant, prose(message))), None]
        }
        _ => [None, None],
    };
    let texts = texts.into_iter().flatten().filter(|(_, text)| !text.is_empty());
    texts.map(move |(part, text)| Piece { message, part, text })
}

/// The messages worth reading, each with its index among all: no notices, and no summary whose
/// originals are there.
pub(super) fn readable(conversation: &Conversation) -> impl Iterator<Item = (usize, &Message)> {
    let orphan = conversation.orphaned_summary();
    conversation.messages.iter().enumerate().filter(move |(_, message)| {
        matches!(message.kind, Kind::Spoken | Kind::Delegation)
            || orphan.is_some_and(|orphan| std::ptr::eq(orphan, *message))
    })
}

/// A message's text, and the names of the files sent with it.
pub(super) fn prose(message: &Message) -> Cow<'_, str> {
    if message.attachments.is_empty() {
        return Cow::Borrowed(&message.text);
    }
    format!("{} [{}]", message.text, message.attachments.join(", ")).trim_start().to_owned().into()
}

fn output(message: &Message) -> Cow<'_, str> {
    cut::head_and_tail(&message.text, MAX_TOOL_CHARS)
}

/// An earlier search quotes other chats, which may since have been deleted.
pub(super) fn quotes_other_chats(message: &Message) -> bool {
    let has_its_keys =
        || ["match_message_id", "session_meta"].iter().any(|key| message.text.contains(key));
    match &message.tool_name {
        Some(name) => name == tool::NAME,
        // A rewritten transcript can lose the names.
        None => message.role == Role::Tool && has_its_keys(),
    }
}

fn is_about_the_chat(output: &Message) -> bool {
    let name = output.tool_name.as_deref().unwrap_or_default();
    !CATALOGUE_TOOLS.contains(&name) && !quotes_other_chats(output)
}

/// The command line of a call to a shell. An editor's `command` comes with a path.
pub(super) fn command(call: &ToolCall) -> Option<&str> {
    call.argument("command").or(call.argument("cmd")).filter(|_| call.argument("path").is_none())
}

/// Each call on a line: the tool's name and the values of its arguments.
pub(super) fn calls_text(calls: &[ToolCall]) -> String {
    let lines = calls.iter().filter(|call| call.name != tool::NAME).map(|call| {
        let mut line = format!("{}:", call.name);
        push_values(&call.arguments, &mut line);
        cut::head_and_tail(&line, MAX_TOOL_CHARS).into_owned()
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn push_values(value: &Value, line: &mut String) {
    match value {
        Value::String(text) => line.extend([" ", text]),
        Value::Number(number) => line.extend([" ", &number.to_string()]),
        Value::Array(items) => items.iter().for_each(|item| push_values(item, line)),
        Value::Object(fields) => fields.values().for_each(|field| push_values(field, line)),
        Value::Null | Value::Bool(_) => {}
    }
}
