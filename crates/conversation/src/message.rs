//! One row of a transcript, cleaned and masked.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Injection;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    #[default]
    User,
    Assistant,
    Tool,
}

impl Role {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Assistant => "assistant",
            Self::Tool => "tool",
        }
    }
}

/// Who really wrote a message. Hosts file their own text under the user's role.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// What its role says: the user's words, the agent's, or a tool's output.
    #[default]
    Spoken,
    /// Stands in for turns that compaction removed.
    Summary,
    /// What a third party said: a subagent's report, a delivery, other people in a group, a quoted
    /// message or an attached file. It is searchable, and never the user's words.
    Delegation,
    /// A notice or nudge from the host or from Clew.
    Notice,
    /// The prompt of a background review, or the work done for it.
    Review,
}

/// Whether the model still sees a message.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Presence {
    #[default]
    Live,
    Compacted,
    /// Undone, or superseded by a copy. A [`crate::Conversation`] holds none of these.
    Withdrawn,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The tool gave no result: the call still runs, or was denied, skipped or interrupted.
    #[default]
    Unanswered,
    Succeeded,
    Failed,
}

/// A tool call and, within a [`crate::Turn`], its result.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    pub arguments: Value,
    /// The result as plain text, without its JSON wrapping.
    pub output: String,
    pub outcome: Outcome,
    pub exit_code: Option<i64>,
}

impl ToolCall {
    /// The text argument of that name.
    pub fn argument(&self, name: &str) -> Option<&str> {
        self.arguments.get(name)?.as_str()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Message {
    /// The host's row id. Compaction and retry change it, and a row that holds two things
    /// (a summary merged into a reply, a request and what it quotes) gives two messages with one id.
    pub id: i64,
    pub role: Role,
    pub kind: Kind,
    pub presence: Presence,
    pub at: Timestamp,
    pub text: String,
    /// The names of images, documents and recordings sent with it.
    pub attachments: Vec<String>,
    /// The text includes a file's content or a quotation that cannot be told from the user's words.
    pub embeds_file: bool,
    /// The skills that the user invoked with it.
    pub skills: Vec<String>,
    /// What Clew added when the message was sent.
    pub injected: Vec<Injection>,
    /// The calls that an assistant message makes, without their results.
    pub calls: Vec<ToolCall>,
    /// For a tool message: the call it answers, the tool's name, and how it ended.
    pub call_id: Option<String>,
    pub tool_name: Option<String>,
    pub outcome: Outcome,
    pub exit_code: Option<i64>,
}

impl Message {
    pub fn new(role: Role, text: impl Into<String>) -> Self {
        Self { role, text: text.into(), ..Self::default() }
    }

    pub fn is_live(&self) -> bool {
        self.presence == Presence::Live
    }

    /// Whether this is a real user's message, which opens a turn.
    pub fn opens_turn(&self) -> bool {
        self.role == Role::User && self.kind == Kind::Spoken
    }
}
