//! How often a question, as typed, finds the chat that answers it.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use clew_features::search::{Request, Search};
use clew_hermes_files::state::fixture::{Fixture, Layout, Row};
use clew_retrieval::Embedder;
use clew_runtime::Chat;
use clew_runtime::fixtures::Scratch;
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use serde_json::Value;

use crate::measure::Rate;
use crate::table::{Table, note};
use crate::{Sets, builtin};

const TARGETS: [(&str, &str); 3] = [
    ("search-locomo", ".73 / .92"),
    ("search-beam", ".50 / .80"),
    ("search-memorybank-zh", ".88 / .96"),
];
const DEPTH: usize = 5;

#[derive(Deserialize)]
struct Session {
    corpus: String,
    id: String,
    started_at: i64,
    messages: Vec<Value>,
}

#[derive(Deserialize)]
struct Question {
    corpus: String,
    query: String,
    relevant: Vec<String>,
}

#[derive(Default)]
struct Recall {
    first: Rate,
    in_depth: Rate,
}

#[derive(Default)]
struct Scores {
    typed_into_hermes: Recall,
    hermes_at_best: Recall,
    by_words: Recall,
    in_full: Recall,
}

pub fn run(sets: &Sets) -> Result<()> {
    let embedder = sets.model.cached()?;
    let header = [
        "Set",
        "Questions",
        "Hermes, as typed",
        "Hermes, words joined by OR",
        "Clew, words only",
        "Clew",
        "Target",
    ];
    let mut table =
        Table::new(format!("Search with {}: hit@1 / hit@{DEPTH}", sets.model.name), &header);
    for (set, target) in TARGETS.into_iter().filter(|(set, _)| sets.wants(set)) {
        let mut corpora: BTreeMap<String, (Vec<Session>, Vec<Question>)> = BTreeMap::new();
        for session in sets.rows::<Session>(set, "sessions.jsonl")? {
            corpora.entry(session.corpus.clone()).or_default().0.push(session);
        }
        for question in sets.rows::<Question>(set, "queries.jsonl")? {
            corpora.entry(question.corpus.clone()).or_default().1.push(question);
        }
        let mut scores = Scores::default();
        for (name, (sessions, questions)) in &corpora {
            note(format!("{set}: {name}"));
            scores.add(sessions, questions, &embedder)?;
        }
        let Scores { typed_into_hermes, hermes_at_best, by_words, in_full } = &scores;
        table.row(&[
            &set,
            &in_full.first.tries,
            typed_into_hermes,
            hermes_at_best,
            by_words,
            in_full,
            &target,
        ]);
    }
    table.print();
    Ok(())
}

impl Scores {
    fn add(
        &mut self,
        sessions: &[Session],
        questions: &[Question],
        embedder: &Arc<Embedder>,
    ) -> Result<()> {
        for (scratch, recall) in [
            (Scratch::new(), &mut self.by_words),
            (Scratch::with_embedder(embedder.clone()), &mut self.in_full),
        ] {
            write_history(&scratch, sessions)?;
            let search = Search::new(scratch.profile.clone());
            search.index(false, |_| {})?;
            for question in questions {
                let request = Request::new(&question.query, DEPTH);
                let report = search.find(&Chat::local(""), &request, Duration::ZERO)?.report();
                recall.count(question, report.results.iter().map(|hit| &hit.session_id));
            }
        }

        let scratch = Scratch::new();
        write_history(&scratch, sessions)?;
        let typed = questions.iter().map(|question| question.query.clone());
        let queries: Vec<_> =
            typed.chain(questions.iter().map(|it| builtin::any_word(&it.query))).collect();
        let answers = builtin::search(&scratch.profile.home().state_db(), &queries, DEPTH)?;
        let (typed, at_best) = answers.split_at(questions.len());
        for (question, (typed, at_best)) in questions.iter().zip(typed.iter().zip(at_best)) {
            self.typed_into_hermes.count(question, typed.sessions.iter());
            self.hermes_at_best.count(question, at_best.sessions.iter());
        }
        Ok(())
    }
}

fn write_history(scratch: &Scratch, sessions: &[Session]) -> Result<()> {
    // The sets' dates are meant as they read in UTC.
    scratch.write("config.yaml", "timezone: UTC");
    Fixture::create(scratch.profile.home().state_db(), Layout::V19)?.bulk(|history| {
        for session in sessions {
            let start = Timestamp::from_second(session.started_at)?;
            let row = |(message, seconds)| {
                Row::from_openai(message).at(start + SignedDuration::from_secs(seconds))
            };
            history.append(&session.id, session.messages.iter().zip(0..).map(row))?;
        }
        Ok(())
    })
}

impl Recall {
    fn count<'a>(&mut self, question: &Question, mut found: impl Iterator<Item = &'a String>) {
        let rank = found.position(|session| question.relevant.contains(session));
        self.first.count(rank == Some(0));
        self.in_depth.count(rank.is_some());
    }
}

impl fmt::Display for Recall {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} / {}", self.first, self.in_depth)
    }
}
