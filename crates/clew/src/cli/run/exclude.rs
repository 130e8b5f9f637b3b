//! `clew exclude`.

use anyhow::{Context, Result, ensure};
use clew_conversation::{Agent, Scope};
use clew_history::{ExcludeSettings, Exclusions, ProfileExt, or_no_history};
use serde::Serialize;

use super::{ChatLabel, Invocation, Response, indexing};
use crate::cli::grammar::ExcludeArgs;

#[derive(Serialize)]
pub struct Exclusion {
    #[serde(flatten)]
    pub chat: ChatLabel,
    pub excluded: bool,
    /// The ids of the guidelines that were learned from it, and stay.
    pub guidelines: Vec<String>,
}

pub fn run(invocation: &Invocation, args: &ExcludeArgs) -> Result<Response> {
    let profile = invocation.profile();
    ensure!(
        invocation.chat.scope != Scope::Nobody,
        "Clew cannot tell whose chat this is. The owner can run `clew exclude` in a terminal."
    );
    if args.list {
        return list(invocation);
    }
    let chat = match &*invocation.chat.session {
        // Before its first message, Hermes has not stored it.
        own if args.session.is_none() && !own.is_empty() => label(invocation, own)?,
        _ => ChatLabel::of(&invocation.session_even_if_excluded(args.session.as_deref())?),
    };
    let mut sessions = parts(invocation, &chat.session_id)?;
    if !args.undo {
        // The chats that it was relayed to hold its words in their notes.
        let relays = sessions.iter().map(|part| profile.chain().later(part));
        sessions.extend(relays.collect::<Result<Vec<_>>>()?.concat());
    }
    Exclusions::set(profile, &sessions, !args.undo)?;
    let excluded = profile.history().is_excluded(&chat.session_id)?;
    ensure!(
        !(args.undo && excluded),
        "That chat stays out, because a setting covers its folder or because it came \
         from an excluded chat. The owner sees both with `clew exclude --list`."
    );
    if let Some((agent, _)) = Agent::of_session(&chat.session_id) {
        indexing::sources(invocation)?;
        let is_back = || profile.history().revision(&chat.session_id).map(|it| it.is_some());
        ensure!(
            excluded || is_back()?,
            "That chat is no longer kept out, but Clew erased its copy and the file is gone. \
             `clew sources add {} PATH` brings it back from a file that has it.",
            agent.name()
        );
    }
    let mut guidelines = Vec::new();
    if excluded {
        let _progress = invocation.progress("Erasing");
        let erased = invocation.engine.forget_deleted();
        erased.context("The chat is excluded, but not yet erased. `clew work` tries again")?;
        guidelines = invocation.features().guidelines.learned_from(&chat.session_id)?;
    }
    profile.catch_up_notify().notify();
    Ok(Response::Exclusion(Exclusion { chat, excluded, guidelines }))
}

fn list(invocation: &Invocation) -> Result<Response> {
    let (profile, is_owner) = (invocation.profile(), invocation.chat.scope.is_owner());
    let mut chats = Vec::new();
    for id in Exclusions::of(profile)?.sessions() {
        if is_owner || *id == invocation.chat.session || invocation.visible_session(id)?.is_some() {
            chats.push(label(invocation, id)?);
        }
    }
    let settings =
        if is_owner { profile.settings::<ExcludeSettings>() } else { Default::default() };
    let (folders, projects) = (settings.folders.clone(), settings.projects.clone());
    Ok(Response::Exclusions { chats, folders, projects })
}

fn label(invocation: &Invocation, id: &str) -> Result<ChatLabel> {
    let stored = or_no_history(invocation.profile().history().with_excluded().session(id))?;
    Ok(ChatLabel { session_id: id.to_owned(), title: stored.and_then(|it| it.masked_title()) })
}

/// The session, and the earlier ones that compaction split it from.
fn parts(invocation: &Invocation, id: &str) -> Result<Vec<String>> {
    let history = invocation.profile().history().with_excluded();
    let (mut parts, mut session) = (vec![id.to_owned()], or_no_history(history.session(id))?);
    while let Some(parent) = session.and_then(|it| it.parent).filter(|it| !parts.contains(it)) {
        session = history.session(&parent)?.filter(|parent| parent.ended_by_compaction());
        parts.extend(session.is_some().then_some(parent));
    }
    Ok(parts)
}
