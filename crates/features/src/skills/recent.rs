//! What the agent last said and saw, by which "keep going" is routed. It is never stored.

use std::collections::VecDeque;

use clew_conversation::Turn;
use clew_text::cut::head_and_tail;
use clew_text::secrets::mask;
use jiff::Timestamp;

const REPLY_CHARS: usize = 800;
const RESULT_CHARS: usize = 500;
const RESULTS: usize = 2;

#[derive(Clone, Debug, Default)]
pub(super) struct Recent {
    reply: String,
    results: VecDeque<String>,
    at: Timestamp,
}

impl Recent {
    pub fn of(turn: &Turn) -> Self {
        let mut recent = Self::default();
        turn.calls.iter().for_each(|call| recent.note_result(&call.name, &call.output));
        recent.note_reply(&turn.answer);
        Self { at: turn.at, ..recent }
    }

    /// The skill tools' own output names every skill.
    pub fn note_result(&mut self, tool: &str, result: &str) {
        if !tool.starts_with("skill") {
            self.results.push_front(head_and_tail(&mask(result), RESULT_CHARS).into_owned());
            self.results.truncate(RESULTS);
            self.at = Timestamp::now();
        }
    }

    pub fn note_reply(&mut self, reply: &str) {
        self.reply = head_and_tail(&mask(reply), REPLY_CHARS).into_owned();
        self.at = Timestamp::now();
    }

    /// The reply, and then each result, unless they are older than `lifetime` seconds.
    pub fn texts(&self, lifetime: f64) -> impl Iterator<Item = &str> {
        let is_fresh = Timestamp::now().duration_since(self.at).as_secs_f64() < lifetime;
        let texts = std::iter::once(&self.reply).chain(&self.results);
        texts.map(String::as_str).filter(move |text| is_fresh && !text.is_empty())
    }
}
