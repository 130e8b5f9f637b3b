//! The sections that come from what was said: rules, the current task and earlier ones.

use clew_conversation::speech::Commitments;
use clew_conversation::topics::has_subject;
use clew_conversation::{Turn, facts};
use clew_text::cut;

use super::entry::Entry;
use super::{Carryover, Item, Outline, Section, recency};

/// How many turns back the request behind a "go on" is looked for.
const MAX_FOLLOW_UPS: usize = 6;

pub fn add(outline: &mut Outline, turns: &[&Turn], earlier: &Carryover) {
    let recent = turns.len().saturating_sub(MAX_FOLLOW_UPS);
    let stated = (recent..turns.len()).rfind(|&index| has_subject(&turns[index].typed()));
    let current = stated.unwrap_or(turns.len().saturating_sub(1));
    outline.add(Section::Task, first_request(&turns[..current], earlier));
    match (stated, &earlier.request) {
        (None, Some(request)) => {
            let progress = earlier.progress.iter().filter(|_| turns.is_empty());
            outline.add(Section::Task, [Item::new(Entry::Request(request.clone()), 3.0)]);
            outline.add(Section::Task, progress.map(|line| Item::text(line, 3.0)));
        }
        _ => {
            let item = turns.get(current).map(|turn| quote(Entry::Request, &request(turn), 3.0));
            outline.add(Section::Task, item);
        }
    }
    if let Some(last) = turns.last() {
        add_progress(outline, last, current + 1 < turns.len());
    }
    add_done(outline, &turns[..turns.len().saturating_sub(1)]);
}

/// Firm rules rank highest, and among equals the oldest and the newest do.
pub fn add_rules(outline: &mut Outline, commitments: &Commitments) {
    let rules: Vec<_> = commitments.rules().collect();
    let items = rules.iter().enumerate().map(|(index, rule)| {
        let rank = f32::from(u8::from(rule.firm)) + (recency(index, rules.len()) - 0.5).abs();
        Item::new(Entry::Rule(rule.clone()), rank)
    });
    outline.add(Section::Rules, items);
}

/// The request that started the whole chain, unless that is the current one.
fn first_request(before: &[&Turn], earlier: &Carryover) -> Option<Item> {
    let carried = earlier.first_request.as_ref().or(earlier.request.as_ref());
    let own = || before.iter().find(|turn| has_subject(&turn.typed())).map(|turn| &turn.request);
    Some(Item::new(Entry::FirstRequest(cut::clip(carried.or_else(own)?, 240).into()), 1.0))
}

fn add_progress(outline: &mut Outline, last: &Turn, is_follow_up: bool) {
    let (todo, error) =
        (outline.lines(Section::Todos).next(), outline.lines(Section::Errors).next_back());
    let just_failed = last.calls.last().is_some_and(|call| facts::error_line(call).is_some());
    let (state, next) = match (todo, error) {
        _ if last.answer.is_empty() => {
            ("interrupted before an answer", "Finish the last request.".to_owned())
        }
        (_, Some(error)) if just_failed => ("stopped at an error", format!("Resolve: {error}")),
        (Some(todo), _) => ("answered; to-dos are open", todo.into_owned()),
        _ if last.answer.ends_with(['?', '？']) => {
            ("answered, with a question to the user", "Wait for the user's answer.".to_owned())
        }
        _ => ("finished", "None is known. Wait for the user.".to_owned()),
    };
    let has_own_next = outline.lines(Section::Goal).next().is_some()
        || outline.lines(Section::Summary).any(|line| line.starts_with("Next:"));
    if !has_own_next {
        outline.add(Section::Next, [Item::text(&next, 0.0)]);
    }

    // The last words of a run that did not end are its best account of where it stands.
    let last_paragraph = last.reply.rsplit("\n\n").next().unwrap_or_default();
    let words = if last.answer.is_empty() { last_paragraph } else { &last.answer };
    let labelled = |label| move |text| Entry::text(&format!("{label}: {text}"));
    let items = [
        is_follow_up.then(|| quote(labelled("Latest message"), &request(last), 1.5)),
        Some(Item::text(&format!("State: {state}"), 4.0)),
        (!words.is_empty()).then(|| quote(labelled("The agent's last words"), words, 2.0)),
    ];
    outline.add(Section::Task, items.into_iter().flatten());
}

fn add_done(outline: &mut Outline, turns: &[&Turn]) {
    let answered = turns.iter().enumerate().filter(|(_, turn)| !turn.answer.is_empty());
    let items = answered.map(|(index, turn)| {
        let line = |asked: usize, answered: usize| {
            let answer = cut::one_line(&cut::clip(&turn.answer, 4 * answered));
            format!("{} → {}", cut::clip(&request(turn), asked), cut::clip(&answer, answered))
        };
        let chatter = !has_subject(&turn.request) && turn.calls.is_empty();
        let rank = recency(index, turns.len()) - f32::from(u8::from(chatter));
        Item::text(&line(110, 150), rank).or_longer(Entry::text(&line(260, 560)))
    });
    outline.add(Section::Done, items);
}

fn quote(entry: impl Fn(String) -> Entry, text: &str, rank: f32) -> Item {
    let cut = |chars| entry(cut::head_and_tail(text, chars).into());
    Item::new(cut(280), rank).or_longer(cut(1100))
}

fn request(turn: &Turn) -> String {
    let skills = turn.skills.iter().map(|skill| format!("/{skill}"));
    let files = turn.attachments.iter().map(|name| format!("[{name}]"));
    let words = cut::head_and_tail(&turn.request, 2_000).into_owned();
    cut::one_line(&skills.chain(files).chain([words]).collect::<Vec<_>>().join(" "))
}
