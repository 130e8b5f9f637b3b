//! Guidelines, and the cost and result of learning them.

use clew_features::guidelines::{
    Catalogue, Details, Guideline, Outcome, Recalled, Source, Standing,
};
use clew_text::cut::{clip, one_line};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::style::{bold, count, dim, highlight};
use super::{NOTHING_CHANGED, join_lines, status};
use crate::cli::run::guidelines::{Change, Cost, JobState, ModelJob};

const LISTED_CHARS: usize = 200;

fn summary(trigger: &str, content: &str) -> String {
    let trigger = (!trigger.is_empty()).then(|| dim(format!("[{}] ", clip(trigger, LISTED_CHARS))));
    format!("{}{}", trigger.unwrap_or_default(), clip(&one_line(content), LISTED_CHARS))
}

fn heading(guideline: &Guideline) -> String {
    let status =
        (guideline.status != Standing::Active).then(|| highlight(guideline.status.as_str()));
    let whose = guideline.scope.as_ref().unwrap_or(&guideline.bucket);
    let whose = (!whose.is_empty()).then(|| dim(whose));
    [bold(&guideline.id)].into_iter().chain(status).chain(whose).collect::<Vec<_>>().join("  ")
}

fn entry(guideline: &Guideline) -> String {
    format!("{}\n  {}", heading(guideline), summary(&guideline.trigger, &guideline.content))
}

pub fn recalled(recalled: &[Recalled]) -> String {
    let entry = |it: &Recalled| {
        let score = dim(format!("{:.2}", it.score));
        format!("{}  {score}\n  {}", bold(&it.id), summary(&it.trigger, &it.content))
    };
    match recalled {
        [] => "No guideline applies.".to_owned(),
        _ => join_lines(recalled.iter().map(entry)),
    }
}

/// `listed` are the statuses that were asked for; empty means all.
pub fn catalogue(catalogue: &Catalogue, listed: &[Standing]) -> String {
    let mut lines: Vec<_> = catalogue.guidelines.iter().map(entry).collect();
    if catalogue.counts.is_empty() {
        let how = "Clew learns them as you chat; `clew guidelines add` adds one.";
        lines.push(format!("No guidelines yet. {how}"));
    } else if lines.is_empty() {
        let statuses: Vec<_> = listed.iter().map(|status| status.as_str()).collect();
        lines.push(format!("No guideline is {}.", statuses.join(" or ")));
    }
    let is_listed =
        |status: &str| listed.is_empty() || listed.iter().any(|listed| listed.as_str() == status);
    let others = catalogue.counts.iter().filter(|(status, _)| !is_listed(status));
    let others: Vec<_> = others.map(|(status, number)| format!("{number} {status}")).collect();
    if !others.is_empty() {
        let others = others.join(", ");
        lines.push(dim(format!("Not shown: {others}. Pass --all, or --status STATUS.")));
    }
    lines.extend(catalogue.problems.iter().map(|it| highlight(format!("Skipped: {it}."))));
    lines.join("\n")
}

pub fn details(details: &Details, zone: &TimeZone) -> String {
    let guideline = &details.guideline;
    let day = |at: Timestamp| zone.to_datetime(at).date().to_string();
    let mut lines = vec![heading(guideline), guideline.content.clone(), String::new()];
    let recalled = |at| format!("{}, last on {}", count(guideline.recalls, "time"), day(at));
    let replaced: Vec<_> = details.replaces.iter().map(|it| it.id.as_str()).collect();
    for (name, value) in [
        ("When:", Some(guideline.trigger.clone())),
        ("Why:", Some(guideline.rationale.clone())),
        ("File:", details.file.as_ref().map(|file| file.display().to_string())),
        ("Recalled:", guideline.last_recalled.map(recalled)),
        ("Successor:", guideline.successor.as_ref().map(|path| path.stem().to_owned())),
        ("Replaces:", Some(replaced.join(", "))),
    ] {
        lines.extend(value.filter(|it| !it.is_empty()).map(|it| format!("{} {it}", dim(name))));
    }
    lines.pop_if(|last| last.is_empty());
    lines.extend((!details.evidence.is_empty()).then(|| format!("\n{}", bold("Evidence"))));
    for Source { evidence, title } in &details.evidence {
        let chat = title.as_ref().map_or(String::new(), |title| format!("{}, ", one_line(title)));
        let quote = evidence.quote.as_ref().map(|quote| format!("“{quote}”"));
        let quote = quote.as_deref().unwrap_or("(the turn was deleted)");
        lines.push(format!("  {} {}: {quote}", day(evidence.at), evidence.kind.as_str()));
        lines.push(dim(format!("    {chat}{}, turn {}", evidence.session_id, evidence.turn)));
    }
    lines.push(format!("\n{}", bold("History")));
    for step in &details.history {
        let detail = step.detail.as_ref().map(|it| dim(format!(" ({})", summary("", it))));
        lines.push(format!("  {} {}{}", day(step.at), step.event, detail.unwrap_or_default()));
    }
    lines.join("\n")
}

pub fn changed(guideline: &Guideline, change: &Change, outcome: Option<Outcome>) -> String {
    let verb = match change {
        Change::Added if outcome == Some(Outcome::Merged) => "Known already:",
        Change::Added => "Added",
        Change::Edited => "Changed",
        Change::Approved => "Approved",
        Change::Forgotten => "Forgot",
        Change::Erased => "Erased",
        Change::Restored => "Restored",
    };
    format!("{verb} {}", entry(guideline))
}

pub fn job(ModelJob { estimate, guidelines, tasks, state, .. }: &ModelJob) -> String {
    match (state, tasks) {
        (JobState::Estimated, _) => cost(estimate),
        (JobState::NeedsConsent, _) => cost(estimate) + "\nAdd --yes to go ahead.",
        (JobState::Declined, _) => NOTHING_CHANGED.into(),
        (JobState::Started, None) => cost(estimate) + "\nIt runs in the background.",
        (JobState::Started, Some(tasks)) => {
            let changed = count(guidelines.len(), "guideline");
            let total = format!("{changed} new or changed. {}", status::work(tasks));
            join_lines(guidelines.iter().map(entry).chain([total]))
        }
    }
}

pub fn cost(cost: &Cost) -> String {
    match cost {
        Cost::Tidying { calls: 0 } => "No guideline resembles another.".into(),
        Cost::Tidying { calls } => format!(
            "Comparing the guidelines that resemble an older one takes at most {}.",
            count(calls, "small model call")
        ),
        Cost::Learning(estimate) if estimate.calls == 0 => {
            "There is nothing new to learn from.".into()
        }
        Cost::Learning(estimate) => {
            let budget = match estimate.days {
                Some(0 | 1) => String::new(),
                Some(days) => format!(" The daily budget spreads that over {days} days or more."),
                None => " The daily budget allows no call.".to_owned(),
            };
            format!(
                "Learning from {} takes {} and about {} tokens, plus a small call for each lesson that resembles another.{budget}",
                count(estimate.sessions, "chat"),
                count(estimate.calls, "model call"),
                estimate.tokens,
            )
        }
    }
}
