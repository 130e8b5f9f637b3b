//! How often the right skill is named, how often none is when none fits, and how fast.

mod catalog;
mod fitting;
mod regression;
mod speed;

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use catalog::{Installed, Query, sample};
use clew_conversation::Scope;
use clew_features::skills::calibration::Weights;
use clew_features::skills::{LOCAL, Skills, Suggestion};
use clew_retrieval::Embedder;
use fitting::{Example, Kind, ORPHAN};

use crate::Sets;
use crate::measure::{Rate, scratch_folder};
use crate::skill::Skill;
use crate::table::{Table, note};

/// Each with its weight in the fit.
const SETS: [(&str, f64); 4] =
    [("route-hermes", 1.0), ("route-pm", 1.0), ("route-toole", 1.0), ("route-skillsbench", 0.2)];
const SMALL_TALK: &str = "route-smalltalk";
/// The catalogs that small talk is tried on: route-toole has tools for chatting.
const SMALL_TALK_CATALOGS: [&str; 2] = ["route-hermes", "route-pm"];
/// Most users have few skills, so the fit also sees samples of each catalog: their size and number.
const SAMPLES: [(usize, usize); 3] = [(3, 8), (8, 10), (25, 5)];

pub struct Band {
    pub name: &'static str,
    pub confidences: Range<f64>,
}

pub const BANDS: [Band; 4] = [
    Band { name: "up to .49", confidences: 0.01..0.5 },
    Band { name: ".50 to .69", confidences: 0.5..0.7 },
    Band { name: ".70 to .89", confidences: 0.7..0.9 },
    Band { name: ".90 to .99", confidences: 0.9..1.0 },
];

struct Set {
    name: &'static str,
    weight: f64,
    skills: Vec<Skill>,
    queries: Vec<Query>,
}

/// `--only quality` and `--only speed` run one half.
pub fn run(options: &Sets) -> Result<()> {
    let read = |(name, weight)| -> Result<_> {
        let skills = options.rows(name, "skills.jsonl")?;
        Ok(Set { name, weight, skills, queries: options.rows(name, "queries.jsonl")? })
    };
    let sets: Vec<_> = SETS.into_iter().map(read).collect::<Result<_>>()?;
    let is_known = options.wants("quality") || options.wants("speed");
    anyhow::ensure!(is_known, "--only takes quality or speed here");
    if options.wants("quality") {
        quality(&sets, &options.rows(SMALL_TALK, "queries.jsonl")?, &options.model.cached()?)?;
    }
    if options.wants("speed") {
        speed::run(options, &sets[..3])?;
    }
    Ok(())
}

fn quality(sets: &[Set], small_talk: &[Query], embedder: &Arc<Embedder>) -> Result<()> {
    let (mut installed, mut examples) = (Vec::new(), Vec::new());
    for set in sets {
        note(format!("measuring {}", set.name));
        let whole = Installed::new(&set.skills, embedder)?;
        examples.extend(set.examples(&whole.skills, small_talk, embedder)?);
        installed.push(whole);
    }

    let header: Vec<_> =
        [""].into_iter().chain(sets.iter().map(|set| set.name)).chain([SMALL_TALK]).collect();
    let mut table = Table::new("Hit@3 on covered requests / silence on the rest", &header);
    let mut calibration =
        Table::new("Hints that are relevant, by their confidence", &header[..=sets.len()]);
    // Small talk is reported on the first catalog.
    let columns =
        || sets.iter().map(|set| set.queries.as_slice()).enumerate().chain([(0, small_talk)]);
    for (label, has_model) in [("With the embedding model", true), ("By words alone", false)] {
        let route = |(at, queries): (usize, &[Query])| {
            installed[at].scratch.set("embeddings", has_model);
            routed(&Skills::new(Arc::clone(&installed[at].scratch.profile)), queries)
        };
        let routed = columns().map(route).collect::<Result<Vec<_>>>()?;
        table.labelled_row(label, routed.iter().map(|it| format!("{} / {}", it.hits, it.silence)));
        for (at, Band { name, .. }) in BANDS.iter().enumerate().filter(|_| has_model) {
            let cell = |it: &Routed| format!("{} of {}", it.apt[at].hits, it.apt[at].tries);
            calibration.labelled_row(name, routed[..sets.len()].iter().map(cell));
        }
    }
    table.print();
    calibration.print();

    let (fitted, path) =
        (fitting::weights(examples.iter()), scratch_folder()?.join("weights.json"));
    std::fs::write(&path, serde_json::to_string_pretty(&fitted)? + "\n")?;
    let drift = fitting::distance(&fitted, &Weights::default());
    note(format!(
        "The weights fitted on all catalogs are in {}. They differ from the shipped ones by at most {drift:.2}.",
        path.display()
    ));
    Ok(())
}

impl Set {
    fn examples(
        &self,
        whole: &Skills,
        small_talk: &[Query],
        embedder: &Arc<Embedder>,
    ) -> Result<Vec<Example>> {
        let mut examples = Vec::new();
        let mut add = |skills: &Skills, queries: Vec<&Query>, name, share: f64| {
            let kind = Kind { catalog: self.name, name, weight: self.weight * share };
            examples.extend(queries.iter().map(|query| Example::measure(skills, query, kind)));
        };
        add(whole, self.queries.iter().collect(), "whole", 1.0);
        let small_talk = if SMALL_TALK_CATALOGS.contains(&self.name) { small_talk } else { &[] };
        add(whole, small_talk.iter().collect(), "small talk", 0.5);

        let sizes = SAMPLES.into_iter().flat_map(|(size, count)| std::iter::repeat_n(size, count));
        for (seed, size) in sizes.enumerate() {
            let few = sample(&self.skills, size, seed);
            let Installed { skills, scratch: _kept } =
                Installed::new(few.iter().copied(), embedder)?;
            let is_covered =
                |query: &&Query| few.iter().any(|skill| query.relevant.contains(&skill.name));
            let (covered, rest): (Vec<_>, Vec<_>) = self.queries.iter().partition(is_covered);
            let (silent, orphaned): (Vec<_>, Vec<_>) =
                rest.into_iter().partition(|query| query.relevant.is_empty());
            let queries =
                [sample(covered, 20, seed), sample(silent, 8, seed), sample(small_talk, 2, seed)];
            add(&skills, queries.concat(), "sample", 0.4);

            add(&skills, sample(orphaned, 6, seed), ORPHAN, 0.16);
        }
        examples.into_iter().collect()
    }
}

#[derive(Default)]
struct Routed {
    hits: Rate,
    silence: Rate,
    /// For each of [`BANDS`].
    apt: [Rate; BANDS.len()],
}

/// Through the whole router, as `clew skills route` goes.
fn routed(skills: &Skills, queries: &[Query]) -> Result<Routed> {
    let mut routed = Routed::default();
    for Query { query, relevant } in queries {
        let named = skills.route(query, LOCAL, &Scope::Owner)?.skills;
        let is_relevant = |skill: &Suggestion| relevant.contains(&skill.name);
        match relevant.is_empty() {
            true => routed.silence.count(named.is_empty()),
            false => routed.hits.count(named.iter().take(3).any(is_relevant)),
        }
        for (band, apt) in BANDS.iter().zip(&mut routed.apt) {
            let within = named.iter().filter(|it| band.confidences.contains(&it.confidence));
            within.for_each(|skill| apt.count(is_relevant(skill)));
        }
    }
    Ok(routed)
}
