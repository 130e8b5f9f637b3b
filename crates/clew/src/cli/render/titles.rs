//! The status of titles, their changes, and a review of models.

use clew_features::titles::{Pass, Plan, Replay, Retitled};
use clew_runtime::Status;
use clew_text::cut::one_line;

use super::status::finding;
use super::style::{bad, bold, count, dim, title_of};
use super::{View, join_lines};
use crate::cli::run::titles::{TitleHistoryEntry, TitleReview, VariantTotals};

/// A messenger shows no more in one message. The JSON has them all.
const CHAT_LINES: usize = 20;

pub fn status(status: &Status, enabled: bool, rival: Option<&str>) -> String {
    let state = match rival {
        Some(plugin) => format!("standing down while {plugin} is enabled"),
        None if enabled => status.summary.clone(),
        None => "off; `clew config titles.enabled true` turns them on".into(),
    };
    let detail = |label, key: &str| {
        let value = &status.details[key];
        format!("{label}: {}", value.as_str().map_or_else(|| value.to_string(), str::to_owned))
    };
    let mut lines = vec![
        format!("{} {state}", bold("Titles:")),
        detail("First title mode", "first_title_mode"),
        detail("Strategy", "strategy"),
        detail("Model", "route"),
        detail("Queued", "queued"),
    ];
    if !status.details["retitle_all_unfinished_since"].is_null() {
        lines.push("A `retitle-all` is unfinished; running it again goes on from there.".into());
    }
    lines.extend(status.findings.iter().map(finding));
    lines.join("\n")
}

pub fn change(Retitled { old_title, title, changed, .. }: &Retitled) -> String {
    match title {
        Some(_) if *changed => format!("{} → {}", title_of(old_title), bold(title_of(title))),
        Some(_) => format!("{} (unchanged)", title_of(title)),
        None => format!("{} (changed by someone else meanwhile)", title_of(old_title)),
    }
}

pub fn undone(retitled: &Retitled) -> String {
    change(retitled) + "\nIt now stays. `rename-now --force` lets it follow the chat again."
}

pub fn history(history: &[TitleHistoryEntry], of_all_chats: bool, view: &View) -> String {
    if history.is_empty() {
        return "Clew has changed no title here yet.".into();
    }
    join_lines(history.iter().map(|it| {
        let place = if of_all_chats { format!(", {}", it.session_id) } else { String::new() };
        let why = dim(format!("({}, {}{place})", it.reason, view.relative(it.at)));
        format!("{} → {} {why}", title_of(&it.old_title), bold(title_of(&it.title)))
    }))
}

/// A dry run has no `pass`.
pub fn retitle_all(plan: &Plan, pass: Option<&Pass>, view: &View) -> String {
    let (mut lines, summary): (Vec<_>, _) = if let Some(pass) = pass {
        let failures = pass.failed.iter().map(|it| bad(format!("{}: {}", it.session_id, it.error)));
        (failures.chain(pass.retitled.iter().map(change)).collect(), pass_summary(pass))
    } else {
        let chats =
            plan.chats.iter().map(|it| format!("{}  {}", it.session_id, title_of(&it.title)));
        (chats.collect(), format!("{} would be retitled.", count(plan.chats.len(), "chat")))
    };
    if !view.in_terminal && lines.len() > CHAT_LINES {
        let more = lines.split_off(CHAT_LINES).len();
        lines.push(format!("… and {more} more"));
    }
    lines.push(summary);
    let skipped = [
        (plan.protected, "Titled by you, or of unknown origin"),
        (plan.too_short, "Too short"),
        (plan.already_done, "Done earlier in this pass"),
        (plan.beyond_limit, "Beyond the limit"),
    ];
    let skipped = skipped.into_iter().filter(|(chats, _)| *chats > 0);
    lines.extend(skipped.map(|(chats, why)| dim(format!("{why}: {chats}"))));
    lines.join("\n")
}

fn pass_summary(pass: &Pass) -> String {
    let changed = count(pass.retitled.iter().filter(|it| it.changed).count(), "chat");
    match (&pass.stopped, pass.remaining) {
        (Some(why), left) => {
            format!("{changed} retitled, then {why}. Run it again for the other {left}.")
        }
        (None, 0) => format!("{changed} retitled."),
        (None, left) => format!("{changed} retitled; {left} more follow in the background."),
    }
}

pub fn review(review: &TitleReview) -> String {
    let (mut lines, mut replays) = (Vec::new(), review.replays.iter());
    for (chat, number) in &review.chats {
        lines.push(format!("{}  {}", bold(title_of(&chat.title)), dim(&chat.session_id)));
        lines.extend(replays.by_ref().take(*number).map(|it| replay_line(it, &review.variants)));
    }
    lines.extend(review.variants.iter().map(variant_line).chain(review.stopped.iter().map(bad)));
    lines.join("\n")
}

fn variant_name(variant: &VariantTotals) -> String {
    format!("{} {}", variant.model, variant.strategy.as_str()).trim().to_owned()
}

fn replay_line(replay: &Replay, variants: &[VariantTotals]) -> String {
    let variant = (variants.len() > 1).then(|| variant_name(&variants[replay.variant]));
    let grade = replay.grade.as_ref().map(|it| format!("{}/5 {}", it.score, one_line(&it.reason)));
    let notes: Vec<_> = [variant, grade, replay.error.clone()].into_iter().flatten().collect();
    format!("  turn {:<3} {}  {}", replay.turns, title_of(&replay.title), dim(notes.join("; ")))
}

fn variant_line(variant: &VariantTotals) -> String {
    format!(
        "{}: {}, {}, {} refused{}",
        variant_name(variant),
        count(variant.evaluations, "evaluation"),
        count(variant.renames, "rename"),
        variant.refused,
        variant.mean_score.map(|mean| format!(", mean score {mean:.1}")).unwrap_or_default(),
    )
}
