//! How long a turn waits when one engine serves many chats at the same moment.

use std::path::Path;

use anyhow::Result;
use clew_hermes_files::state::fixture::{Fixture, Layout};
use clew_runtime::fixtures::Scratch;
use fastrand::Rng;

use super::prose::Language;
use crate::engine::Clew;
use crate::measure::Timings;
use crate::table::Table;

const CHATS: [usize; 3] = [1, 8, 32];
const SKILLS_AND_LESSONS: usize = 200;
const REQUEST_BYTES: usize = 80;
const ROUNDS: usize = 10;

pub fn run(binary: &Path) -> Result<()> {
    let (scratch, mut random) = (Scratch::new(), Rng::with_seed(1));
    let language = Language::english(&mut random)?;
    let subject = language.subject(&mut random);
    let mut text = || subject.text(REQUEST_BYTES, &mut random);
    for number in 0..SKILLS_AND_LESSONS {
        let skill = format!("---\nname: skill-{number}\ndescription: {}\n---\n", text());
        scratch.write(format!("skills/{number}/SKILL.md"), skill);
        scratch.write(format!("evolve/entities/guideline/{number}.md"), text());
    }
    let hermes = Fixture::create(scratch.profile.home().state_db(), Layout::V19)?;
    (0..CHATS[2]).try_for_each(|chat| hermes.add_turn(&chat.to_string(), &text(), &text()))?;
    let mut engine = Clew::new(binary, scratch.profile.home().root()).serve(true)?;
    engine.turn(&text())?;
    engine.settle();

    let header = ["Chats", "Answer, p50 / p95", "Slowest (deadline 150 ms)"];
    let mut table =
        Table::new("Turns that begin together, with 200 skills and 200 lessons", &header);
    for chats in CHATS {
        let mut timings = Timings::default();
        for _ in 0..ROUNDS {
            timings.0.extend(engine.turns_at_once((0..chats).map(|_| text()).collect())?);
        }
        table.row(&[&chats, &timings, &format!("{:.0} ms", timings.percentile(100))]);
    }
    table.print();
    Ok(())
}
