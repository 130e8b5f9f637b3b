//! Chats as one caller may see them, read from history itself.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::Result;
use clew_conversation::{Conversation, Lineage, Session, SessionKind};
use clew_history::{History, ProfileExt, or_no_history};
use clew_runtime::{Chat, Profile};

use super::Request;
use super::found::Relay;

/// Also ends the walk if a damaged table makes it circular.
const MAX_ANCESTORS: usize = 64;
/// Browsing looks at this many sessions first, and at all of them only if those are not enough.
const RECENT_SESSIONS: usize = 64;

/// Its reads share one connection, so it must not be kept through anything slow.
pub struct Access<'a> {
    pub profile: &'a Profile,
    pub chat: &'a Chat,
    pub history: History,
}

impl<'a> Access<'a> {
    pub fn new(profile: &'a Profile, chat: &'a Chat) -> Self {
        Self { profile, chat, history: profile.history().visit() }
    }

    pub fn open(&self, id: &str) -> Result<Option<Arc<Conversation>>> {
        if self.visible(id)?.is_none() {
            return Ok(None);
        }
        Ok(or_no_history(self.history.conversation(id))?)
    }

    /// The latest chats that are not this one, with one run at most for each cron job, from
    /// `offset` on, and whether more follow.
    pub fn recent(
        &self,
        request: &Request,
        offset: usize,
    ) -> Result<(Vec<Arc<Conversation>>, bool)> {
        request.check()?;
        let (history, end) = (&self.history, offset + request.limit);
        let request = &Request { limit: end + 1, ..request.clone() };
        let mut chosen = Vec::new();
        for everything in [false, true] {
            let sessions = if everything {
                history.sessions()
            } else {
                history.recent_sessions(RECENT_SESSIONS)
            };
            let mut sessions = or_no_history(sessions)?;
            let are_all = sessions.len() < RECENT_SESSIONS;
            sessions.sort_by_key(|session| std::cmp::Reverse(session.last_active));
            chosen = self.choose_recent(request, sessions)?;
            if are_all || chosen.len() == request.limit {
                break;
            }
        }
        let page = chosen.iter().take(end).skip(offset);
        Ok((or_no_history(history.conversations(page))?, chosen.len() > end))
    }

    fn choose_recent(&self, request: &Request, sessions: Vec<Session>) -> Result<Vec<String>> {
        let (chat, owners, mut jobs) = (self.chat, self.profile.owners(), HashSet::new());
        let mut scopes = self.history.scopes(&owners);
        let mut chosen = Vec::new();
        for session in sessions {
            let is_listed = matches!(session.kind(), SessionKind::Foreground | SessionKind::Cron)
                && !session.hidden
                && !session.ended_by_compaction()
                && session.id != chat.session
                && !request.excluded_sessions.contains(&session.id)
                && request
                    .source
                    .as_ref()
                    .is_none_or(|it| it.eq_ignore_ascii_case(&session.source))
                && request.after.is_none_or(|after| session.last_active >= after)
                && request.before.is_none_or(|before| session.started_at < before)
                && (chat.scope.is_owner() || chat.scope.may_see(&scopes(&session)?));
            if is_listed && session.cron_job().is_none_or(|job| jobs.insert(job.to_owned())) {
                chosen.push(session.id);
            }
            if chosen.len() == request.limit {
                break;
            }
        }
        Ok(chosen)
    }

    /// The sessions that are earlier parts of the same chat, nearest first: those that compaction
    /// split it from, or that it branched from.
    pub fn ancestors(&self, id: &str) -> Result<Vec<Session>> {
        let mut child = self.session(id)?;
        let mut ancestors = Vec::new();
        while let Some(Session { parent: Some(parent), lineage, .. }) =
            child.filter(|_| ancestors.len() < MAX_ANCESTORS)
        {
            let is_same_chat = |parent: &Session| match lineage {
                Some(Lineage::Continuation) => parent.ended_by_compaction(),
                _ => lineage == Some(Lineage::Branch),
            };
            child = self.session(&parent)?.filter(is_same_chat);
            ancestors.extend(child.clone());
        }
        Ok(ancestors)
    }

    /// The session that stands for a whole chat.
    pub fn root(&self, id: &str) -> Result<String> {
        Ok(self.ancestors(id)?.pop().map_or_else(|| id.to_owned(), |root| root.id))
    }

    pub fn relay(&self, id: &str) -> Result<Relay> {
        let first_visible = |ids: Vec<String>| {
            let mut sessions = ids.iter().filter_map(|id| self.visible(id).transpose());
            sessions.next().transpose().map(|session| session.map(|session| session.id))
        };
        let (earlier, mut later) =
            (self.profile.chain().earlier(id)?, self.profile.chain().later(id)?);
        later.reverse();
        Ok(Relay { continued_from: first_visible(earlier)?, continued_in: first_visible(later)? })
    }

    pub fn visible(&self, id: &str) -> Result<Option<Session>> {
        let Some(session) = self.session(id)? else { return Ok(None) };
        let scope = &self.chat.scope;
        let may_see = scope.is_owner()
            || scope.may_see(&self.history.scopes(&self.profile.owners())(&session)?);
        Ok(may_see.then_some(session))
    }

    fn session(&self, id: &str) -> Result<Option<Session>> {
        if id.is_empty() { Ok(None) } else { Ok(or_no_history(self.history.session(id))?) }
    }
}
