//! Who owns the profile, and so what each caller may see.

mod findings;
mod ownership;
mod resume;
#[cfg(test)]
mod tests;

use anyhow::Result;
use clew_conversation::{Account, Origin, Owners, Scope, Session};
use serde::Deserialize;

use self::ownership::Ownership;
use crate::{Caller, Chat, ChatKind, Profile};

/// The platform of a caller that names none.
const UNKNOWN: &str = "unknown";

/// What the gateway knows of the thread that a message has arrived in.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Thread {
    pub channel: Option<String>,
    /// Hermes opened it for this message.
    pub is_automatic: bool,
    pub is_private: Option<bool>,
}

impl Profile {
    /// The entries of the `owners` setting, or else the accounts that Hermes first let in alone.
    pub fn owner_accounts(&self) -> Vec<String> {
        Ownership::of(self).entries()
    }

    pub fn owners(&self) -> Owners {
        Ownership::of(self).owners()
    }

    /// From now on the caller's thread shares its channel's scope, if it is known to be public.
    pub fn note_thread(&self, caller: &Caller, thread: &Thread) {
        let is_public = thread.is_private.map_or(thread.is_automatic, |is_private| !is_private);
        let session = caller.session.as_deref().unwrap_or_default();
        if let (true, Some(origin), Some(channel)) = (is_public, passed(caller), &thread.channel)
            && let Err(error) = self.state().note_public_thread(&origin, session, channel)
        {
            self.faults().report("noting a public thread", &error.into());
        }
    }

    /// Whose a stored session is. Another agent's are the owner's.
    pub fn scope_of(&self, session: &Session) -> Result<Scope> {
        if session.agent().is_some() {
            return Ok(Scope::Owner);
        }
        Ok(self.state().scope_of(session, &self.owners())?)
    }

    /// Settles who is calling. What Hermes did not pass comes from the stored session, and a
    /// caller that stays unknown sees nothing.
    pub fn chat(&self, caller: &Caller) -> Chat {
        let stored = |id: &Option<String>| self.stored_session(id.as_deref()?);
        let ownership = Ownership::of(self);
        // A caller that Hermes did not place may be a replay, which records nothing.
        if caller.platform.is_some() {
            ownership.record();
        }
        let owners = ownership.owners();
        let origin = match passed(caller) {
            Some(origin) if origin.chat_type.is_some() || origin.is_local() => origin,
            passed => completed(passed, stored(&caller.session).map(|session| session.origin())),
        };
        let session = caller.session.clone().unwrap_or_default();
        let kind = match origin.platform.as_str() {
            _ if caller.background_review => ChatKind::Review,
            "curator" => ChatKind::Review,
            "cron" => ChatKind::Cron,
            "subagent" => ChatKind::Subagent,
            _ => ChatKind::Foreground,
        };
        let inherited =
            |session: Option<Session>| session.and_then(|session| self.scope_of(&session).ok());
        let scope = match kind {
            // Hermes passes only a job's first target, and not whether that is a direct message.
            ChatKind::Cron => inherited(stored(&caller.session))
                .or_else(|| caller.delivery.as_ref().map(|target| owners.scope_of(target))),
            ChatKind::Subagent => {
                inherited(stored(&caller.parent_session).or_else(|| stored(&caller.session)))
            }
            _ => {
                let scope = self.state().scopes(&owners).of_origin(&origin, &session);
                // Without history a thread's channel is not known, and the thread stays apart.
                Some(scope.unwrap_or_else(|_| owners.scope_of(&origin)))
            }
        };
        Chat {
            session,
            session_key: caller.session_key.clone(),
            origin,
            scope: scope.unwrap_or(Scope::Nobody),
            kind,
        }
    }

    fn stored_session(&self, id: &str) -> Option<Session> {
        self.state()
            .session(id)
            .inspect_err(|error| tracing::info!("cannot look up a caller: {error}"))
            .ok()?
    }
}

impl Chat {
    pub fn may_see(&self, belongs_to: &Scope) -> bool {
        self.scope.may_see(belongs_to)
            || matches!(self.scope, Scope::Group { .. })
                && self.origin.thread_scope().as_ref() == Some(belongs_to)
    }

    /// Why an answer may be empty for this caller, unless it is the owner. The words do not depend
    /// on what is hidden, and give an agent no command with which to raise its own rights.
    pub fn scope_note(&self) -> Option<String> {
        let platform = self.origin.platform.to_lowercase();
        let remedy = |entry: &str| {
            format!(
                "the owner can add `{entry}` to Clew's `owners` setting; `clew doctor` in a terminal says more."
            )
        };
        Some(match &self.scope {
            Scope::Owner => return None,
            Scope::Person { platform, user_id } => format!(
                "Only this account's own chats are visible, as it is not known to be the owner's. If it is, {}",
                remedy(&Account::new(platform, user_id).to_string())
            ),
            _ if self.is_foreground() && self.origin.is_anonymous() && platform != UNKNOWN => {
                format!(
                    "Past chats are hidden, as Hermes does not say who is asking on {platform}. If nobody else uses it, {}",
                    remedy(&platform)
                )
            }
            Scope::Group { .. } => {
                "Only this group's own chats are visible here, whoever asks.".into()
            }
            Scope::Nobody => {
                "Past chats are hidden, as Clew cannot tell whom this answer reaches.".into()
            }
        })
    }
}

fn passed(caller: &Caller) -> Option<Origin> {
    Some(Origin {
        platform: caller.platform.clone().filter(|platform| !platform.is_empty())?,
        user_id: caller.user_id.clone(),
        chat_id: caller.chat_id.clone(),
        chat_type: caller.chat_type.clone(),
    })
}

/// A shared thread's row keeps its first speaker, so a speaker that Hermes passed wins.
fn completed(passed: Option<Origin>, stored: Option<Origin>) -> Origin {
    match (passed, stored) {
        (Some(passed), Some(stored)) if passed.platform == stored.platform => Origin {
            user_id: passed.user_id.or(stored.user_id),
            chat_type: stored
                .chat_type
                .filter(|_| passed.chat_id.is_none() || passed.chat_id == stored.chat_id),
            chat_id: passed.chat_id.or(stored.chat_id),
            platform: passed.platform,
        },
        (Some(origin), _) | (None, Some(origin)) => origin,
        (None, None) => Origin::new(UNKNOWN),
    }
}
