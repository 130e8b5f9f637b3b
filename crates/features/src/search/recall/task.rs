//! An earlier turn that was asked the same, and answered.

use anyhow::Result;
use clew_conversation::topics::has_subject;

use super::{COMPARED_CHATS, Precedent, Recall};
use crate::search::rank::Ranking;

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
        let found = self.look_up(typed, self.turn.embedder().as_deref(), has_clear_winner)?;
        let Some(hit) = found.hits.first() else { return Ok(None) };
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

fn has_clear_winner(ranking: &Ranking) -> bool {
    let chats = ranking.best_first().filter(|chat| chat.job().is_none()).take(COMPARED_CHATS);
    let mut chats = chats.map(|chat| (chat.score, ranking.cosine(chat.entry.id)));
    let Some((best_score, best_cosine)) = chats.next() else { return false };
    let trails = |(score, cosine): (f32, Option<f32>)| match best_cosine.zip(cosine) {
        Some((best, cosine)) => best - cosine >= COSINE_LEAD,
        None => best_score - score >= SCORE_LEAD,
    };
    best_cosine.is_none_or(|cosine| cosine >= LEAST_COSINE) && chats.all(trails)
}
