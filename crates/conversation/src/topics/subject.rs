//! Decides whether the subject changes at a turn.

use super::sketch::Sketch;

/// How many turns of the running topic stand for it. Older ones fade, so a topic may drift.
const TURNS_BEHIND: usize = 8;

/// Below this similarity to a full-grown topic, a turn is about something else.
const FOREIGN: f32 = 0.125;

/// A young topic has shown few of its words, so its own next turns resemble it less.
const YOUTH: f32 = 5.0;

/// A turn this many times over the limit has returned to the topic: the others were a detour.
const RETURNED: f32 = 2.2;

/// Whether `ahead` is about something else than `behind`.
pub(super) fn changes(behind: &[Sketch], ahead: &[Sketch]) -> bool {
    let [first, second, ..] = ahead else { return false };
    if behind.len() < 2 {
        return false;
    }
    let behind = &behind[behind.len().saturating_sub(TURNS_BEHIND)..];
    let topic = Sketch::sum(behind);
    let grown = |turns: usize| turns as f32 / (turns as f32 + YOUTH);
    let maturity = grown(behind.len()) / grown(TURNS_BEHIND);
    let closeness: Vec<f32> =
        ahead.iter().map(|turn| turn.similarity(&topic) / FOREIGN / maturity).collect();
    let mean = closeness.iter().sum::<f32>() / closeness.len() as f32;
    let is_foreign = (closeness[0].max(closeness[1]) + mean) / 2.0 < 1.0
        && closeness.iter().all(|&turn| turn < RETURNED);

    // Terse turns often share nothing with a topic that they belong to, so they must also agree.
    let is_terse = first.richness() + second.richness() < 1.0;
    let agree = || ahead[1..].iter().any(|turn| first.similarity(turn) / FOREIGN > mean.max(0.8));
    is_foreign && (!is_terse || agree())
}
