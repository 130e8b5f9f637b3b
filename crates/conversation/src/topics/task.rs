//! Decides whether work goes on to another task, where the words stay those of one project.
//!
//! Each decision is a logistic model, fitted on the chats of `cargo xtask bench real`.

use super::sketch::Sketch;

/// How many turns of the running task are compared with those that follow.
const TURNS_BEHIND: usize = 6;
/// How many turns show how alike this chat's neighbouring turns usually are…
const BACKGROUND_TURNS: usize = 12;
/// …starting from two imagined ones that are this alike.
const USUAL_SIMILARITY: f32 = 0.25;
const PAUSE_SECONDS: f32 = 900.0;

/// Whether `ahead` begins another task. `chat` is all that came before, and ends with `running`.
pub(super) fn changes(chat: &[Sketch], running: &[Sketch], ahead: &[Sketch]) -> bool {
    let running = last(running, TURNS_BEHIND);
    let ([first, later @ ..], Some(previous)) = (ahead, running.last()) else { return false };
    if later.is_empty() || !running.iter().any(|turn| turn.has_calls) {
        return false;
    }
    let task = Sketch::sum(running);
    let evidence = [
        -2.5 * log(mean(ahead.iter().map(|turn| turn.cosine(&task)))),
        2.1 * log(mean(later.iter().map(|turn| turn.cosine(first)))),
        0.2 * log(background(chat)),
        -2.0 * Sketch::sum(ahead).share_of_files(&task),
        0.8 * first.share_of_new_words(&task),
        0.4 * (first.asked_words.min(12) as f32).ln_1p(),
        0.8 * f32::from(first.asks),
        1.5 * f32::from(previous.delivers),
        0.45 * pause(previous, first),
    ];
    evidence.iter().sum::<f32>() > 3.0
}

/// The same from a request alone, in any kind of chat. It says yes more often than `changes`.
pub(super) fn begins_with(running: &[Sketch], request: &Sketch) -> bool {
    let Some(previous) = running.last() else { return true };
    let evidence = [
        3.7 * request.share_of_new_words(&Sketch::sum(last(running, TURNS_BEHIND))),
        1.6 * f32::from(previous.delivers),
        0.65 * pause(previous, request),
    ];
    evidence.iter().sum::<f32>() > 2.4
}

/// `request` is `None` if it is about nothing, and so brings no new word.
pub(super) fn familiarity(chat: &[Sketch], request: Option<&Sketch>) -> f32 {
    let recent = last(chat, TURNS_BEHIND);
    if !recent.iter().any(Sketch::can_open_a_topic) {
        return 0.0;
    }
    1.0 - request.map_or(0.0, |request| request.share_of_new_words(&Sketch::sum(recent)))
}

fn background(chat: &[Sketch]) -> f32 {
    let recent = chat.len().saturating_sub(BACKGROUND_TURNS).max(1)..chat.len();
    let similarities = recent.map(|at| chat[at].cosine(&Sketch::sum(last(&chat[..at], 3))));
    mean(similarities.chain([USUAL_SIMILARITY; 2]))
}

fn pause(previous: &Sketch, next: &Sketch) -> f32 {
    ((next.at - previous.at).max(0) as f32 / PAUSE_SECONDS).ln_1p().min(3.0)
}

fn last(turns: &[Sketch], count: usize) -> &[Sketch] {
    &turns[turns.len().saturating_sub(count)..]
}

fn mean(values: impl Iterator<Item = f32>) -> f32 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// Similarities below a few hundredths are chance.
fn log(similarity: f32) -> f32 {
    (similarity + 0.04).ln()
}
