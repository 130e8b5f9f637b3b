//! `clew topics`.

use anyhow::Result;
use clew_conversation::topics::Topic;
use clew_text::dates::relative;
use serde_json::json;

use super::shown;
use crate::cli::{Invocation, Output, style};

pub fn run(invocation: &Invocation, name: Option<&str>) -> Result<Output> {
    let (profile, chat) = (invocation.profile(), invocation.conversation(name)?);
    let (topics, now) = (profile.topics(&chat), profile.now());
    let (id, title) = (&chat.session.id, chat.session.masked_title());
    let began = |topic: &Topic| chat.turns[topic.first_turn - 1].at;
    let digits = chat.turns.len().to_string().len();
    let line = |topic: &Topic| {
        let Topic { first_turn, last_turn, label } = topic;
        let when = style::dim(format!("({})", relative(began(topic), &now)));
        format!("{first_turn:>digits$}–{last_turn:<digits$}  {label} {when}")
    };
    let described = |topic: &Topic| {
        let Topic { first_turn, last_turn, label } = topic;
        json!({"first_turn": first_turn, "last_turn": last_turn, "label": label, "at": began(topic)})
    };
    let turns = chat.turns.len();
    let heading = format!("{}, {}", style::bold(shown(&title)), style::count(turns, "turn"));
    let lines: Vec<_> = [heading].into_iter().chain(topics.iter().map(line)).collect();
    let topics: Vec<_> = topics.iter().map(described).collect();
    let json = json!({"session_id": id, "title": title, "turns": turns, "topics": topics});
    Ok(Output::new(json, lines.join("\n")))
}
