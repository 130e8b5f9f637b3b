//! The user's earlier requests: those after which a skill was loaded, and those that needed none.
//!
//! Only their vectors are kept, and only for the latest chats.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use anyhow::Result;
use clew_conversation::topics::has_subject;
use clew_conversation::{Conversation, Scope, Session, speech};
use clew_history::{ProfileExt, embed_backlog, or_no_history};
use clew_retrieval::{Document, Embedder, Index, Layout, Priority, Snapshot};
use clew_runtime::Profile;
use jiff::Timestamp;
use xxhash_rust::xxh3::xxh3_64;

use super::recent::loaded_in;

const LAYOUT: Layout = Layout { version: 1, fields: &[] };
const FOLDER: &str = "requests";
const CHATS: usize = 60;
const TURNS_PER_CHAT: usize = 20;
/// One ordinary turn may be chance.
const ORDINARY_TURNS: usize = 3;
/// The label of the document whose time is the chat's last activity when it was read.
const READ: &str = "read";
/// In a document's flags, in place of a skill's hash.
const NO_SKILL: u64 = 0;
const LOCK_TIMEOUT: Duration = Duration::from_secs(2);

pub(super) struct Precedents {
    profile: Arc<Profile>,
    index: OnceLock<Index>,
}

/// Who asks, and when. Only that scope's other and earlier chats count.
#[derive(Clone, Copy)]
pub(super) struct Asker<'a> {
    pub scope: &'a Scope,
    pub session: &'a str,
    pub now: Timestamp,
}

/// The cosines between a request and its closest precedents.
#[derive(Default)]
pub(super) struct Likeness {
    pub ordinary: Option<f32>,
    by_skill: HashMap<u64, f32>,
}

impl Likeness {
    pub fn of_skill(&self, name: &str) -> Option<f32> {
        (!self.by_skill.is_empty()).then(|| self.by_skill.get(&hash(name)).copied())?
    }
}

impl Precedents {
    pub fn new(profile: Arc<Profile>) -> Self {
        Self { profile, index: OnceLock::new() }
    }

    pub fn likeness(&self, embedder: &Embedder, text: &str, asker: Asker) -> Result<Likeness> {
        let Some(index) = self.existing()? else { return Ok(Likeness::default()) };
        let (snapshot, scope) = (index.snapshot()?, asker.scope.to_string());
        let reset = "SELECT coalesce(max(at), 0) FROM skill_resets";
        let since: i64 =
            self.profile.store().read(|db| Ok(db.query_row(reset, [], |row| row.get(0))?))?;
        let mut view = snapshot.view(|label| label == scope);
        view.retain(|it| {
            it.group != asker.session && (since + 1..asker.now.as_second()).contains(&it.at)
        });
        let (mut likeness, mut ordinary) = (Likeness::default(), Vec::new());
        for (id, cosine) in view.meaning(embedder, &embedder.embed(text)?)?.top(usize::MAX) {
            match snapshot.entry(id).flags {
                NO_SKILL => ordinary.push(cosine),
                skill => _ = likeness.by_skill.entry(skill).or_insert(cosine),
            }
        }
        let closest = ordinary.get(..ORDINARY_TURNS);
        likeness.ordinary = closest.map(|it| it.iter().sum::<f32>() / ORDINARY_TURNS as f32);
        Ok(likeness)
    }

    /// Reads the latest chats that have changed. False if the time ran out first.
    pub fn catch_up(&self, priority: Priority, time: Duration) -> Result<bool> {
        let (started, history) = (Instant::now(), self.profile.hermes_history());
        let mut sessions = or_no_history(history.recent_sessions(4 * CHATS))?;
        sessions.retain(Session::is_foreground);
        sessions.truncate(CHATS);
        let Some(embedder) = (!sessions.is_empty()).then(|| self.profile.embedder()).flatten()
        else {
            return Ok(true);
        };
        let index = self.open()?;
        let snapshot = index.snapshot()?;
        let unembedded = snapshot.without_vectors(&embedder)?;
        let unembedded: HashSet<_> = unembedded.iter().map(|entry| entry.group).collect();
        let is_stale = |it: &&Session| unembedded.contains(&*it.id) || !was_read(&snapshot, it);
        for session in sessions.iter().filter(is_stale) {
            let Some(chat) = history.conversation(&session.id)? else { continue };
            let documents = documents(&chat, &self.profile.scope_of(session)?, &embedder);
            let passages = documents.iter().flat_map(|it| it.passages.clone()).collect();
            let is_time_up = |done| done > 0 && started.elapsed() > time;
            if !embed_backlog(
                index,
                &embedder,
                priority,
                [Ok(passages)],
                TURNS_PER_CHAT,
                is_time_up,
            )?
            .is_complete
            {
                return Ok(false);
            }
            // Whoever holds the index is doing the same.
            let Some(mut batch) = index.batch(LOCK_TIMEOUT)? else { break };
            batch.retain(|id| sessions.iter().any(|it| it.id == id));
            batch.replace(&session.id, documents)?;
            batch.commit()?;
            if started.elapsed() > time {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn forget_deleted(&self) -> Result<()> {
        let Some(index) = self.existing()? else { return Ok(()) };
        let snapshot = index.snapshot()?;
        let known = snapshot.groups().map(|group| snapshot.group_name(group).to_owned());
        let deleted = or_no_history(self.profile.history().missing(known.collect()))?;
        if !deleted.is_empty()
            && let Some(mut batch) = index.batch(LOCK_TIMEOUT)?
        {
            deleted.iter().for_each(|session| batch.remove(session));
            batch.commit()?;
            drop(snapshot);
            index.tidy()?;
        }
        Ok(())
    }

    /// Merges the index's files, and drops the vectors of chats that have aged out.
    pub fn tidy(&self) -> Result<()> {
        Ok(self.existing()?.map(Index::tidy).transpose().map(drop)?)
    }

    fn existing(&self) -> Result<Option<&Index>> {
        let exists = self.index.get().is_some() || self.profile.index_dir(FOLDER).exists();
        exists.then(|| self.open()).transpose()
    }

    fn open(&self) -> Result<&Index> {
        if let Some(index) = self.index.get() {
            return Ok(index);
        }
        let index = Index::open(self.profile.index_dir(FOLDER), LAYOUT)?;
        Ok(self.index.get_or_init(|| index))
    }
}

fn was_read(snapshot: &Snapshot, session: &Session) -> bool {
    let mut entries =
        snapshot.group(&session.id).into_iter().flat_map(|it| snapshot.entries_of(it));
    entries.any(|it| it.label == READ && it.at == session.last_active.as_microsecond())
}

fn documents(chat: &Conversation, scope: &Scope, embedder: &Embedder) -> Vec<Document> {
    let at = chat.session.last_active.as_microsecond();
    let mut documents = vec![Document { label: READ.into(), at, ..Document::default() }];
    let mut has_loaded = false;
    for turn in chat.turns.iter().filter(|turn| turn.complete) {
        let skill = loaded_in(turn).next();
        has_loaded |= skill.is_some();
        // With a skill loaded before, a turn that loads none may have needed that one.
        if has_loaded && skill.is_none() {
            continue;
        }
        let typed = speech::gist(&turn.typed());
        if has_subject(&typed) && embedder.can_read(&typed) {
            documents.push(Document {
                key: turn.key,
                label: scope.to_string(),
                at: turn.at.as_second(),
                flags: skill.map_or(NO_SKILL, hash),
                passages: vec![typed],
                ..Document::default()
            });
        }
        if documents.len() > TURNS_PER_CHAT {
            break;
        }
    }
    documents
}

/// The same for a name with and without its category.
fn hash(skill: &str) -> u64 {
    xxh3_64(skill.rsplit(['/', ':']).next().unwrap_or(skill).to_lowercase().as_bytes())
}
