//! What a turn is about, in a form that is quick to compare.

use std::sync::Arc;

use clew_text::cut::head_and_tail;

use super::words::key_words;
use crate::Turn;

/// How much of a request and of a reply is read. The rest is a paste, or more of the same.
pub(super) const READ_CHARS: usize = 1_500;

/// With this many key words, words say more about a turn than its request's vector does.
const RICH_WORDS: usize = 40;

/// A request with fewer key words gives a vector of its manner, not of its subject.
const WORDS_FOR_A_VECTOR: usize = 2;

/// The vector's say in comparing rich turns. It grows as words get scarce.
const LEAST_MEANING_SHARE: f32 = 0.25;
const MOST_MEANING_SHARE: f32 = 0.8;

/// The weight of a shared word that the user never typed. It may be the assistant's own style,
/// and between terse turns it mostly is.
const UNASKED_WEIGHT: f32 = 0.7;

#[derive(Clone, Copy)]
struct Weight {
    value: f32,
    asked: bool,
}

/// One turn or the sum of several. Words and meaning each have unit length.
pub(super) struct Sketch {
    /// Sorted by word.
    words: Vec<(u64, Weight)>,
    meaning: Option<Arc<[f32]>>,
    asked_words: usize,
}

/// How alike two sketches are.
#[derive(Clone, Copy)]
pub(super) struct Likeness {
    pub score: f32,
    /// The part that vectors had in the score, from 0 to 1.
    pub meaning_share: f32,
}

impl Sketch {
    /// `None` for a turn that is about nothing, such as thanks.
    pub fn of(turn: &Turn, vector: impl FnOnce() -> Option<Arc<[f32]>>) -> Option<Self> {
        let weighed = |text: &str, weight| {
            key_words(&head_and_tail(text, READ_CHARS))
                .into_iter()
                .map(move |word| (word.id, weight))
        };
        let typed = turn.typed();
        let request = weighed(&typed, Weight { value: 1.0, asked: true });
        // Typed words are in the request too, and so count twice.
        let rest = [&turn.request, &turn.reply]
            .map(|text| weighed(text, Weight { value: 1.0, asked: false }));
        let mut words = added_up(request.chain(rest.into_iter().flatten()));
        let asked_words = count_asked(&words);
        if asked_words == 0 && words.len() < RICH_WORDS / 2 {
            return None;
        }
        words.iter_mut().for_each(|(_, weight)| weight.value = weight.value.sqrt());
        let meaning = (asked_words >= WORDS_FOR_A_VECTOR).then(vector).flatten();
        Some(Self { words: normalised(words), meaning, asked_words })
    }

    pub fn sum<'a>(sketches: impl Iterator<Item = &'a Self> + Clone) -> Self {
        let words = added_up(sketches.clone().flat_map(|sketch| sketch.words.iter().copied()));
        let mut meaning = Vec::new();
        for sketch in sketches {
            if let Some(vector) = &sketch.meaning {
                meaning.resize(vector.len(), 0.0);
                meaning.iter_mut().zip(vector.iter()).for_each(|(sum, value)| *sum += value);
            }
        }
        let length = dot(&meaning, &meaning).sqrt();
        Self {
            asked_words: count_asked(&words),
            words: normalised(words),
            meaning: (length > 0.0).then(|| meaning.iter().map(|value| value / length).collect()),
        }
    }

    /// Only the user changes the subject.
    pub fn can_open_a_topic(&self) -> bool {
        self.asked_words > 0
    }

    /// From 0 to 1: how sure it is that a missing word in common means another subject.
    pub fn richness(&self) -> f32 {
        (self.words.len() as f32 / RICH_WORDS as f32).min(1.0)
    }

    pub fn likeness(&self, other: &Self) -> Likeness {
        let richness = self.richness().min(other.richness());
        let shared = self.words.iter().filter_map(|(id, mine)| {
            let theirs = other.words[other.words.binary_search_by_key(id, |word| word.0).ok()?].1;
            let weight = if mine.asked || theirs.asked { 1.0 } else { UNASKED_WEIGHT * richness };
            Some(weight * mine.value * theirs.value)
        });
        let by_words: f32 = shared.sum();
        let (Some(mine), Some(theirs)) = (&self.meaning, &other.meaning) else {
            return Likeness { score: by_words, meaning_share: 0.0 };
        };
        let share = MOST_MEANING_SHARE - richness * (MOST_MEANING_SHARE - LEAST_MEANING_SHARE);
        let score = share * dot(mine, theirs) + (1.0 - share) * by_words;
        Likeness { score, meaning_share: share }
    }
}

/// Each word once, in order.
fn added_up(words: impl Iterator<Item = (u64, Weight)>) -> Vec<(u64, Weight)> {
    let mut words: Vec<_> = words.collect();
    words.sort_by_key(|(id, _)| *id);
    words.dedup_by(|(id, weight), (kept, sum)| {
        if id == kept {
            *sum = Weight { value: sum.value + weight.value, asked: sum.asked || weight.asked };
        }
        id == kept
    });
    words
}

fn count_asked(words: &[(u64, Weight)]) -> usize {
    words.iter().filter(|(_, weight)| weight.asked).count()
}

fn normalised(mut words: Vec<(u64, Weight)>) -> Vec<(u64, Weight)> {
    let length = words.iter().map(|(_, weight)| weight.value.powi(2)).sum::<f32>().sqrt();
    words.iter_mut().for_each(|(_, weight)| weight.value /= length);
    words
}

fn dot(one: &[f32], other: &[f32]) -> f32 {
    one.iter().zip(other).map(|(a, b)| a * b).sum()
}
