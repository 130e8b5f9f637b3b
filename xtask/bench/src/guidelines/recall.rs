//! Whether a request gets its lesson, whether small talk gets none, and how long it takes.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use clew_features::guidelines::Guidelines;
use clew_hermes_files::predecessors::evolve::Store;
use clew_runtime::fixtures::Scratch;
use clew_runtime::{Chat, Feature, TurnStart};
use serde::Deserialize;

use super::evolve_terms;
use crate::Sets;
use crate::measure::{Rate, Timings};
use crate::table::{Table, note};

pub const SET: &str = "guide-prefeval";
const LIMIT: usize = 5;
/// Stores of one preference for each topic.
const SMALL_STORES: usize = 10;
const LARGE_STORE: usize = 5000;
const TIMED_REQUESTS: usize = 200;

#[derive(Deserialize)]
struct Lesson {
    id: String,
    topic: String,
    content: String,
}

#[derive(Deserialize)]
struct Request {
    query: String,
    relevant: Vec<String>,
}

#[derive(Default)]
struct Score {
    hits: Rate,
    small_talk: Rate,
    other_work: Rate,
}

struct Requests {
    covered: Vec<Request>,
    small_talk: Vec<Request>,
    /// Product management tasks, to which no personal preference applies.
    other_work: Vec<Request>,
}

impl Requests {
    fn score(
        &self,
        store: &[&Lesson],
        score: &mut Score,
        recall: impl Fn(&str) -> Result<Vec<String>>,
    ) -> Result<()> {
        for Request { query, relevant } in &self.covered {
            if store.iter().any(|lesson| relevant.contains(&lesson.id)) {
                score.hits.count(recall(query)?.iter().any(|id| relevant.contains(id)));
            }
        }
        for request in &self.small_talk {
            score.small_talk.count(recall(&request.query)?.is_empty());
        }
        for request in &self.other_work {
            score.other_work.count(recall(&request.query)?.is_empty());
        }
        Ok(())
    }
}

pub fn quality(sets: &Sets) -> Result<()> {
    let lessons: Vec<Lesson> = sets.rows(SET, "guidelines.jsonl")?;
    let requests = Requests {
        covered: sets.rows(SET, "queries.jsonl")?,
        small_talk: sets.rows("route-smalltalk", "queries.jsonl")?,
        other_work: sets.rows("route-pm", "queries.jsonl")?,
    };
    let mut topics = BTreeMap::<_, Vec<_>>::new();
    lessons.iter().for_each(|lesson| topics.entry(&lesson.topic).or_default().push(lesson));
    let one_a_topic = |nth| topics.values().filter_map(|topic| topic.get(nth).copied()).collect();
    let stores: [(_, Vec<Vec<&Lesson>>); 2] = [
        ("whole", vec![lessons.iter().collect()]),
        ("one a topic", (0..SMALL_STORES).map(one_a_topic).collect()),
    ];

    let header = ["Store", "Method", "hit@5", "Silent on small talk", "Silent on other work"];
    let title = format!("{SET} (target, whole store: hit@5 .23, silent on small talk .90)");
    let mut table = Table::new(title, &header);
    let embedder = sets.model.cached()?;
    for (name, stores) in stores {
        let mut scores: [Score; 3] = Default::default();
        for store in &stores {
            let scratches = [Scratch::with_embedder(embedder.clone()), Scratch::new()];
            for (scratch, score) in scratches.iter().zip(&mut scores) {
                let guidelines =
                    filled(scratch, store.iter().map(|it| (it.id.clone(), it.content.clone())))?;
                requests.score(store, score, |text| {
                    let recalled = guidelines.recall(&Chat::local(""), text, Some(LIMIT))?;
                    Ok(recalled.into_iter().map(|it| it.id).collect())
                })?;
            }
            let mut terms: Vec<_> =
                store.iter().map(|it| (it.id.clone(), evolve_terms(&it.content))).collect();
            terms.sort_by(|a, b| a.0.cmp(&b.0));
            requests.score(store, &mut scores[2], |text| Ok(term_overlap(&terms, text)))?;
        }
        let methods = ["Clew", "Clew, words only", "Evolve's term overlap"];
        for (method, score) in methods.iter().zip(&scores) {
            table.row(&[&name, method, &score.hits, &score.small_talk, &score.other_work]);
        }
    }
    table.print();
    Ok(())
}

/// Evolve's recall: the most shared terms, ties in the order of the files.
fn term_overlap(lessons: &[(String, HashSet<String>)], text: &str) -> Vec<String> {
    let asked = evolve_terms(text);
    let mut shared: Vec<_> =
        lessons.iter().map(|(id, terms)| (terms.intersection(&asked).count(), id)).collect();
    shared.retain(|(count, _)| *count > 0 || asked.is_empty());
    shared.sort_by_key(|(count, _)| std::cmp::Reverse(*count));
    shared.into_iter().take(LIMIT).map(|(_, id)| id.clone()).collect()
}

fn filled(
    scratch: &Scratch,
    lessons: impl Iterator<Item = (String, String)>,
) -> Result<Guidelines> {
    let folder = scratch.profile.home().root().join("evolve/entities/guideline");
    std::fs::create_dir_all(&folder)?;
    for (id, content) in lessons {
        let text = format!("---\ntype: guideline\n---\n\n{content}\n");
        std::fs::write(folder.join(format!("{id}.md")), text)?;
    }
    let guidelines = Guidelines::new(scratch.profile.clone());
    guidelines.index()?;
    Ok(guidelines)
}

pub fn speed(sets: &Sets) -> Result<()> {
    let lessons: Vec<Lesson> = sets.rows(SET, "guidelines.jsonl")?;
    let requests: Vec<Request> = sets.rows(SET, "queries.jsonl")?;
    let numbered = lessons.iter().cycle().zip(0..LARGE_STORE);
    let copies = numbered.map(|(lesson, n)| {
        (n.to_string(), format!("{} (note {})", lesson.content, n / lessons.len()))
    });
    note(format!("Indexing {LARGE_STORE} guidelines…"));
    let indexed = Scratch::with_embedder(sets.model.cached()?);
    filled(&indexed, copies)?;

    // The timed profile takes over that store and index, with a model that has no cache.
    let timed = Scratch::with_embedder(sets.model.uncached()?.into());
    let root = indexed.profile.home().root().join("evolve");
    let profile = &timed.profile;
    timed.set("guidelines.dir", &root);
    std::fs::create_dir_all(profile.data_dir())?;
    std::fs::rename(indexed.profile.data_dir().join("index"), profile.data_dir().join("index"))?;
    let (guidelines, chat) = (Guidelines::new(profile.clone()), &Chat::local(""));
    let [mut start, mut fresh, mut embedded, mut evolve] = [(); 4].map(|()| Timings::default());
    start.time(|| guidelines.warm_up())?;
    for request in requests.iter().take(TIMED_REQUESTS) {
        let turn =
            TurnStart { chat, text: &request.query, is_first: true, in_context: &[], budget: 1500 };
        fresh.time(|| guidelines.advise(&turn))?;
        embedded.time(|| guidelines.advise(&turn))?;
    }
    let store = Store::new(root);
    for request in requests.iter().take(TIMED_REQUESTS / 20) {
        evolve.time(|| -> Result<_> {
            let read = |(path, _): &(_, _)| {
                Ok((format!("{path}"), evolve_terms(&std::fs::read_to_string(store.file(path))?)))
            };
            let lessons = store.list().files.iter().map(read).collect::<Result<Vec<_>>>()?;
            Ok(term_overlap(&lessons, &request.query))
        })?;
    }

    let title = format!("Recall at {LARGE_STORE} guidelines (target: 15 ms)");
    let mut table = Table::new(title, &["Step", "p50 / p95"]);
    table.row(&[&"A turn, embedding its message", &fresh]);
    table.row(&[&"A turn whose message another feature has embedded", &embedded]);
    table.row(&[&"Once, when the engine starts", &start]);
    table.row(&[&"Evolve's term overlap, which rereads every file, in Rust", &evolve]);
    table.print();
    Ok(())
}
