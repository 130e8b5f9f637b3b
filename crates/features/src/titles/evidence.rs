//! Chooses what the model sees of a chat: its opening, samples of its history and its last turns.

use clew_conversation::topics::{Outline, Topic};
use clew_conversation::{Conversation, Kind, Turn};
use clew_text::cut::{clip, head_and_tail, one_line};
use serde::Serialize;

use super::TitleSettings;
use super::schedule::has_content;

const MOST_ATTACHMENTS: usize = 5;
const MOST_TASKS: usize = 8;
const NAME_CHARS: usize = 80;

/// No turn is in two regions.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Evidence {
    /// All user turns, shown or not.
    total: usize,
    opening: Vec<Excerpt>,
    history: Vec<Excerpt>,
    recent: Vec<Excerpt>,
    /// The latest ones.
    tasks: Vec<Topic>,
    summary: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
struct Excerpt {
    number: usize,
    text: String,
    #[serde(skip)]
    typed: String,
    attachments: Vec<String>,
    skills: Vec<String>,
    reply: Option<String>,
}

impl Evidence {
    /// Of the first `length` turns.
    pub fn gather(chat: &Conversation, length: usize, settings: &TitleSettings) -> Self {
        let summary_chars = settings.summary_preview_chars;
        let mut turns: Vec<_> = chat.turns[..length].iter().filter(|it| has_content(it)).collect();
        turns.dedup_by_key(|turn| (&turn.request, &turn.attachments));
        let (earlier, recent) = turns.split_at(turns.len().saturating_sub(settings.recent_turns));
        let (opening, between) = earlier.split_at(earlier.len().min(settings.opening_turns));
        let slots = match settings.user_message_threshold {
            _ if !settings.include_all_user_messages => 0,
            0 => between.len(),
            threshold => threshold.saturating_sub(opening.len() + recent.len()),
        };
        let excerpts = |turns: &[&Turn], chars, with_reply| {
            turns.iter().map(|turn| Excerpt::of(turn, chars, with_reply)).collect()
        };
        let summary = summary(chat, length, slots < between.len()).filter(|_| summary_chars > 0);
        let mut tasks = Outline::default().topics(&chat.turns[..length]).to_vec();
        Self {
            total: length,
            tasks: tasks.split_off(tasks.len().saturating_sub(MOST_TASKS)),
            opening: excerpts(opening, settings.preview_chars, false),
            history: excerpts(&evenly(between, slots), settings.user_message_preview_chars, false),
            recent: excerpts(recent, settings.preview_chars, !settings.ignore_model_messages),
            summary: summary.map(|text| preview(text, summary_chars)),
        }
    }

    /// Half of the history and of the summary, for a model with a small window.
    /// `None` once there is neither.
    pub fn thinned(&self) -> Option<Self> {
        let summary = self.summary.as_ref().map(|text| preview(text, text.chars().count() / 2));
        (!self.history.is_empty() || summary.is_some()).then(|| Self {
            history: evenly(&self.history, self.history.len() / 2),
            summary: summary.filter(|text| text.chars().count() > NAME_CHARS),
            ..self.clone()
        })
    }

    /// What the user wrote or sent.
    pub fn user_text(&self) -> String {
        let parts = self.excerpts().flat_map(|it| [&it.text].into_iter().chain(&it.attachments));
        parts.map(String::as_str).collect::<Vec<_>>().join("\n")
    }

    /// Only this tells the user's language: a pasted log is English in any chat.
    pub fn typed_text(&self) -> String {
        self.excerpts().map(|it| &*it.typed).collect::<Vec<_>>().join("\n")
    }

    /// What the assistant wrote.
    pub fn other_text(&self) -> String {
        let parts = self.excerpts().filter_map(|it| it.reply.as_deref());
        parts.chain(self.summary.as_deref()).collect::<Vec<_>>().join("\n")
    }

    fn excerpts(&self) -> impl Iterator<Item = &Excerpt> {
        self.opening.iter().chain(&self.history).chain(&self.recent)
    }
}

impl Excerpt {
    fn of(turn: &Turn, chars: usize, with_reply: bool) -> Self {
        let names = |names: &[String]| {
            let shown = names.iter().take(MOST_ATTACHMENTS);
            shown.map(|name| clip(&one_line(name), NAME_CHARS).into_owned()).collect()
        };
        Self {
            number: turn.number,
            text: preview(&turn.request, chars),
            typed: preview(&turn.typed(), chars),
            attachments: names(&turn.attachments),
            skills: names(&turn.skills),
            reply: (with_reply && !turn.answer.is_empty()).then(|| preview(&turn.answer, chars)),
        }
    }
}

/// On one line, so that no message can pose as another turn.
fn preview(text: &str, chars: usize) -> String {
    let line = one_line(text);
    if chars == 0 { line } else { head_and_tail(&line, chars).into_owned() }
}

/// A summary is shown only for turns that are not: deleted ones, or those that sampling skipped.
fn summary(chat: &Conversation, length: usize, skips_turns: bool) -> Option<&str> {
    let end = chat.turns[..length].last().map_or(0, |turn| turn.messages.end);
    let latest = chat.messages[..end].iter().rfind(|message| message.kind == Kind::Summary)?;
    (skips_turns || chat.orphaned_summary().is_some()).then_some(&latest.text)
}

/// The middle item of each of `count` equal parts.
fn evenly<T: Clone>(items: &[T], count: usize) -> Vec<T> {
    let count = count.min(items.len());
    (0..count).map(|part| items[(2 * part + 1) * items.len() / (2 * count)].clone()).collect()
}
