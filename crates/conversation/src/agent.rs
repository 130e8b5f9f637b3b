//! The agents other than Hermes whose chats Clew reads.

use std::fmt;

use clew_text::inert::shell_word;
use serde::{Serialize, Serializer};

const MAX_ID_CHARS: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Agent {
    ClaudeCode,
    Codex,
    ChatGpt,
    Claude,
}

impl Agent {
    pub const ALL: &[Self] = &[Self::ClaudeCode, Self::Codex, Self::ChatGpt, Self::Claude];

    /// As the user types it, and as the source of its sessions.
    pub fn name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
            Self::ChatGpt => "chatgpt",
            Self::Claude => "claude",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|agent| agent.name().eq_ignore_ascii_case(name))
    }

    /// Whether its chats come as a download, rather than from a folder that it keeps writing to.
    pub fn is_exported(self) -> bool {
        matches!(self, Self::ChatGpt | Self::Claude)
    }

    /// Clew's id for one of its chats. The result is safe in a command and in an address.
    pub fn session_id(self, own_id: &str) -> String {
        let is_plain = |it: char| it.is_alphanumeric() || "-_.".contains(it);
        let own = own_id.trim_start_matches(['-', '.']).chars().take(MAX_ID_CHARS);
        let own: String = own.map(|it| if is_plain(it) { it } else { '_' }).collect();
        format!("{}:{own}", self.name())
    }

    /// The agent that held a session, and its own id for it. `None` for a session of Hermes'.
    pub fn of_session(id: &str) -> Option<(Self, &str)> {
        let (name, own_id) = id.split_once(':')?;
        Some((Self::named(name)?, own_id))
    }

    /// The command or the address that opens one of its chats again.
    pub fn resume(self, own_id: &str, cwd: Option<&str>) -> String {
        match (self, cwd) {
            (Self::ClaudeCode, Some(cwd)) => {
                format!("cd {} && claude --resume {own_id}", shell_word(cwd))
            }
            (Self::ClaudeCode, None) => format!("claude --resume {own_id}"),
            (Self::Codex, _) => format!("codex resume {own_id}"),
            (Self::ChatGpt, _) => format!("https://chatgpt.com/c/{own_id}"),
            (Self::Claude, _) => format!("https://claude.ai/chat/{own_id}"),
        }
    }
}

impl fmt::Display for Agent {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::ClaudeCode => "Claude Code",
            Self::Codex => "Codex",
            Self::ChatGpt => "ChatGPT",
            Self::Claude => "Claude",
        })
    }
}

impl Serialize for Agent {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
