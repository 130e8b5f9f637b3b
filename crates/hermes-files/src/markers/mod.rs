//! Strings by which Hermes marks text that no user typed, and messages read without them.

mod parts;
pub(crate) mod summary;
mod table;
#[cfg(test)]
mod tests;
pub(crate) mod tools;
mod voices;

use std::borrow::Cow;
pub use tools::has_run;

use clew_conversation::{Frame, Injection, Kind, Message};
use clew_text::{cut, secrets};
pub(crate) use parts::text_and_media;
use serde_json::Value;
pub use tools::{ToolResult, read_calls, read_result};
pub(crate) use voices::read as read_voices;

/// A longer message keeps its start and its end, with a mark in between.
pub const MAX_MESSAGE_CHARS: usize = 500_000;

const STEER_OPEN: &str = "[OUT-OF-BAND USER MESSAGE";
const STEER_CLOSE: &str = "[/OUT-OF-BAND USER MESSAGE]";

/// A message in the user's role, without what Hermes, Clew and third parties added, and with
/// secrets masked.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cleaned {
    /// `Spoken` if a user sent it.
    pub kind: Kind,
    /// The user's words if they spoke, and else what the summary, report or notice says.
    pub text: String,
    pub attachments: Vec<String>,
    /// The text includes a file's content or a quotation that cannot be told from the user's words.
    pub embeds_file: bool,
    /// The skills that the user invoked.
    pub skills: Vec<String>,
    pub injected: Vec<Injection>,
}

/// Reads the text of a user message, be it stored or still on its way to the model.
pub fn read_user_text(text: &str) -> Cleaned {
    let text = text.trim();
    match summary::split(text) {
        Some((summary, "")) => {
            Cleaned { kind: Kind::Summary, text: tidy(summary), ..Cleaned::default() }
        }
        Some((_, rest)) => read_voices(rest, Vec::new()).0,
        None => read_voices(text, Vec::new()).0,
    }
}

/// Masks and cuts a message from elsewhere as a row of Hermes' own is.
pub fn masked(mut message: Message) -> Message {
    message.text = tidy(&message.text);
    message.attachments.iter_mut().for_each(|name| *name = parts::file_name(name));
    message.skills.iter_mut().for_each(|name| *name = tidy(name));
    message.calls.iter_mut().for_each(|call| tools::mask_values("", &mut call.arguments));
    message
}

/// Masks first, because a cut could split a secret so that it is no longer recognised.
pub(crate) fn tidy(text: &str) -> String {
    let masked = secrets::mask(text.trim());
    if masked.len() <= MAX_MESSAGE_CHARS {
        return masked.into_owned();
    }
    cut::head_and_tail(&masked, MAX_MESSAGE_CHARS).to_string()
}

/// Moves Clew's frames into `found`.
pub(crate) fn take_frames<'a>(text: &'a str, found: &mut Vec<Injection>) -> Cow<'a, str> {
    if !text.contains(Frame::PREFIX) {
        return text.into();
    }
    let (rest, frames) = Injection::split(text);
    found.extend(frames.into_iter().map(|found| Injection { body: tidy(&found.body), ..found }));
    rest.into()
}

/// The words of a message that the user sent while the agent was working, and what follows them.
fn steer(text: &str) -> Option<(&str, &str)> {
    let (_, marked) = text.strip_prefix(STEER_OPEN)?.split_once("]\n")?;
    let (words, after) = marked.rsplit_once(STEER_CLOSE)?;
    Some((words.trim(), after))
}

/// Hermes 0.19 appends such a message to a tool's result. It is believed only after a complete
/// JSON result, where the tool's own output cannot reach.
pub(crate) fn split_steer(result: &str) -> (&str, Option<&str>) {
    let at = result.ends_with(STEER_CLOSE).then(|| result.rfind(STEER_OPEN)).flatten();
    match at.map(|at| result.split_at(at)) {
        Some((output, marked)) if serde_json::from_str::<Value>(output).is_ok() => {
            (output, steer(marked).map(|(words, _)| words))
        }
        _ => (result, None),
    }
}
