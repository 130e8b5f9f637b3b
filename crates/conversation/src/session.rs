//! A chat as the host lists it.

use clew_text::secrets;
use jiff::Timestamp;

use crate::{Agent, Origin};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Session {
    pub id: String,
    /// The surface or messaging platform: `cli`, `telegram`, `cron`, `subagent`…
    pub source: String,
    /// Exactly as stored, so that it can be compared and swapped. Show [`Self::masked_title`].
    pub title: Option<String>,
    /// `user`, `llm` or `derived`, on hosts that record it.
    pub title_source: Option<String>,
    pub parent: Option<String>,
    /// How it came from its parent.
    pub lineage: Option<Lineage>,
    /// The gateway's routing key, which a messenger chat keeps across `/new`.
    pub session_key: Option<String>,
    pub user_id: Option<String>,
    pub chat_id: Option<String>,
    pub chat_type: Option<String>,
    /// The thread or forum topic within a messenger chat.
    pub thread_id: Option<String>,
    pub model: Option<String>,
    pub cwd: Option<String>,
    pub started_at: Timestamp,
    /// The time of the newest message, or the start if there is none.
    pub last_active: Timestamp,
    pub ended_at: Option<Timestamp>,
    pub end_reason: Option<String>,

    /// The host keeps it out of every list.
    pub hidden: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lineage {
    /// Follows its parent, after a compaction or a reset.
    Continuation,
    /// Starts with a copy of its parent's history.
    Branch,
    /// A subagent that its parent started.
    Delegate,
}

/// Who drives a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SessionKind {
    /// A person.
    Foreground,
    Cron,
    Subagent,
    /// The host's own upkeep, or another program that uses it as a tool.
    Internal,
}

impl SessionKind {
    fn of_platform(platform: &str) -> Self {
        match platform {
            "cron" => Self::Cron,
            "subagent" => Self::Subagent,
            "curator" | "tool" | "kanban" => Self::Internal,
            _ => Self::Foreground,
        }
    }
}

impl Session {
    pub fn new(id: impl Into<String>, source: impl Into<String>) -> Self {
        Self { id: id.into(), source: source.into(), ..Self::default() }
    }

    pub fn origin(&self) -> Origin {
        Origin {
            platform: self.source.clone(),
            user_id: self.user_id.clone(),
            chat_id: self.chat_id.clone(),
            chat_type: self.chat_type.clone(),
        }
    }

    /// The other agent that held this chat. `None` if Hermes stores it.
    pub fn agent(&self) -> Option<Agent> {
        Agent::of_session(&self.id).map(|(agent, _)| agent)
    }

    /// The title as it may be shown, stored or sent.
    pub fn masked_title(&self) -> Option<String> {
        self.title.as_deref().map(|title| secrets::mask(title).into_owned())
    }

    /// Whether the chat goes on in a child session, which compaction split from this one.
    pub fn ended_by_compaction(&self) -> bool {
        self.end_reason.as_deref() == Some("compression")
    }

    pub fn kind(&self) -> SessionKind {
        match self.lineage {
            Some(Lineage::Delegate) => SessionKind::Subagent,
            _ => SessionKind::of_platform(&self.source),
        }
    }

    pub fn is_foreground(&self) -> bool {
        self.kind() == SessionKind::Foreground
    }

    /// The job that a cron run belongs to. Runs are named `cron_<job>_<date>_<time>`.
    pub fn cron_job(&self) -> Option<&str> {
        let name = self.id.strip_prefix("cron_").filter(|_| self.kind() == SessionKind::Cron)?;
        name.rsplitn(3, '_').nth(2)
    }
}
