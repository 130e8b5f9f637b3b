//! Hermes' chats and other agents' as one [`Source`]. A session's id says which of the two has it.

use std::cmp::Reverse;
use std::sync::Arc;

use clew_conversation::{Agent, Message, Owners, Scope, Session};
use serde_json::json;

use crate::{
    Changes, Cursor, Depth, Outside, Result, Revision, Revisions, Scopes, Source, WorkingFolders,
    or_no_history,
};

#[derive(Clone)]
pub(crate) struct Joined {
    pub hermes: Arc<dyn Source>,
    pub folders: WorkingFolders,
    pub outside: Outside,
    /// If not, they are only in [`Source::changes`], where the one follower needs them.
    pub shows_outside: bool,
}

pub(crate) fn is_outside(id: &str) -> bool {
    Agent::of_session(id).is_some()
}

impl Joined {
    fn holder(&self, id: &str) -> &dyn Source {
        if self.shows_outside && is_outside(id) { &self.outside } else { &*self.hermes }
    }

    /// With other sources, a profile in which Hermes has stored nothing still has a history.
    fn has_outside(&self) -> bool {
        self.shows_outside && self.outside.exists()
    }

    fn with_folders(&self, sessions: Result<Vec<Session>>) -> Result<Vec<Session>> {
        Ok(sessions?.into_iter().map(|session| self.folders.complete(session)).collect())
    }

    fn listed(&self, list: impl Fn(&dyn Source) -> Result<Vec<Session>>) -> Result<Vec<Session>> {
        let in_hermes = self.with_folders(list(&*self.hermes));
        if !self.has_outside() {
            return in_hermes;
        }
        let mut sessions = list(&self.outside)?;
        sessions.extend(or_no_history(in_hermes)?);
        sessions.sort_by_key(|session| Reverse(session.last_active));
        Ok(sessions)
    }
}

impl Source for Joined {
    fn sessions(&self) -> Result<Vec<Session>> {
        self.listed(|source| source.sessions())
    }

    fn read(&self, id: &str, first: i64, since: &Cursor) -> Result<Option<(Vec<Message>, Cursor)>> {
        self.holder(id).read(id, first, since)
    }

    fn revision(&self, id: &str) -> Result<Option<Revision>> {
        self.holder(id).revision(id)
    }

    fn changes(&self, since: &Cursor, known: &Revisions, depth: Depth) -> Result<Changes> {
        let (exists, hermes_since) = (self.outside.exists(), Cursor(since.0["hermes"].clone()));
        let mut changes = if !exists && since.0["outside"] == false {
            self.hermes.changes(&hermes_since, known, depth)?
        } else {
            let known = known.iter().map(|(id, revision)| (id.clone(), *revision));
            let (theirs, ours): (Revisions, Revisions) = known.partition(|(id, _)| is_outside(id));
            let outside = self.outside.changes(&Cursor::default(), &theirs, depth)?;
            let mut changes = match self.hermes.changes(&hermes_since, &ours, depth) {
                Err(error) if exists && error.is_no_history() => {
                    Changes { lacks_hermes: true, ..Changes::default() }
                }
                changes => changes?,
            };
            changes.changed.extend(outside.changed);
            changes.deleted.extend(outside.deleted);
            changes
        };
        changes.cursor = Cursor(json!({"hermes": changes.cursor, "outside": exists}));
        Ok(changes)
    }

    fn session(&self, id: &str) -> Result<Option<Session>> {
        Ok(self.holder(id).session(id)?.map(|session| self.folders.complete(session)))
    }

    fn recent_sessions(&self, limit: usize) -> Result<Vec<Session>> {
        let sessions = self.listed(|source| source.recent_sessions(limit))?;
        Ok(sessions.into_iter().take(limit).collect())
    }

    /// A name that means a chat of Hermes' goes on meaning that one.
    fn sessions_named(&self, name: &str) -> Result<Vec<Session>> {
        let named = self.with_folders(self.hermes.sessions_named(name));
        if !self.has_outside() {
            return named;
        }
        let named = or_no_history(named)?;
        if named.is_empty() { self.outside.sessions_named(name) } else { Ok(named) }
    }

    fn missing(&self, ids: Vec<String>) -> Result<Vec<String>> {
        let (theirs, ours): (Vec<_>, Vec<_>) = ids.into_iter().partition(|id| is_outside(id));
        let ours = if ours.is_empty() { ours } else { self.hermes.missing(ours)? };
        Ok([ours, self.outside.missing(theirs)?].concat())
    }

    fn messages(&self, session: &str, ids: &[i64]) -> Result<Vec<Message>> {
        self.holder(session).messages(session, ids)
    }

    /// An outside chat numbers its messages by itself.
    fn session_of_message(&self, id: i64) -> Result<Option<String>> {
        or_no_history(self.hermes.session_of_message(id))
    }

    fn scopes<'a>(&'a self, owners: &'a Owners) -> Scopes<'a> {
        let mut in_hermes = self.hermes.scopes(owners);
        Box::new(move |it| if is_outside(&it.id) { Ok(Scope::Owner) } else { in_hermes(it) })
    }

    fn has_title_source(&self) -> Result<bool> {
        self.hermes.has_title_source()
    }

    fn keep_open(&self) -> Option<Arc<dyn Source>> {
        Some(Arc::new(Self { hermes: self.hermes.keep_open()?, ..self.clone() }))
    }

    fn pause(&self) {
        self.hermes.pause();
    }
}
