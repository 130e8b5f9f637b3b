//! An earlier turn that was asked the same, and answered.

use anyhow::Result;
use clew_conversation::topics::has_subject;

use super::{Precedent, Recall};
use crate::search::found::Hit;

/// A shorter request, such as "fix the tests", is routine, and its answer changes each time.
const LEAST_BYTES: usize = 30;
const LEAST_COSINE: f32 = 0.6;
/// The shares of the request's words that the earlier request and its answer must hold.
const LEAST_IN_REQUEST: f32 = 0.5;
const LEAST_IN_ANSWER: f32 = 0.25;
/// Without vectors, the words must say more.
const LEAST_IN_REQUEST_BY_WORDS: f32 = 0.8;
/// What another chat matches almost as well is routine.
const COSINE_LEAD: f32 = 0.15;
const SCORE_LEAD: f32 = 0.5;

impl Recall<'_> {
    pub(super) fn same_task(&self) -> Result<Option<Precedent>> {
        let typed = self.turn.typed;
        if typed.len() < LEAST_BYTES || !has_subject(typed) || !self.turn.starts_task() {
            return Ok(None);
        }
        let found = self.look_up(typed, self.turn.embedder().as_deref())?;
        let Some(hit) = clear_winner(&found.hits) else { return Ok(None) };
        let Some(chat) = self.access.open(&hit.session.id)? else { return Ok(None) };
        let Some(earlier) = self.finished_turn(&chat, hit.passages[0].turn) else {
            return Ok(None);
        };
        let share = |text: &str| found.wanted.weight_in(text) / found.wanted.weight();
        let asked = share(&earlier.request);
        let is_same = asked
            >= if hit.cosine.is_some() { LEAST_IN_REQUEST } else { LEAST_IN_REQUEST_BY_WORDS };
        let is_settled = share(&earlier.answer) >= LEAST_IN_ANSWER
            && hit.passages.iter().all(|it| it.corrects != Some(earlier.number));
        Ok((is_same && is_settled).then(|| Precedent {
            session: hit.session.id.clone(),
            turn: earlier.number,
            at: earlier.at,
            subject: "this",
            conclusion: earlier.answer.clone(),
            reason: format!("its turn {} has {:.0}% of the request", earlier.number, 100.0 * asked),
        }))
    }
}

fn clear_winner(hits: &[Hit]) -> Option<&Hit> {
    let (first, others) = hits.split_first()?;
    let trails = |other: &Hit| match first.cosine.zip(other.cosine) {
        Some((best, cosine)) => best - cosine >= COSINE_LEAD,
        None => first.score - other.score >= SCORE_LEAD,
    };
    let is_close = first.cosine.is_none_or(|cosine| cosine >= LEAST_COSINE);
    (is_close && others.iter().all(trails)).then_some(first)
}
