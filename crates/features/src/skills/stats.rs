//! What the audit says about routing as a whole.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use jiff::Timestamp;
use serde::Serialize;

use super::audit::Decision;
use super::learning::Association;
use super::route::{Evidence, Level, Silence, Verdict, rounded};
use super::scoring::Reading;

/// About what a token holds of a hint.
const CHARS_PER_TOKEN: usize = 4;

#[derive(Clone, Debug, Serialize)]
pub struct Stats {
    /// Each skill that was suggested or loaded, the most suggested first.
    pub skills: Vec<SkillStats>,
    /// The last decision that named a skill, or else the last of all.
    pub latest: Option<Latest>,
    pub performance: Performance,
    /// The last decisions, newest first.
    pub feed: Vec<Decision>,
    pub learned: Vec<Association>,
    pub diagnostics: Diagnostics,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct SkillStats {
    pub name: String,
    /// The highest that it had; `None` if it was only ever loaded.
    pub level: Option<Level>,
    /// The mean.
    pub confidence: f64,
    pub evidence: BTreeSet<Evidence>,
    pub suggested: usize,
    /// Loads on a turn that suggested it.
    pub followed: usize,
    pub loaded: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct Latest {
    #[serde(flatten)]
    pub decision: Decision,
    /// That of the first skill.
    pub confidence: f64,
    /// Intent, evidence and context.
    pub stages: [Stage; 3],
}

#[derive(Clone, Debug, Serialize)]
pub struct Stage {
    pub name: &'static str,
    pub passed: bool,
    pub detail: String,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Performance {
    pub decisions: usize,
    pub sessions: usize,
    /// Turns that named a skill.
    pub routed: usize,
    /// Of those, the turns on which the agent loaded one that was named.
    pub followed: usize,
    /// Turns on which the agent loaded a skill, though none was named or held back.
    pub missed: usize,
    pub accepted: usize,
    pub rejected: usize,
    pub over_budget: usize,
    pub overflows: usize,
    pub repeats: usize,
    pub rescues: usize,
    pub reminders: usize,
    /// Advice that came too late for its turn.
    pub undelivered: usize,
    pub delivered_chars: usize,
    pub estimated_tokens: usize,
    pub confidence: Option<Spread>,
    pub score: Option<Spread>,
    pub milliseconds: Option<Spread>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Spread {
    pub min: f64,
    pub mean: f64,
    pub median: f64,
    pub p95: f64,
    pub max: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Diagnostics {
    pub since: Option<Timestamp>,
    pub evidence: BTreeMap<Evidence, usize>,
    pub silences: BTreeMap<Silence, usize>,
    /// Among the best five that each turn rejected.
    pub rejections: BTreeMap<Verdict, usize>,
    pub readings: BTreeMap<Reading, usize>,
    pub platforms: BTreeMap<String, usize>,
    /// The catalog and the matrix as they are now: what `status` gives as details.
    pub catalog: serde_json::Value,
}

impl Stats {
    /// `decisions` are newest first.
    pub(super) fn new(
        mut decisions: Vec<Decision>,
        learned: Vec<Association>,
        catalog: serde_json::Value,
        feed: usize,
    ) -> Self {
        let all = || decisions.iter();
        let diagnostics = Diagnostics {
            since: decisions.last().map(|oldest| oldest.at),
            evidence: tally(all().flat_map(|it| &it.skills).flat_map(|it| it.evidence.clone())),
            silences: tally(all().filter_map(|it| it.silence)),
            rejections: tally(all().flat_map(|it| &it.rejected).map(|it| it.verdict)),
            readings: tally(all().map(|it| it.reading)),
            platforms: tally(all().map(|it| it.platform.clone()).filter(|it| !it.is_empty())),
            catalog,
        };
        let latest = all().find(|it| !it.skills.is_empty()).or(decisions.first()).map(Latest::of);
        let (skills, performance) = (by_skill(&decisions), Performance::of(&decisions));
        decisions.truncate(feed);
        Self { skills, latest, performance, feed: decisions, learned, diagnostics }
    }
}

impl Latest {
    fn of(decision: &Decision) -> Self {
        let Decision { skills, candidates, catalog_size, delivered_chars, wanted, .. } = decision;
        let is_required = skills.iter().any(|skill| skill.level == Level::Required);
        let intent = match decision.silence {
            Some(silence) => silence.describe().to_owned(),
            None if is_required => "named by the user or required by the matrix".to_owned(),
            None => format!("a skill is wanted, with probability {wanted:.2}"),
        };
        let chosen = skills.len();
        let evidence =
            format!("{chosen} chosen of {candidates} candidates among {catalog_size} skills");
        let context = format!("{delivered_chars} characters reached the model");
        let stages = [
            ("intent", matches!(decision.silence, None | Some(Silence::Repeated)), intent),
            ("evidence", chosen > 0, evidence),
            ("context", *delivered_chars > 0, context),
        ];
        Self {
            decision: decision.clone(),
            confidence: skills.first().map_or(0.0, |skill| skill.confidence),
            stages: stages.map(|(name, passed, detail)| Stage { name, passed, detail }),
        }
    }
}

impl Performance {
    fn of(decisions: &[Decision]) -> Self {
        let sum = |of: fn(&Decision) -> usize| decisions.iter().map(of).sum::<usize>();
        let count = |holds: fn(&Decision) -> bool| decisions.iter().filter(|it| holds(it)).count();
        let routed = || decisions.iter().filter(|it| !it.skills.is_empty());
        let timed = decisions.iter().map(|it| it.milliseconds).filter(|it| *it > 0.0);
        Self {
            decisions: decisions.len(),
            sessions: decisions.iter().map(|it| &it.session).collect::<HashSet<_>>().len(),
            routed: routed().count(),
            followed: count(|it| it.skills.iter().any(|skill| it.loaded.contains(&skill.name))),
            missed: count(|it| it.skills.is_empty() && it.repeats == 0 && !it.loaded.is_empty()),
            accepted: sum(|it| it.skills.len()),
            rejected: sum(|it| it.candidates.saturating_sub(it.skills.len())),
            over_budget: sum(|it| it.over_budget),
            overflows: count(|it| it.overflow > 0),
            repeats: count(|it| it.silence == Some(Silence::Repeated)),
            rescues: count(|it| it.rescued && !it.skills.is_empty()),
            reminders: count(|it| it.reminded),
            undelivered: count(|it| {
                (it.reminded || !it.skills.is_empty()) && it.delivered_chars == 0
            }),
            delivered_chars: sum(|it| it.delivered_chars),
            estimated_tokens: sum(|it| it.delivered_chars.div_ceil(CHARS_PER_TOKEN)),
            confidence: Spread::of(routed().flat_map(|it| &it.skills).map(|it| it.confidence)),
            score: Spread::of(routed().map(|it| it.score)),
            milliseconds: Spread::of(timed),
        }
    }
}

impl Spread {
    fn of(values: impl Iterator<Item = f64>) -> Option<Self> {
        let mut values: Vec<_> = values.collect();
        values.sort_by(f64::total_cmp);
        let last = values.len().checked_sub(1)?;
        let at = |percent: usize| values[(last * percent).div_ceil(100)];
        let mean = rounded(values.iter().sum::<f64>() / values.len() as f64);
        Some(Self { min: at(0), mean, median: at(50), p95: at(95), max: at(100) })
    }
}

fn by_skill(decisions: &[Decision]) -> Vec<SkillStats> {
    let mut rows = BTreeMap::<&String, SkillStats>::new();
    for decision in decisions {
        for skill in &decision.skills {
            let row = rows.entry(&skill.name).or_default();
            row.level = Some(row.level.map_or(skill.level, |level| level.min(skill.level)));
            row.confidence += skill.confidence;
            row.evidence.extend(&skill.evidence);
            row.suggested += 1;
            row.followed += usize::from(decision.loaded.contains(&skill.name));
        }
        decision.loaded.iter().for_each(|name| rows.entry(name).or_default().loaded += 1);
    }
    let mut rows = Vec::from_iter(rows.into_iter().map(|(name, row)| {
        let confidence = rounded(row.confidence / row.suggested.max(1) as f64);
        SkillStats { name: name.clone(), confidence, ..row }
    }));
    rows.sort_by_key(|row| std::cmp::Reverse((row.suggested, row.loaded)));
    rows
}

fn tally<T: Ord>(items: impl Iterator<Item = T>) -> BTreeMap<T, usize> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}
