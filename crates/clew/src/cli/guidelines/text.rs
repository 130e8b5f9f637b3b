//! Guidelines for people to read, in a terminal or a messenger.

use clew_features::guidelines::{Catalogue, Details, Guideline, Recalled, Standing};
use clew_text::cut::{clip, one_line};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::cli::style::{bold, count, dim, marked};

const LISTED_CHARS: usize = 200;

fn lesson(trigger: &str, content: &str) -> String {
    let trigger = if trigger.is_empty() {
        String::new()
    } else {
        dim(format!("[{}] ", clip(trigger, LISTED_CHARS)))
    };
    format!("{trigger}{}", clip(&one_line(content), LISTED_CHARS))
}

fn heading(guideline: &Guideline) -> String {
    let status = (guideline.status != Standing::Active).then(|| marked(guideline.status.as_str()));
    let whose = guideline
        .scope
        .as_ref()
        .or(Some(&guideline.bucket))
        .filter(|whose| !whose.is_empty())
        .map(dim);
    [bold(&guideline.id)].into_iter().chain(status).chain(whose).collect::<Vec<_>>().join("  ")
}

pub fn entry(guideline: &Guideline) -> String {
    format!("{}\n  {}", heading(guideline), lesson(&guideline.trigger, &guideline.content))
}

pub fn recalled(recalled: &[Recalled]) -> String {
    let entry = |it: &Recalled| {
        format!(
            "{}  {}\n  {}",
            bold(&it.id),
            dim(format!("{:.2}", it.score)),
            lesson(&it.trigger, &it.content)
        )
    };
    match recalled {
        [] => "No guideline applies.".to_owned(),
        _ => recalled.iter().map(entry).collect::<Vec<_>>().join("\n"),
    }
}

/// `listed` are the statuses that were asked for; none stands for all.
pub fn catalogue(catalogue: &Catalogue, listed: &[Standing]) -> String {
    let mut lines: Vec<_> = catalogue.guidelines.iter().map(entry).collect();
    if catalogue.counts.is_empty() {
        lines.push(
            "No guidelines yet. Clew learns them as you chat; `clew guidelines add` adds one."
                .to_owned(),
        );
    } else if lines.is_empty() {
        let statuses: Vec<_> = listed.iter().map(|status| status.as_str()).collect();
        lines.push(format!("No guideline is {}.", statuses.join(" or ")));
    }
    let is_listed =
        |status: &str| listed.is_empty() || listed.iter().any(|listed| listed.as_str() == status);
    let others = catalogue.counts.iter().filter(|(status, _)| !is_listed(status));
    let others: Vec<_> = others.map(|(status, number)| format!("{number} {status}")).collect();
    if !others.is_empty() {
        lines.push(dim(format!(
            "Not shown: {}. Pass --all, or --status STATUS.",
            others.join(", ")
        )));
    }
    lines.extend(catalogue.problems.iter().map(|problem| marked(format!("Skipped: {problem}."))));
    lines.join("\n")
}

pub fn details(details: &Details, zone: &TimeZone) -> String {
    let guideline = &details.guideline;
    let day = |at: Timestamp| zone.to_datetime(at).date().to_string();
    let mut lines = vec![heading(guideline), guideline.content.clone(), String::new()];
    let last_recalled = guideline
        .last_recalled
        .map(|at| format!("{}, last on {}", count(guideline.recalls, "time"), day(at)));
    let facts = [
        ("When", Some(guideline.trigger.clone())),
        ("Why", Some(guideline.rationale.clone())),
        ("File", details.file.as_ref().map(|file| file.display().to_string())),
        ("Recalled", last_recalled),
        ("Successor", guideline.successor.as_ref().map(|path| path.stem().to_owned())),
        (
            "Replaces",
            Some(details.replaces.iter().map(|it| it.id.as_str()).collect::<Vec<_>>().join(", ")),
        ),
    ];
    for (name, value) in facts {
        lines.extend(
            value
                .filter(|value| !value.is_empty())
                .map(|value| format!("{} {value}", dim(format!("{name}:")))),
        );
    }

    lines.pop_if(|last| last.is_empty());
    lines.extend((!details.evidence.is_empty()).then(|| format!("\n{}", bold("Evidence"))));
    for source in &details.evidence {
        let evidence = &source.evidence;
        let chat =
            source.title.as_ref().map_or(String::new(), |title| format!("{}, ", one_line(title)));
        let quote = evidence
            .quote
            .as_ref()
            .map_or("(the turn was deleted)".to_owned(), |quote| format!("“{quote}”"));
        lines.push(format!("  {} {}: {quote}", day(evidence.at), evidence.kind.as_str()));
        lines.push(dim(format!("    {chat}{}, turn {}", evidence.session_id, evidence.turn)));
    }
    lines.push(format!("\n{}", bold("History")));
    for step in &details.history {
        let detail = step
            .detail
            .as_ref()
            .map_or(String::new(), |detail| dim(format!(" ({})", lesson("", detail))));
        lines.push(format!("  {} {}{detail}", day(step.at), step.event));
    }
    lines.join("\n")
}
