//! `clew titles history`.

use anyhow::Result;
use clap::Args;
use clew_runtime::ledger::TitleChange;
use clew_text::dates::relative;
use serde_json::json;

use super::shown;
use crate::cli::{Invocation, Output, style};

#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// A chat's id or title; by default this chat, or at the terminal all chats
    session: Option<String>,
    /// The most changes to list, newest first
    #[arg(long, value_name = "N", default_value_t = 20)]
    limit: u32,
}

impl Arguments {
    pub fn run(self, invocation: &Invocation) -> Result<Output> {
        let (profile, chat) = (invocation.profile(), &invocation.chat);
        let of_all = self.session.is_none() && chat.session.is_empty() && chat.scope.is_owner();
        let changes = if of_all {
            profile.ledger().latest(self.limit)?
        } else {
            let changes =
                profile.ledger().changes(&invocation.session(self.session.as_deref())?)?;
            changes.into_iter().rev().take(self.limit as usize).collect()
        };
        let now = profile.now();
        let line = |TitleChange { session, old_title, title, reason, at, .. }: &TitleChange| {
            let place = if of_all { format!(", {session}") } else { String::new() };
            let why = style::dim(format!("({reason}, {}{place})", relative(*at, &now)));
            format!("{} → {} {why}", shown(old_title), style::bold(shown(title)))
        };
        let text = match changes.iter().map(line).collect::<Vec<_>>().join("\n") {
            lines if lines.is_empty() => "Clew has changed no title here yet.".into(),
            lines => lines,
        };
        let described = |TitleChange { session, old_title, title, source, reason, at, .. }| {
            json!({
                "session_id": session, "old_title": old_title, "title": title,
                "source": source, "reason": reason, "at": at,
            })
        };
        let history: Vec<_> = changes.into_iter().map(described).collect();
        Ok(Output::new(json!({"history": history}), text))
    }
}
