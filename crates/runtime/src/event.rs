//! What happens in a chat, and who is behind it.

use clew_conversation::{Origin, Scope};
use serde::Deserialize;
use serde_json::Value;

/// What Hermes knows about the source of a turn, tool call or command.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Caller {
    pub session: Option<String>,
    pub platform: Option<String>,
    pub user_id: Option<String>,
    pub chat_id: Option<String>,
    pub chat_type: Option<String>,
    /// The gateway's key for the chat, which outlives its sessions.
    pub session_key: Option<String>,
    /// The session that started this subagent.
    pub parent_session: Option<String>,
    /// Where this cron job delivers its result.
    pub delivery: Option<Origin>,
    /// Background reviews run under their parent's session and platform.
    pub background_review: bool,
}

/// A [`Caller`] whose rights are settled.
#[derive(Clone, Debug)]
pub struct Chat {
    /// Empty for a command that comes from no session.
    pub session: String,
    pub session_key: Option<String>,
    pub origin: Origin,
    pub scope: Scope,
    pub kind: ChatKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChatKind {
    /// A person is talking.
    Foreground,
    Subagent,
    Cron,
    /// Hermes is reviewing or curating by itself.
    Review,
}

impl Chat {
    /// The owner, at the terminal.
    pub fn local(session: impl Into<String>) -> Self {
        Self {
            session: session.into(),
            session_key: None,
            origin: Origin::new("cli"),
            scope: Scope::Owner,
            kind: ChatKind::Foreground,
        }
    }

    pub fn is_foreground(&self) -> bool {
        self.kind == ChatKind::Foreground
    }
}

/// A hint that something happened. Hermes skips hooks at times, so `state.db` has the last word.
/// Text in an event is not masked yet.
#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Event {
    ToolFinished {
        name: String,
        arguments: Value,
        result: String,
        succeeded: bool,
    },
    /// The message that opens this turn brings the text of these skills with it.
    SkillsInvoked {
        names: Vec<String>,
    },
    /// The model answered a request of `used` tokens.
    ContextMeasured {
        used: u64,
        window: Option<u64>,
        compacts_at: Option<u64>,
    },
    /// The reply is stored, and Hermes waits briefly before it writes a first title of its own.
    TurnAnswered,
    /// The reply is stored, or the turn failed or was interrupted.
    TurnEnded {
        completed: bool,
        reply: Option<String>,
    },
    SessionClosed {
        reason: Option<String>,
    },
    /// The chat's session is new. Not every surface names the one before it.
    SessionReset {
        previous: Option<String>,
    },
    /// The chat was handed over to a fresh one.
    Relayed,
}
