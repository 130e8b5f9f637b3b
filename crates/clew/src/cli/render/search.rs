//! Search results.

use std::collections::HashMap;

use clew_features::search::{Entry, Part, Quote, Report};
use clew_text::cut;

use super::View;
use super::style::{bold, count, dim, highlight, plain};

const EXCERPTS_SHOWN: usize = 2;
const TITLE_COLUMNS: usize = 60;

pub fn results(
    report: &Report,
    resume: &HashMap<String, String>,
    within_one_chat: bool,
    view: &View,
) -> String {
    let corrected = report.corrections.iter().map(|it| {
        format!("No chat has “{}”, so “{}” was searched too.", it.typed, bold(&it.searched))
    });
    let mut blocks: Vec<_> = corrected.collect();
    blocks.extend(
        (1..)
            .zip(&report.results)
            .map(|(rank, it)| result(rank, it, resume, within_one_chat, view)),
    );
    match report.results.first() {
        None => blocks.push("Nothing matches. Try other words, or fewer filters.".into()),
        Some(first) if within_one_chat => blocks.extend(resume_command(first, resume)),
        Some(_) => {}
    }
    blocks.extend(report.notes.iter().map(dim));
    blocks.join("\n\n")
}

fn result(
    rank: usize,
    entry: &Entry,
    resume: &HashMap<String, String>,
    within_one_chat: bool,
    view: &View,
) -> String {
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
    lines.extend(resume_command(entry, resume).filter(|_| !within_one_chat));
    lines.join("\n   ")
}

fn resume_command(entry: &Entry, resume: &HashMap<String, String>) -> Option<String> {
    let command = resume.get(&entry.session_id)?;
    let lead = if entry.relay.continued_in.is_some() { "continued in: " } else { "" };
    Some(dim(format!("{lead}{command}")))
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
