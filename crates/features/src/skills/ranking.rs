//! Turns measurements into scores, confidences and evidence.

use std::collections::HashSet;

use clew_text::terms::terms;

use super::catalog::Catalog;
use super::learning::LearnedBoosts;
use super::route::{Evidence, Level, Verdict};
use super::router::Router;
use super::scoring::{Candidate, Measured, Model, Signal, Signals};

/// A skill after the best needs both: some chance to be the right one, and to be wanted.
const LEAST_SHARE: f32 = 0.01;
const LEAST_CONFIDENCE: f32 = 0.12;
/// Or it must be convincing by itself, as when a message asks for two things.
const CONVINCING: f32 = 0.9;
/// A runner-up with this share is recommended too.
const RECOMMENDED_SHARE: f32 = 0.3;
/// From here on, similarity is worth naming as evidence.
const TELLING_SIMILARITY: f32 = 0.25;

/// A skill on its way to a verdict.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub skill: usize,
    pub verdict: Verdict,
    pub level: Level,
    pub score: f32,
    pub confidence: f32,
    pub evidence: Vec<Evidence>,
    pub words: Vec<String>,
    pub signals: Signals,
}

pub(super) struct Ranking<'a> {
    /// The best first.
    pub measured: Measured,
    model: &'a Model,
    /// The probability that a skill is wanted. Learning has no part in it.
    pub wanted: f32,
}

impl<'a> Ranking<'a> {
    pub fn new(mut measured: Measured, model: &'a Model) -> Self {
        let score = |candidate: &Candidate| model.score(&candidate.signals);
        let Measured { candidates, objection, .. } = &mut measured;
        candidates
            .sort_by(|a, b| b.is_grounded.cmp(&a.is_grounded).then(score(b).total_cmp(&score(a))));
        let best = candidates.first().filter(|best| best.is_grounded && objection.is_none());
        let wanted = best.map_or(0.0, |best| model.wanted(&best.signals, score(best)));
        Self { measured, model, wanted }
    }

    /// The best first. Learned boosts reorder the skills that could be chosen without them.
    pub fn entries(&self, router: &Router, boosts: &LearnedBoosts) -> Vec<Entry> {
        let (catalog, threshold) = (&router.catalog, router.settings.threshold as f32);
        let Some(best) = self.measured.candidates.first() else { return Vec::new() };
        let confidence = |score| self.model.wanted(&best.signals, score);
        let least = LEAST_CONFIDENCE.min(threshold);
        let mut entries: Vec<_> =
            self.measured.candidates.iter().map(|it| self.entry(it, catalog)).collect();
        let unlearned_top = entries[0].score;
        for entry in entries.iter_mut().filter(|entry| entry.is_chosen()) {
            if self.wanted < threshold {
                entry.verdict = Verdict::NotWanted;
            } else if confidence(entry.score) < least {
                entry.verdict = Verdict::Outranked;
            } else {
                let boost = boosts.about(entry.skill);
                entry.score += boost;
                entry.evidence.extend((boost > 0.0).then_some(Evidence::Learned));
            }
        }
        entries.sort_by(|a, b| b.is_chosen().cmp(&a.is_chosen()).then(b.score.total_cmp(&a.score)));

        let top = if entries[0].is_chosen() { entries[0].score } else { unlearned_top };
        let total: f32 = entries.iter().map(|entry| (entry.score - top).exp()).sum();
        for (place, entry) in entries.iter_mut().enumerate() {
            let share = (entry.score - top).exp() / total;
            entry.confidence = confidence(unlearned_top + (entry.score - top).min(0.0));
            if place == 0 || share >= RECOMMENDED_SHARE {
                entry.level = Level::Recommended;
            } else if entry.is_chosen() && share < LEAST_SHARE && entry.confidence < CONVINCING {
                entry.verdict = Verdict::Outranked;
            }
        }
        entries
    }

    fn entry(&self, candidate: &Candidate, catalog: &Catalog) -> Entry {
        let (card, signals) = (catalog.card(candidate.documents.skill), &candidate.signals);
        let mut entry = Entry {
            verdict: if candidate.is_grounded { Verdict::Chosen } else { Verdict::SupportOnly },
            score: self.model.score(signals),
            signals: signals.clone(),
            ..Entry::new(candidate.documents.skill)
        };
        let fields = [
            (Evidence::Name, &card.name),
            (Evidence::Tag, &card.tags.join(", ")),
            (Evidence::Description, &card.description),
        ];
        for (kind, text) in fields {
            let held: HashSet<_> = terms(text).into_iter().map(|term| term.text).collect();
            let said = self.measured.words.iter();
            let shared = said.filter(|word| word.numbers().any(|it| held.contains(&it)));
            let before = entry.words.len();
            entry.words.extend(shared.map(|word| word.text.clone()));
            entry.evidence.extend((entry.words.len() > before).then_some(kind));
        }
        entry.words.sort();
        entry.words.dedup();
        let signal = |signal| signals.get(&signal).copied().unwrap_or(0.0);
        let further = [
            (Evidence::Meaning, signal(Signal::Closest) >= TELLING_SIMILARITY),
            (Evidence::Body, candidate.body_matches),
            (Evidence::Stem, entry.words.is_empty() && signal(Signal::HeadWords) > 0.0),
        ];
        entry.evidence.extend(further.into_iter().filter_map(|(kind, has)| has.then_some(kind)));
        if entry.evidence.is_empty() {
            entry.evidence.push(Evidence::Meaning);
        }
        entry
    }
}

impl Entry {
    pub fn new(skill: usize) -> Self {
        let (verdict, level) = (Verdict::Chosen, Level::Optional);
        let (score, confidence, evidence, words, signals) = Default::default();
        Self { skill, verdict, level, score, confidence, evidence, words, signals }
    }

    pub fn is_chosen(&self) -> bool {
        self.verdict == Verdict::Chosen
    }
}
