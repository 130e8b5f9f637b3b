//! Every measurement on one history.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use clew_features::search::Search;
use clew_hermes_files::state::fixture::{Fixture, Layout, Row};
use clew_retrieval::{Embedder, EmbeddingCache, Priority};
use clew_runtime::fixtures::Scratch;
use jiff::Timestamp;

use super::history::History;
use crate::embeddings::Model;
use crate::engine::{Clew, Engine};
use crate::measure::{Rate, Timings};
use crate::{builtin, table};

/// The first queries only warm up.
const WARM_UP: usize = 10;
/// The two searches take turns, so that a machine whose speed drifts favours neither.
const QUERIES_PER_TURN: usize = 15;
const HITS: usize = 3;
const NEW_MESSAGES: usize = 20;
const STARTS: usize = 5;
const IDLE: Duration = Duration::from_secs(5);

/// A name and a figure for each row of the table.
pub type Figures = Vec<(&'static str, String)>;

struct Trial<'a> {
    history: &'a History,
    clew: Clew,
    scratch: Scratch,
    figures: Figures,
}

/// Words, and the session that they come from.
type Query = (Vec<String>, String);

#[derive(Default)]
struct Searches {
    timings: Timings,
    found: Vec<bool>,
}

/// Stands in for hours of embedding: every passage gets one of a few real vectors.
struct Repeated(Vec<Arc<[f32]>>);

pub fn run(history: &History, binary: &Path, model: &Model) -> Result<Figures> {
    let scratch = Scratch::with_embedder(Arc::new(repeating(model.uncached()?, history)?));
    let state_db = scratch.profile.home().state_db();
    std::fs::copy(&history.state_db, &state_db)?;
    // Or the first index would wait for the copy to reach the disk.
    std::fs::File::options().write(true).open(state_db)?.sync_all()?;
    scratch.set("embedding_model", &model.name);
    let clew = Clew::new(binary, scratch.profile.home().root());
    let mut trial = Trial { history, clew, scratch, figures: Vec::new() };
    trial.note("Sessions", history.sessions);
    trial.note("Text", format!("{} MB", history.text_bytes / 1_000_000));
    trial.by_words()?;
    trial.with_vectors()?;
    Ok(trial.figures)
}

impl Trial<'_> {
    fn by_words(&mut self) -> Result<()> {
        self.scratch.set("embeddings", false);
        let mut indexing = Timings::default();
        indexing.time(|| self.clew.run(&["index", "--words-only"]))?;
        self.note("First index by words", format!("{:.1} s", indexing.percentile(50) / 1e3));
        self.note("Index by words, against the text", self.disk()?);

        let mut engine = self.clew.serve(true)?;
        engine.settle();
        let (built_in, clew, gain) = self.race(&mut engine)?;
        self.note("Built-in search, p50 / p95", built_in.timings);
        self.note("- finds the chat", Rate::from_iter(built_in.found));
        self.note("Search by words, p50 / p95", clew.timings);
        self.note("- finds the chat", Rate::from_iter(clew.found));
        self.note("- faster than the built-in, p50", gain);
        self.note("A new message indexed and found, p50 / p95", self.new_messages(&mut engine)?);
        Ok(())
    }

    fn with_vectors(&mut self) -> Result<()> {
        self.scratch.set("embeddings", true);
        Search::new(self.scratch.profile.clone()).index(false, |_| {})?;
        self.note("Index with vectors, against the text", self.disk()?);

        let (mut first_turn, mut first_search) = (Timings::default(), Timings::default());
        for (words, _) in self.history.queries.iter().take(STARTS) {
            let (text, start) = (words.join(" "), || self.clew.serve(true));
            first_turn
                .time(|| start().and_then(|mut engine| engine.turn(&text).map(|()| engine)))?;
            first_search
                .time(|| start().and_then(|mut engine| engine.search(&text).map(|_| engine)))?;
        }
        self.note("Start to a turn's answer, p50 / p95", first_turn);
        self.note("Start to a search's answer, p50 / p95", first_search);

        let mut engine = self.clew.serve(true)?;
        engine.turn("good morning")?;
        engine.settle();
        let (_, clew, gain) = self.race(&mut engine)?;
        self.note("Search with vectors, p50 / p95", clew.timings);
        self.note("- faster than the built-in, p50", gain);
        self.new_messages(&mut engine)?;
        let memory = engine.most_megabytes.map(|megabytes| format!("{megabytes} MB"));
        self.note("Engine memory, mapped files aside", memory.unwrap_or("-".into()));
        engine.settle();
        let idle = engine.processor_time_in(IDLE).map(|used| format!("{} ms", used.as_millis()));
        self.note("Processor time in 5 idle seconds", idle.unwrap_or("-".into()));
        Ok(())
    }

    /// The built-in search, Clew's, and how many times faster that is.
    fn race(&self, engine: &mut Engine) -> Result<(Searches, Searches, String)> {
        let (mut built_in, mut clew) = (Searches::default(), Searches::default());
        let (warm_up, timed) = self.history.queries.split_at(WARM_UP);
        for timed in timed.chunks(QUERIES_PER_TURN) {
            let queries = [warm_up, timed].concat();
            self.ask_built_in(&queries, &mut built_in)?;
            ask(engine, &queries, &mut clew)?;
        }
        let gain = built_in.timings.percentile(50) / clew.timings.percentile(50);
        Ok((built_in, clew, format!("{gain:.1}×")))
    }

    fn ask_built_in(&self, queries: &[Query], searches: &mut Searches) -> Result<()> {
        // Joined by OR, which is its best case: it would otherwise need all words in one message.
        let texts: Vec<_> = queries.iter().map(|(words, _)| words.join(" OR ")).collect();
        let answers = builtin::search(&self.scratch.profile.home().state_db(), &texts, HITS)?;
        for ((_, session), answer) in queries.iter().zip(answers).skip(WARM_UP) {
            searches.timings.0.push(answer.milliseconds);
            searches.found.push(answer.sessions.contains(session));
        }
        Ok(())
    }

    /// Times a search for a message that has only just been written to an existing chat.
    fn new_messages(&self, engine: &mut Engine) -> Result<Timings> {
        let hermes = Fixture::open(self.scratch.profile.home().state_db(), Layout::V19)?;
        let mut timings = Timings::default();
        for (_, session) in self.history.queries.iter().rev().take(NEW_MESSAGES) {
            let now = Timestamp::now();
            let ticket = now.as_microsecond().to_string();
            hermes
                .append(session, [Row::user(format!("Please look at ticket {ticket}")).at(now)])?;
            let found = timings.time(|| engine.search(&ticket))?;
            ensure!(found.contains(session), "a new message was not found");
        }
        Ok(timings)
    }

    fn disk(&self) -> Result<String> {
        let mut bytes = 0;
        for entry in walkdir::WalkDir::new(self.scratch.profile.index_dir("search")) {
            bytes += entry?.metadata()?.len();
        }
        Ok(format!("{:.2}×", bytes as f64 / self.history.text_bytes as f64))
    }

    fn note(&mut self, name: &'static str, figure: impl ToString) {
        let figure = figure.to_string();
        table::note(format!("{name}: {figure}"));
        self.figures.push((name, figure));
    }
}

fn ask(engine: &mut Engine, queries: &[Query], searches: &mut Searches) -> Result<()> {
    let (warm_up, timed) = queries.split_at(WARM_UP);
    warm_up.iter().try_for_each(|(words, _)| engine.search(&words.join(" ")).map(drop))?;
    for (words, session) in timed {
        let text = words.join(" ");
        searches.found.push(searches.timings.time(|| engine.search(&text))?.contains(session));
    }
    Ok(())
}

fn repeating(embedder: Embedder, history: &History) -> Result<Embedder> {
    let texts: Vec<_> = history.queries.iter().map(|(words, _)| words[..2].join(" ")).collect();
    ensure!(texts.len() > WARM_UP, "{} messages are too few to measure", history.messages);
    let vectors = embedder.embed_passages(&texts, Priority::Foreground)?;
    Ok(embedder.with_cache(Repeated(vectors)))
}

impl EmbeddingCache for Repeated {
    fn get(&self, key: u64) -> Option<Arc<[f32]>> {
        Some(Arc::clone(&self.0[key as usize % self.0.len()]))
    }

    fn put(&self, _: u64, _: &Arc<[f32]>) {}
}
