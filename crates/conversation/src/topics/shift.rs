//! Decides whether the subject changes at a turn.

use super::sketch::Sketch;

/// How many turns of the running topic stand for it. Older ones fade, so a topic may drift.
pub(super) const TURNS_BEHIND: usize = 8;

/// How many turns, from the candidate on, decide. Two propose a topic; the third can withdraw it.
pub(super) const TURNS_AHEAD: usize = 3;

/// Below this similarity to a full-grown topic, a turn is about something else.
const FOREIGN: f32 = 0.125;

/// A young topic has shown few of its words, so its own next turns resemble it less.
const YOUTH: f32 = 5.0;

/// A turn this many times over the limit has returned to the topic: the others were a detour.
const RETURNED: f32 = 2.2;

/// Whether `ahead` begins a new topic after `behind`.
pub(super) fn is_shift(behind: &[Sketch], ahead: &[Sketch]) -> bool {
    let [first, second, ..] = ahead else { return false };
    if behind.len() < 2 || !first.can_open_a_topic() {
        return false;
    }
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
