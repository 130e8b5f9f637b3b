//! Messages and sessions under the keys that Hermes' own tool gives them.

use std::borrow::Cow;

use clew_conversation::{Conversation, Kind, Message, Role, Session, ToolCall};
use clew_history::Outside;
use clew_runtime::Profile;
use clew_text::cut;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use crate::search::turns;

/// For titles, names and other short values that have no limit of their own.
const LABEL_CHARS: usize = 100;
/// Further calls of one message are only counted.
const MAX_CALLS: usize = 4;

pub struct JsonFormatter {
    zone: TimeZone,
    profile_name: String,
}

impl JsonFormatter {
    pub fn new(profile: &Profile) -> Self {
        let profile_name = profile.home().profile_name().to_owned();
        Self { zone: profile.now().time_zone().clone(), profile_name }
    }

    pub fn when(&self, at: Timestamp) -> String {
        self.format(at, "%B %d, %Y at %I:%M %p")
    }

    pub fn day(&self, at: Timestamp) -> String {
        self.format(at, "%F")
    }

    fn format(&self, at: Timestamp, format: &str) -> String {
        at.to_zoned_datetime(self.zone.clone()).strftime(format).to_string()
    }

    /// What the desktop app shows as a link to the chat, or another agent's own way back to it.
    pub fn link(&self, session: &Session) -> Option<String> {
        match session.agent() {
            Some(_) => Outside::resume(session),
            None => Some(format!("@session:{}/{}", self.profile_name, session.id)),
        }
    }

    pub fn meta(&self, session: &Session) -> Value {
        json!({
            "when": self.when(session.started_at),
            "source": label(&session.source),
            "model": session.model.as_deref().map(label),
            "title": title(session),
        })
    }
}

pub fn title(session: &Session) -> Option<String> {
    session.masked_title().map(|title| label(&title).into_owned())
}

pub fn label(text: &str) -> Cow<'_, str> {
    cut::clip(text, LABEL_CHARS)
}

pub fn readable(conversation: &Conversation) -> Vec<&Message> {
    turns::readable(conversation).map(|(_, message)| message).collect()
}

pub fn content(message: &Message) -> Cow<'_, str> {
    if turns::quotes_other_chats(message) {
        return "[results of an earlier search]".into();
    }
    turns::prose(message)
}

/// A message whose content, and whose calls together, take at most `chars` characters each.
pub fn message(message: &Message, chars: usize) -> Value {
    let whole = content(message);
    with_content(message, &cut::clip(&whole, chars), &whole, chars)
}

pub fn with_content(message: &Message, shown: &str, whole: &str, call_chars: usize) -> Value {
    // Hermes files a third party's words under the user's role, where a model would trust them.
    let is_third_party = message.kind == Kind::Delegation;
    let mut shaped = json!({
        "id": message.id,
        "role": if is_third_party { Role::Tool } else { message.role },
        "content": shown,
        "timestamp": message.at.as_second(),
    });
    if is_third_party {
        shaped["third_party"] = true.into();
    }
    if shown != whole {
        shaped["content_truncated"] = true.into();
        shaped["original_content_chars"] = whole.chars().count().into();
    }
    if let Some(name) = &message.tool_name {
        shaped["tool_name"] = label(name).into();
    }
    if let Some(id) = &message.call_id {
        shaped["tool_call_id"] = label(id).into();
    }
    let calls = &message.calls[..message.calls.len().min(MAX_CALLS)];
    if !calls.is_empty() {
        shaped["tool_calls"] = calls.iter().map(|it| call(it, call_chars / calls.len())).collect();
    }
    if message.calls.len() > calls.len() {
        shaped["more_tool_calls"] = (message.calls.len() - calls.len()).into();
    }
    shaped
}

pub fn anchored(mut shaped: Value) -> Value {
    shaped["anchor"] = true.into();
    shaped
}

fn call(call: &ToolCall, chars: usize) -> Value {
    let arguments = call.arguments.to_string();
    let function = json!({"name": label(&call.name), "arguments": cut::clip(&arguments, chars)});
    json!({"id": label(&call.id), "function": function})
}
