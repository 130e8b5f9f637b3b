//! Names a stretch of turns in the user's own words.

use std::collections::HashMap;
use std::ops::Range;

use clew_text::cut::{fit, head_and_tail, one_line, width};
use clew_text::identifiers;
use clew_text::inert::for_terminal;
use clew_text::language::Script;
use clew_text::secrets::MASK;
use foldhash::fast::RandomState;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::sketch::READ_CHARS;
use super::words::{KeyWord, key_words};
use crate::Turn;

/// A longer stretch is named from this many turns, evenly spaced.
const TURNS_READ: usize = 12;
const MOST_PHRASES: usize = 3;

/// A longer run of key words is a list or a clause.
const PHRASE_COLUMNS: usize = 26;

/// By the id of a word or a phrase.
type Tally = HashMap<u64, f32, RandomState>;

/// Key words that follow each other.
struct Phrase<'a> {
    request: &'a str,
    words: &'a [KeyWord],
    /// Equal for phrases of the same words.
    id: u64,
}

impl<'a> Phrase<'a> {
    fn range(&self) -> Range<usize> {
        self.words[0].range.start..self.words[self.words.len() - 1].range.end
    }

    fn text(&self) -> &'a str {
        &self.request[whole(self.request, self.range())]
    }

    fn shares_a_word(&self, other: &Self) -> bool {
        self.words.iter().any(|word| other.words.iter().any(|other| other.id == word.id))
    }
}

/// What `turns` are about, in at most `columns` columns. Empty if the user typed nothing.
pub fn key_phrase(turns: &[Turn], columns: usize) -> String {
    let sample: Vec<_> = turns.iter().step_by(turns.len().div_ceil(TURNS_READ).max(1)).collect();
    let requests: Vec<_> = sample.iter().map(|turn| readable(turn)).collect();
    let words: Vec<_> = requests.iter().map(|request| key_words(request)).collect();
    let telling: Vec<_> = requests.iter().zip(&words).filter(|it| !it.1.is_empty()).collect();
    let label = match telling[..] {
        [] => requests.iter().find(|text| !text.is_empty()).cloned().unwrap_or_default(),
        [(request, words)] if width(core(request, words)) <= columns => core(request, words).into(),
        _ => {
            let phrases = telling.iter().flat_map(|(request, words)| phrases(request, words));
            best_phrases(&phrases.collect::<Vec<_>>(), &weights(&sample, &words), columns)
        }
    };
    fit(&capitalised(&one_line(&label)), columns).into_owned()
}

fn readable(turn: &Turn) -> String {
    for_terminal(&head_and_tail(turn.typed().trim(), READ_CHARS)).replace(MASK, "…")
}

/// A request from its first key word to its last, which drops "hi, could you" and "please".
fn core<'a>(request: &'a str, words: &[KeyWord]) -> &'a str {
    let (Some(first), Some(last)) = (words.first(), words.last()) else { return request };
    let core = whole(request, first.range.start..last.range.end);
    let is_digit_or_joint = |c: char| c.is_ascii_digit() || " .:#".contains(c);
    let number = request[core.end..].split(|c| !is_digit_or_joint(c)).next().unwrap_or_default();
    &request[core.start..core.end + number.trim_end_matches(|c: char| !c.is_ascii_digit()).len()]
}

/// Widens a range so that it cuts no identifier, and no Korean word.
fn whole(text: &str, range: Range<usize>) -> Range<usize> {
    let is_hangul = |c| Script::of(c) == Some(Script::Hangul);
    let range = text[..range.start].trim_end_matches(is_hangul).len()
        ..text.len() - text[range.end..].trim_start_matches(is_hangul).len();
    let is_edge = |c: char| c.is_whitespace() || c > '\u{2000}';
    let start = text[..range.start].trim_end_matches(|c| !is_edge(c)).len();
    let end = text.len() - text[range.end..].trim_start_matches(|c| !is_edge(c)).len();
    identifiers::find(&text[start..end])
        .into_iter()
        .map(|found| start + found.range.start..start + found.range.end)
        .filter(|found| found.start < range.end && range.start < found.end)
        .fold(range.clone(), |all, found| all.start.min(found.start)..all.end.max(found.end))
}

/// A word weighs more for each request that has it, and for each reply that takes it up.
fn weights(turns: &[&Turn], requests: &[Vec<KeyWord>]) -> Tally {
    let mut weights = Tally::default();
    let mut add = |words: &[KeyWord], weight: f32| {
        let mut ids: Vec<_> = words.iter().map(|word| word.id).collect();
        ids.sort_unstable();
        ids.dedup();
        ids.into_iter().for_each(|id| *weights.entry(id).or_default() += weight);
    };
    for (turn, request) in turns.iter().zip(requests) {
        add(request, 1.0);
        add(&key_words(&head_and_tail(&turn.reply, READ_CHARS)), 0.25);
    }
    weights
}

/// Every short run of neighbouring key words.
fn phrases<'a>(text: &'a str, words: &'a [KeyWord]) -> Vec<Phrase<'a>> {
    let are_neighbours = |left: &KeyWord, right: &KeyWord| {
        // Pairs of characters overlap, and leave no gap to look at.
        matches!(text.get(left.range.end..right.range.start), None | Some("" | " " | "-"))
    };
    let mut phrases = Vec::new();
    for run in words.chunk_by(are_neighbours) {
        for start in 0..run.len() {
            let mut id = 0;
            for end in start..run.len() {
                id = xxh3_64_with_seed(&run[end].id.to_le_bytes(), id);
                let phrase = Phrase { request: text, words: &run[start..=end], id };
                if end > start && width(&text[phrase.range()]) > PHRASE_COLUMNS {
                    break;
                }
                phrases.push(phrase);
            }
        }
    }
    phrases
}

/// The weightiest phrases that fit and repeat no word, in the order in which they were written.
fn best_phrases(phrases: &[Phrase], weights: &Tally, columns: usize) -> String {
    let mut repeats = Tally::default();
    for phrase in phrases {
        *repeats.entry(phrase.id).or_default() += 1.0;
    }
    // A phrase that the user repeats as a whole is a name, not words that happened to meet.
    let score = |phrase: &Phrase| {
        let weight: f32 = phrase.words.iter().filter_map(|word| weights.get(&word.id)).sum();
        let repeats = if phrase.words.len() > 1 { repeats[&phrase.id] } else { 1.0 };
        weight * repeats.powf(0.3) / (phrase.words.len() as f32).powf(0.4)
    };
    let mut ranked: Vec<_> = phrases.iter().map(score).enumerate().collect();
    ranked.sort_by(|(_, one), (_, other)| other.total_cmp(one));

    let mut chosen: Vec<(usize, &str)> = Vec::new();
    let mut room = columns;
    for &(index, score) in &ranked {
        let phrase = &phrases[index];
        if chosen.len() == MOST_PHRASES || score < ranked[0].1 / 4.0 {
            break;
        }
        let is_ruled_out = |&(other, _): &(usize, _)| phrase.shares_a_word(&phrases[other]);
        let fits = |text: &str| chosen.is_empty() || width(text) <= room;
        // Finding the whole text is slow, and only makes it longer.
        if chosen.iter().any(is_ruled_out) || !fits(&phrase.request[phrase.range()]) {
            continue;
        }
        let text = phrase.text();
        if fits(text) && !chosen.iter().any(|(_, other)| other.contains(text)) {
            chosen.push((index, text));
            room = room.saturating_sub(width(text) + ", ".len());
        }
    }
    chosen.sort_unstable();
    chosen.into_iter().map(|(_, text)| text).collect::<Vec<_>>().join(", ")
}

/// A first word that is an identifier keeps its case.
fn capitalised(label: &str) -> String {
    let mut letters = label.chars();
    let opens_with_identifier =
        identifiers::find(label).first().is_some_and(|it| it.range.start == 0);
    match letters.next() {
        Some(first) if !opens_with_identifier => first.to_uppercase().chain(letters).collect(),
        _ => label.to_owned(),
    }
}
