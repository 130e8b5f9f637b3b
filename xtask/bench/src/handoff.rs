//! What a hand-off note keeps, with no model, beside the last 8,000 characters of the chat.

use std::collections::BTreeSet;
use std::time::Instant;

use anyhow::Result;
use clew_conversation::Session;
use clew_features::handoff::{Handoff, NoteOptions};
use clew_hermes_files::state::fixture::{Fixture, Layout, Row};
use clew_runtime::fixtures::Scratch;
use serde_json::Value;

use crate::Sets;
use crate::table::{Table, note};
use crate::transcript::{self, Transcript};

const NOTE_CHARS: usize = 8_000;
const FACTS_TARGET: f64 = 0.85;
const RULE: &str = "never push without asking";
const LONG_CHAT_TURNS: usize = 200;

pub fn run(sets: &Sets) -> Result<()> {
    let header = ["Chat", "Wanted", "Last 8,000", "Note", "Target", "Met", "Characters", "ms"];
    let mut table = Table::new("Hand-off notes, with no model", &header);
    let read = |set| match sets.wants(set) {
        true => sets.rows::<Transcript>(set, "transcripts.jsonl"),
        false => Ok(Vec::new()),
    };

    for transcript in read("agent-hermes")? {
        let (rows, whole) = (transcript.rows(), transcript::text(&transcript.rows()));
        let facts = transcript.probes.iter().flat_map(|probe| &probe.expected_facts);
        let literal: Vec<_> = facts.filter(|fact| holds(&whole, fact)).cloned().collect();
        measure(&mut table, &transcript.id, "facts", &literal, FACTS_TARGET, rows)?;
    }
    for transcript in read("agent-swe")? {
        let (files, rows) = (transcript.changed_files(), transcript.rows());
        measure(&mut table, &transcript.id, "changed files", &files, 1.0, rows)?;
    }
    let calls = read("agent-tau-airline")?;
    if !calls.is_empty() {
        let name = format!("{LONG_CHAT_TURNS} airline turns");
        measure(&mut table, &name, "rule from turn 2", &[RULE.to_owned()], 1.0, long_chat(&calls))?;
    }
    table.print();
    Ok(())
}

fn measure(
    table: &mut Table,
    name: &str,
    what: &str,
    wanted: &[String],
    target: f64,
    rows: Vec<Row>,
) -> Result<()> {
    let tail = transcript::tail(&rows, NOTE_CHARS);

    let scratch = Scratch::new();
    Fixture::create(scratch.profile.home().state_db(), Layout::V19)?
        .bulk(|db| db.append(name, rows))?;
    let (handoff, started) = (Handoff::new(scratch.profile.clone()), Instant::now());
    let draft = handoff.draft(&Session::new(name, "cli"), &NoteOptions::without_model())?;
    let elapsed = started.elapsed().as_millis();

    let share = |text: &str| {
        wanted.iter().filter(|fact| holds(text, fact)).count() as f64 / wanted.len() as f64
    };
    for missing in wanted.iter().filter(|fact| !holds(&draft.note, fact)) {
        note(format_args!("{name} lacks {missing:?}"));
    }
    let percent = |share: f64| format!("{:.0}%", 100.0 * share);
    let met = share(&draft.note) >= target && draft.characters <= NOTE_CHARS;
    let [before, after, target] = [share(&tail), share(&draft.note), target].map(percent);
    let (wanted, met) = (format!("{} {what}", wanted.len()), if met { "yes" } else { "no" });
    table.row(&[&name, &wanted, &before, &after, &target, &met, &draft.characters, &elapsed]);
    Ok(())
}

impl Transcript {
    /// Read from the editor's calls directly, so that the note is not checked against itself.
    fn changed_files(&self) -> Vec<String> {
        let calls =
            self.messages.iter().filter_map(|message| message["tool_calls"].as_array()).flatten();
        let arguments = calls.filter_map(|call| {
            serde_json::from_str::<Value>(call["function"]["arguments"].as_str()?).ok()
        });
        let edits = arguments.filter(|arguments| arguments["command"] != "view");
        let paths: BTreeSet<_> =
            edits.filter_map(|edit| Some(edit["path"].as_str()?.to_owned())).collect();
        paths.into_iter().collect()
    }
}

/// Customer calls end to end, with the rule put into the second request. The customers lay down
/// rules of their own, which compete with it for room.
fn long_chat(calls: &[Transcript]) -> Vec<Row> {
    let mut turns = 0;
    let rows = calls.iter().flat_map(Transcript::rows).map_while(|mut row| {
        turns += usize::from(row.role == "user");
        if turns == 2 && row.role == "user" {
            row.content += &format!(" And {RULE}.");
        }
        (turns <= LONG_CHAT_TURNS).then_some(row)
    });
    rows.collect()
}

fn holds(text: &str, fact: &str) -> bool {
    text.to_lowercase().contains(&fact.to_lowercase())
}
