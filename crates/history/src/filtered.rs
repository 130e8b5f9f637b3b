//! A source without its excluded chats. To every feature they look deleted, and so are erased.

use std::collections::{HashMap, HashSet};
use std::io;
use std::sync::Arc;

use clew_conversation::{Lineage, Message, Owners, Session};
use serde_json::json;

use crate::{
    Changes, Cursor, Depth, Error, Exclusions, Result, Revision, Revisions, Scopes, Source,
    or_no_history,
};

/// Also ends the walk if a damaged table makes it circular.
const MAX_ANCESTORS: usize = 256;
/// For more sessions than this, one list of all is quicker than a lookup of each.
const MAX_LOOKUPS: usize = 64;

#[derive(Clone)]
pub(crate) struct Filtered {
    pub source: Arc<dyn Source>,
    /// While they cannot be read, neither can any chat.
    pub exclusions: Arc<io::Result<Exclusions>>,
}

impl Filtered {
    fn exclusions(&self) -> Result<&Exclusions> {
        (*self.exclusions).as_ref().map_err(|error| Error::Unreadable(anyhow::anyhow!("{error}")))
    }

    /// Those of these sessions that are excluded. So are the subagents, branches and later parts of
    /// an excluded chat, which all hold some of its words.
    pub fn excluded<'a>(&self, ids: impl Iterator<Item = &'a str>) -> Result<HashSet<String>> {
        let exclusions = self.exclusions()?;
        if exclusions.digest() == 0 {
            return Ok(HashSet::new());
        }
        let ids: Vec<_> = ids.collect();
        let listed = if ids.len() > MAX_LOOKUPS { self.source.sessions()? } else { Vec::new() };
        let listed: HashMap<_, _> = listed.iter().map(|session| (&*session.id, session)).collect();
        let find = |id: &str| match listed.get(id) {
            Some(&session) => Ok(Some(session.clone())),
            None => or_no_history(self.source.session(id)),
        };
        let is_excluded = |id: &str| -> Result<bool> {
            let is_named = |id: &str| exclusions.sessions().contains(id);
            if is_named(id) {
                return Ok(true);
            }
            let mut next = find(id)?;
            for _ in 0..MAX_ANCESTORS {
                let Some(session) = next else { break };
                if is_named(&session.id) || exclusions.covers_folder_of(&session) {
                    return Ok(true);
                }
                let Some(parent_id) = &session.parent else { break };
                // After a reset, a continuation is a new chat.
                let follows = session.lineage == Some(Lineage::Continuation);
                next = find(parent_id)?.filter(|parent| !follows || parent.ended_by_compaction());
            }
            Ok(false)
        };
        let excluded = ids.into_iter().map(|id| Ok(is_excluded(id)?.then(|| id.to_owned())));
        excluded.filter_map(Result::transpose).collect()
    }

    fn shows(&self, id: &str) -> Result<bool> {
        Ok(self.excluded([id].into_iter())?.is_empty())
    }

    fn shown(&self, mut sessions: Vec<Session>) -> Result<Vec<Session>> {
        let excluded = self.excluded(sessions.iter().map(|session| &*session.id))?;
        sessions.retain(|session| !excluded.contains(&session.id));
        Ok(sessions)
    }
}

impl Source for Filtered {
    fn sessions(&self) -> Result<Vec<Session>> {
        self.shown(self.source.sessions()?)
    }

    fn read(&self, id: &str, first: i64, since: &Cursor) -> Result<Option<(Vec<Message>, Cursor)>> {
        if self.shows(id)? { self.source.read(id, first, since) } else { Ok(None) }
    }

    fn revision(&self, id: &str) -> Result<Option<Revision>> {
        if self.shows(id)? { self.source.revision(id) } else { Ok(None) }
    }

    fn changes(&self, since: &Cursor, known: &Revisions, depth: Depth) -> Result<Changes> {
        let digest = self.exclusions()?.digest();
        // Other exclusions can hide or show any chat.
        let has_changed = since.0["exclusions"] != digest;
        let since = if has_changed { Cursor::default() } else { Cursor(since.0["source"].clone()) };
        let mut changes = self.source.changes(&since, known, depth)?;
        let suspects = changes.changed.iter().map(|(id, _)| id);
        let suspects = suspects.chain(known.keys().filter(|_| has_changed));
        let excluded = self.excluded(suspects.map(String::as_str))?;
        changes.changed.retain(|(id, _)| !excluded.contains(id));
        changes.deleted.extend(excluded.into_iter().filter(|id| known.contains_key(id)));
        changes.cursor = Cursor(json!({"exclusions": digest, "source": changes.cursor}));
        Ok(changes)
    }

    fn session(&self, id: &str) -> Result<Option<Session>> {
        if self.shows(id)? { self.source.session(id) } else { Ok(None) }
    }

    fn recent_sessions(&self, limit: usize) -> Result<Vec<Session>> {
        let recent = self.source.recent_sessions(limit)?;
        let (count, shown) = (recent.len(), self.shown(recent)?);
        let is_short = count == limit && shown.len() < limit;
        Ok(if is_short { self.sessions()?.into_iter().take(limit).collect() } else { shown })
    }

    fn sessions_named(&self, name: &str) -> Result<Vec<Session>> {
        self.shown(self.source.sessions_named(name)?)
    }

    fn missing(&self, ids: Vec<String>) -> Result<Vec<String>> {
        let mut missing = self.excluded(ids.iter().map(String::as_str))?;
        missing.extend(self.source.missing(ids)?);
        Ok(missing.into_iter().collect())
    }

    fn messages(&self, session: &str, ids: &[i64]) -> Result<Vec<Message>> {
        if self.shows(session)? { self.source.messages(session, ids) } else { Ok(Vec::new()) }
    }

    fn session_of_message(&self, id: i64) -> Result<Option<String>> {
        let Some(session) = self.source.session_of_message(id)? else { return Ok(None) };
        Ok(self.shows(&session)?.then_some(session))
    }

    fn scopes<'a>(&'a self, owners: &'a Owners) -> Scopes<'a> {
        self.source.scopes(owners)
    }

    fn has_title_source(&self) -> Result<bool> {
        self.source.has_title_source()
    }

    fn pause(&self) {
        self.source.pause();
    }
}
