//! A chat's topics and its timeline.

use clew_conversation::topics::Topic;
use clew_text::cut;

use super::style::{bold, count, dim, title_of};
use super::{View, join_lines};
use crate::cli::run::ChatLabel;
use crate::cli::run::timeline::{DatedTopic, Event, EventKind, Timeline, Topics};

pub fn topics(Topics { chat, turns, topics }: &Topics, view: &View) -> String {
    let digits = turns.to_string().len();
    let line = |DatedTopic { topic: Topic { first_turn, last_turn, label }, at }: &DatedTopic| {
        let when = dim(format!("({})", view.relative(*at)));
        format!("{first_turn:>digits$}–{last_turn:<digits$}  {label} {when}")
    };
    with_heading(chat, *turns, topics.iter().map(line))
}

pub fn events(Timeline { chat, turns, events, .. }: &Timeline, view: &View) -> String {
    let line = |Event { at, kind }: &Event| {
        format!("{} {}", cut::one_line(&describe(kind)), dim(format!("({})", view.relative(*at))))
    };
    with_heading(chat, *turns, events.iter().map(line))
}

fn with_heading(chat: &ChatLabel, turns: usize, lines: impl Iterator<Item = String>) -> String {
    let heading = format!("{}, {}", bold(title_of(&chat.title)), count(turns, "turn"));
    join_lines([heading].into_iter().chain(lines))
}

fn describe(kind: &EventKind) -> String {
    match kind {
        EventKind::EarlierChat(it) => {
            format!("Relayed from {}, {}", title_of(&it.title), it.session_id)
        }
        EventKind::Topic(Topic { first_turn, label, .. }) => {
            format!("Topic from turn {first_turn}: {label}")
        }
        EventKind::Title { title, reason, .. } => format!("Title: {}; {reason}", title_of(title)),
        EventKind::LaterChat(it) => {
            format!("Relayed to {}, {}", title_of(&it.title), it.session_id)
        }
    }
}
