//! Decides which skills to name: the user's own choices first, then the matrix's, then the best fits.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anyhow::{Context, Result};
use clew_hermes_files::predecessors::skill_router::Topic;
use clew_retrieval::Embedder;

use super::SkillSettings;
use super::catalog::{Catalog, OfferedSkills};
use super::learning::LearnedBoosts;
use super::precedents::Likeness;
use super::ranking::{Entry, Ranking};
use super::request::{Mentions, Request};
use super::route::{
    Considered, Evidence, Explanation, Level, Route, Silence, Suggestion, Verdict, rounded,
};
use super::scoring::{Measured, Scorer, Weights};

/// Required skills may raise the number of suggestions to this.
const MOST_SUGGESTIONS: usize = 6;
const NAMED_CONFIDENCE: f32 = 0.99;
const REQUIRED_CONFIDENCE: f32 = 0.95;
const OPTIONAL_CONFIDENCE: f32 = 0.5;
const WITHHELD_SHOWN: usize = 3;
const MANUAL: &str = "it is used only when you name it";

#[derive(Clone)]
pub(super) struct Router {
    pub catalog: Arc<Catalog>,
    pub offer: Arc<OfferedSkills>,
    pub embedder: Option<Arc<Embedder>>,
    pub weights: Arc<Weights>,
    pub settings: Arc<SkillSettings>,
}

/// What the chat so far adds to a message. Skills are given by their place in the catalog.
#[derive(Default)]
pub(super) struct Background {
    pub loaded: HashSet<usize>,
    /// With the highest level that each had.
    pub suggested: HashMap<usize, Level>,
    pub boosts: LearnedBoosts,
    pub likeness: Likeness,
    /// How far the message stays within the words of the running task, from 0 to 1.
    pub familiarity: f32,
    /// The text is the agent's and its tools', so it cannot name or require a skill.
    pub is_context: bool,
}

impl Router {
    /// One that goes by meaning too. Without skills, no model is loaded.
    pub fn with(&self, embedder: impl FnOnce() -> Option<Arc<Embedder>>) -> Self {
        let has_skills = !self.catalog.documents.is_empty();
        Self { embedder: has_skills.then(embedder).flatten(), ..self.clone() }
    }

    pub fn route(&self, request: &Request, background: &Background) -> Result<Route> {
        let mut explanation = Explanation {
            threshold: self.settings.threshold,
            catalog_size: self.offer.count(),
            ..Explanation::default()
        };
        if self.offer.count() == 0 {
            return Ok(Route { silence: Some(Silence::NoSkills), explanation, ..Route::default() });
        }
        let mut mentions = request.mentions(&self.offer);
        let is_refused = |skill: usize| {
            mentions.refused.contains(&skill) || request.refuses_part_of(&self.offer.names[skill])
        };
        let is_eligible = |skill: usize| self.may_suggest(skill) && !is_refused(skill);
        let ranking = self.rank(request, background, &is_eligible)?;
        let mut entries = ranking.entries(self, background)?;
        if background.is_context {
            entries.iter_mut().for_each(|entry| entry.evidence.insert(0, Evidence::Context));
        } else {
            explanation.topics = self.apply_matrix(request, &mut entries, &is_eligible);
            mentions.named.retain(|skill| !mentions.refused.contains(skill));
            apply_mentions(&mentions, &mut entries);
        }
        let is_named = |entry: &Entry| entry.evidence.contains(&Evidence::Named);
        entries.sort_by_key(|entry| (!entry.is_chosen(), entry.level, !is_named(entry)));
        let is_repeated = withhold_repeats(&mut entries, background);
        let overflow = self.apply_budget(&mut entries);

        let chosen = entries.iter().filter(|entry| entry.is_chosen());
        let skills: Vec<_> = chosen.map(|entry| self.suggestion(entry)).collect();
        let silence = skills.is_empty().then_some(match ranking.measured.objection {
            _ if is_repeated => Silence::Repeated,
            Some(objection) => objection,
            None if ranking.measured.is_small_talk => Silence::SmallTalk,
            None => Silence::NoMatch,
        });
        explanation.reading = ranking.measured.reading;
        explanation.wanted = rounded(ranking.wanted);
        explanation.considered = entries.into_iter().map(|entry| self.considered(entry)).collect();
        Ok(Route { skills, overflow, silence, explanation })
    }

    /// The skills that would fit, were they on offer.
    pub fn withheld_matches(&self, request: &Request) -> Result<Vec<Considered>> {
        let background = &Background::default();
        let ranking = self.rank(request, background, &|skill| !self.may_suggest(skill))?;
        let entries = ranking.entries(self, background)?;
        let fitting = entries.into_iter().filter(Entry::is_chosen).take(WITHHELD_SHOWN);
        Ok(fitting
            .map(|it| {
                self.considered(Entry {
                    verdict: Verdict::Withheld,
                    reason: Some(MANUAL.into()),
                    ..it
                })
            })
            .collect())
    }

    pub fn may_suggest(&self, skill: usize) -> bool {
        self.offer.withheld[skill].is_none() && !self.catalog.card(skill).conditions.is_manual()
    }

    /// A message in another language is read twice, and the surer reading counts.
    fn rank(
        &self,
        request: &Request,
        background: &Background,
        is_eligible: &dyn Fn(usize) -> bool,
    ) -> Result<Ranking<'_>> {
        let likeness = &background.likeness;
        let scorer = Scorer { catalog: &self.catalog, request, likeness, is_eligible };
        let ranked = |measured: Measured| -> Result<_> {
            let model =
                self.weights.0.get(&measured.reading).context("a reading has no weights")?;
            Ok(Ranking::new(measured, model))
        };
        let embedder = self.embedder.as_deref().filter(|embedder| embedder.can_read(&request.text));
        let written = ranked(scorer.as_written(embedder)?)?;
        let glossed =
            request.foreign.then(|| ranked(scorer.glossed(request.glossed())?)).transpose()?;
        let confidence = |ranking: &Ranking| ranking.confidence(self, background);
        Ok(glossed.filter(|glossed| confidence(glossed) > confidence(&written)).unwrap_or(written))
    }

    /// Returns the names of the message's topics.
    fn apply_matrix(
        &self,
        request: &Request,
        entries: &mut Vec<Entry>,
        is_eligible: &dyn Fn(usize) -> bool,
    ) -> Vec<String> {
        let best = entries.first().filter(|best| best.is_chosen() && best.words.len() > 1);
        let is_best =
            |name: &String| best.is_some_and(|it| self.offer.find(name) == Some(it.skill));
        let requires_best = |topic: &Topic| topic.required.iter().any(is_best);
        let topics = self.catalog.matrix.topics_of(request, &self.catalog, requires_best);
        let required = topics.iter().flat_map(|topic| &topic.required);
        let optional = topics.iter().flat_map(|topic| &topic.optional);
        let listed = required
            .map(|name| (name, Level::Required, REQUIRED_CONFIDENCE))
            .chain(optional.map(|name| (name, Level::Optional, OPTIONAL_CONFIDENCE)));
        let mut place = 0;
        for (name, level, confidence) in listed {
            let is_new = |skill: &usize| entries[..place].iter().all(|it| it.skill != *skill);
            if let Some(skill) = self.offer.find(name).filter(|it| is_eligible(*it) && is_new(it)) {
                let entry = promote(take(entries, skill), level, confidence, Evidence::Matrix);
                entries.insert(place, entry);
                place += 1;
            }
        }
        topics.into_iter().map(|topic| topic.name.clone()).collect()
    }

    /// Returns the required skills that found no room.
    fn apply_budget(&self, entries: &mut [Entry]) -> Vec<String> {
        let mut overflow = Vec::new();
        let chosen = entries.iter_mut().filter(|entry| entry.is_chosen());
        for (place, entry) in chosen.enumerate() {
            let is_required = entry.level == Level::Required;
            if place >= if is_required { MOST_SUGGESTIONS } else { self.settings.max_suggestions } {
                (entry.verdict, entry.reason) = (Verdict::OverBudget, None);
                overflow.extend(is_required.then(|| self.offer.names[entry.skill].clone()));
            }
        }
        overflow
    }

    fn suggestion(&self, entry: &Entry) -> Suggestion {
        Suggestion {
            name: self.offer.names[entry.skill].clone(),
            level: entry.level,
            confidence: rounded(entry.confidence.clamp(0.01, NAMED_CONFIDENCE)),
            evidence: entry.evidence.clone(),
        }
    }

    fn considered(&self, entry: Entry) -> Considered {
        let Suggestion { name, confidence, evidence, .. } = self.suggestion(&entry);
        let Entry { skill, verdict, reason, words, signals, .. } = entry;
        let reason = self.offer.withheld[skill].clone().or(reason);
        let reason = reason.unwrap_or_else(|| verdict.describe().to_owned());
        let score = rounded(entry.score);
        Considered { name, verdict, reason, score, confidence, evidence, words, signals }
    }
}

fn apply_mentions(mentions: &Mentions, entries: &mut Vec<Entry>) {
    for &skill in mentions.named.iter().rev() {
        let entry =
            promote(take(entries, skill), Level::Required, NAMED_CONFIDENCE, Evidence::Named);
        entries.insert(0, entry);
    }
    for &skill in &mentions.refused {
        let entry = Entry { verdict: Verdict::Negated, reason: None, ..take(entries, skill) };
        entries.push(entry);
    }
}

fn take(entries: &mut Vec<Entry>, skill: usize) -> Entry {
    let place = entries.iter().position(|entry| entry.skill == skill);
    place.map_or_else(|| Entry::new(skill), |place| entries.remove(place))
}

fn promote(mut entry: Entry, level: Level, confidence: f32, evidence: Evidence) -> Entry {
    entry.level = if entry.is_chosen() { level.min(entry.level) } else { level };
    (entry.verdict, entry.reason) = (Verdict::Chosen, None);
    entry.confidence = entry.confidence.max(confidence);
    if !entry.evidence.contains(&evidence) {
        entry.evidence.insert(0, evidence);
    }
    entry
}

/// The topic is the same if a skill that leads now was loaded or led before. Then only a new
/// skill that leads too is worth its tokens. Returns whether anything was held back.
fn withhold_repeats(entries: &mut [Entry], background: &Background) -> bool {
    let is_known = |skill: &usize| {
        background.loaded.contains(skill)
            || background.suggested.get(skill).is_some_and(|it| *it != Level::Optional)
    };
    let mut chosen: Vec<_> = entries.iter_mut().filter(|entry| entry.is_chosen()).collect();
    let is_same_topic = chosen.iter().any(|entry| is_known(&entry.skill));
    let only_optional = chosen.iter().all(|entry| entry.level == Level::Optional);
    let mut is_repeated = false;
    for entry in &mut chosen {
        let was_suggested = background.suggested.contains_key(&entry.skill);
        entry.verdict = match entry.level {
            _ if background.loaded.contains(&entry.skill) => Verdict::AlreadyLoaded,
            _ if is_known(&entry.skill) => Verdict::AlreadySuggested,
            Level::Recommended if is_same_topic && was_suggested => Verdict::AlreadySuggested,
            Level::Optional if was_suggested || is_same_topic && !only_optional => {
                Verdict::AlreadySuggested
            }
            _ => continue,
        };
        (entry.reason, is_repeated) = (None, true);
    }
    is_repeated
}
