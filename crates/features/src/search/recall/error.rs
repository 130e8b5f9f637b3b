//! An earlier turn that met the same error, and got past it.

use anyhow::Result;
use clew_conversation::facts::{Facts, error_line};
use clew_conversation::{Conversation, Role, ToolCall, Turn};
use clew_text::cut;
use clew_text::excerpt::Wanted;

use super::{Precedent, Recall};
use crate::search::turns;

/// A shorter line, such as "task failed", names no cause.
const LEAST_ERROR_CHARS: usize = 24;
/// After more calls than this, the closing reply is probably about something else.
const CALLS_OF_A_FIX: usize = 5;
/// Words of the agent's that hold this share of the error are about it.
const ABOUT_THE_ERROR: f32 = 0.4;
const REASON_CHARS: usize = 80;

impl Recall<'_> {
    pub(super) fn same_error(&self, call: &ToolCall) -> Result<Option<Precedent>> {
        let line = turns::command(call).and_then(|_| error_line(call));
        let Some(line) = line.filter(|line| line.chars().count() >= LEAST_ERROR_CHARS) else {
            return Ok(None);
        };
        let (found, error) = (self.look_up(&line, None, |_| true)?, outline(&line));
        let mut places = found.hits.iter().filter_map(|hit| {
            let passage = hit.passages.iter().find(|it| outline(&it.text).contains(&error))?;
            Some((&hit.session.id, passage.turn))
        });
        // What fails in one chat after another has a new cause each time.
        let (Some((session, number)), None) = (places.next(), places.next()) else {
            return Ok(None);
        };
        let Some(chat) = self.access.open(session)? else { return Ok(None) };
        let Some(earlier) = self.finished_turn(&chat, number) else { return Ok(None) };
        Ok(conclusion(&chat, earlier, &error, &found.wanted).map(|conclusion| Precedent {
            session: session.clone(),
            turn: number,
            at: earlier.at,
            subject: "this error",
            conclusion: conclusion.to_owned(),
            reason: format!("the same error: {}", cut::clip(&line, REASON_CHARS)),
        }))
    }
}

/// What the agent said of the error, unless the turn left it open.
fn conclusion<'a>(
    chat: &'a Conversation,
    turn: &'a Turn,
    error: &str,
    wanted: &Wanted,
) -> Option<&'a str> {
    let has_error = |text: &str| outline(text).contains(error);
    if Facts::of([turn]).errors.iter().any(|open| has_error(&open.message)) {
        return None;
    }
    if has_error(&turn.request) {
        return Some(&turn.answer);
    }
    let is_failure = |call: &ToolCall| error_line(call).is_some_and(|line| has_error(&line));
    let failure = turn.calls.iter().rposition(is_failure)?;
    if (1..=CALLS_OF_A_FIX).contains(&(turn.calls.len() - failure - 1)) {
        return Some(&turn.answer);
    }
    let messages = chat.messages[turn.messages.clone()].iter();
    let later = messages.skip_while(|it| it.call_id.as_ref() != Some(&turn.calls[failure].id));
    let said = later.filter(|it| it.role == Role::Assistant).flat_map(|it| it.text.lines());
    said.filter(|line| wanted.weight_in(line) >= ABOUT_THE_ERROR * wanted.weight()).last()
}

/// What stays of an error from one run to the next: no line numbers, times or spacing.
fn outline(text: &str) -> String {
    text.chars().filter(|it| it.is_alphabetic()).flat_map(char::to_lowercase).collect()
}
