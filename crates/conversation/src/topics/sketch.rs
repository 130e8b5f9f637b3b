//! What a turn is about, in a form that is quick to compare.

use clew_text::cut::head_and_tail;

use xxhash_rust::xxh3::xxh3_64;

use super::words::key_words;
use crate::Turn;
use crate::facts::{self, Facts};
use crate::speech::sentences;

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
#[derive(Default)]
pub(super) struct Sketch {
    /// Sorted by word.
    words: Vec<(u64, Weight)>,
    /// How many of them the user typed.
    pub asked_words: usize,
    /// The hashes of the files' paths, sorted.
    files: Vec<u64>,
    /// It holds a question or an order, and not only a remark.
    pub asks: bool,
    pub has_calls: bool,
    /// It committed or published its work.
    pub delivers: bool,
    /// In seconds.
    pub at: i64,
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
        let files = Facts::of([turn]).files.into_iter().map(|file| xxh3_64(file.path.as_bytes()));
        Some(Self {
            words: normalised(words),
            asked_words,
            files: sorted_set(files),
            asks: sentences(&head_and_tail(&typed, READ_CHARS)).any(|it| it.asks()),
            has_calls: !turn.calls.is_empty(),
            delivers: turn.calls.iter().any(facts::delivers),
            at: turn.at.as_second(),
        })
    }

    pub fn sum(sketches: &[Self]) -> Self {
        let words = added_up(sketches.iter().flat_map(|sketch| sketch.words.iter().copied()));
        let files = sorted_set(sketches.iter().flat_map(|sketch| sketch.files.iter().copied()));
        Self {
            asked_words: count_asked(&words),
            words: normalised(words),
            files,
            ..Self::default()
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

    pub fn cosine(&self, other: &Self) -> f32 {
        self.shared(other).map(|(mine, theirs)| mine.value * theirs.value).sum()
    }

    /// The cosine, with less weight for words that the user did not type.
    pub fn similarity(&self, other: &Self) -> f32 {
        let unasked = UNASKED_WEIGHT * self.richness().min(other.richness());
        let product = |(mine, theirs): (Weight, Weight)| {
            mine.value * theirs.value * if mine.asked || theirs.asked { 1.0 } else { unasked }
        };
        self.shared(other).map(product).sum()
    }

    /// Of the typed words, those that `other` lacks. A single word is half as sure.
    pub fn share_of_new_words(&self, other: &Self) -> f32 {
        let known = self.shared(other).filter(|(mine, _)| mine.asked).count();
        (self.asked_words - known) as f32 / (self.asked_words + 1) as f32
    }

    /// Of the smaller set of files, those that the other has too.
    pub fn share_of_files(&self, other: &Self) -> f32 {
        let shared = self.files.iter().filter(|file| other.files.binary_search(file).is_ok());
        shared.count() as f32 / self.files.len().min(other.files.len()).max(1) as f32
    }

    fn shared(&self, other: &Self) -> impl Iterator<Item = (Weight, Weight)> {
        self.words.iter().filter_map(|&(id, mine)| {
            let at = other.words.binary_search_by_key(&id, |word| word.0).ok()?;
            Some((mine, other.words[at].1))
        })
    }
}

fn sorted_set(hashes: impl Iterator<Item = u64>) -> Vec<u64> {
    std::collections::BTreeSet::from_iter(hashes).into_iter().collect()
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
