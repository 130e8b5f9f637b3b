//! A message as it is stored.

use clew_conversation::{Kind, Message, Outcome, Role, ToolCall};
use clew_runtime::store::moment;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Row {
    role: Role,
    #[serde(skip_serializing_if = "is_default")]
    kind: Kind,
    at: i64,
    text: String,
    #[serde(skip_serializing_if = "is_default")]
    attachments: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    skills: Vec<String>,
    /// The id, name and arguments of each.
    #[serde(skip_serializing_if = "is_default")]
    calls: Vec<(String, String, Value)>,
    #[serde(skip_serializing_if = "is_default")]
    call_id: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    tool_name: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    outcome: Outcome,
    #[serde(skip_serializing_if = "is_default")]
    exit_code: Option<i64>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Row {
    pub fn of(message: Message) -> Self {
        let Message { role, kind, text, attachments, skills, call_id, tool_name, .. } = message;
        let (at, outcome, exit_code) =
            (message.at.as_millisecond(), message.outcome, message.exit_code);
        let calls = message.calls.into_iter().map(|it| (it.id, it.name, it.arguments)).collect();
        Self {
            role,
            kind,
            at,
            text,
            attachments,
            skills,
            calls,
            call_id,
            tool_name,
            outcome,
            exit_code,
        }
    }

    pub fn into_message(self, id: i64) -> Message {
        let call = |(id, name, arguments)| ToolCall { id, name, arguments, ..ToolCall::default() };
        Message {
            id,
            kind: self.kind,
            at: moment(self.at),
            attachments: self.attachments,
            skills: self.skills,
            calls: self.calls.into_iter().map(call).collect(),
            call_id: self.call_id,
            tool_name: self.tool_name,
            outcome: self.outcome,
            exit_code: self.exit_code,
            ..Message::new(self.role, self.text)
        }
    }
}
