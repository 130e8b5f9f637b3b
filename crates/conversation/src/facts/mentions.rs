//! The identifiers that a conversation turns on.

use std::collections::HashMap;

use clew_text::cut;
use clew_text::identifiers::{self, Kind};

use crate::Turn;

/// A paste names hundreds of things that nobody means to come back to.
const MAX_SCANNED_CHARS: usize = 4_000;
/// More versions than this in one message are a listing of what is installed.
const MAX_VERSIONS: usize = 5;

/// The paths, hashes, tickets, addresses and symbols that user and agent spoke of, the most
/// important first: those that the user gave, that recur, that came late, and that cannot be guessed.
pub fn identifiers<'a>(turns: impl IntoIterator<Item = &'a Turn>) -> Vec<String> {
    let mut weights: HashMap<String, f32> = HashMap::new();
    for (index, turn) in turns.into_iter().enumerate() {
        let lateness = (index as f32 + 2.0).ln();
        // What was typed is in the request too, and so weighs most.
        for (text, speaker) in [(&*turn.typed(), 2.0), (&turn.request, 1.0), (&turn.reply, 1.0)] {
            let text = cut::head_and_tail(text, MAX_SCANNED_CHARS);
            let mut found = identifiers::find(&text);
            let is_listing =
                found.iter().filter(|one| one.kind == Kind::Version).count() > MAX_VERSIONS;
            let is_closing_tag =
                |start: usize| text[..start].ends_with('<') && text[start..].starts_with('/');
            found.retain(|one| {
                !(is_closing_tag(one.range.start) || is_listing && one.kind == Kind::Version)
            });
            found.sort_unstable_by_key(|one| one.text);
            found.dedup_by_key(|one| one.text);
            let crowding = (found.len() as f32).sqrt();
            for one in found {
                let guessable = matches!(one.kind, Kind::Symbol | Kind::Flag);
                let weight = speaker * lateness * if guessable { 0.5 } else { 1.0 } / crowding;
                *weights.entry(one.text.to_owned()).or_default() += weight;
            }
        }
    }
    let mut ranked: Vec<_> = weights.into_iter().collect();
    ranked.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    ranked.into_iter().map(|(text, _)| text).collect()
}
