//! `clew sources`, and `setup`'s offer of the sources that it finds.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clew_conversation::Agent;
use clew_hermes_files::skills::expand_path;
use clew_history::{FoundSource, Outside, SourceStatus};
use clew_runtime::Feature;

use super::{Console, Invocation, Response, indexing};
use crate::cli::grammar::UsageError;
use crate::cli::grammar::sources::Action;

pub fn run(invocation: &Invocation, action: Option<Action>) -> Result<Response> {
    let outside = Outside::of(invocation.profile());
    match action.unwrap_or(Action::List) {
        Action::Add { kind, path, keep } => {
            ensure!(
                path.is_some() || !kind.is_exported(),
                UsageError(format!(
                    "Name the zip that {kind} exported, or its conversations.json: \
                     `clew sources add {} PATH`.",
                    kind.name()
                ))
            );
            let source = add(invocation, kind, expanded(invocation, path).as_deref(), keep)?;
            let mut by_meaning = true;
            if invocation.features().search.enabled() {
                let indexed = indexing::chats(invocation, true);
                by_meaning = indexed.context("The source is added, but not indexed")?.by_meaning;
            }
            invocation.profile().catch_up_notify().notify();
            Ok(Response::SourceAdded { sources: [source], by_meaning })
        }
        Action::List => {
            indexing::sources(invocation)?;
            Ok(Response::Sources { sources: outside.list()?, found: outside.found()? })
        }
        Action::Remove { kind, path, yes } => {
            let has_copies = outside.list()?.iter().any(|it| it.kind == kind && it.keep);
            let question = format!("Clew may hold the only copy of some {kind} chats. Erase them?");
            if let Some(console) = invocation.console.filter(|it| it.is_interactive())
                && (has_copies && !yes)
                && !console.confirm(&question)?
            {
                return Ok(Response::Declined { profiles: [] });
            }
            let _progress = invocation.progress("Erasing");
            let removed = outside.remove(kind, expanded(invocation, path).as_deref())?;
            let erased = invocation.engine.forget_deleted();
            erased.context("The source is removed, but not yet erased. `clew work` tries again")?;
            Ok(Response::SourcesRemoved { removed })
        }
    }
}

/// Asks about each folder that is found, and returns those that were not added. These are the
/// user's other chats, so only a person's answer adds one.
pub fn offer(
    invocation: &Invocation,
    console: &dyn Console,
    may_ask: bool,
) -> Result<Vec<FoundSource>> {
    let mut left = Vec::new();
    for found in Outside::of(invocation.profile()).found()? {
        let (kind, path) = (found.kind, &found.path);
        let question = format!("Also search {kind}'s chats in {}?", path.display());
        if may_ask && console.is_interactive() && console.confirm(&question)? {
            add(invocation, kind, Some(path), false)?;
        } else {
            left.push(found);
        }
    }
    Ok(left)
}

fn add(
    invocation: &Invocation,
    kind: Agent,
    path: Option<&Path>,
    keep: bool,
) -> Result<SourceStatus> {
    let mut count_chat = indexing::chat_counter(invocation);
    Outside::of(invocation.profile()).add(kind, path, keep, &mut count_chat)
}

/// In a chat no shell has expanded `~`.
fn expanded(invocation: &Invocation, path: Option<PathBuf>) -> Option<PathBuf> {
    let profile = invocation.profile();
    match path.as_deref()?.to_str().filter(|_| !invocation.in_terminal()) {
        Some(typed) => Some(expand_path(typed, profile.home(), &profile.sources().environment)),
        None => path,
    }
}
