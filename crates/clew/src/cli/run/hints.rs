//! `clew hints`.

use anyhow::Result;
use serde::Serialize;

use super::{ChatLabel, Invocation, Response};
use crate::cli::grammar::HintsArgs;
use crate::engine::Hint;

#[derive(Serialize)]
pub struct ChatHints {
    #[serde(flatten)]
    pub chat: ChatLabel,
    pub hints: Vec<Hint>,
}

pub fn run(invocation: &Invocation, args: &HintsArgs) -> Result<Response> {
    let (record, chat) =
        (invocation.engine.hints(), invocation.conversation(args.session.as_deref())?);
    if let Some(id) = args.wrong {
        record.mark(&chat, id, !args.undo)?;
    }
    Ok(Response::Hints(ChatHints { chat: ChatLabel::of(&chat.session), hints: record.of(&chat)? }))
}
