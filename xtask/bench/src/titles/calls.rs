//! Counts model calls while chats grow turn by turn, with the cool-down off.
//!
//! The model is a script that knows the labels. That measures when it is asked, not how it names.

use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use clew_conversation::Turn;
use clew_conversation::topics::key_phrase;
use clew_features::titles::Titles;
use clew_hermes_files::state::fixture::{Fixture, Layout};
use clew_runtime::fixtures::Scratch;
use clew_runtime::{Chat, Event, Feature, guard};
use serde_json::json;

use super::{Dialogue, SPLICED};
use crate::Sets;
use crate::measure::Rate;
use crate::table::Table;

/// The script takes a new subject for lasting once it has seen this many turns of it.
const LASTING_TURNS: usize = 2;
const TITLE_COLUMNS: usize = 32;

pub fn run(sets: &Sets) -> Result<()> {
    let dialogues = Dialogue::read(sets, SPLICED)?;
    let every_second: usize = dialogues.iter().map(|it| it.conversation().turns.len() / 2).sum();
    let title =
        format!("Model calls on topic-spliced, against {every_second} at every second turn");
    let header = ["Schedule", "Calls", "Saved (target .60)", "Shifts followed by the end"];
    let mut table = Table::new(title, &header);
    for (schedule, follow_topics) in [("topics", true), ("plain cadence", false)] {
        let scratch = Scratch::new();
        scratch.set("titles", json!({"min_interval_minutes": 0, "follow_topics": follow_topics}));
        scratch.set("budget", json!({"daily_calls": u32::MAX, "daily_tokens": u32::MAX}));
        // On 0.19 Clew writes the first titles too, so those calls count against it.
        let db = Fixture::create(scratch.profile.home().state_db(), Layout::V19)?;
        let mut followed = Rate::default();
        for dialogue in &dialogues {
            let is_on_subject = play(dialogue, &scratch, &db)?;
            if !dialogue.boundaries.is_empty() {
                followed.count(is_on_subject);
            }
        }
        let calls = scratch.host.requests().len();
        let saved = 1.0 - calls as f64 / every_second as f64;
        table.row(&[&schedule, &calls, &format!("{saved:.3}"), &followed]);
    }
    table.print();
    Ok(())
}

/// Holds the chat and closes it. Returns whether its title then names its last subject.
fn play(dialogue: &Dialogue, scratch: &Scratch, db: &Fixture) -> Result<bool> {
    let (titles, chat) = (Titles::new(scratch.profile.clone()), Chat::local(&dialogue.id));
    let right_title = Arc::new(Mutex::new(String::new()));
    let script = right_title.clone();
    // Proposing the present title keeps it, and proposing the candidate again endorses it.
    scratch.host.answer_with(move |_| Ok(json!({"title": *guard(&script)}).to_string()));
    let tell = |event| {
        titles.observe(&chat, &event)?;
        scratch.run_tasks(&titles).into_iter().collect::<Result<()>>()
    };
    let (turns, shifts) = (dialogue.conversation().turns, dialogue.shifts());
    for (index, Turn { number, request, reply, .. }) in turns.iter().enumerate() {
        let lasting = shifts.iter().find(|&start| number + 1 == start + LASTING_TURNS);
        if let Some(start) = lasting.or((index == 0).then_some(&1)) {
            *guard(&right_title) = key_phrase(&turns[start - 1..=index], TITLE_COLUMNS);
        }
        db.add_turn(&dialogue.id, request, reply)?;
        tell(Event::TurnAnswered)?;
        tell(Event::TurnEnded { completed: true, reply: None })?;
    }
    tell(Event::SessionClosed { reason: None })?;
    let session = db.state().session(&dialogue.id)?.context("the chat was not stored")?;
    let right_title = guard(&right_title);
    Ok(session.title.is_some_and(|title| title.starts_with(&*right_title)))
}
