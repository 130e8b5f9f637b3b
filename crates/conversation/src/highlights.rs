//! Chooses the agent's sentences that say the most: conclusions, and nothing twice.

use std::collections::{HashMap, HashSet};

use clew_text::cut::{clip, head_and_tail};
use clew_text::{identifiers, prose};
use xxhash_rust::xxh3::xxh3_64;

use crate::Turn;
use crate::speech::{Cue, Sentence, sentences};
use crate::topics::key_words;

/// Of a longer reply, only the two ends are read.
const REPLY_CHARS: usize = 24_000;
const SENTENCE_CHARS: usize = 300;
/// Only the latest so many sentences compete, which bounds the time.
const MAX_CANDIDATES: usize = 2_000;
/// A path or a symbol is worth this many words: the reader cannot guess it.
const IDENTIFIER_WEIGHT: f32 = 3.0;
/// Each turn back keeps this share of a sentence's worth, down to the floor.
const DECAY: f32 = 0.85;
const DECAY_FLOOR: f32 = 0.25;
/// What remains of a term's weight once a chosen sentence has it.
const REPEATED: f32 = 0.15;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Highlight {
    /// A [`Turn::number`].
    pub turn: usize,
    pub text: String,
    /// From 1 for the best towards 0.
    pub rank: f32,
    pub is_decision: bool,
}

/// Remembers what it has chosen, so that a later choice adds to it.
pub struct Highlights {
    /// By term. A term weighs more the more turns speak of it.
    weights: HashMap<u64, f32>,
}

struct Candidate {
    highlight: Highlight,
    terms: Vec<u64>,
    /// What the weight of its terms is multiplied by.
    factor: f32,
}

impl Highlights {
    pub fn of(turns: &[&Turn]) -> Self {
        let mut counts: HashMap<u64, (f32, f32)> = HashMap::new();
        for (turn, age) in turns.iter().rev().zip(0..MAX_CANDIDATES as i32) {
            for (text, share) in [(&*turn.typed(), 2.0), (&turn.reply, 1.0)] {
                for (term, weight) in terms(&head_and_tail(text, REPLY_CHARS)) {
                    counts.entry(term).or_insert((weight, 0.0)).1 += share * decay(age);
                }
            }
        }
        let weights = counts
            .into_iter()
            .map(|(term, (weight, count))| (term, weight * (1.0 + count.ln_1p())));
        Self { weights: weights.collect() }
    }

    /// The best sentences of these turns' replies, in their order, within `chars` characters.
    pub fn choose(&mut self, turns: &[&Turn], mut chars: usize) -> Vec<Highlight> {
        let newest_first = turns
            .iter()
            .rev()
            .zip(0..)
            .flat_map(|(turn, age)| candidates(turn, age).into_iter().rev());
        let mut left: Vec<_> = newest_first.take(MAX_CANDIDATES).enumerate().collect();
        let mut chosen = Vec::new();
        loop {
            left.retain(|(_, it)| it.highlight.text.chars().count() <= chars);
            let worths = left.iter().map(|(_, candidate)| self.worth(candidate)).enumerate();
            let Some((best, _)) = worths.max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
            let (place, Candidate { highlight, terms, .. }) = left.swap_remove(best);
            terms
                .iter()
                .for_each(|term| _ = self.weights.entry(*term).and_modify(|it| *it *= REPEATED));
            left.retain(|(_, other)| other.terms != terms);
            chars -= highlight.text.chars().count();
            chosen.push((
                place,
                Highlight { rank: 1.0 / (1.0 + chosen.len() as f32 / 10.0), ..highlight },
            ));
        }
        chosen.sort_by_key(|(place, _)| std::cmp::Reverse(*place));
        chosen.into_iter().map(|(_, highlight)| highlight).collect()
    }

    fn worth(&self, candidate: &Candidate) -> f32 {
        candidate.factor * candidate.terms.iter().filter_map(|it| self.weights.get(it)).sum::<f32>()
    }
}

/// The sentences of a reply outside its code blocks and quotations.
pub fn statements(reply: &str) -> impl Iterator<Item = Sentence<'_>> {
    let is_prose =
        |(line, is_quoted): &(&str, bool)| !is_quoted && !line.trim_start().starts_with("```");
    prose::lines(reply).filter(is_prose).flat_map(|(line, _)| sentences(line))
}

/// A sentence without Markdown's emphasis, headings and table rules.
pub fn plain(sentence: &str) -> String {
    let text = sentence.replace("**", "").replace(" | ", "; ");
    clip(text.trim_matches(['#', '|', ' ', ':']), SENTENCE_CHARS).into_owned()
}

fn candidates(turn: &Turn, age: i32) -> Vec<Candidate> {
    let reply = head_and_tail(&turn.reply, REPLY_CHARS);
    let candidate = |sentence: Sentence| {
        let text = plain(sentence.text);
        let terms = terms(&text);
        let names_something = terms.iter().any(|(_, weight)| *weight > 1.0);
        let is_narration = sentence.has(Cue::Narration);
        let is_decision = sentence.has(Cue::Decision) && !sentence.is_question && !is_narration;
        let is_finding = sentence.has(Cue::Finding) || sentence.reports_done();
        // A heading or a short item of a list means nothing without its neighbours.
        let min_terms = match () {
            _ if is_decision || is_finding => 1,
            _ if names_something || text.ends_with(['.', '!', '?', '。', '！', '？']) => 3,
            _ => 6,
        };
        if terms.len() < min_terms
            || !names_something && (is_narration || sentence.text.starts_with('#'))
        {
            return None;
        }
        let kind = match () {
            _ if is_decision => 2.0,
            _ if is_narration || sentence.is_question => 0.5,
            _ if is_finding => 1.5,
            _ => 1.0,
        };
        // Less than in proportion, or only fragments would be chosen.
        let cost = (text.chars().count() as f32 + 70.0).powf(0.9);
        Some(Candidate {
            highlight: Highlight { turn: turn.number, text, rank: 0.0, is_decision },
            terms: terms.into_iter().map(|(term, _)| term).collect(),
            factor: kind * decay(age) / cost,
        })
    };
    statements(&reply).filter_map(candidate).collect()
}

/// Each identifier and key word once, with its own weight.
fn terms(text: &str) -> Vec<(u64, f32)> {
    let names = identifiers::find(text);
    let is_in_name = |at: usize| {
        let next = names.partition_point(|name| name.range.end <= at);
        names.get(next).is_some_and(|name| name.range.start <= at)
    };
    let words = key_words(text).into_iter().filter(|word| !is_in_name(word.range.start));
    let names = names.iter().map(|name| (xxh3_64(name.text.as_bytes()), IDENTIFIER_WEIGHT));
    let mut seen = HashSet::new();
    names.chain(words.map(|word| (word.id, 1.0))).filter(|(term, _)| seen.insert(*term)).collect()
}

fn decay(age: i32) -> f32 {
    DECAY.powi(age).max(DECAY_FLOOR)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn conclusions_are_chosen_before_narration_and_none_twice() {
        let cause = "The export stalls because `flush_rows` holds the table lock.";
        let reply = format!(
            "Let me look at the export job.\n\n## Findings\n**{cause}**\n```\nlock(table_name)\n```\n{cause}\n\
             We will use a queue instead of the lock."
        );
        let turn = Turn { reply, ..Turn::default() };

        let chosen = Highlights::of(&[&turn]).choose(&[&turn], 1_000);

        let chosen: Vec<_> = chosen.iter().map(|it| (&*it.text, it.is_decision)).collect();
        assert_eq!(chosen, [(cause, false), ("We will use a queue instead of the lock.", true)]);
    }
}
