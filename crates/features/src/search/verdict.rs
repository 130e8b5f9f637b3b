//! Says whether the hits are what was asked for, and which period was understood.

use clew_text::excerpt::Wanted;
use jiff::ZonedDateTime;

use super::found::{Hit, Overview};
use super::query::{Plan, Times};

/// In a match, the share of the query that its passages hold and twice its cosine add up to this.
const LEAST_EVIDENCE: f32 = 1.15;
/// A name can turn up in a chat on anything, so a lower cosine says no more than this one.
const LEAST_COSINE: f32 = 0.2;
/// Stands in where there is no cosine.
const USUAL_COSINE: f32 = 0.45;
/// A few keywords lie further from any chat than a sentence does, and match from this cosine on.
const KEYWORDS_COSINE: f32 = 0.35;
const MOST_KEYWORDS: usize = 4;

/// With the notes that a reader needs.
pub fn judge(
    hits: &[Hit],
    plan: &Plan,
    wanted: &Wanted,
    now: &ZonedDateTime,
) -> (Overview, Vec<String>) {
    let periods = plan.times.describe(hits.first().map(|first| first.at), now.time_zone());
    let is_inside = |hit: &Hit| plan.times.fit(hit.at.as_second()) >= Times::INSIDE;
    let missed = periods.first().filter(|_| !hits.iter().any(is_inside));
    let is_match = |hit: &Hit| match plan.is_list() {
        true => missed.is_none() || plan.times.may_be_a_name(),
        false => plan.is_literal || has_evidence(hit, plan, wanted),
    };
    let no_match = !hits.iter().any(is_match);
    let mut notes = Vec::new();
    if no_match && !hits.is_empty() {
        notes.push(
            "No chat matches. These only come nearest, and are probably about something else."
                .into(),
        );
    }
    notes.extend(missed.map(|period| match hits {
        [] if plan.is_list() => format!("No chat is from that time ({period})."),
        [] => format!("Nothing was found from that time ({period}), or from any other."),
        _ => format!("None of these is from that time ({period})."),
    }));
    (Overview { no_match, periods, next_offset: None }, notes)
}

fn has_evidence(hit: &Hit, plan: &Plan, wanted: &Wanted) -> bool {
    let quoted = hit.passages.iter().filter(|it| it.words > 0.0).map(|it| it.text.as_str());
    let share = wanted.weight_in(&Vec::from_iter(quoted).join("\n")) / wanted.weight();
    let is_keywords = plan.chunk.split_whitespace().count() <= MOST_KEYWORDS;
    is_keywords && hit.cosine.is_some_and(|cosine| cosine >= KEYWORDS_COSINE)
        || share + 2.0 * hit.cosine.unwrap_or(USUAL_COSINE).max(LEAST_COSINE) >= LEAST_EVIDENCE
}
