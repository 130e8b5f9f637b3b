//! How the last turn ended, and what comes next.

use clew_conversation::highlights::{plain, statements};
use clew_conversation::speech::Cue;
use clew_conversation::{Outcome, Turn, facts};
use clew_text::cut;

use super::talk::last_words;
use super::{Item, Outline, Section, work};

/// The last paragraph of a run that did not end says what it was about to do.
const INTENT_CHARS: usize = 380;

pub fn add(outline: &mut Outline, last: &Turn) {
    let (todo, error) =
        (outline.lines(Section::Todos).next(), outline.lines(Section::Errors).next_back());
    let just_failed = last.calls.last().is_some_and(|call| facts::error_line(call).is_some());
    let answer: Vec<_> = statements(&last.answer).collect();
    let unknown = answer.iter().find(|it| it.has(Cue::Unknown));
    let question = answer.last().filter(|it| it.is_question);
    let has_worked = last.calls.iter().any(|call| call.outcome == Outcome::Succeeded);
    let wait = "None is known. Wait for the user.".to_owned();
    let (state, next) = match (todo, error, unknown, question) {
        _ if last.answer.is_empty() || !last.complete => {
            ("interrupted before an answer", resume(last))
        }
        (_, Some(error), ..) if just_failed => ("stopped at an error", format!("Resolve: {error}")),
        (.., Some(unknown), _) => {
            ("open", format!("Answer the request. The agent said: {}", plain(unknown.text)))
        }
        (.., Some(question)) => (
            "waiting for the user",
            format!("Wait for the user's answer to: {}", plain(question.text)),
        ),
        (Some(todo), ..) => ("answered; to-dos are open", todo.into_owned()),
        (_, None, ..)
            if answer.iter().any(|it| it.reports_done()) && (has_worked || answer.len() < 3) =>
        {
            ("finished", wait)
        }
        _ => ("answered", wait),
    };
    let has_own_next = outline.lines(Section::Goal).next().is_some()
        || outline.lines(Section::Summary).any(|line| line.starts_with("Next:"));
    if !has_own_next {
        outline.add(Section::Next, [Item::text(&next, 0.0)]);
    }
    outline.add(Section::Task, [Item::text(&format!("State: {state}"), 4.0)]);
    if outline.lines(Section::Progress).next().is_none() {
        outline.add(Section::Progress, [Item::text(&last_words(last), 1.0)]);
    }
    if !last.complete {
        let step = work::last_step(last).map(|step| format!("Last step: {step}"));
        outline.add(Section::Progress, step.map(|step| Item::text(&step, 2.0)));
    }
}

fn resume(last: &Turn) -> String {
    match last.reply.rsplit("\n\n").next().filter(|words| !words.is_empty()) {
        Some(words) => {
            format!(
                "Finish the request. The agent last said: {}",
                cut::head_and_tail(words, INTENT_CHARS)
            )
        }
        None => "Finish the request. The agent has said nothing about it yet.".to_owned(),
    }
}
