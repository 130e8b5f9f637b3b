//! Strings by which Hermes marks text that no user typed, and messages read without them.

mod notes;
mod parts;
mod skills;
pub(crate) mod summary;
#[cfg(test)]
mod tests;
pub(crate) mod tools;

use std::borrow::Cow;

use clew_conversation::{Frame, Injection, Kind};
use clew_text::{cut, secrets};
pub(crate) use parts::text_and_media;
use serde_json::Value;

/// A longer message keeps its start and its end, with a mark in between.
pub const MAX_MESSAGE_CHARS: usize = 500_000;

/// Whole messages that Hermes files under the user's role.
const HOST_MESSAGES: [(&str, Kind); 18] = [
    ("[ASYNC DELEGATION", Kind::Delegation),
    ("Review the conversation above and update ", Kind::Review),
    ("Review the conversation above and consider saving to memory", Kind::Review),
    ("[System: ", Kind::Notice),
    ("[SYSTEM: ", Kind::Notice),
    ("[IMPORTANT: Background process ", Kind::Notice),
    ("[IMPORTANT: MCP servers have been reloaded", Kind::Notice),
    ("[IMPORTANT: Watch", Kind::Notice),
    ("[Background process ", Kind::Notice),
    ("[Continuing toward ", Kind::Notice),
    ("[Cron delivery: ", Kind::Notice),
    ("[Session was just handed off from ", Kind::Notice),
    ("[STILL IN PROGRESS — ", Kind::Notice),
    (TASK_LIST, Kind::Notice),
    ("Continue from the compressed conversation context above.", Kind::Notice),
    ("You've reached the maximum number of tool-calling iterations", Kind::Notice),
    ("You just executed tool calls but returned an empty response", Kind::Notice),
    ("(The user sent a message with no text content)", Kind::Notice),
];

const TASK_LIST: &str = "[Your active task list was preserved across context compression]";

/// What Hermes appends to a user's message; each runs to the end of it.
const APPENDICES: [&str; 4] =
    ["<memory-context>", "--- Attached Context ---", "--- Context Warnings ---", TASK_LIST];

const STEER_OPEN: &str = "[OUT-OF-BAND USER MESSAGE";
const STEER_CLOSE: &str = "[/OUT-OF-BAND USER MESSAGE]";

/// A message in the user's role, without what Hermes and Clew added, and with secrets masked.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cleaned {
    /// `Spoken` if a user sent it.
    pub kind: Kind,
    pub text: String,
    pub attachments: Vec<String>,
    /// The text includes a file's content, which Hermes does not set apart from the caption.
    pub embeds_file: bool,
    /// The skills that the user invoked.
    pub skills: Vec<String>,
    pub injected: Vec<Injection>,
}

/// Reads the text of a user message, be it stored or still on its way to the model.
pub fn read_user_text(text: &str) -> Cleaned {
    let text = text.trim();
    if let Some((summary, rest)) = summary::split(text) {
        return match rest {
            "" => Cleaned { kind: Kind::Summary, text: tidy(summary), ..Cleaned::default() },
            rest => read_without_summary(rest),
        };
    }
    read_without_summary(text)
}

fn read_without_summary(text: &str) -> Cleaned {
    let mut cleaned = Cleaned::default();
    let unframed = take_frames(text, &mut cleaned.injected);
    let mut rest = unframed.trim();
    rest = steer(rest).unwrap_or(rest);
    rest = notes::strip(rest, &mut cleaned);
    if let Some(instruction) = skills::instruction(rest, &mut cleaned.skills) {
        rest = notes::strip(instruction, &mut cleaned);
    }
    if let Some((_, kind)) = HOST_MESSAGES.iter().find(|(start, _)| rest.starts_with(start)) {
        return Cleaned { kind: *kind, text: tidy(rest), ..cleaned };
    }
    cleaned.text = tidy(notes::strip_image_hints(before_appendices(rest), &mut cleaned));
    if cleaned.text.is_empty() && cleaned.attachments.is_empty() && cleaned.skills.is_empty() {
        cleaned.kind = Kind::Notice;
    }
    cleaned
}

impl Cleaned {
    /// Adds media parts, unless the text has named them already.
    pub(crate) fn with_media(mut self, media: Vec<String>) -> Self {
        if self.attachments.is_empty() && !media.is_empty() {
            if self.text.is_empty() {
                self.kind = Kind::Spoken;
            }
            self.attachments = media;
        }
        self
    }
}

/// Masks first, because a cut could split a secret so that it is no longer recognised.
pub(crate) fn tidy(text: &str) -> String {
    let masked = secrets::mask(text.trim());
    if masked.len() <= MAX_MESSAGE_CHARS {
        return masked.into_owned();
    }
    cut::head_and_tail(&masked, MAX_MESSAGE_CHARS).to_string()
}

/// Moves Clew's frames, and a note that Session Relay put ahead of the text, into `found`.
pub(crate) fn take_frames<'a>(text: &'a str, found: &mut Vec<Injection>) -> Cow<'a, str> {
    if text.starts_with('⚡')
        && let Some((note, rest)) = text.rsplit_once("\n---\n")
        && let Some((_heading, note)) = note.split_once('\n')
    {
        found.push(Injection { frame: Frame::Handoff, body: tidy(note) });
        return rest.into();
    }
    if !text.contains(Frame::PREFIX) {
        return text.into();
    }
    let (rest, frames) = Injection::split(text);
    found.extend(frames.into_iter().map(|found| Injection { body: tidy(&found.body), ..found }));
    rest.into()
}

fn before_appendices(text: &str) -> &str {
    let own_paragraph = |at: &usize| *at == 0 || text[..*at].ends_with("\n\n");
    let mentions = APPENDICES.iter().flat_map(|appendix| text.match_indices(appendix));
    let starts = mentions.map(|(at, _)| at).filter(own_paragraph);
    &text[..starts.min().unwrap_or(text.len())]
}

/// The words of a message that the user sent while the agent was working.
fn steer(text: &str) -> Option<&str> {
    let (_, words) = text.strip_prefix(STEER_OPEN)?.strip_suffix(STEER_CLOSE)?.split_once("]\n")?;
    Some(words.trim())
}

/// Hermes 0.19 appends such a message to a tool's result. It is believed only after a complete
/// JSON result, where the tool's own output cannot reach.
pub(crate) fn split_steer(result: &str) -> (&str, Option<&str>) {
    let at = result.ends_with(STEER_CLOSE).then(|| result.rfind(STEER_OPEN)).flatten();
    match at.map(|at| result.split_at(at)) {
        Some((output, marked)) if serde_json::from_str::<Value>(output).is_ok() => {
            (output, steer(marked))
        }
        _ => (result, None),
    }
}
