//! The sections that come from what was said: rules, the current task and earlier ones.

use clew_conversation::speech::Commitments;
use clew_conversation::topics::has_subject;
use clew_conversation::{Turn, facts};
use clew_text::cut;

use super::{Item, Outline, Section, recency};

const BEGAN_WITH: &str = "The work began with: ";
const REQUEST: &str = "Request: ";
/// How many turns back the request behind a "go on" is looked for.
const MAX_FOLLOW_UPS: usize = 6;

pub fn add(outline: &mut Outline, turns: &[&Turn], earlier: &Outline) {
    let recent = turns.len().saturating_sub(MAX_FOLLOW_UPS);
    let stated = (recent..turns.len()).rfind(|&index| has_subject(&turns[index].typed()));
    let current = stated.unwrap_or(turns.len().saturating_sub(1));
    outline.add(Section::Task, beginning(&turns[..current], earlier));
    match stated {
        None if earlier.texts(Section::Task).any(|text| text.starts_with(REQUEST)) => {
            let carried = earlier
                .texts(Section::Task)
                .filter(|text| turns.is_empty() || text.starts_with(REQUEST));
            outline.add(Section::Task, carried.map(|text| Item::new(text, 3.0)));
        }
        _ => outline
            .add(Section::Task, turns.get(current).map(|turn| quote(REQUEST, &request(turn), 3.0))),
    }
    if let Some(last) = turns.last() {
        add_state(outline, last, current + 1 < turns.len());
    }
    add_done(outline, &turns[..turns.len().saturating_sub(1)]);
}

/// What stands after these turns, of their own and of the earlier note's rules and to-dos.
pub fn commitments<'a>(turns: impl Iterator<Item = &'a Turn>, earlier: &Outline) -> Commitments {
    let mut commitments =
        Commitments::inherit(earlier.texts(Section::Rules), earlier.texts(Section::Todos));
    turns.for_each(|turn| commitments.read(turn));
    commitments
}

/// When there are too many, the firm ones stay; of those, the oldest and the newest.
pub fn add_rules(outline: &mut Outline, commitments: &Commitments) {
    let all: Vec<_> = commitments.rules().collect();
    let rank = |index, firm| f32::from(u8::from(firm)) + (recency(index, all.len()) - 0.5).abs();
    let items = all.iter().enumerate().map(|(index, it)| Item::new(&it.text, rank(index, it.firm)));
    outline.add(Section::Rules, items);
}

/// The request that started the whole chain, unless that is the current one.
fn beginning(before: &[&Turn], earlier: &Outline) -> Option<Item> {
    let carried = earlier
        .texts(Section::Task)
        .find_map(|text| text.strip_prefix(BEGAN_WITH).or(text.strip_prefix(REQUEST)));
    let first = || before.iter().find(|turn| has_subject(&turn.typed())).map(|turn| &*turn.request);
    Some(Item::new(&format!("{BEGAN_WITH}{}", cut::clip(carried.or_else(first)?, 240)), 1.0))
}

fn add_state(outline: &mut Outline, last: &Turn, is_follow_up: bool) {
    let (todo, error) =
        (outline.texts(Section::Todos).next(), outline.texts(Section::Errors).next_back());
    let just_failed = last.calls.last().is_some_and(|call| facts::error_line(call).is_some());
    let (state, next) = match (todo, error) {
        _ if last.answer.is_empty() => {
            ("interrupted before an answer", "Finish the last request.".to_owned())
        }
        (_, Some(error)) if just_failed => ("stopped at an error", format!("Resolve: {error}")),
        (Some(todo), _) => ("answered; to-dos are open", todo.to_owned()),
        _ if last.answer.ends_with(['?', '？']) => {
            ("answered, with a question to the user", "Wait for the user's answer.".to_owned())
        }
        _ => ("finished", "None is known. Wait for the user.".to_owned()),
    };
    let has_own_next = outline.texts(Section::Goal).next().is_some()
        || outline.texts(Section::Summary).any(|line| line.starts_with("Next:"));
    if !has_own_next {
        outline.add(Section::Next, [Item::new(&next, 0.0)]);
    }

    // The last words of a run that did not end are its best account of where it stands.
    let words =
        if last.answer.is_empty() { last.reply.rsplit("\n\n").next() } else { Some(&*last.answer) };
    let items = [
        is_follow_up.then(|| quote("Latest message: ", &request(last), 1.5)),
        Some(Item::new(&format!("State: {state}"), 4.0)),
        words
            .filter(|words| !words.is_empty())
            .map(|words| quote("The agent's last words: ", words, 2.0)),
    ];
    outline.add(Section::Task, items.into_iter().flatten());
}

fn add_done(outline: &mut Outline, turns: &[&Turn]) {
    let items = turns.iter().enumerate().filter(|(_, turn)| !turn.answer.is_empty()).map(
        |(index, turn)| {
            let line = |asked: usize, answered: usize| {
                let answer = cut::one_line(&cut::clip(&turn.answer, 4 * answered));
                format!("{} → {}", cut::clip(&request(turn), asked), cut::clip(&answer, answered))
            };
            let chatter = !has_subject(&turn.request) && turn.calls.is_empty();
            let rank = recency(index, turns.len()) - f32::from(u8::from(chatter));
            Item::new(&line(110, 150), rank).or_fuller(&line(260, 560))
        },
    );
    outline.add(Section::Done, items);
}

fn quote(label: &str, text: &str, rank: f32) -> Item {
    let cut = |chars| format!("{label}{}", cut::head_and_tail(text, chars));
    Item::new(&cut(280), rank).or_fuller(&cut(1100))
}

fn request(turn: &Turn) -> String {
    let skills = turn.skills.iter().map(|skill| format!("/{skill}"));
    let files = turn.attachments.iter().map(|name| format!("[{name}]"));
    let words = cut::head_and_tail(&turn.request, 2_000).into_owned();
    cut::one_line(&skills.chain(files).chain([words]).collect::<Vec<_>>().join(" "))
}
