//! A record of each decision, with no text of the message and no session id.

use anyhow::Result;
use clew_hermes_files::predecessors::short_digest;
use clew_text::cut::clip;
use jiff::Timestamp;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::route::{Considered, Evidence, Level, Route, Silence, Suggestion, Verdict, rounded};
use super::scoring::Reading;

/// Older decisions are deleted.
pub(super) const MAX_DECISIONS: u32 = 5_000;
const REJECTED_KEPT: usize = 5;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Decision {
    pub at: Timestamp,
    /// The first 16 hexadecimal digits of the SHA-256 of the session's id.
    pub session: String,
    pub profile: String,
    pub platform: String,
    pub version: String,
    pub catalog_size: usize,
    /// Hermes had confirmed the catalog.
    pub host_listed: bool,
    /// The name of the matrix's file.
    pub matrix_source: Option<String>,
    pub matrix_topics: usize,
    pub reading: Reading,
    /// The probability that a skill was wanted.
    pub wanted: f64,
    /// The skills that were considered.
    pub candidates: usize,
    pub skills: Vec<Suggestion>,
    /// The best of the others.
    pub rejected: Vec<Rejected>,
    /// The best score.
    pub score: f64,
    pub over_budget: usize,
    /// How many of those were required.
    pub overflow: usize,
    /// The skills held back because the model knew of them.
    pub repeats: usize,
    pub silence: Option<Silence>,
    /// Recent context stood in for the message.
    pub rescued: bool,
    /// The first-turn reminder was offered.
    pub reminded: bool,
    /// The characters that reached the model: 0 unless Hermes confirmed them.
    pub delivered_chars: usize,
    pub milliseconds: f64,
    /// The skills that the agent loaded on this turn, suggested or not.
    pub loaded: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rejected {
    pub name: String,
    pub score: f64,
    pub confidence: f64,
    pub verdict: Verdict,
}

impl Decision {
    pub(super) fn of(route: &Route) -> Self {
        let considered = &route.explanation.considered;
        let count = |verdicts: &[Verdict]| {
            considered.iter().filter(|it| verdicts.contains(&it.verdict)).count()
        };
        let others = considered.iter().filter(|it| it.verdict != Verdict::Chosen);
        let rejected = others.take(REJECTED_KEPT).map(|it| {
            let Considered { score, confidence, verdict, .. } = *it;
            Rejected { name: it.name.clone(), score, confidence, verdict }
        });
        Self {
            at: Timestamp::now(),
            version: env!("CARGO_PKG_VERSION").into(),
            catalog_size: route.explanation.catalog_size,
            matrix_topics: route.explanation.topics.len(),
            reading: route.explanation.reading,
            wanted: route.explanation.wanted,
            candidates: considered.len(),
            skills: route.skills.clone(),
            rejected: rejected.collect(),
            score: considered.iter().map(|it| it.score).fold(0.0, f64::max),
            over_budget: count(&[Verdict::OverBudget]),
            overflow: route.overflow.len(),
            repeats: count(&[Verdict::AlreadyLoaded, Verdict::AlreadySuggested]),
            silence: route.silence,
            ..Self::default()
        }
    }

    /// A line of the predecessor's audit, which gave one confidence for all of a turn's skills.
    pub(super) fn inherited(event: &Value) -> Option<Self> {
        let text = |key| clip(event[key].as_str().unwrap_or_default(), 64).into_owned();
        let count = |key| event[key].as_u64().map_or(0, |count| count.min(1 << 20) as usize);
        let number = |key| rounded(event[key].as_f64().unwrap_or(0.0));
        let list = |key| event[key].as_array().into_iter().flatten();
        let confidence = number("confidence_avg").clamp(0.01, 0.99);
        let suggestion = |name: &str| {
            let kinds = list("evidence").filter_map(|it| it[name].as_array()).flatten();
            let evidence = kinds.filter_map(|kind| Evidence::deserialize(kind).ok()).collect();
            let name = clip(name.rsplit('/').next().unwrap_or(name), 128).into_owned();
            Suggestion { name, level: Level::Recommended, confidence, evidence }
        };
        let is_repeated = event["stages"]["deduplicated"] == true;
        let silence = if is_repeated { Silence::Repeated } else { Silence::NoMatch };
        let accepted = list("accepted").filter_map(Value::as_str);
        let skills: Vec<_> = accepted.filter(|_| !is_repeated).take(6).map(suggestion).collect();
        Some(Self {
            at: Timestamp::from_millisecond((event["ts"].as_f64()? * 1000.0) as i64).ok()?,
            session: text("session"),
            profile: text("profile"),
            version: format!("skill-router {}", text("plugin_version")).trim().to_owned(),
            catalog_size: count("catalog_size"),
            matrix_source: Some(text("matrix_source")).filter(|source| !source.is_empty()),
            wanted: number("confidence_max").clamp(0.0, 1.0),
            candidates: count("accepted_count") + count("rejected_count"),
            score: number("score_max"),
            over_budget: count("budget_rejections"),
            silence: skills.is_empty().then_some(silence),
            rescued: event["rescue"] == true,
            reminded: event["fallback_emitted"] == true,
            delivered_chars: if is_repeated { 0 } else { count("rendered_chars") },
            skills,
            ..Self::default()
        })
    }

    /// Adds the decision, or replaces the row that it was saved in. Returns that row.
    pub(super) fn save(&self, db: &Connection, row: Option<i64>) -> Result<i64> {
        let values = (row, self.at.as_millisecond(), serde_json::to_string(self)?);
        db.prepare_cached("INSERT OR REPLACE INTO skill_decisions VALUES (?, ?, ?)")?
            .execute(values)?;
        Ok(db.last_insert_rowid())
    }
}

pub(super) fn trim(db: &Connection) -> Result<()> {
    let old = "DELETE FROM skill_decisions WHERE id IN
        (SELECT id FROM skill_decisions ORDER BY at DESC, id DESC LIMIT -1 OFFSET ?)";
    Ok(db.prepare_cached(old)?.execute([MAX_DECISIONS]).map(drop)?)
}

/// Newest first. Those that a later version wrote in other terms are left out.
pub(super) fn read(db: &Connection) -> Result<Vec<Decision>> {
    let mut query = db.prepare("SELECT decision FROM skill_decisions ORDER BY at DESC, id DESC")?;
    let rows: Vec<String> = query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
    Ok(rows.iter().filter_map(|row| serde_json::from_str(row).ok()).collect())
}

pub(super) fn session_digest(session: &str) -> String {
    short_digest(session, 8)
}
