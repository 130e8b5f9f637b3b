//! Turns measurements into scores, confidences and evidence.

use std::collections::HashSet;

use anyhow::Result;
use clew_text::terms::{stem, terms};

use super::catalog::{Card, Catalog};
use super::request::Word;
use super::route::{Evidence, Level, Verdict};
use super::router::{Background, Router};
use super::scoring::{Candidate, Circumstances, Measured, Model, Signal, Signals};

/// A skill after the best must be likely to be apt by itself.
const LIKELY: f32 = 0.6;
/// A runner-up with this confidence is recommended too.
const CONVINCING: f32 = 0.8;
/// From here on, similarity is worth naming as evidence.
const TELLING_SIMILARITY: f32 = 0.25;
const TELLING_PRECEDENT: f32 = 0.5;

/// A skill on its way to a verdict.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub skill: usize,
    pub verdict: Verdict,
    /// Says more than the verdict does.
    pub reason: Option<String>,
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
    pub fn entries(&self, router: &Router, background: &Background) -> Result<Vec<Entry>> {
        let (catalog, threshold) = (&router.catalog, router.settings.threshold as f32);
        let circumstances = self.circumstances(router, background);
        let candidates = &self.measured.candidates;
        let mut entries: Vec<_> =
            candidates.iter().map(|it| (self.entry(it, catalog), it)).collect();
        let top = entries.iter().find(|(it, _)| it.is_chosen()).map_or(0.0, |(it, _)| it.score);
        for (entry, candidate) in &mut entries {
            let lag = (top - entry.score).max(0.0);
            entry.confidence = self.measured.aptness(candidate, lag, circumstances);
            if !entry.is_chosen() {
                continue;
            }
            if self.measured.objection.is_some() {
                (entry.verdict, entry.confidence) = (Verdict::NotWanted, 0.0);
            } else if entry.confidence < threshold {
                entry.verdict = if lag > 0.0 { Verdict::Outranked } else { Verdict::NotWanted };
            } else {
                let boost = background.boosts.about(entry.skill);
                entry.score += boost;
                let is_learned = boost > 0.0 || candidate.precedent >= TELLING_PRECEDENT;
                entry.evidence.extend(is_learned.then_some(Evidence::Learned));
                entry.reason = self.closest_example(candidate, catalog)?;
            }
        }
        let mut entries: Vec<_> = entries.into_iter().map(|(entry, _)| entry).collect();
        entries.sort_by(|a, b| b.is_chosen().cmp(&a.is_chosen()).then(b.score.total_cmp(&a.score)));
        for (place, entry) in entries.iter_mut().enumerate().filter(|(_, it)| it.is_chosen()) {
            if place == 0 || entry.confidence >= CONVINCING {
                entry.level = Level::Recommended;
            } else if entry.confidence < LIKELY {
                (entry.verdict, entry.reason) = (Verdict::Outranked, None);
            }
        }
        Ok(entries)
    }

    /// The confidence of its best skill.
    pub fn confidence(&self, router: &Router, background: &Background) -> f32 {
        let best = self.measured.candidates.first().filter(|_| self.wanted > 0.0);
        let circumstances = self.circumstances(router, background);
        best.map_or(0.0, |best| self.measured.aptness(best, 0.0, circumstances))
    }

    fn circumstances(&self, router: &Router, background: &Background) -> Circumstances {
        let (wanted, catalog_size) = (self.wanted, router.offer.count());
        Circumstances { wanted, familiarity: background.familiarity, catalog_size }
    }

    /// The example that shares the most words with the message, if that is two or more.
    fn closest_example(&self, candidate: &Candidate, catalog: &Catalog) -> Result<Option<String>> {
        let examples = catalog.snapshot.payload(candidate.documents.requests)?;
        let counted = examples.lines().map(|example| (self.words_in(example).count(), example));
        let closest = counted.rev().max_by_key(|(shared, _)| *shared).filter(|it| it.0 > 1);
        Ok(closest.map(|(_, example)| format!("like the example \"{example}\"")))
    }

    /// The message's words that a text holds in any form.
    fn words_in(&self, text: &str) -> impl Iterator<Item = &Word> {
        let held: HashSet<_> = terms(text).iter().map(|term| stem(&term.text)).collect();
        self.measured.words.iter().filter(move |word| held.contains(&word.stem))
    }

    /// The message has more words of what the skill is not for than of what it is for.
    fn is_refused_by(&self, card: &Card) -> bool {
        if card.refusals.is_empty() {
            return false;
        }
        let own: Vec<_> = self.words_in(&format!("{} {}", card.name, card.purpose())).collect();
        self.words_in(&card.refusals).filter(|word| !own.contains(word)).count() > own.len()
    }

    fn entry(&self, candidate: &Candidate, catalog: &Catalog) -> Entry {
        let (card, signals) = (catalog.card(candidate.documents.skill), &candidate.signals);
        let mut entry = Entry {
            verdict: if candidate.is_grounded { Verdict::Chosen } else { Verdict::SupportOnly },
            score: self.model.score(signals),
            signals: signals.clone(),
            ..Entry::new(candidate.documents.skill)
        };
        if self.is_refused_by(card) {
            entry.verdict = Verdict::NotWanted;
            entry.reason = Some("its description says that it is not for this".into());
        }
        let fields = [
            (Evidence::Name, &card.name),
            (Evidence::Tag, &card.tags.join(", ")),
            (Evidence::Description, &card.purpose()),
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
        let (reason, score, confidence, evidence, words, signals) = Default::default();
        Self { skill, verdict, reason, level, score, confidence, evidence, words, signals }
    }

    pub fn is_chosen(&self) -> bool {
        self.verdict == Verdict::Chosen
    }
}
