//! What the user said to an answer, which may have made it stale.

use anyhow::Result;
use clew_conversation::speech::{self, Intent};

use super::PassageReader;
use crate::search::contents::Chapter;
use crate::search::found::Passage;
use crate::search::pages::Pages;

/// A next message this short is a yes or a no, even in words that are not known as either.
const REACTION_CHARS: usize = 160;
/// How far behind the turn's best passage come such a reaction, and the agent's reply to a correction.
const REACTION_LAG: f32 = 0.9;
const REPLY_LAG: f32 = 0.5;
/// The share of the query by which a correction in a later turn is known to be about it.
const SAME_SUBJECT: f32 = 0.3;

impl PassageReader<'_> {
    /// The user's next words, if they correct the turn or if it `is_best` of all. `best` is the score
    /// of its best passage.
    pub(super) fn reaction(
        &self,
        pages: &Pages,
        chapter: &Chapter,
        best: f32,
        is_best: bool,
    ) -> Result<Vec<Passage>> {
        let next = pages.contents.chapters().find(|it| it.turn > chapter.turn);
        let Some(next) = next else { return Ok(Vec::new()) };
        let mut request = self.request_of(pages, &next)?;
        if let Some(correction) = request.iter().position(corrects) {
            return self.with_reply(
                pages,
                &next,
                request.swap_remove(correction),
                chapter.turn,
                best,
            );
        }
        request.retain(|it| is_best && it.message_chars <= REACTION_CHARS);
        Ok(request.into_iter().map(|it| Passage { score: best - REACTION_LAG, ..it }).collect())
    }

    /// The request of a `later` turn, if it takes back something about the subject of `stale`.
    pub fn reversal(
        &self,
        pages: &Pages,
        later: &Chapter,
        stale: &Passage,
    ) -> Result<Vec<Passage>> {
        let mut request = self.request_of(pages, later)?.into_iter();
        match request.find(|it| self.share_in(&it.text) >= SAME_SUBJECT && corrects(it)) {
            Some(correction) => self.with_reply(pages, later, correction, stale.turn, stale.score),
            None => Ok(Vec::new()),
        }
    }

    fn with_reply(
        &self,
        pages: &Pages,
        chapter: &Chapter,
        correction: Passage,
        stale_turn: usize,
        best: f32,
    ) -> Result<Vec<Passage>> {
        let reply = self.closing_reply(pages, chapter)?.into_iter();
        let correction =
            Passage { corrects: Some(stale_turn), score: best - REACTION_LAG, ..correction };
        Ok(reply.map(|it| Passage { score: best - REPLY_LAG, ..it }).chain([correction]).collect())
    }
}

fn corrects(passage: &Passage) -> bool {
    let typed = speech::typed(&passage.text);
    speech::sentences(&typed).any(|it| it.corrects || it.intent == Intent::Retraction)
}
