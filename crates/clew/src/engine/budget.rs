//! Shares the characters of one turn among the features that advise it.

use anyhow::{Result, ensure};
use clew_runtime::{Feature, TurnStart};

use super::caught;

/// Above 10,000 characters Hermes puts the text in a file and shows the model a pointer.
const MAX_CONTEXT_CHARS: usize = 9_900;
const SEPARATOR: &str = "\n\n";

/// Asks each feature in order, offering what the earlier ones have left of `turn.budget`.
/// A carried note is bound only by Hermes' limit.
pub fn share<Answer>(
    advisers: &[&dyn Feature],
    turn: TurnStart,
    ask: impl Fn(&dyn Feature, &TurnStart) -> Result<Option<Answer>>,
    text_of: impl Fn(&Answer) -> &str,
) -> Vec<(&'static str, Result<Answer>)> {
    let (mut left, mut shared) = (MAX_CONTEXT_CHARS, turn.budget);
    let answers = advisers.iter().filter_map(|&feature| {
        let budget = if feature.carries_notes() { left } else { shared.min(left) };
        let answer = caught(|| ask(feature, &TurnStart { budget, ..turn })).transpose()?;
        let answer = answer.and_then(|answer| {
            let chars = text_of(&answer).chars().count();
            ensure!(chars <= budget, "its advice took {chars} characters of {budget}");
            left = left.saturating_sub(chars + SEPARATOR.len());
            if !feature.carries_notes() {
                shared = shared.saturating_sub(chars + SEPARATOR.len());
            }
            Ok(answer)
        });
        Some((feature.name(), answer))
    });
    answers.collect()
}

/// The features' texts as the model gets them.
pub fn joined<'a>(texts: impl Iterator<Item = &'a str>) -> String {
    texts.filter(|text| !text.is_empty()).collect::<Vec<_>>().join(SEPARATOR)
}
