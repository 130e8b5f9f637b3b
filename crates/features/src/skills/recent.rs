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
    /// As it stood at the end of these turns, which was `at`.
    pub fn after(turns: &[Turn], at: Timestamp) -> Self {
        let calls = turns.iter().flat_map(|turn| &turn.calls).filter(|call| is_news(&call.name));
        let results = calls.rev().take(RESULTS).map(|call| abridged(&call.output, RESULT_CHARS));
        let reply = turns.last().map_or("", |turn| &turn.answer);
        Self { reply: abridged(reply, REPLY_CHARS), results: results.collect(), at }
    }

    pub fn note_result(&mut self, tool: &str, result: &str) {
        if is_news(tool) {
            self.results.push_front(abridged(result, RESULT_CHARS));
            self.results.truncate(RESULTS);
            self.at = Timestamp::now();
        }
    }

    pub fn note_reply(&mut self, reply: &str) {
        self.reply = abridged(reply, REPLY_CHARS);
        self.at = Timestamp::now();
    }

    /// The reply, and then each result, unless they are older than `lifetime` seconds.
    pub fn texts(&self, now: Timestamp, lifetime: f64) -> impl Iterator<Item = &str> {
        let is_fresh = now.duration_since(self.at).as_secs_f64() < lifetime;
        let texts = std::iter::once(&self.reply).chain(&self.results);
        texts.map(String::as_str).filter(move |text| is_fresh && !text.is_empty())
    }
}

/// The skill tools' own output names every skill.
fn is_news(tool: &str) -> bool {
    !tool.starts_with("skill")
}

fn abridged(text: &str, max_chars: usize) -> String {
    head_and_tail(&mask(text), max_chars).into_owned()
}
