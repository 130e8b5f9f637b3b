//! A chat, turn by turn.

use std::collections::BTreeMap;

use clew_features::search::{ShownTurn, Step};
use clew_text::cut;

use super::View;
use super::search::show_command;
use super::style::{bad, bold, count, dim, plain, title_of};
use crate::cli::run::search::Shown;

/// A longer run of calls is only counted.
const MOST_CALLS_LISTED: usize = 3;
const CALL_COLUMNS: usize = 100;
/// Of an unfolded call's output.
const OUTPUT_CHARS: usize = 2000;

pub fn chat(Shown { chat, unfolds_tools, max_chars }: &Shown, view: &View) -> String {
    let title = cut::clip(&title_of(&chat.title), CALL_COLUMNS).into_owned();
    let facts = format!("{} · {}", count(chat.turn_count, "turn"), chat.session_id);
    let mut text = format!("{}  {}", bold(title), dim(facts));
    let read_on = |turn: usize| {
        let command = show_command(&chat.session_id, Some(format!("{turn}-")), view);
        format!("\n\n{}", dim(format!("Read on: {command}")))
    };
    let length = |text: &str| text.chars().count();
    let mut room = max_chars.saturating_sub(length(&text) + length(&read_on(chat.turn_count)));
    for (at, shown) in chat.turns.iter().enumerate() {
        let block = format!("\n\n{}", turn(shown, *unfolds_tools, view));
        if at > 0 && length(&block) > room {
            return text + &read_on(shown.turn);
        }
        text += &cut::head_and_tail(&block, room);
        room = room.saturating_sub(length(&block));
    }
    text
}

fn turn(turn: &ShownTurn, unfolds_tools: bool, view: &View) -> String {
    let when = turn.when.to_zoned_datetime(view.now.time_zone().clone());
    let mut blocks = vec![dim(format!("── Turn {} · {}", turn.turn, when.strftime("%F %R")))];
    blocks.extend((turn.turn > 0).then(|| said("user", &turn.request)));
    let is_call = |step: &Step| matches!(step, Step::Call { .. });
    for run in turn.steps.chunk_by(|one, next| is_call(one) && is_call(next)) {
        match run.len() {
            ..=MOST_CALLS_LISTED => blocks.extend(run.iter().map(|it| step(it, unfolds_tools))),
            _ if unfolds_tools => blocks.extend(run.iter().map(|it| step(it, true))),
            _ => blocks.push(tally(run)),
        }
    }
    blocks.join("\n")
}

fn step(step: &Step, is_unfolded: bool) -> String {
    match step {
        Step::Agent(text) => said("agent", text),
        Step::ThirdParty(text) => said("third party", text),
        Step::Summary(text) => said("summary of deleted turns", text),
        Step::Call { tool, arguments, file, output, has_failed } => {
            let shown = file.as_ref().filter(|_| !is_unfolded).unwrap_or(arguments);
            let call = plain(&format!("{tool}: {shown}"));
            let failed = if *has_failed { bad(" (failed)") } else { String::new() };
            if !is_unfolded {
                let line = cut::one_line(&cut::clip(&call, 4 * CALL_COLUMNS));
                return dim(format!("  ▸ {}", cut::fit(&line, CALL_COLUMNS))) + &failed;
            }
            let output = plain(&cut::head_and_tail(output, OUTPUT_CHARS));
            let output = output.lines().map(|line| format!("\n{}", dim(format!("    │ {line}"))));
            format!("  ▾ {}{failed}{}", call.replace('\n', "\n    "), String::from_iter(output))
        }
        _ => String::new(),
    }
}

fn tally(calls: &[Step]) -> String {
    let (mut counts, mut failures) = (BTreeMap::<_, usize>::new(), 0);
    for call in calls {
        if let Step::Call { tool, has_failed, .. } = call {
            *counts.entry(tool).or_default() += 1;
            failures += usize::from(*has_failed);
        }
    }
    let tools = counts.iter().map(|(tool, times)| format!("{} ×{times}", cut::one_line(tool)));
    let failed = if failures > 0 { format!("; {failures} failed") } else { String::new() };
    dim(format!("  ▸ {}: {}{failed}", count(calls.len(), "call"), Vec::from_iter(tools).join(", ")))
}

/// Further lines are indented, so that no text can pose as another speaker.
fn said(speaker: &str, text: &str) -> String {
    let indented = |line: &str| if line.is_empty() { String::new() } else { format!("  {line}") };
    let lines: Vec<_> = plain(text.trim()).lines().map(indented).collect();
    format!("{} {}", bold(format!("{speaker}:")), lines.join("\n").trim_start())
}
