//! What Clew would add to stored chats.

use clew_runtime::advice::Addition;

use super::style::{bad, bold, count, dim, highlight, title_of};
use crate::cli::run::replay::{ChatReplay, ReplayTotals, TurnCounts, TurnReplay};

const NAMES_SHOWN: usize = 10;

pub fn chat_replay(ChatReplay { chat, project, chars, turns }: &ChatReplay) -> String {
    let mut lines = vec![bold(title_of(&chat.title))];
    lines.extend(project.iter().map(|folder| dim(format!("Project: {folder}"))));
    lines.extend(turns.iter().flat_map(turn_lines));
    let advised = turns.iter().filter(|turn| turn.chars > 0).count();
    lines.push(format!("\n{}", summary(advised, turns.len(), *chars)));
    lines.join("\n")
}

pub fn totals(totals: &ReplayTotals) -> String {
    let summary = summary(totals.advised_turns, totals.turns, totals.chars);
    let mut lines = vec![format!("{}. {summary}", count(totals.sessions, "chat"))];
    lines.extend(frequency_lines("Skills", &totals.skills));
    lines.extend(frequency_lines("Guidelines", &totals.guidelines));
    lines.extend(totals.errors.iter().map(|error| format!("{} {error}", bad("Not replayed:"))));
    lines.join("\n")
}

fn summary(advised_turns: usize, turns: usize, chars: usize) -> String {
    let (turns, chars) = (count(turns, "turn"), count(chars, "character"));
    format!("Clew would add to {advised_turns} of {turns}, {chars} in all.")
}

fn turn_lines(turn: &TurnReplay) -> Vec<String> {
    let heading = format!("{:>4}  {}", turn.turn, turn.request);
    if turn.chars == 0 {
        return vec![dim(heading)];
    }
    let named = turn.skills.iter().chain(&turn.guidelines).chain(&turn.chats).map(Addition::parts);
    let mut notes: Vec<_> =
        named.map(|[kind, name, why]| format!("{kind} {}: {why}", highlight(name))).collect();
    if notes.is_empty() && !turn.context.is_empty() {
        notes.push("a reminder that skills exist".into());
    }
    let held = turn.calls.iter().flat_map(|call| &call.guidelines).map(Addition::parts);
    notes.extend(
        held.map(|[kind, name, why]| format!("{kind} {} holds a call that {why}", highlight(name))),
    );
    notes.push(dim(count(turn.chars, "character")));
    [heading].into_iter().chain(notes.iter().map(|note| format!("        {note}"))).collect()
}

fn frequency_lines(heading: &str, counts: &TurnCounts) -> Vec<String> {
    let counts = counts.most_frequent_first();
    let heading = (!counts.is_empty()).then(|| format!("\n{}", bold(heading)));
    let rows = counts.iter().take(NAMES_SHOWN).map(|(name, turns)| format!("{turns:>6}×  {name}"));
    let rest = counts.len().checked_sub(NAMES_SHOWN).filter(|rest| *rest > 0);
    let rest = rest.map(|rest| dim(format!("and {rest} more, which --json lists")));
    heading.into_iter().chain(rows).chain(rest).collect()
}
