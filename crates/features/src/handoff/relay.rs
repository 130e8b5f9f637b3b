//! Starting a relay, at the user's or the agent's request.

use anyhow::{Result, ensure};
use clew_conversation::{Frame, Session};
use clew_runtime::{Chat, Tool};
use serde::Serialize;
use serde_json::{Value, json};

use super::store::{NOTE_TTL, Pickup};
use super::{Draft, Handoff, NoteOptions, TOOL};

#[derive(Clone, Debug, Serialize)]
pub struct Relay {
    #[serde(flatten)]
    pub draft: Draft,
    /// The CLI is opening the new chat. Elsewhere the user does.
    pub opened: bool,
    /// What happens now, in words for the user.
    pub next: String,
}

/// What the desktop app needs in order to relay a chat by itself.
#[derive(Clone, Debug, Serialize)]
pub struct Seed {
    #[serde(flatten)]
    pub draft: Draft,
    /// The first messages of the new chat.
    pub messages: Value,
}

impl Handoff {
    /// Prepares the note, and opens the new chat where Hermes allows that.
    pub fn relay(&self, chat: &Chat, session: &Session, options: &NoteOptions) -> Result<Relay> {
        // Another agent's chat has no place in Hermes, so it goes on where the caller is.
        let is_own = chat.session == session.id;
        let is_here = is_own || session.agent().is_some() && !chat.session.is_empty();
        let may_open = is_here && chat.origin.platform == "cli";
        let pickup = if may_open && is_own { Pickup::AfterReset } else { Pickup::NextChat };
        let draft = self.prepare(chat, session, options, pickup)?;
        let opened = may_open && self.open(&chat.session, draft.goal.as_deref())?;
        let next = match (opened, session.agent()) {
            (true, None) => "Opening a fresh chat that starts with a note of this one.".to_owned(),
            (true, Some(agent)) => {
                format!("Opening a fresh chat that starts with a note of that {agent} chat.")
            }
            (false, _) if is_own => send_new_prompt(),
            (false, Some(_)) if is_here || chat.session_key.is_some() => format!(
                "The note is ready. Send /new within {} hours, and the new chat starts with it. \
                 `/clew handoff cancel {}` drops it.",
                NOTE_TTL.as_hours(),
                session.id
            ),
            (false, agent) => {
                let place = if agent.is_some() { &chat.origin.platform } else { &session.source };
                format!("The note is ready. The next new chat ({place}) starts with it.")
            }
        };
        Ok(Relay { draft, opened, next })
    }

    /// Prepares the note as the opening of a chat that the caller will create, and then link.
    pub fn seed(&self, chat: &Chat, session: &Session, options: &NoteOptions) -> Result<Seed> {
        let draft = self.preview(chat, session, options)?;
        let messages = json!([
            {"role": "user", "content": draft.note},
            {"role": "assistant", "content": "I have the note from the earlier chat."},
        ]);
        Ok(Seed { draft, messages })
    }

    /// Has the interactive CLI start a new chat. Its first message carries the note.
    pub(super) fn open(&self, session: &str, goal: Option<&str>) -> Result<bool> {
        let first = match goal {
            // The CLI would run a line that starts like a command.
            Some(goal) if goal.starts_with(['/', '!']) => format!("Next: {goal}"),
            Some(goal) => goal.to_owned(),
            None => Frame::Notice.wrap(include_str!("templates/opener.md")),
        };
        Ok(self.profile.host().inject(session, &["/new --yes".to_owned(), first])?)
    }

    pub(super) fn tool(&self) -> Tool {
        let text = "Current task, its state, what was done, the next step and important details. Say what is finished.";
        Tool {
            name: TOOL,
            toolset: "session_relay",
            description: include_str!("templates/tool.md").trim().to_owned(),
            parameters: json!({
                "type": "object",
                "properties": {"text": {"type": "string", "description": text}},
                "required": ["text"],
            }),
            replaces_builtin: false,
            offered: self.settings().enabled,
        }
    }

    /// Answers in Session Relay's format, which reports a refusal as a result.
    pub(super) fn answer_tool(&self, chat: &Chat, arguments: &Value) -> Value {
        match self.accept_agent_note(chat, arguments) {
            Ok(()) => json!({
                "ok": true,
                "session_id": chat.session,
                "expires_in_hours": NOTE_TTL.as_hours(),
                "next": send_new_prompt(),
            }),
            Err(error) => json!({"ok": false, "error": clew_runtime::faults::describe(&error)}),
        }
    }

    fn accept_agent_note(&self, chat: &Chat, arguments: &Value) -> Result<()> {
        ensure!(chat.is_foreground(), "Only a chat with a user can be handed over.");
        let text = arguments["text"].as_str().unwrap_or_default();
        ensure!(!text.trim().is_empty(), "Pass the hand-off note as `text`.");
        let pickup =
            if chat.origin.platform == "cli" { Pickup::AfterReset } else { Pickup::NextChat };
        let options = NoteOptions { summary: Some(text.to_owned()), no_model: true, goal: None };
        self.prepare(chat, &self.own_session(chat)?, &options, pickup).map(drop)
    }
}

/// The hidden message by which the desktop app asks the agent for a summary.
pub fn question_for_agent() -> String {
    Frame::Notice.wrap(include_str!("templates/ask_agent.md"))
}

pub(super) fn send_new_prompt() -> String {
    format!(
        "The hand-off note is ready. Send /new within {} hours, and the new chat starts with it. \
         /relay preview shows it, and /relay cancel drops it.",
        NOTE_TTL.as_hours()
    )
}
