//! Fits the router's weights to measured requests.

use std::collections::HashMap;

use anyhow::Result;
use clew_features::skills::calibration::{Model, Weights};
use clew_features::skills::{Reading, Signal, Signals, Skills};

use super::catalog::Query;
use super::regression::{Choice, fit, variance};

const READINGS: [Reading; 3] = [Reading::Meaning, Reading::Words, Reading::Glossed];
const RANK_PENALTY: f64 = 1e-3;
const GATE_PENALTY: f64 = 3e-3;
const GLOSSED_CAUTION: f64 = 2.0;

/// The kind of request whose skill is not installed. It wants silence, though a neighbour may do.
pub const ORPHAN: &str = "orphan";

/// Examples of one kind share `weight` between them, so that a large set does not outvote a small one.
#[derive(Clone, Copy)]
pub struct Kind {
    /// The set whose skills these are.
    pub catalog: &'static str,
    pub name: &'static str,
    pub weight: f64,
}

pub struct Example {
    pub kind: Kind,
    pub is_covered: bool,
    /// For each reading, the candidates and whether each is right.
    pub candidates: HashMap<Reading, Vec<(Signals, bool)>>,
}

impl Example {
    pub fn measure(skills: &Skills, query: &Query, kind: Kind) -> Result<Self> {
        let is_covered = !query.relevant.is_empty() && kind.name != ORPHAN;
        let mut candidates = HashMap::new();
        for reading in READINGS {
            let measured = skills.measure(&query.query, reading)?.into_iter();
            let judged = measured.map(|(name, signals)| (signals, query.relevant.contains(&name)));
            candidates.insert(reading, judged.collect());
        }
        Ok(Self { kind, is_covered, candidates })
    }

    /// Best first.
    pub fn ranked(&self, reading: Reading, model: &Model) -> Vec<&(Signals, bool)> {
        let mut ranked: Vec<_> = self.candidates[&reading].iter().collect();
        ranked.sort_by_cached_key(|(signals, _)| (-model.score(signals) * 1e4) as i64);
        ranked
    }
}

/// New weights for the signals that the shipped ones use.
pub fn weights<'a>(examples: impl Iterator<Item = &'a Example> + Clone) -> Weights {
    let class = |example: &Example| (example.kind.catalog, example.kind.name, example.is_covered);
    let mut sizes: HashMap<_, f64> = HashMap::new();
    examples.clone().for_each(|example| *sizes.entry(class(example)).or_default() += 1.0);
    let weighted: Vec<_> = examples.map(|it| (it, it.kind.weight / sizes[&class(it)])).collect();

    let mut weights = Weights::default();
    for (&reading, model) in &mut weights.0 {
        fit_rank(model, reading, &weighted);
        fit_gate(model, reading, &weighted);
    }
    weights
}

/// The largest difference between two weights for the same signal.
pub fn distance(left: &Weights, right: &Weights) -> f32 {
    let all = |it: &Model| {
        Vec::from_iter(it.rank.values().chain(it.gate.values()).copied().chain([it.bias]))
    };
    let pairs = left.0.values().flat_map(all).zip(right.0.values().flat_map(all));
    pairs.map(|(left, right)| (left - right).abs()).fold(0.0, f32::max)
}

fn fit_rank(model: &mut Model, reading: Reading, examples: &[(&Example, f64)]) {
    let choice = |(example, weight): &(&Example, f64)| {
        let options = example.candidates[&reading].iter();
        let options =
            options.map(|(signals, is_right)| (features(&model.rank, signals), *is_right));
        Some(Choice { options: options.collect(), weight: *weight })
            .filter(|it| it.options.iter().any(|(_, is_right)| *is_right))
    };
    let choices: Vec<_> = examples.iter().filter_map(choice).collect();
    let rows = choices.iter().flat_map(|choice| &choice.options);
    let penalty = |at| RANK_PENALTY * variance(rows.clone().map(|(features, _)| features[at]));
    let fitted = fit(&choices, &(0..model.rank.len()).map(penalty).collect::<Vec<_>>());
    model.rank.values_mut().zip(fitted).for_each(|(weight, fitted)| *weight = rounded(fitted));
}

/// Covered and uncovered requests count the same in all, except where Clew understands only a few words.
fn fit_gate(model: &mut Model, reading: Reading, examples: &[(&Example, f64)]) {
    let total = |is_covered| {
        examples.iter().filter(|it| it.0.is_covered == is_covered).map(|it| it.1).sum::<f64>()
    };
    let caution = if reading == Reading::Glossed { GLOSSED_CAUTION } else { 1.0 };
    let totals = [total(false) / caution, total(true)];
    let choice = |(example, weight): &(&Example, f64)| {
        let mut best = example.ranked(reading, model).first()?.0.clone();
        best.insert(Signal::Score, model.score(&best));
        let speak = [features(&model.gate, &best), vec![1.0]].concat();
        let options =
            vec![(vec![0.0; speak.len()], !example.is_covered), (speak, example.is_covered)];
        Some(Choice { options, weight: weight / totals[usize::from(example.is_covered)] })
    };
    let choices: Vec<_> = examples.iter().filter_map(choice).collect();
    let penalty =
        |at| GATE_PENALTY * variance(choices.iter().map(|choice| choice.options[1].0[at]));
    let fitted = fit(&choices, &(0..=model.gate.len()).map(penalty).collect::<Vec<_>>());
    let slots = model.gate.values_mut().chain([&mut model.bias]);
    slots.zip(fitted).for_each(|(weight, fitted)| *weight = rounded(fitted));
}

fn features(used: &Signals, measured: &Signals) -> Vec<f64> {
    used.keys().map(|signal| measured.get(signal).copied().unwrap_or(0.0).into()).collect()
}

fn rounded(weight: f64) -> f32 {
    ((weight * 100.0).round() / 100.0) as f32
}
