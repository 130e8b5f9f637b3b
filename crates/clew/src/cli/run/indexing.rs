//! Updates the features' indexes, behind a progress bar.

use std::time::Duration;

use anyhow::Result;
use clew_features::search::{Indexed, Stage};
use clew_features::skills::LOCAL;
use clew_history::Outside;
use clew_retrieval::Priority;
use clew_runtime::Feature;

use super::Invocation;

/// How long a command waits for the vectors of new skills. `clew index` has no such limit.
pub const EMBEDDING_TIMEOUT: Duration = Duration::from_secs(45);
const EMBEDDING_TIMEOUT_IN_CHAT: Duration = Duration::from_secs(5);

/// Reads all that has changed in other agents' folders. A search reads only for a moment.
pub fn sources(invocation: &Invocation) -> Result<()> {
    Outside::of(invocation.profile()).refresh(&mut chat_counter(invocation))
}

/// Shows how often it was called, until it is dropped.
pub fn chat_counter(invocation: &Invocation) -> impl FnMut() + use<> {
    let bar = invocation.progress("Reading chats");
    move || {
        bar.inc(1);
        bar.set_message(bar.position().to_string());
    }
}

pub fn chats(invocation: &Invocation, words_only: bool) -> Result<Indexed> {
    sources(invocation)?;
    let bar = invocation.progress("Indexing");
    invocation.features().search.index(words_only, |stage| {
        let (done, total, unit) = match stage {
            Stage::Words { done, total } => (done, total, "chats by words"),
            Stage::Vectors { done, total } => (done, total, "turns by meaning; safe to interrupt"),
        };
        bar.set_length(total as u64);
        bar.set_position(done as u64);
        bar.set_message(format!("{done} of {total} {unit}"));
    })
}

pub fn skills(invocation: &Invocation, timeout: Duration) -> Result<()> {
    let (skills, _progress) =
        (&invocation.features().skills, invocation.progress("Reading skills"));
    if skills.enabled() && skills.prepare(LOCAL, timeout)? {
        skills.learn_from_history(Priority::Foreground, timeout)?;
    }
    Ok(())
}

pub fn guidelines(invocation: &Invocation) -> Result<()> {
    let guidelines = &invocation.features().guidelines;
    let _progress = invocation.progress("Indexing guidelines");
    if guidelines.enabled() { guidelines.index() } else { Ok(()) }
}

/// The vectors of chats are left to the background.
pub fn all_by_words(invocation: &Invocation) -> Result<()> {
    if invocation.features().search.enabled() {
        chats(invocation, true)?;
    }
    skills(invocation, EMBEDDING_TIMEOUT)?;
    guidelines(invocation)
}

pub fn before_routing(invocation: &Invocation, platform: &str) -> Result<()> {
    let _progress = invocation.progress("Reading skills");
    let timeout =
        if invocation.in_terminal() { EMBEDDING_TIMEOUT } else { EMBEDDING_TIMEOUT_IN_CHAT };
    if !invocation.features().skills.prepare(platform, timeout)? {
        tracing::warn!(
            "some skills are matched by words alone until `clew index` has embedded them"
        );
    }
    Ok(())
}

/// Inside Hermes the engine keeps the guidelines' index up to date by itself.
pub fn before_recall(invocation: &Invocation) -> Result<()> {
    if invocation.in_terminal() { guidelines(invocation) } else { Ok(()) }
}
