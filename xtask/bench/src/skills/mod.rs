//! How often the right skill is named, how often none is when none fits, and how fast.

mod catalog;
mod fitting;
mod regression;
mod speed;

use std::sync::Arc;

use anyhow::Result;
use catalog::{Installed, Query, sample};
use clew_conversation::Scope;
use clew_features::skills::calibration::Weights;
use clew_features::skills::{LOCAL, Reading, SkillSettings, Skills};
use clew_retrieval::Embedder;
use fitting::{Example, Kind, ORPHAN};

use crate::Sets;
use crate::measure::{Rate, scratch_folder};
use crate::skill::Skill;
use crate::table::{Table, note};

/// Each with its weight in the fit, and its targets.
const SETS: [(&str, f64, &str); 4] = [
    ("route-hermes", 1.0, ".92 / .85"),
    ("route-pm", 1.0, ".87 / .92"),
    ("route-toole", 1.0, ".72 / .72"),
    ("route-skillsbench", 0.2, ""),
];
const SMALL_TALK: &str = "route-smalltalk";
/// The catalogs that small talk is tried on: route-toole has tools for chatting.
const SMALL_TALK_CATALOGS: [&str; 2] = ["route-hermes", "route-pm"];
/// Most users have few skills, so the fit also sees samples of each catalog: their size and number.
const SAMPLES: [(usize, usize); 3] = [(3, 8), (8, 10), (25, 5)];

struct Set {
    name: &'static str,
    weight: f64,
    skills: Vec<Skill>,
    queries: Vec<Query>,
}

/// `--only quality` and `--only speed` run one half.
pub fn run(options: &Sets) -> Result<()> {
    let read = |(name, weight, _)| -> Result<_> {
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
    let without =
        |set: &Set| fitting::weights(examples.iter().filter(|it| it.kind.catalog != set.name));
    let unseen: Vec<_> = sets.iter().map(without).collect();

    let header: Vec<_> =
        [""].into_iter().chain(sets.iter().map(|set| set.name)).chain([SMALL_TALK]).collect();
    let mut table = Table::new("Hit@3 on covered requests / silence on the rest", &header);
    let targets = SETS.iter().map(|set| set.2).chain(["- / .97"]);
    table.labelled_row("Target", targets.map(str::to_owned));
    // Small talk is reported on the first catalog.
    let columns =
        || sets.iter().map(|set| set.queries.as_slice()).enumerate().chain([(0, small_talk)]);
    for (label, has_model, is_unseen) in [
        ("As shipped", true, false),
        ("Fitted without that catalog", true, true),
        ("No embedding model, as shipped", false, false),
        ("No embedding model, fitted without that catalog", false, true),
    ] {
        let cell = |(at, queries): (usize, &[Query])| {
            let profile = &installed[at].scratch.profile;
            installed[at].scratch.set("embeddings", has_model);
            let weights = if is_unseen { unseen[at].clone() } else { Weights::default() };
            routed(&Skills::new(Arc::clone(profile)).with_weights(weights), queries)
        };
        table.labelled_row(label, columns().map(cell).collect::<Result<Vec<_>>>()?);
    }
    let kinds = || (0..sets.len()).map(|at| (at, "whole")).chain([(0, "small talk")]);
    let of_kind = |at: usize, kind: &'static str| {
        examples.iter().filter(move |it| (it.kind.catalog, it.kind.name) == (sets[at].name, kind))
    };
    let glossed =
        kinds().map(|(at, kind)| judged(of_kind(at, kind), &unseen[at], Reading::Glossed));
    table.labelled_row("Names and glossary words only, fitted without that catalog", glossed);
    let sampled =
        (0..sets.len()).map(|at| judged(of_kind(at, "sample"), &unseen[at], Reading::Meaning));
    table.labelled_row("Samples of 3 to 25 skills, fitted without that catalog", sampled);
    table.print();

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

/// Through the whole router, as `clew skills route` goes.
fn routed(skills: &Skills, queries: &[Query]) -> Result<String> {
    let (mut hits, mut silence) = (Rate::default(), Rate::default());
    for Query { query, relevant } in queries {
        let named = skills.route(query, LOCAL, &Scope::Owner)?.skills;
        match relevant.is_empty() {
            true => silence.count(named.is_empty()),
            false => hits.count(named.iter().take(3).any(|skill| relevant.contains(&skill.name))),
        }
    }
    Ok(format!("{hits} / {silence}"))
}

/// By the two models alone.
fn judged<'a>(
    examples: impl Iterator<Item = &'a Example>,
    weights: &Weights,
    reading: Reading,
) -> String {
    let (model, threshold) = (&weights.0[&reading], SkillSettings::default().threshold as f32);
    let (mut hits, mut silence) = (Rate::default(), Rate::default());
    for example in examples {
        let ranked = example.ranked(reading, model);
        let wanted = ranked.first().map(|(best, _)| model.wanted(best, model.score(best)));
        let speaks = wanted >= Some(threshold);
        match example.is_covered {
            true => hits.count(speaks && ranked.iter().take(3).any(|(_, is_right)| *is_right)),
            false => silence.count(!speaks),
        }
    }
    format!("{hits} / {silence}")
}
