//! `clew view`: chats laid out for the dashboard, so that its script only draws them.

mod chats;
mod markup;
mod reader;

use anyhow::Result;
use clew_conversation::topics::has_subject;
use clew_conversation::{Conversation, Turn};
use clew_features::search::Quote;
use clew_text::cut;
use serde::Serialize;

use super::{Invocation, Response};
use crate::cli::grammar::view::Action;

const NAME_COLUMNS: usize = 64;

#[derive(Serialize)]
#[serde(untagged)]
pub enum View {
    Chats(chats::Page),
    Filters(chats::Filters),
    Chat(reader::Page),
    Call(reader::Call),
}

pub fn run(invocation: &Invocation, action: Action) -> Result<Response> {
    Ok(Response::View(match action {
        Action::Chats(args) => View::Chats(chats::page(invocation, &args)?),
        Action::Filters => View::Filters(chats::filters(invocation)?),
        Action::Chat { session, turn, find } => {
            View::Chat(reader::page(invocation, &session, turn, &find)?)
        }
        Action::Call { session, turn, step, find } => {
            View::Call(reader::call(invocation, &session, turn, step, &find)?)
        }
    }))
}

fn text_of(quote: &Quote) -> String {
    quote.spans.iter().map(|span| &*span.text).collect()
}

/// Its title, or else its first words that have a subject.
fn name_of(chat: &Conversation) -> String {
    let first_words = || {
        let typed = chat.turns.iter().map(Turn::typed).find(|typed| has_subject(typed));
        let mut texts = chat.all_turns().flat_map(|turn| [&*turn.request, &*turn.reply]);
        let text = typed.as_deref().or_else(|| texts.find(|text| !text.trim().is_empty()))?;
        let line = cut::one_line(&cut::clip(text, 4 * NAME_COLUMNS));
        Some(cut::fit(&line, NAME_COLUMNS).into_owned())
    };
    let title = chat.session.masked_title().filter(|title| !title.trim().is_empty());
    title.or_else(first_words).unwrap_or_else(|| chat.session.id.clone())
}
