//! A year of heavy use, written into a database that Hermes itself has created.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clew_conversation::Session;
use clew_hermes_files::state::fixture::{Fixture, Layout, Row};
use clew_text::terms::is_stop_word;
use fastrand::Rng;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::prose::{Language, Subject, size_around};
use super::tools::tool_use;
use crate::measure::scratch_folder;
use crate::{builtin, table};

/// Raise it whenever the generator changes, so that kept histories are made again.
const VERSION: u32 = 1;
const QUERIES: usize = 100;
const QUERY_WORDS: usize = 6;
const SYSTEM_PROMPT_BYTES: usize = 8_000;
const CRON_JOBS: usize = 12;
/// Only queries in Chinese, Japanese or Korean read that index, and it takes longest to fill.
const TRIGRAM_TRIGGER: &str = "messages_fts_trigram_insert";

#[derive(Serialize, Deserialize)]
pub struct History {
    pub state_db: PathBuf,
    pub messages: usize,
    pub sessions: usize,
    /// Of message content and tool calls.
    pub text_bytes: u64,
    /// Content words from one English request each, with its session.
    pub queries: Vec<(Vec<String>, String)>,
}

struct Writer<'a> {
    fixture: &'a Fixture,
    history: &'a mut History,
    random: Rng,
    wanted: usize,
    start: Timestamp,
}

impl History {
    /// The same history for the same size, kept under `target/` for later runs.
    pub fn of(messages: usize) -> Result<Self> {
        let folder = scratch_folder()?.join(format!("history-{VERSION}-{messages}"));
        let (state_db, description) = (folder.join("state.db"), folder.join("history.json"));
        if let Ok(kept) = fs::read(&description) {
            return Ok(Self { state_db, ..serde_json::from_slice(&kept)? });
        }
        table::note(format!("Writing a history of {messages} messages"));
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir(&folder)?;
        let history = Self::write(&state_db, messages)?;
        fs::write(description, serde_json::to_vec(&history)?)?;
        Ok(history)
    }

    fn write(state_db: &Path, wanted: usize) -> Result<Self> {
        builtin::search(state_db, &[], 1)?;
        let fixture = Fixture::open(state_db, Layout::V19)?;
        let database = fixture.connection();
        let definition = "SELECT sql FROM sqlite_master WHERE name = ?";
        let trigger: String =
            database.query_row(definition, [TRIGRAM_TRIGGER], |row| row.get(0))?;
        database.execute_batch(&format!(
            "PRAGMA cache_size = -200000; DROP TRIGGER {TRIGRAM_TRIGGER}"
        ))?;

        let state_db = state_db.to_owned();
        let mut history =
            Self { state_db, messages: 0, sessions: 0, text_bytes: 0, queries: Vec::new() };
        let start = Timestamp::now() - SignedDuration::from_hours(366 * 24);
        fixture.bulk(|fixture| {
            Writer { fixture, history: &mut history, random: Rng::with_seed(1), wanted, start }
                .run()
        })?;
        database.execute_batch(&trigger)?;
        // Hermes merges its index now and then; this gives it its best case.
        database.execute_batch("INSERT INTO messages_fts (messages_fts) VALUES ('optimize')")?;
        Ok(history)
    }
}

impl Writer<'_> {
    fn run(mut self) -> Result<()> {
        let random = &mut self.random;
        let english = Language::english(random)?;
        let others =
            [Language::german(random), Language::russian(random), Language::chinese(random)];
        let system_prompt = english.subject(random).text(SYSTEM_PROMPT_BYTES, random);
        let job = |_| {
            let subject = english.subject(random);
            (subject.text(size_around(800, random), random), subject)
        };
        let jobs: Vec<_> = (0..CRON_JOBS).map(job).collect();

        while self.history.messages < self.wanted {
            let (source, title, rows) = if self.random.u8(..10) < 6 {
                let (prompt, subject) = &jobs[self.random.usize(..CRON_JOBS)];
                ("cron", None, self.cron_run(prompt, subject))
            } else {
                let other = others.get(self.random.usize(..20));
                let subject = other.unwrap_or(&english).subject(&mut self.random);
                let title = subject.words(4, " ", &mut self.random);
                let rows = self.chat(&subject, &english);
                ("cli", Some(format!("{title} #{}", self.history.sessions)), rows)
            };
            self.store(source, title, rows, &system_prompt)?;
        }
        Ok(())
    }

    fn cron_run(&mut self, prompt: &str, subject: &Subject) -> Vec<Row> {
        let [call, result] = tool_use(subject, &mut self.random);
        vec![Row::user(prompt), call, result, Row::assistant(subject.text(200, &mut self.random))]
    }

    fn chat(&mut self, subject: &Subject, english: &Language) -> Vec<Row> {
        let (random, mut rows) = (&mut self.random, Vec::new());
        let project = english.subject(random);
        for _ in 0..size_around(5, random) {
            rows.push(Row::user(subject.text(size_around(100, random), random)));
            for _ in 0..random.choice([0, 0, 0, 1, 2, 3, 6]).unwrap_or_default() {
                rows.extend(tool_use(&project, random));
            }
            rows.push(Row::assistant(subject.text(size_around(450, random), random)));
        }
        let is_due = self.history.queries.len() * self.wanted <= self.history.messages * QUERIES;
        if is_due && std::ptr::eq(subject.language, english) {
            let words = rows[0].content.split(|letter: char| !letter.is_alphabetic());
            let words = words.filter(|word| word.len() > 2 && !is_stop_word(word));
            let words: Vec<_> = words.take(QUERY_WORDS).map(str::to_owned).collect();
            if words.len() == QUERY_WORDS {
                self.history.queries.push((words, self.next_id()));
            }
        }
        rows
    }

    fn next_id(&self) -> String {
        format!("{}_{:06x}", self.now().strftime("%Y%m%d_%H%M%S"), self.history.sessions)
    }

    fn now(&self) -> Timestamp {
        let share = self.history.messages as f64 / self.wanted as f64;
        self.start + SignedDuration::from_hours(365 * 24).mul_f64(share)
    }

    fn store(
        &mut self,
        source: &str,
        title: Option<String>,
        rows: Vec<Row>,
        system_prompt: &str,
    ) -> Result<()> {
        let (id, started_at, count) = (self.next_id(), self.now(), rows.len());
        self.fixture.add_session(&Session { title, started_at, ..Session::new(&id, source) })?;
        self.fixture.connection().execute(
            "UPDATE sessions SET system_prompt = ?, message_count = ? WHERE id = ?",
            (system_prompt, count as i64, &id),
        )?;
        let bytes = |row: &Row| row.content.len() + row.tool_calls.as_ref().map_or(0, String::len);
        self.history.text_bytes += rows.iter().map(bytes).sum::<usize>() as u64;
        self.history.messages += count;
        self.history.sessions += 1;
        let timed = (0..)
            .zip(rows)
            .map(|(second, row)| row.at(started_at + SignedDuration::from_secs(second)));
        Ok(self.fixture.append(&id, timed)?)
    }
}
