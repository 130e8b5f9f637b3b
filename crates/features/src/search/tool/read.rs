//! The modes that need no index: read a chat, scroll in it, and browse recent ones.

use std::sync::Arc;

use anyhow::{Context, Result};
use clew_conversation::{Conversation, Message};
use clew_text::cut;
use serde_json::{Value, json};

use super::budget::fit;
use super::shape::{self, JsonFormatter};
use crate::search::{TurnRange, turns};

/// Below this, a message says too little to be worth its keys.
const LEAST_TEXT: usize = 100;
const PREVIEW_CHARS: usize = 160;
/// As in Hermes, a long chat is read as its first 20 and last 10 messages.
const READ_MESSAGES: usize = 30;
/// How much more room the message scrolled to gets than each of its neighbours.
const ANCHOR_SHARE: usize = 3;

pub fn read(
    conversation: &Conversation,
    turns: Option<TurnRange>,
    formatter: &JsonFormatter,
    budget: usize,
) -> Result<Value> {
    let (session, mut messages) = (&conversation.session, shape::readable(conversation));
    if let Some(turns) = turns {
        let (first, last) = turns.within(conversation.turns.len())?.into_inner();
        let span = |number: usize| conversation.turns[number - 1].messages.clone();
        let span = span(first).start..span(last).end;
        let inside = turns::readable(conversation).filter(|(at, _)| span.contains(at));
        messages = inside.map(|(_, message)| message).collect();
    }
    let total = messages.len();
    fit(budget, (0..=total.min(READ_MESSAGES)).rev(), LEAST_TEXT..=budget, |count, chars| {
        let tail = (count + 1) / 3;
        let shown = messages[..count - tail].iter().chain(&messages[total - tail..]);
        let mut result = json!({
            "success": true,
            "mode": "read",
            "session_id": session.id,
            "link": formatter.link(session),
            "session_meta": formatter.meta(session),
            "message_count": total,
            "truncated": count < total,
            "messages": shown.map(|message| shape::message(message, chars)).collect::<Value>(),
        });
        if count < total {
            let head = count - tail;
            result["message"] = format!(
                "These are the first {head} and last {tail} of {total} messages. \
                 For the rest, add a query or around_message_id."
            )
            .into();
        }
        result
    })
}

pub struct Scroll<'a> {
    pub conversation: &'a Conversation,
    pub anchor: i64,
    pub window: usize,
    /// Shows the anchor alone, from this character on.
    pub offset: Option<usize>,
    pub warning: Option<String>,
}

impl Scroll<'_> {
    pub fn result(mut self, formatter: &JsonFormatter, budget: usize) -> Result<Value> {
        let (session, messages) = (&self.conversation.session, shape::readable(self.conversation));
        let distances = messages.iter().map(|message| message.id.abs_diff(self.anchor)).enumerate();
        let (at, distance) =
            distances.min_by_key(|(_, distance)| *distance).context("that chat is empty")?;
        if distance > 0 {
            self.warning =
                Some(format!("Message {} is not kept; this is the nearest.", self.anchor));
        }
        let widest = if self.offset.is_some() { 0 } else { self.window };
        fit(budget, (0..=widest).rev(), LEAST_TEXT..=budget, |window, chars| {
            let (before, after) = (at.min(window), (messages.len() - 1 - at).min(window));
            let shown = (at - before..=at + after).map(|index| match index == at {
                true => self.anchor_message(messages[at], chars * ANCHOR_SHARE),
                false => shape::message(messages[index], chars),
            });
            let mut result = json!({
                "success": true,
                "mode": "scroll",
                "session_id": session.id,
                "around_message_id": messages[at].id,
                "session_meta": formatter.meta(session),
                "window": window,
                "messages": shown.collect::<Value>(),
                "messages_before": before,
                "messages_after": after,
            });
            if let Some(warning) = &self.warning {
                result["warning"] = warning.as_str().into();
            }
            result
        })
    }

    fn anchor_message(&self, message: &Message, chars: usize) -> Value {
        let mut whole = shape::content(message).into_owned();
        // With an offset the calls are read as text, so that long arguments can be paged too.
        if self.offset.is_some() && !message.calls.is_empty() {
            whole = format!("{whole}\n{}", turns::calls_text(&message.calls));
        }
        let offset = self.offset.unwrap_or(0);
        let shown: String = whole.chars().skip(offset).take(chars).collect();
        let call_chars = if self.offset.is_some() { 0 } else { chars };
        let mut shaped = shape::anchored(shape::with_content(message, &shown, &whole, call_chars));
        if whole.chars().nth(offset + chars).is_some() {
            shaped["next_offset"] = (offset + chars).into();
        }
        shaped
    }
}

pub fn browse(
    recent: &[Arc<Conversation>],
    offset: usize,
    has_more: bool,
    formatter: &JsonFormatter,
    budget: usize,
) -> Result<Value> {
    fit(budget, (0..=recent.len()).rev(), PREVIEW_CHARS / 4..=PREVIEW_CHARS, |count, chars| {
        let results = recent[..count].iter().map(|conversation| {
            let session = &conversation.session;
            let opening = conversation.turns.first().map_or("", |turn| &turn.request);
            json!({
                "session_id": session.id,
                "link": formatter.link(session),
                "title": shape::title(session),
                "source": shape::label(&session.source),
                "when": formatter.when(session.last_active),
                "started_at": session.started_at.as_second(),
                "last_active": session.last_active.as_second(),
                "message_count": shape::readable(conversation).len(),
                "preview": cut::one_line(&cut::clip(opening, chars)),
            })
        });
        let mut result = json!({
            "success": true,
            "mode": "browse",
            "results": results.collect::<Value>(),
            "count": count,
            "message": "The most recent chats. Pass a query to search, or a session_id to read one.",
        });
        if has_more || count < recent.len() {
            result["next_offset"] = (offset + count).into();
        }
        result
    })
}
