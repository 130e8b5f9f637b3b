//! Each time that a lesson was given, and whether it helped.

use std::collections::HashMap;

use anyhow::Result;
use clew_hermes_files::predecessors::evolve::EntityPath;
use clew_runtime::store::moment;
use jiff::Timestamp;
use serde::Serialize;

use super::{GuidelineStore, now, word};
use crate::guidelines::calls::Conduct;

/// A lesson goes quiet once it was beside the point in so many chats, and to the point in none.
const MISSES_TO_QUIET: u32 = 5;
const USES_SHOWN: u32 = 20;

/// What was seen after a guideline was given. What cannot be seen is counted nowhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct TrackRecord {
    /// The calls that it held.
    pub held: u32,
    /// How often the next matching call followed it, and how often it did not.
    pub followed: u32,
    pub ignored: u32,
    /// How often the work that came next had nothing to do with it.
    pub unrelated: u32,
    /// How often the user said it again.
    pub repeated: u32,
    /// It was often given and never relevant, and is no longer given with a message.
    pub quiet: bool,
}

/// One time that a guideline was given.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Use {
    pub at: Timestamp,
    pub session_id: String,
    pub held: bool,
    pub conduct: Option<Conduct>,
    pub relevant: Option<bool>,
}

/// What recall needs to know of a lesson's past.
#[derive(Clone, Copy, Debug, Default)]
pub struct Weight {
    pub support: u32,
    pub repeats: u32,
    pub is_quiet: bool,
}

impl GuidelineStore<'_> {
    pub fn note_given(&self, path: &EntityPath, session: &str, held: bool) -> Result<()> {
        let count = "INSERT INTO guideline_recalls VALUES (?, 1, ?)
                     ON CONFLICT DO UPDATE SET count = count + 1, last_at = excluded.last_at";
        self.run(count, (path.as_str(), now()))?;
        let insert = "INSERT INTO guideline_uses (path, session, at, held, relevant)
                      VALUES (?1, ?2, ?3, ?4, nullif(?4, 0))";
        self.run(insert, (path.as_str(), session, now(), held)).map(drop)
    }

    /// Whether the chat was given the lesson, and has run no matching call since.
    pub fn awaits_call(&self, path: &EntityPath, session: &str) -> Result<bool> {
        let query = "SELECT 1 FROM guideline_uses WHERE path = ? AND session = ? AND NOT called";
        Ok(self.db.prepare_cached(query)?.exists((path.as_str(), session))?)
    }

    /// One call answers all that waited for it, and counts once.
    pub fn note_call(
        &self,
        path: &EntityPath,
        session: &str,
        conduct: Option<Conduct>,
    ) -> Result<()> {
        let update = "UPDATE guideline_uses SET called = 1, relevant = 1, conduct = iif(
                          rowid = (SELECT max(rowid) FROM guideline_uses WHERE path = ?1 AND session = ?2), ?3, NULL)
                      WHERE path = ?1 AND session = ?2 AND NOT called";
        self.run(update, (path.as_str(), session, conduct.map(Conduct::as_str))).map(drop)
    }

    pub fn note_relevance(&self, path: &EntityPath, session: &str, relevant: bool) -> Result<()> {
        let update = "UPDATE guideline_uses SET relevant = ?
                      WHERE path = ? AND session = ? AND relevant IS NULL";
        self.run(update, (relevant, path.as_str(), session)).map(drop)
    }

    /// When each lesson first held a call in this chat.
    pub fn held_in(&self, session: &str) -> Result<HashMap<EntityPath, Timestamp>> {
        let query =
            "SELECT path, min(at) FROM guideline_uses WHERE session = ? AND held GROUP BY 1";
        let held = self.rows(query, [session], |row| {
            Ok((row.get::<_, String>(0)?.into(), moment(row.get(1)?)))
        });
        held.map(HashMap::from_iter)
    }

    /// The latest first.
    pub fn uses(&self, path: &EntityPath) -> Result<Vec<Use>> {
        let query = "SELECT * FROM guideline_uses WHERE path = ? ORDER BY rowid DESC LIMIT ?";
        self.rows(query, (path.as_str(), USES_SHOWN), |row| {
            let is_seen = row.get::<_, Option<String>>("conduct")?.is_some();
            Ok(Use {
                at: moment(row.get("at")?),
                session_id: row.get("session")?,
                held: row.get("held")?,
                conduct: is_seen.then(|| word(row, "conduct")).transpose()?,
                relevant: row.get("relevant")?,
            })
        })
    }

    pub fn weight(&self, path: &EntityPath) -> Result<Weight> {
        let (support, record) = self.track_record(path)?;
        Ok(Weight { support, repeats: record.repeated, is_quiet: record.quiet })
    }

    /// With the number of turns that speak for it. Saying, editing or restoring a lesson moves its
    /// `said_at`, and so gives it a fresh start.
    pub fn track_record(&self, path: &EntityPath) -> Result<(u32, TrackRecord)> {
        let query = "
            SELECT * FROM (
                SELECT count(*), count(*) FILTER (WHERE kind = 'said' AND at > created_at)
                FROM guidelines JOIN guideline_evidence ON guideline = key
                WHERE store = ?1 AND path = ?2 AND kind <> 'disputed'
            ), (
                SELECT count(*) FILTER (WHERE held),
                    count(*) FILTER (WHERE conduct = 'followed'),
                    count(*) FILTER (WHERE conduct = 'ignored'),
                    count(*) FILTER (WHERE NOT relevant),
                    count(DISTINCT session) FILTER (WHERE NOT relevant AND at > said_at),
                    count(*) FILTER (WHERE relevant)
                FROM guideline_uses LEFT JOIN (SELECT said_at FROM guidelines WHERE store = ?1 AND path = ?2)
                WHERE path = ?2
            )";
        Ok(self.db.prepare_cached(query)?.query_row((self.name, path.as_str()), |row| {
            let (support, repeated, held, followed, ignored, unrelated, misses, hits): (
                _,
                _,
                _,
                _,
                _,
                _,
                u32,
                u32,
            ) = row.try_into()?;
            let quiet = misses >= MISSES_TO_QUIET && hits == 0;
            Ok((support, TrackRecord { held, followed, ignored, unrelated, repeated, quiet }))
        })?)
    }
}
