//! Learns from real agent runs twice. The model is scripted, so this counts work and not quality.

use anyhow::Result;
use clew_features::guidelines::{Guidelines, Selection, Standing};
use clew_hermes_files::state::fixture::{Fixture, Layout};
use clew_runtime::fixtures::Scratch;
use clew_runtime::host::ModelRequest;
use clew_runtime::{Chat, Feature, Next};
use serde_json::{Value, json};

use crate::Sets;
use crate::table::Table;
use crate::transcript::Transcript;

pub const SET: &str = "agent-tau-airline";

pub fn run(sets: &Sets) -> Result<()> {
    let runs: Vec<Transcript> = sets.rows(SET, "transcripts.jsonl")?;
    let scratch = Scratch::with_embedder(sets.model.cached()?);
    scratch.set("budget.daily_calls", 10_000);
    scratch.set("budget.daily_tokens", 10_000_000);
    scratch.host.answer_with(|request| Ok(scripted(request).to_string()));
    let history = Fixture::create(scratch.profile.home().state_db(), Layout::V19)?;
    runs.iter().try_for_each(|run| history.append(&run.id, run.rows()))?;

    let header =
        ["Pass", "Calls estimated", "Model calls", "New files", "Guidelines", "Evolve's calls"];
    let mut table =
        Table::new(format!("{SET}, scripted model (target: a second pass does nothing)"), &header);
    let (chat, root) = (Chat::local(""), scratch.profile.home().root().join("evolve"));
    let entries = || walkdir::WalkDir::new(&root).into_iter().flatten();
    let files = || entries().filter(|it| it.file_type().is_file()).count();
    for pass in ["first", "second"] {
        let (calls_before, files_before) = (scratch.host.requests().len(), files());
        let guidelines = Guidelines::new(scratch.another_engine());
        while guidelines.catch_up()? == Next::Now {}
        let estimate = guidelines.plan_learning(&chat, &Selection::default())?;
        guidelines.start_learning(&estimate)?;
        scratch.run_tasks(&guidelines).into_iter().collect::<Result<()>>()?;
        let in_force = guidelines.list(&chat, &[Standing::Active])?.guidelines.len();
        let calls = scratch.host.requests().len() - calls_before;
        let new_files = files() - files_before;
        // Evolve captures each session whenever it ends.
        table.row(&[&pass, &estimate.calls, &calls, &new_files, &in_force, &runs.len()]);
        // As after a retry: the same messages under new row ids.
        runs.iter().try_for_each(|run| history.rewrite(&run.id))?;
    }
    table.print();
    Ok(())
}

/// Proposes a lesson about each error in a stretch, and calls all compared lessons different.
fn scripted(request: &ModelRequest) -> Value {
    let input = request.messages.last().map_or("", |message| &message.content);
    let turns = input.split("<turn number=\"").skip(1).filter_map(|turn| turn.split_once('"'));
    let errors = turns.filter_map(|(number, turn)| {
        Some((number, turn.split_once("<error>")?.1.split_once("</error>")?.0))
    });
    let lesson = |(turn, error): (&str, &str)| {
        let cause = error.split(',').next().unwrap_or(error);
        json!({"content": format!("Check the details first to prevent this: {cause}"), "evidence": [{"turn": turn, "quote": cause}]})
    };
    json!({"guidelines": errors.map(lesson).collect::<Vec<_>>(), "verdicts": []})
}
