//! Which sessions changed or vanished since a reader last looked.
//!
//! Hermes keeps no change log, and its `sessions` rows are too large to scan often. So everything
//! here is read from indexes. A session's revision sums up its messages and title. Normally only
//! sessions with new messages and a few recent ones are compared; all of them are compared when
//! the totals show that rows went missing, and every few minutes in any case. A glance leaves out
//! whatever takes longer the more messages there are.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;
use rusqlite::{OptionalExtension, Params, Row};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::reader::{Reader, text};
use super::{Result, StateDb};

/// Up to this many messages, comparing everything takes only milliseconds.
const ALWAYS_SWEEP_BELOW: i64 = if cfg!(test) { 0 } else { 30_000 };
/// Up to this many, it takes too little for even a glance to save anything.
const ALWAYS_SWEEP_AT_A_GLANCE_BELOW: i64 = ALWAYS_SWEEP_BELOW / 10;
/// An undo adds and removes no row, so it is looked for in this many recent sessions.
const RECENT_SESSIONS: usize = if cfg!(test) { 1 } else { 32 };
/// With more sessions than this, counting them and reading every title take too long for a glance.
const MOST_SESSIONS_AT_A_GLANCE: i64 = if cfg!(test) { 4 } else { 10_000 };
const SWEEP_EVERY_SECONDS: i64 = 300;
const MAX_NEW_ROWS: i64 = 10_000;
const PAGE_SESSIONS: i64 = 2_000;

/// Changes whenever a session's messages or title do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Revision(pub i64);

impl Revision {
    const TITLE_BITS: i64 = 0xff_ffff;

    /// As [`StateDb::revision`] gives it.
    pub fn without_title(self) -> Self {
        self.with_title(None)
    }

    /// `title` is the hash of the title.
    pub fn with_title(self, title: Option<&u64>) -> Self {
        Self(self.0 & !Self::TITLE_BITS | title.map_or(0, |hash| *hash as i64 & Self::TITLE_BITS))
    }
}

/// How the database stood at the last look. The default compares everything.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Watermark {
    last_id: i64,
    /// The time of that message, by which a replaced file is noticed.
    last_time: i64,
    messages: i64,
    #[serde(default)]
    last_session: i64,
    #[serde(default)]
    sessions: i64,
    titles: i64,
    swept_at: Timestamp,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Changes {
    /// New and changed sessions, the most recently written first.
    pub changed: Vec<(String, Revision)>,
    /// Known sessions that were deleted or emptied.
    pub vanished: Vec<String>,
    /// Store this once everything above has been dealt with.
    pub watermark: Watermark,
}

#[derive(Clone, Copy, PartialEq)]
enum Depth {
    Glance,
    Thorough,
}

/// The hash of each title, by its session's rowid.
type Titles = HashMap<i64, u64, foldhash::fast::RandomState>;

struct Summary {
    session: String,
    last_id: i64,
    revision: Revision,
}

impl StateDb {
    /// Compares the database with the revisions that the caller has stored.
    pub fn changes(&self, since: &Watermark, known: &HashMap<String, Revision>) -> Result<Changes> {
        self.read(|reader| reader.changes(since, known, Depth::Thorough))
    }

    /// As [`Self::changes`], but quick at any size. It sees new messages and deleted sessions.
    /// Messages that were only undone or deleted are left for the next full look. Where the
    /// sessions are very many, so are new titles and most deleted sessions.
    pub fn glance(&self, since: &Watermark, known: &HashMap<String, Revision>) -> Result<Changes> {
        self.read(|reader| reader.changes(since, known, Depth::Glance))
    }

    /// The revision of one session's messages, whatever its title. `None` if it has none.
    pub fn revision(&self, session: &str) -> Result<Option<Revision>> {
        let mut summaries =
            self.read(|reader| reader.summaries_of(&[session.to_owned()], &Titles::default()))?;
        Ok(summaries.pop().map(|summary| summary.revision))
    }
}

impl Reader {
    fn changes(
        &self,
        since: &Watermark,
        known: &HashMap<String, Revision>,
        depth: Depth,
    ) -> rusqlite::Result<Changes> {
        let (mut watermark, touched) = self.survey(since, depth)?;
        let skips_titles = depth == Depth::Glance && watermark.sessions > MOST_SESSIONS_AT_A_GLANCE;
        let titles = match touched.as_ref().filter(|_| skips_titles) {
            Some(touched) => self.titles_of(touched)?,
            None => {
                let titles = Titles::from_iter(self.title_hashes("true", [])?);
                watermark.titles = titles.iter().fold(0, |all, (row, title)| {
                    all ^ xxh3_64_with_seed(&row.to_le_bytes(), *title) as i64
                });
                titles
            }
        };

        let mut vanished = Vec::new();
        let mut summaries = match touched {
            Some(mut touched) => {
                if watermark.titles != since.titles {
                    touched.extend(self.retitled(&titles, known)?);
                }
                touched.sort_unstable();
                touched.dedup();
                self.summaries_of(&touched, &titles)?
            }
            None => {
                watermark.swept_at = Timestamp::now();
                let all = self.all_summaries(&titles)?;
                let exists = |id: &String| all.binary_search_by(|one| one.session.cmp(id)).is_ok();
                vanished.extend(known.keys().filter(|id| !exists(id)).cloned());
                all
            }
        };
        summaries.retain(|summary| known.get(&summary.session) != Some(&summary.revision));
        summaries.sort_unstable_by_key(|summary| std::cmp::Reverse(summary.last_id));
        let changed = summaries.into_iter().map(|one| (one.session, one.revision)).collect();
        Ok(Changes { changed, vanished, watermark })
    }

    /// The new watermark, and the sessions worth comparing, unless that is all of them.
    fn survey(
        &self,
        since: &Watermark,
        depth: Depth,
    ) -> rusqlite::Result<(Watermark, Option<Vec<String>>)> {
        let _one_snapshot = self.connection.unchecked_transaction()?;
        let last_id = self.value("SELECT coalesce(max(id), 0) FROM messages")?;
        let last_session = self.value("SELECT coalesce(max(rowid), 0) FROM sessions")?;
        let count_sessions = || self.value("SELECT count(*) FROM sessions");
        let is_guessed = depth == Depth::Glance && since.sessions > MOST_SESSIONS_AT_A_GLANCE;
        let mut watermark = Watermark {
            last_id,
            last_time: self.time_of(last_id)?,
            last_session,
            sessions: match is_guessed {
                true => since.sessions + last_session - since.last_session,
                false => count_sessions()?,
            },
            ..since.clone()
        };
        let mut touched = self.sessions_of_new_rows(since, &watermark)?;
        let expected = since.messages + touched.as_ref().map_or(0, Vec::len) as i64;
        if depth == Depth::Glance && touched.is_some() && expected >= ALWAYS_SWEEP_AT_A_GLANCE_BELOW
        {
            // If rows went missing, the next count will show it.
            watermark.messages = expected;
            return Ok((watermark, touched));
        }
        if is_guessed && touched.is_none() {
            watermark.sessions = count_sessions()?;
        }
        watermark.messages = self.value("SELECT count(*) FROM messages")?;
        let age = Timestamp::now().as_second() - since.swept_at.as_second();
        let is_sweep_due = watermark.messages != expected
            || watermark.messages < ALWAYS_SWEEP_BELOW
            || !(0..SWEEP_EVERY_SECONDS).contains(&age);
        touched.take_if(|_| is_sweep_due);
        if let Some(touched) = &mut touched {
            touched.extend(self.recent_ids(RECENT_SESSIONS)?);
        }
        Ok((watermark, touched))
    }

    /// One for each new row. `None` if they are too many, or if the database has not merely grown.
    fn sessions_of_new_rows(
        &self,
        since: &Watermark,
        now: &Watermark,
    ) -> rusqlite::Result<Option<Vec<String>>> {
        if now.last_id - since.last_id > MAX_NEW_ROWS
            || self.time_of(since.last_id)? != since.last_time
            || now.last_session < since.last_session
            || now.sessions - since.sessions != now.last_session - since.last_session
        {
            return Ok(None);
        }
        let new = "SELECT session_id FROM messages WHERE id > ?";
        self.rows(new, [since.last_id], |row| Ok(text(row, 0)?.unwrap_or_default())).map(Some)
    }

    fn time_of(&self, message: i64) -> rusqlite::Result<i64> {
        let query = "SELECT CAST(timestamp * 1000 AS INTEGER) FROM messages WHERE id = ?";
        let time = self.connection.query_row(query, [message], |row| row.get(0)).optional()?;
        Ok(time.flatten().unwrap_or(-1))
    }

    /// By rowid, which is all that the index on titles holds beside them.
    fn title_hashes(
        &self,
        condition: &str,
        values: impl Params,
    ) -> rusqlite::Result<Vec<(i64, u64)>> {
        let title = self.session_columns.or_null("title");
        let query = format!(
            "SELECT rowid, {title} FROM sessions WHERE {title} IS NOT NULL AND {condition}"
        );
        self.rows(&query, values, |row| {
            Ok((row.get(0)?, xxh3_64(row.get_ref(1)?.as_bytes().unwrap_or_default())))
        })
    }

    fn titles_of(&self, sessions: &[String]) -> rusqlite::Result<Titles> {
        let mut titles = Titles::default();
        for session in sessions.iter().collect::<BTreeSet<_>>() {
            titles.extend(self.title_hashes("id = ?", [session])?);
        }
        Ok(titles)
    }

    fn retitled(
        &self,
        titles: &Titles,
        known: &HashMap<String, Revision>,
    ) -> rusqlite::Result<Vec<String>> {
        let retitled = self.rows("SELECT id, rowid FROM sessions", [], |row| {
            let (id, title) =
                (row.get_ref(0)?.as_str().unwrap_or_default(), titles.get(&row.get(1)?));
            Ok(known.get(id).filter(|old| old.with_title(title) != **old).map(|_| id.to_owned()))
        })?;
        Ok(retitled.into_iter().flatten().collect())
    }

    fn summaries_of(&self, sessions: &[String], titles: &Titles) -> rusqlite::Result<Vec<Summary>> {
        let query = self.summary_query("=");
        let mut summaries = Vec::new();
        for session in sessions {
            summaries.extend(self.rows(&query, (session, 1), |row| summary(row, titles))?);
        }
        Ok(summaries)
    }

    /// In order of session id.
    fn all_summaries(&self, titles: &Titles) -> rusqlite::Result<Vec<Summary>> {
        let query = self.summary_query(">");
        let mut all: Vec<Summary> = Vec::new();
        loop {
            let after = all.last().map_or("", |last| &last.session);
            let page = self.rows(&query, (after, PAGE_SESSIONS), |row| summary(row, titles))?;
            let full = page.len() as i64 == PAGE_SESSIONS;
            all.extend(page);
            if !full {
                return Ok(all);
            }
        }
    }

    fn summary_query(&self, comparison: &str) -> String {
        let active = self.message_columns.or_null("active");
        format!(
            "SELECT session_id, max(id), count(*), total({active}), total(timestamp), \
               (SELECT rowid FROM sessions WHERE sessions.id = session_id) AS session_row \
             FROM messages WHERE session_id {comparison} ? \
             GROUP BY session_id HAVING session_row IS NOT NULL ORDER BY session_id LIMIT ?"
        )
    }
}

fn summary(row: &Row, titles: &Titles) -> rusqlite::Result<Summary> {
    let mut hash = 0;
    for column in 1..=4 {
        hash = xxh3_64_with_seed(&row.get::<_, f64>(column)?.round().to_le_bytes(), hash);
    }
    Ok(Summary {
        session: text(row, 0)?.unwrap_or_default(),
        last_id: row.get(1)?,
        revision: Revision(hash as i64).with_title(titles.get(&row.get(5)?)),
    })
}
