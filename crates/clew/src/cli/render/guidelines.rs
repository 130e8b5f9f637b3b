//! Guidelines, and the cost and result of learning them.

use clew_features::guidelines::{
    Annotation, Details, Enforcement, Guideline, Kind, Outcome, Recalled, Source, Standing, Use,
};
use clew_text::cut::{clip, one_line};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::style::{bold, count, dim, highlight};
use super::{NOTHING_CHANGED, join_lines, status};
use crate::cli::run::guidelines::{Annotated, Change, Cost, JobState, Listing, ModelJob};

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

fn entry(Annotated { base, annotation, .. }: &Annotated) -> String {
    let mut lines = vec![heading(base), summary(&base.trigger, &base.content)];
    if let Some(annotation) = annotation {
        let notes = [applies(annotation), track_record(base, annotation)];
        lines.push(dim(notes.join(" ").trim_end()));
    }
    lines.join("\n  ")
}

/// "Action before committing, in /work/heron, until 2027-03-31."
fn applies(it: &Annotation) -> String {
    let patterns = [("commands", &it.on_command), ("files", &it.on_file)].into_iter();
    let patterns = patterns.filter_map(|(what, pattern)| {
        Some(format!("{what} like {}", clip(pattern.as_ref()?, LISTED_CHARS)))
    });
    let calls: Vec<_> = patterns.chain(it.actions.iter().map(|name| name.to_string())).collect();
    let kind = match (it.kind, it.enforce, calls.join(" or ")) {
        (Kind::Habit, ..) => "Habit".to_owned(),
        (Kind::Action, _, calls) if calls.is_empty() => "Action".to_owned(),
        (Kind::Action, Enforcement::Block, calls) => format!("Blocks {calls}"),
        (Kind::Action, Enforcement::Ask, calls) => format!("Asks you before {calls}"),
        (Kind::Action, _, calls) => format!("Action, before {calls}"),
        _ => "Task".to_owned(),
    };
    let end = it
        .expires
        .map(|day| format!("{} {day}", if it.expired { "expired after" } else { "until" }));
    let parts = [Some(kind), it.project.as_ref().map(|project| format!("in {project}")), end];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ") + "."
}

/// Empty until there is something to tell.
fn track_record(guideline: &Guideline, Annotation { record, .. }: &Annotation) -> String {
    let counts = [
        ("given", guideline.recalls),
        ("followed", record.followed),
        ("ignored", record.ignored),
        ("beside the point", record.unrelated),
        ("said again", record.repeated),
    ];
    let told = counts
        .iter()
        .filter(|(_, times)| *times > 0)
        .map(|(what, times)| format!("{what} {times}×"));
    let quiet = record.quiet.then(|| "quiet until you restore it".to_owned());
    match told.chain(quiet).collect::<Vec<_>>().join(", ") {
        told if told.is_empty() => told,
        told => format!("So far: {told}."),
    }
}

fn use_line(it: &Use) -> String {
    let how = if it.held { "held a call" } else { "given" };
    let unrelated = (it.relevant == Some(false)).then_some("beside the point");
    let outcome = it.conduct.map(|conduct| conduct.as_str()).or(unrelated);
    format!(
        "{how}{} {}",
        outcome.map(|it| format!(", {it}")).unwrap_or_default(),
        dim(&it.session_id)
    )
}

pub fn recalled(recalled: &[Recalled]) -> String {
    let entry = |it: &Recalled| {
        let score = dim(if it.score > 0.0 { format!("{:.2}", it.score) } else { "habit".into() });
        format!("{}  {score}\n  {}", bold(&it.id), summary(&it.trigger, &it.content))
    };
    match recalled {
        [] => "No guideline applies.".to_owned(),
        _ => join_lines(recalled.iter().map(entry)),
    }
}

/// `listed` are the statuses that were asked for; empty means all.
pub fn listing(listing: &Listing, listed: &[Standing]) -> String {
    let mut lines: Vec<_> = listing.guidelines.iter().map(entry).collect();
    if listing.counts.is_empty() {
        let how = "Clew learns them as you chat; `clew guidelines add` adds one.";
        lines.push(format!("No guidelines yet. {how}"));
    } else if lines.is_empty() {
        let statuses: Vec<_> = listed.iter().map(|status| status.as_str()).collect();
        lines.push(format!("No guideline is {}.", statuses.join(" or ")));
    }
    let is_listed =
        |status: &str| listed.is_empty() || listed.iter().any(|listed| listed.as_str() == status);
    let others = listing.counts.iter().filter(|(status, _)| !is_listed(status));
    let others: Vec<_> = others.map(|(status, number)| format!("{number} {status}")).collect();
    if !others.is_empty() {
        let others = others.join(", ");
        lines.push(dim(format!("Not shown: {others}. Pass --all, or --status STATUS.")));
    }
    lines.extend(listing.problems.iter().map(|it| highlight(format!("Needs mending: {it}."))));
    lines.join("\n")
}

pub fn details(shown: &Annotated<Details>, zone: &TimeZone) -> String {
    let (details, annotation) = (&shown.base, shown.annotation.as_ref());
    let guideline = &details.guideline;
    let day = |at: Timestamp| zone.to_datetime(at).date().to_string();
    let mut lines = vec![heading(guideline), guideline.content.clone(), String::new()];
    let recalled = |at| format!("{}, last on {}", count(guideline.recalls, "time"), day(at));
    let replaced: Vec<_> = details.replaces.iter().map(|it| it.id.as_str()).collect();
    for (name, value) in [
        ("When:", Some(guideline.trigger.clone())),
        ("Why:", Some(guideline.rationale.clone())),
        ("Applies:", annotation.map(applies)),
        ("Overrides:", annotation.map(|it| it.overrides.join(", "))),
        ("Problem:", annotation.map(|it| it.problems.join("; "))),
        ("File:", details.file.as_ref().map(|file| file.display().to_string())),
        ("Recalled:", guideline.last_recalled.map(recalled)),
        ("Successor:", guideline.successor.as_ref().map(|path| path.stem().to_owned())),
        ("Replaces:", Some(replaced.join(", "))),
    ] {
        lines.extend(value.filter(|it| !it.is_empty()).map(|it| format!("{} {it}", dim(name))));
    }
    lines.extend(annotation.map(|it| track_record(guideline, it)));
    lines.pop_if(|last| last.is_empty());
    lines.extend((!details.evidence.is_empty()).then(|| format!("\n{}", bold("Evidence"))));
    for Source { evidence, title } in &details.evidence {
        let chat = title.as_ref().map_or(String::new(), |title| format!("{}, ", one_line(title)));
        let quote = evidence.quote.as_ref().map(|quote| format!("“{quote}”"));
        let quote = quote.as_deref().unwrap_or("(the turn was deleted)");
        lines.push(format!("  {} {}: {quote}", day(evidence.at), evidence.kind.as_str()));
        lines.push(dim(format!("    {chat}{}, turn {}", evidence.session_id, evidence.turn)));
    }
    let uses = shown.uses.as_deref().unwrap_or_default();
    lines.extend((!uses.is_empty()).then(|| format!("\n{}", bold("Given"))));
    lines.extend(uses.iter().map(|it| format!("  {} {}", day(it.at), use_line(it))));
    lines.push(format!("\n{}", bold("History")));
    for step in &details.history {
        let detail = step.detail.as_ref().map(|it| dim(format!(" ({})", summary("", it))));
        lines.push(format!("  {} {}{}", day(step.at), step.event, detail.unwrap_or_default()));
    }
    lines.join("\n")
}

pub fn changed(guidelines: &[Annotated], change: &Change, outcome: Option<Outcome>) -> String {
    let verb = match change {
        Change::Added if outcome == Some(Outcome::Merged) => "Known already:",
        Change::Added => "Added",
        Change::Edited => "Changed",
        Change::Approved => "Approved",
        Change::Forgotten => "Forgot",
        Change::Erased => "Erased",
        Change::Restored => "Restored",
    };
    let problems = guidelines.iter().flat_map(|it| &it.annotation).flat_map(|it| &it.problems);
    let problems = problems.map(|problem| highlight(format!("Note: {problem}.")));
    join_lines(guidelines.iter().map(|it| format!("{verb} {}", entry(it))).chain(problems))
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
                "Learning from {} takes {} and about {} tokens, plus a small call for each guideline that resembles another.{budget}",
                count(estimate.sessions, "chat"),
                count(estimate.calls, "model call"),
                estimate.tokens,
            )
        }
    }
}
