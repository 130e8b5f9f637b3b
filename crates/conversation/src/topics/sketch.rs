//! What a turn is about, in a form that is quick to compare.

use clew_text::cut::head_and_tail;

use super::words::key_words;
use crate::Turn;

/// How much of a request and of a reply is read. The rest is a paste, or more of the same.
pub(super) const READ_CHARS: usize = 1_500;

/// With this many key words, a turn has shown what it is about.
const RICH_WORDS: usize = 40;

/// The weight of a shared word that the user never typed. It may be the assistant's own style,
/// and between terse turns it mostly is.
const UNASKED_WEIGHT: f32 = 0.7;

#[derive(Clone, Copy)]
struct Weight {
    value: f32,
    asked: bool,
}

/// One turn or the sum of several. Its words have unit length.
pub(super) struct Sketch {
    /// Sorted by word.
    words: Vec<(u64, Weight)>,
    asked_words: usize,
}

impl Sketch {
    /// `None` for a turn that is about nothing, such as thanks.
    pub fn of(turn: &Turn) -> Option<Self> {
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
        Some(Self { words: normalised(words), asked_words })
    }

    pub fn sum(sketches: &[Self]) -> Self {
        let words = added_up(sketches.iter().flat_map(|sketch| sketch.words.iter().copied()));
        Self { asked_words: count_asked(&words), words: normalised(words) }
    }

    /// Only the user changes the subject.
    pub fn can_open_a_topic(&self) -> bool {
        self.asked_words > 0
    }

    /// From 0 to 1: how sure it is that a missing word in common means another subject.
    pub fn richness(&self) -> f32 {
        (self.words.len() as f32 / RICH_WORDS as f32).min(1.0)
    }

    /// From 0 to 1.
    pub fn similarity(&self, other: &Self) -> f32 {
        let richness = self.richness().min(other.richness());
        let shared = self.words.iter().filter_map(|(id, mine)| {
            let theirs = other.words[other.words.binary_search_by_key(id, |word| word.0).ok()?].1;
            let weight = if mine.asked || theirs.asked { 1.0 } else { UNASKED_WEIGHT * richness };
            Some(weight * mine.value * theirs.value)
        });
        shared.sum()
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
