//! Finds stored chats. No other part of the command line reads the history.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use clew_conversation::{Agent, Conversation, Session};
use clew_hermes_files::project;
use clew_history::{Outside, ProfileExt, or_no_history};
use clew_text::cut;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use super::Invocation;
use crate::cli::grammar::UsageError;

/// Enough to find a person's chat behind cron runs and subagents.
const RECENT_CHATS: usize = 200;
/// An agent that calls a tool has written to its transcript more recently than this.
const RUNNING: SignedDuration = SignedDuration::from_mins(10);

/// What identifies a chat in a response. Secrets in the title are masked.
#[derive(Serialize)]
pub struct ChatLabel {
    pub session_id: String,
    pub title: Option<String>,
}

impl ChatLabel {
    pub fn of(session: &Session) -> Self {
        Self { session_id: session.id.clone(), title: session.masked_title() }
    }
}

impl Invocation<'_> {
    /// The session with this id, id prefix or title; without a name, the current one.
    /// A session that the caller may not see is reported as missing.
    pub fn session(&self, name: Option<&str>) -> Result<Session> {
        let session = self.session_even_if_excluded(name)?;
        let id = &session.id;
        ensure!(
            !self.profile().history().is_excluded(id)?,
            "That chat is kept out of Clew. `clew exclude --undo {id}` lets it back in."
        );
        Ok(session)
    }

    pub fn session_even_if_excluded(&self, name: Option<&str>) -> Result<Session> {
        let current = Some(self.chat.session.as_str()).filter(|id| !id.is_empty());
        let missing = || {
            UsageError("Name a chat by its id or title; `hermes sessions list` shows them.".into())
        };
        let name = name.or(current).ok_or_else(missing)?;
        let mut visible = Vec::new();
        for session in self.profile().history().with_excluded().sessions_named(name)? {
            if self.may_see(&session)? {
                visible.push(session);
            }
        }
        let name = cut::clip(name, 80);
        if visible.len() > 1 {
            let ids: Vec<_> = visible.iter().map(|session| &*session.id).collect();
            bail!("More than one chat is called {name:?}: {}. Give the whole id.", ids.join(", "));
        }
        visible.pop().ok_or_else(|| self.no_such_chat(&name))
    }

    /// Names the newest chat whose title holds the name, if there is one.
    fn no_such_chat(&self, name: &str) -> anyhow::Error {
        let (sessions, part) = (self.visible_sessions().unwrap_or_default(), name.to_lowercase());
        let mut titles = sessions.iter().filter_map(Session::masked_title);
        match titles.find(|title| title.to_lowercase().contains(&part)) {
            Some(title) => anyhow!("No chat is called {name:?}. Did you mean {title:?}?"),
            None => anyhow!("No chat is called {name:?}. `clew search` finds chats."),
        }
    }

    /// The whole of the chat that [`Self::session`] finds.
    pub fn conversation(&self, name: Option<&str>) -> Result<Arc<Conversation>> {
        self.load(&self.session(name)?)?
            .context("The chat was just deleted. `clew search` finds others.")
    }

    /// The session's turns, unless it has been deleted since it was found.
    pub fn load(&self, session: &Session) -> Result<Option<Arc<Conversation>>> {
        self.load_id(&session.id)
    }

    /// For an id that the caller's own search has found.
    pub fn load_id(&self, id: &str) -> Result<Option<Arc<Conversation>>> {
        Ok(self.profile().history().conversation(id)?)
    }

    /// The chats that [`Self::session`] finds for these names.
    pub fn conversations(&self, names: &[String]) -> Result<Vec<Conversation>> {
        names.iter().map(|name| self.conversation(Some(name)).map(Arc::unwrap_or_clone)).collect()
    }

    /// The session with exactly this id, if it exists and the caller may see it. It may be excluded.
    pub fn visible_session(&self, id: &str) -> Result<Option<Session>> {
        let Some(session) = self.profile().history().with_excluded().session(id)? else {
            return Ok(None);
        };
        Ok(self.may_see(&session)?.then_some(session))
    }

    /// Every chat that the caller may see, without cron runs and subagents.
    pub fn visible_sessions(&self) -> Result<Vec<Session>> {
        Ok(self.all_sessions()?.into_iter().filter(Session::is_foreground).collect())
    }

    /// The same, with cron runs and subagents.
    pub fn all_sessions(&self) -> Result<Vec<Session>> {
        let (history, owners) = (self.profile().history(), self.profile().owners());
        let (mut scopes, mut visible) = (history.scopes(&owners), Vec::new());
        for session in or_no_history(history.sessions())? {
            if self.chat.scope.may_see(&scopes(&session)?) {
                visible.push(session);
            }
        }
        Ok(visible)
    }

    /// The id of the newest chat that a person held in Hermes, whoever that was.
    pub fn latest_session_id(&self) -> Result<Option<String>> {
        let recent = self.profile().hermes_history().recent_sessions(RECENT_CHATS)?;
        Ok(recent.into_iter().find(Session::is_foreground).map(|session| session.id))
    }

    /// The id of the chat in which another agent is at work on a turn, in this folder.
    pub fn running_chat(&self, agent: Agent, folder: &Path) -> Result<Option<String>> {
        let (folder, since) = (project::resolved(folder), Timestamp::now() - RUNNING);
        let is_here = |cwd: &String| project::resolved(Path::new(cwd)) == folder;
        let recent = or_no_history(self.profile().history().recent_sessions(RECENT_CHATS))?;
        for session in recent.into_iter().take_while(|it| it.last_active > since) {
            if session.agent() == Some(agent)
                && session.cwd.as_ref().is_some_and(is_here)
                && let Some(chat) = self.load(&session)?
                && chat.turns.last().is_some_and(|turn| !turn.complete)
            {
                return Ok(Some(session.id));
            }
        }
        Ok(None)
    }

    /// The command with which the caller can go back to a session, if its agent would let them.
    pub fn resume_command(&self, session: &str) -> Option<String> {
        if Agent::of_session(session).is_some() {
            return Outside::resume(&self.visible_session(session).ok()??);
        }
        self.profile().resume_command(&self.chat, session, self.in_terminal())
    }

    fn may_see(&self, session: &Session) -> Result<bool> {
        Ok(self.chat.scope.may_see(&self.profile().scope_of(session)?))
    }
}
