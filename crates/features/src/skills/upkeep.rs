//! The work between turns: vectors, examples, precedents, and the predecessor's data.

use std::time::{Duration, Instant};

use anyhow::Result;
use clew_hermes_files::predecessors::skill_router;
use clew_retrieval::Priority;
use clew_runtime::{Next, guard};
use rusqlite::Connection;
use serde::Serialize;

use super::audit::{self, Decision, MAX_DECISIONS};
use super::{Skills, learning};

const EMBEDDING_STEP: Duration = Duration::from_secs(1);
/// A catalog too large to look at within a turn is looked at this often, while someone is chatting.
const WATCH_INTERVAL: Duration = Duration::from_secs(5);
const CHATTING: Duration = Duration::from_secs(120);

#[derive(Default)]
pub(super) struct Progress {
    /// When the files were last looked at from here. Turns do their own looking.
    looked: Option<Instant>,
    /// The number of documents when the index was last tidied.
    tidied: Option<usize>,
}

/// How many rows a reset deleted.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Forgotten {
    pub counts: usize,
    pub decisions: usize,
}

impl Skills {
    /// Forgets what was learned, and with `audit` the decisions too. Nothing is imported again.
    pub fn reset(&self, audit: bool) -> Result<Forgotten> {
        self.import();
        self.profile.store().write(|db| {
            db.execute("INSERT INTO skill_resets VALUES (unixepoch())", [])?;
            db.execute("DELETE FROM skill_examples WHERE requests = ''", [])?;
            let decisions = if audit { db.execute("DELETE FROM skill_decisions", [])? } else { 0 };
            db.execute("DELETE FROM skill_spellings", [])?;
            Ok(Forgotten { counts: db.execute("DELETE FROM skill_counts", [])?, decisions })
        })
    }

    /// Reads what the latest chats teach. False if `time` was too short.
    pub fn learn_from_history(&self, priority: Priority, time: Duration) -> Result<bool> {
        let has_skills = self.cache.at_hand().is_some_and(|it| !it.documents.is_empty());
        Ok(!(has_skills && self.settings().learning) || self.precedents.catch_up(priority, time)?)
    }

    pub(super) fn keep_up(&self) -> Result<Next> {
        let mut progress = guard(&self.upkeep);
        let is_chatting =
            guard(&self.chats).last_turn.is_some_and(|turn| turn.elapsed() < CHATTING);
        let watches = is_chatting && self.cache.needs_watching();
        if progress.looked.is_none_or(|looked| watches && looked.elapsed() >= WATCH_INTERVAL) {
            self.import();
            self.cache.refresh()?;
            progress.looked = Some(Instant::now());
        }
        if !self.cache.embed(Priority::Background, EMBEDDING_STEP)?
            || !self.learn_from_history(Priority::Background, EMBEDDING_STEP)?
        {
            return Ok(Next::Now);
        }
        let documents = self.cache.at_hand().map(|catalog| catalog.snapshot.len());
        if std::mem::replace(&mut progress.tidied, documents) != documents {
            self.cache.tidy()?;
            self.precedents.tidy()?;
            self.plan_examples(false)?;
        }
        Ok(if watches { Next::After(WATCH_INTERVAL) } else { Next::Idle })
    }

    /// A damaged file is reported, and tried again the next time.
    pub(super) fn import(&self) {
        for error in
            [self.import_learned(), self.import_audit()].into_iter().filter_map(Result::err)
        {
            self.profile.faults().report("import from skill-router", &error);
        }
    }

    pub(super) fn import_learned(&self) -> Result<Option<String>> {
        let read = || skill_router::read_learned(self.profile.home());
        let learned = self.import_once("learned_keywords.json", read, learning::import)?;
        Ok(learned.map(|learned| format!("learned words: {}", learned.together.len())))
    }

    pub(super) fn import_audit(&self) -> Result<Option<String>> {
        let read = || skill_router::read_audit(self.profile.home(), MAX_DECISIONS as usize);
        let events = self.import_once("v2_injections.jsonl", read, |db, events| {
            events
                .iter()
                .filter_map(Decision::inherited)
                .try_for_each(|it| it.save(db, None).map(drop))?;
            audit::trim(db)
        })?;
        Ok(events.map(|events| format!("past decisions: {}", events.len())))
    }

    /// Returns the file's content if this call took it over.
    fn import_once<T>(
        &self,
        file: &str,
        read: impl FnOnce() -> std::io::Result<T>,
        save: impl FnOnce(&Connection, &T) -> Result<()>,
    ) -> Result<Option<T>> {
        let store = self.profile.store();
        let is_done = |db: &Connection| {
            Ok(db.prepare("SELECT 1 FROM skill_imports WHERE source = ?")?.exists([file])?)
        };
        if !skill_router::data_dir(self.profile.home()).join(file).exists()
            || store.read(is_done)?
        {
            return Ok(None);
        }
        let content = read()?;
        store.write(|db| {
            match db.execute("INSERT OR IGNORE INTO skill_imports VALUES (?)", [file])? {
                0 => Ok(None),
                _ => save(db, &content).map(|()| Some(content)),
            }
        })
    }
}
