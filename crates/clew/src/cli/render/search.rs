//! Search results.

use clew_conversation::Agent;
use clew_features::search::{Entry, Part, Quote};
use clew_text::cut;
use clew_text::inert::shell_word;

use super::View;
use super::style::{bold, count, dim, highlight, plain};
use crate::cli::run::search::Results;

const TITLE_COLUMNS: usize = 60;

pub fn results(results: &Results, view: &View) -> String {
    let Results { report, overview, .. } = results;
    let periods = overview.periods.iter().map(|it| format!("“{}” was read as {it}.", it.words));
    let corrected = report.corrections.iter().map(|it| {
        format!("No chat has “{}”, so “{}” was searched too.", it.typed, bold(&it.searched))
    });
    let mut blocks: Vec<_> = periods.chain(corrected).collect();
    // Nobody should read results before the news that they are none.
    let warns_first = overview.no_match && !report.results.is_empty();
    blocks.extend(report.notes.iter().filter(|_| warns_first).map(highlight));
    blocks.extend(report.results.iter().enumerate().map(|(at, it)| result(at, it, results, view)));
    if report.results.is_empty() && results.offset > 0 {
        blocks.push("There are no more results.".into());
    } else if report.results.is_empty() {
        blocks.push("Nothing matches. Try other words, or fewer filters.".into());
    }
    blocks.extend(overview.next_offset.map(|next| dim(format!("For more, add --offset {next}."))));
    blocks.extend(report.notes.iter().filter(|_| !warns_first).map(dim));
    blocks.join("\n\n")
}

fn result(at: usize, entry: &Entry, results: &Results, view: &View) -> String {
    let turn = entry.excerpts.first().map_or(0, |first| first.turn);
    let name = match &entry.title {
        _ if results.within_one_chat => format!("Turn {turn}"),
        Some(title) => cut::fit(&cut::one_line(title), TITLE_COLUMNS).into(),
        None => "Untitled".into(),
    };
    let facts = [
        Some(view.relative(entry.when)),
        Some(entry.source.clone()),
        entry.runs.map(|runs| count(runs, "run")),
        entry.topic.clone(),
    ];
    let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
    let rank = results.offset + at + 1;
    let mut lines = vec![format!("{rank}. {}  {}", bold(name), dim(facts))];
    let mut quotes: Vec<_> = entry.excerpts.iter().collect();
    quotes.sort_by_key(|quote| (quote.turn, quote.message_id));
    lines.extend(quotes.into_iter().map(quote));
    let read_on = show_command(&entry.session_id, (turn > 0).then(|| turn.to_string()), view);
    lines.push(dim(format!("read:   {read_on}")));
    let verb = if entry.relay.continued_in.is_some() { "continued in" } else { "resume" };
    lines.extend(results.resume[at].iter().map(|command| dim(format!("{verb}: {command}"))));
    if !view.in_terminal && Agent::of_session(&entry.session_id).is_some() {
        lines.push(dim(format!("continue here: /relay {}", entry.session_id)));
    }
    lines.join("\n   ")
}

pub fn show_command(id: &str, turns: Option<String>, view: &View) -> String {
    let program = match view.home.profile_name() {
        _ if !view.in_terminal => "/clew".into(),
        "default" => "clew".into(),
        profile => format!("hermes -p {profile} clew"),
    };
    let turns = turns.map(|turns| format!(" --turn {turns}")).unwrap_or_default();
    format!("{program} show {}{turns}", shell_word(id))
}

fn quote(quote: &Quote) -> String {
    let speaker = match quote.part {
        Part::Title => "title:",
        Part::User => "user:",
        Part::Assistant => "agent:",
        Part::ToolCall => "tool call:",
        Part::ToolOutput => "tool output:",
    };
    let spans = quote.spans.iter().map(|span| {
        let text = plain(&span.text);
        if span.matched { highlight(text) } else { text }
    });
    let text: String = spans.collect();
    let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    format!("{} {}", dim(format!("[{}] {speaker}", quote.turn)), lines.join("\n       "))
}
