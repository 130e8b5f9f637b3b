//! Other agents' chats.

use clew_conversation::Agent;
use clew_history::{FoundSource, SourceStatus};

use super::join_lines;
use super::style::{bold, count, dim, highlight};

const PROBLEMS_SHOWN: usize = 10;

pub fn added(source: &SourceStatus, by_meaning: bool) -> String {
    let mut lines = described(source);
    if source.kind.is_exported() {
        lines.push("Clew keeps a masked copy, so you may delete the download.".into());
    } else if source.kind == Agent::ClaudeCode && !source.keep {
        lines.push(
            "Claude Code deletes its chats after 30 days by default, and they then leave Clew too. \
             Add it again with --keep to keep them."
                .into(),
        );
    }
    lines.push(dim(match by_meaning {
        true => "`clew search` finds them by words now, and by meaning after `clew index`.",
        false => "`clew search` finds them by words. `clew setup` adds search by meaning.",
    }));
    join_lines(lines)
}

pub fn list(sources: &[SourceStatus], found: &[FoundSource]) -> String {
    let mut lines: Vec<_> = sources.iter().flat_map(described).collect();
    if sources.is_empty() {
        lines.push("No other agent's chats are added. See `clew sources add --help`.".into());
    }
    join_lines(lines.into_iter().chain(found.iter().map(not_added)))
}

pub fn removed(sources: &[SourceStatus]) -> String {
    join_lines(sources.iter().map(|SourceStatus { kind, sessions, path, .. }| {
        let chats = count(sessions, "chat");
        format!("Erased Clew's copy of {chats} of {kind}. {} is untouched.", path.display())
    }))
}

pub fn not_added(FoundSource { kind, path, .. }: &FoundSource) -> String {
    let (name, path) = (kind.name(), path.display());
    format!("{kind} has chats in {path}. `clew sources add {name}` lets Clew search them.")
}

fn described(source: &SourceStatus) -> Vec<String> {
    let mode = match (source.kind.is_exported(), source.keep) {
        (true, _) => "copied",
        (false, true) => "followed and kept",
        (false, false) => "followed",
    };
    let (name, chats) = (bold(source.kind.name()), count(source.sessions, "chat"));
    let mut lines = vec![format!("{name}: {chats}, {mode}  {}", dim(source.path.display()))];
    if source.missing {
        lines.push(highlight("  The folder is missing or empty. Its chats stay meanwhile."));
    }
    for (records, kind) in
        [(source.unknown_records, "unknown"), (source.damaged_records, "damaged")]
    {
        let skipped = || format!("  Skipped {}.", count(records, &format!("{kind} record")));
        lines.extend((records > 0).then(skipped));
    }
    let problems = source.problems.iter().take(PROBLEMS_SHOWN);
    lines.extend(problems.map(|it| highlight(format!("  {}: {}", it.path.display(), it.problem))));
    let rest = source.problems.len().saturating_sub(PROBLEMS_SHOWN);
    lines.extend((rest > 0).then(|| dim(format!("  and {rest} more, which --json lists"))));
    lines
}
