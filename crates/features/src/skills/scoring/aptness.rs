//! The probability that one skill is apt for a message: a logistic model for each way of reading it.
//!
//! The weights were fitted on the sets of `cargo xtask bench real` and `bench skills`, except the two
//! for a user's own precedents, of which those sets have too few.

use super::{Candidate, Measured, Reading, Signal, Word};

/// From this many skills down, a match is less and less likely to be chance.
const LARGE_CATALOG: f32 = 192.0;
/// With fewer words than this, holding them all says little.
const FULL_MESSAGE: f32 = 3.0;

/// What bears on every skill alike.
#[derive(Clone, Copy)]
pub(in crate::skills) struct Circumstances {
    /// The probability that any skill is wanted.
    pub wanted: f32,
    /// How far the message stays within the words of the running task, from 0 to 1.
    pub familiarity: f32,
    pub catalog_size: usize,
}

impl Measured {
    /// `lag` is how far the skill's score is behind the best.
    pub fn aptness(&self, skill: &Candidate, lag: f32, circumstances: Circumstances) -> f32 {
        let Circumstances { wanted, familiarity, catalog_size } = circumstances;
        let signal = |signal| skill.signals.get(&signal).copied().unwrap_or(0.0);
        let length: f32 = self.words.iter().map(Word::length).sum();
        let wanted = (wanted / (1.0 - wanted)).ln().clamp(-3.0, 3.0);
        let few_skills = (LARGE_CATALOG / catalog_size as f32).ln().clamp(0.0, 1.2);
        // "Remove the gifs from the README" shares one word with a skill that finds GIFs. Among
        // many skills, some always will.
        let is_lone = skill.shared_words == 1 && length >= FULL_MESSAGE;
        let lone_word = f32::from(is_lone) * (1.0 - few_skills / 2.0);
        // Examples raise every match, the chance ones too.
        let has_examples = f32::from(skill.has_examples);
        let in_examples = skill.in_examples * (length / FULL_MESSAGE).min(1.0);
        let more_like_routine = (self.ordinary - signal(Signal::Closest)).max(0.0);
        let evidence: &[f32] = match self.reading {
            Reading::Meaning => &[
                -4.4,
                6.5 * signal(Signal::Words),
                5.0 * signal(Signal::Closest),
                1.0 * signal(Signal::CommandedName),
                8.0 * (skill.precedent - 0.5).max(0.0),
                -3.0 * more_like_routine,
                -1.33 * lone_word,
                -1.06 * has_examples,
                0.51 * wanted,
                -2.3 * familiarity,
                1.23 * few_skills,
                -0.8 * lag,
            ],
            Reading::Words => &[
                -5.11,
                14.8 * signal(Signal::Words),
                2.0 * signal(Signal::CommandedName),
                6.8 * in_examples,
                1.85 * in_examples * f32::from(self.is_foreign),
                -3.2 * has_examples,
                0.66 * wanted,
                -2.3 * familiarity,
                1.75 * few_skills,
                -0.65 * lag,
            ],
            Reading::Glossed => &[-5.05, 12.0 * signal(Signal::Words), -0.5 * lag],
        };
        1.0 / (1.0 + (-evidence.iter().sum::<f32>()).exp())
    }
}
