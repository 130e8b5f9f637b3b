//! Search results.

use clew_features::search::{Entry, Part, Quote, Report};
use clew_text::cut;

use super::View;
use super::style::{bold, count, dim, highlight, plain};

const EXCERPTS_SHOWN: usize = 2;
const TITLE_COLUMNS: usize = 60;

pub fn results(report: &Report, within_one_chat: bool, view: &View) -> String {
    let corrected = report.corrections.iter().map(|it| {
        format!("No chat has “{}”, so “{}” was searched too.", it.typed, bold(&it.searched))
    });
    let mut blocks: Vec<_> = corrected.collect();
    blocks.extend(
        (1..).zip(&report.results).map(|(rank, it)| result(rank, it, within_one_chat, view)),
    );
    match report.results.first() {
        None => blocks.push("Nothing matches. Try other words, or fewer filters.".into()),
        Some(first) if within_one_chat => blocks.push(resume_command(first, view)),
        Some(_) => {}
    }
    blocks.extend(report.notes.iter().map(dim));
    blocks.join("\n\n")
}

fn result(rank: usize, entry: &Entry, within_one_chat: bool, view: &View) -> String {
    let name = match &entry.title {
        _ if within_one_chat => format!("Turn {}", entry.excerpts[0].turn),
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
    let mut lines = vec![format!("{rank}. {}  {}", bold(name), dim(facts))];
    lines.extend(entry.excerpts.iter().take(EXCERPTS_SHOWN).map(quote));
    lines.extend((!within_one_chat).then(|| resume_command(entry, view)));
    lines.join("\n   ")
}

fn resume_command(entry: &Entry, view: &View) -> String {
    let id = shell_word(entry.relay.continued_in.as_ref().unwrap_or(&entry.session_id));
    let command = match view.home.profile_name() {
        _ if !view.in_terminal => format!("/resume {id}"),
        "default" => format!("hermes --resume {id}"),
        profile => format!("hermes -p {profile} --resume {id}"),
    };
    dim(if entry.relay.continued_in.is_some() {
        format!("continued in: {command}")
    } else {
        command
    })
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
    format!("{} {}", dim(speaker), spans.collect::<String>())
}

/// Quotes an id that will be pasted into a shell, since an API client can choose any session id.
fn shell_word(text: &str) -> String {
    let is_plain = text.chars().all(|it| it.is_ascii_alphanumeric() || "_-.".contains(it));
    if is_plain { text.into() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
