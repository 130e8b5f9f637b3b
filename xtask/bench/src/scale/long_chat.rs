//! What a new turn costs in a short chat and in a very long one.

use std::path::Path;

use anyhow::{Result, ensure};
use clew_hermes_files::state::fixture::{Fixture, Layout};
use clew_runtime::fixtures::Scratch;
use fastrand::Rng;

use super::prose::Language;
use crate::engine::Clew;
use crate::measure::Timings;
use crate::table::Table;

const TURNS: [usize; 2] = [200, 20_000];
const REQUEST_BYTES: usize = 100;
const REPLY_BYTES: usize = 300;
const ABSENT: &str = "987654321";
const NEW_TURNS: usize = 15;

pub fn run(binary: &Path) -> Result<()> {
    let (scratch, mut random) = (Scratch::new(), Rng::with_seed(1));
    scratch.set("embeddings", false);
    let hermes = Fixture::create(scratch.profile.home().state_db(), Layout::V19)?;
    let language = Language::english(&mut random)?;
    let subject = language.subject(&mut random);
    let mut add_turn = |chat: &str, ticket: &str| {
        let request = subject.text(REQUEST_BYTES, &mut random) + ticket;
        hermes.add_turn(chat, &request, &subject.text(REPLY_BYTES, &mut random))
    };
    for turns in TURNS {
        hermes.bulk(|_| (0..turns).try_for_each(|_| add_turn(&turns.to_string(), "")))?;
    }
    let clew = Clew::new(binary, scratch.profile.home().root());
    clew.run(&["index", "--words-only"])?;

    // Without background work, each search indexes the new turn itself.
    let mut engine = clew.serve(false)?;
    // The first new turn in a process reads the whole chat.
    for turns in TURNS {
        add_turn(&turns.to_string(), "")?;
    }
    engine.search(ABSENT)?;
    let mut table = Table::new(
        "A new turn, p50 / p95",
        &["Turns in the chat", "200", "20,000", "Ratio (target 3)"],
    );
    for (name, is_sought) in [("Indexed", false), ("Indexed and shown", true)] {
        let mut timings = TURNS.map(|_| Timings::default());
        for round in 0..NEW_TURNS {
            for (turns, timings) in TURNS.iter().zip(&mut timings) {
                let chat = turns.to_string();
                let ticket = format!("{turns}{}{round:02}", u8::from(is_sought));
                add_turn(&chat, &format!(" {ticket}"))?;
                let query = if is_sought { &ticket } else { ABSENT };
                let found = timings.time(|| engine.search(query))?;
                ensure!(found.contains(&chat) == is_sought, "a search for {query} went wrong");
            }
        }
        let [short, long] = &timings;
        let ratio = format!("{:.1}×", long.percentile(50) / short.percentile(50));
        table.row(&[&name, short, long, &ratio]);
    }
    table.print();
    Ok(())
}
