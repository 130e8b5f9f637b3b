//! Commands from their words to their output.

mod access;
mod config;
mod embedding;
mod erasure;
mod hints;
mod layers;
mod recall;
mod replay;
mod search;
mod setup;
mod sources;
mod timeline;
mod view;
mod world;

use std::sync::Arc;

use anyhow::Result;
use clew_conversation::Session;
use clew_hermes_files::state::fixture::{Fixture, Layout};
use clew_runtime::Caller;
use clew_runtime::fixtures::Scratch;
use serde_json::{Value, json};

use super::chat::{query, reply};
use super::grammar::slash::split;
use crate::engine::Engine;

fn owner() -> Caller {
    Caller { platform: Some("cli".into()), ..Caller::default() }
}

/// Stores an empty direct chat on Telegram, and returns its user, who is not the owner.
fn add_guest(db: &Fixture, session: &str, user: &str) -> Caller {
    let (user_id, chat_type) = (Some(user.to_owned()), Some("dm".to_owned()));
    let stored = Session { user_id, chat_type, ..Session::new(session, "telegram") };
    db.add_session(&stored).unwrap();
    let Session { id, source, user_id, chat_type, .. } = stored;
    Caller { session: Some(id), platform: Some(source), user_id, chat_type, ..Caller::default() }
}
