//! What the agent has loaded, and what it last said and saw. It is never stored.

use std::collections::VecDeque;

use clew_conversation::{Outcome, Turn};
use clew_runtime::Past;
use clew_text::cut::head_and_tail;
use clew_text::secrets::mask;
use jiff::Timestamp;
use serde_json::Value;

use super::catalog::LOADER;

const REPLY_CHARS: usize = 800;
const RESULT_CHARS: usize = 500;
const RESULTS: usize = 2;

#[derive(Clone, Debug, Default)]
pub(super) struct Recent {
    /// The skills whose text the model has.
    pub loaded: Vec<String>,
    reply: String,
    results: VecDeque<String>,
    at: Timestamp,
}

impl Recent {
    /// `None` if no earlier turn is stored.
    pub fn of(past: &Past) -> Option<Self> {
        let (last, at) = (past.turns().last()?, past.last_active()?);
        let loaded = past.in_view().iter().flat_map(loaded_in).map(str::to_owned).collect();
        let calls = past.turns().iter().flat_map(|it| &it.calls).filter(|it| is_news(&it.name));
        let results = calls.rev().take(RESULTS).map(|call| abridged(&call.output, RESULT_CHARS));
        let reply = abridged(&last.answer, REPLY_CHARS);
        Some(Self { loaded, reply, results: results.collect(), at })
    }

    pub fn note_load(&mut self, skill: &str) {
        self.loaded.retain(|known| known != skill);
        self.loaded.push(skill.to_owned());
    }

    pub fn note_result(&mut self, tool: &str, result: &str) {
        if is_news(tool) {
            self.results.push_front(abridged(&mask(result), RESULT_CHARS));
            self.results.truncate(RESULTS);
            self.at = Timestamp::now();
        }
    }

    pub fn note_reply(&mut self, reply: &str) {
        self.reply = abridged(&mask(reply), REPLY_CHARS);
        self.at = Timestamp::now();
    }

    /// The reply, and then each result, unless they are older than `lifetime` seconds.
    pub fn texts(&self, now: Timestamp, lifetime: f64) -> impl Iterator<Item = &str> {
        let is_fresh = now.duration_since(self.at).as_secs_f64() < lifetime;
        let texts = std::iter::once(&self.reply).chain(&self.results);
        texts.map(String::as_str).filter(move |text| is_fresh && !text.is_empty())
    }
}

/// The skills that the agent loaded on a turn, or the user invoked with it.
pub(super) fn loaded_in(turn: &Turn) -> impl Iterator<Item = &str> {
    let succeeded = turn.calls.iter().filter(|call| call.outcome == Outcome::Succeeded);
    let by_call = succeeded.filter_map(|call| loaded_by(&call.name, &call.arguments));
    by_call.chain(turn.skills.iter().map(String::as_str))
}

/// The skill that a successful call loaded. One of a skill's other files is not the skill.
pub(super) fn loaded_by<'a>(tool: &str, arguments: &'a Value) -> Option<&'a str> {
    let file = arguments["file_path"].as_str().unwrap_or_default();
    arguments["name"].as_str().filter(|_| tool == LOADER && matches!(file, "" | "SKILL.md"))
}

/// The skill tools' own output names every skill.
fn is_news(tool: &str) -> bool {
    !tool.starts_with("skill")
}

fn abridged(text: &str, max_chars: usize) -> String {
    head_and_tail(text, max_chars).into_owned()
}
