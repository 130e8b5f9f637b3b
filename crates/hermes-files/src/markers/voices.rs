//! Takes a message in the user's role apart, into the user's words, other people's and the host's.

use std::sync::LazyLock;

use clew_conversation::{Frame, Injection, Kind};
use clew_text::pattern;
use regex::Regex;

use super::parts::file_name;
use super::table::{self, Effect, Hole, Match, Place};
use super::{Cleaned, steer, take_frames, tidy};

/// Hermes sends this in place of an image's missing caption.
const DEFAULT_CAPTION: &str = "What do you see in this image?";

/// The time of sending, and the sender as Slack and Telegram's observed groups name them.
static STAMP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^\[[A-Z][a-z]{2} [0-9]{4}-[0-9]{2}-[0-9]{2} [0-9]{2}:[0-9]{2}:[^\]\n]*\]",
        r"|^\[[^\n]*? \| Slack user <@[A-Z0-9]+>\]",
        r"|^\[[^\n|]*\|-?[0-9]{5,}\]\n",
    ))
});
/// Hermes cuts a sender's name at 240 characters.
const MAX_TAG_BYTES: usize = 1024;

/// A message, and what third parties say beside it.
pub fn read(text: &str, media: Vec<String>) -> (Cleaned, String) {
    // With the padding, a marker that ends the message ends like any other.
    let (words, after) = steer(text).unwrap_or((text, ""));
    let padded = format!("{words}{after}\n\n");

    let mut voices = Voices::default();
    let rest = voices.take_start(&padded);
    let starts_with_own_words = !voices.cleaned.embeds_file;
    let rest = take_frames(rest, &mut voices.cleaned.injected);
    let rest = voices.take_lines(&rest);
    let whole = table::matches(rest.trim(), &[Place::Whole]).next();
    match whole.filter(|_| starts_with_own_words) {
        Some(found) => voices.take_whole(&found),
        None => voices.words.push(rest),
    }
    let (mut cleaned, mut others) = voices.finish(media);
    match cleaned.kind {
        Kind::Delegation => cleaned.text = std::mem::take(&mut others),
        Kind::Notice | Kind::Review if cleaned.injected.is_empty() => cleaned.text = tidy(text),
        _ => {}
    }
    (cleaned, others)
}

#[derive(Default)]
struct Voices {
    cleaned: Cleaned,
    words: Vec<String>,
    others: Vec<String>,
    /// The marks that ended foreign text. If one comes again, that text may not have ended.
    ends: Vec<&'static str>,
    unspoken: Option<Kind>,
    unnamed_attachment: Option<&'static str>,
    stands_for: Option<&'static str>,
}

impl Voices {
    /// Takes the markers that Hermes stacked ahead of the user's words, outermost first.
    fn take_start<'a>(&mut self, mut text: &'a str) -> &'a str {
        let mut may_be_named = true;
        loop {
            text = text.trim_start();
            let found = table::matches(text, &[Place::Start, Place::Edge, Place::Line]).next();
            text = if let Some(found) = found {
                // Otherwise foreign text could speak for the user, or silence them.
                let is_forged = has_a_say(&found) && self.is_in_doubt(text);
                if is_forged || found.marker.effect == Effect::File {
                    self.cleaned.embeds_file = true;
                    break;
                }
                self.take(&found)
            } else if text.starts_with('[')
                && let Some(stamp) = STAMP.find(tag_reach(text))
            {
                &text[stamp.end()..]
            } else if self.words.is_empty()
                && self.cleaned.skills.is_empty()
                && let Some((transcripts, rest)) = transcripts(text)
                && !self.is_in_doubt(text)
            {
                self.words.extend(transcripts.into_iter().map(str::to_owned));
                rest
            } else if std::mem::take(&mut may_be_named)
                && let Some(rest) = after_sender(text)
            {
                rest
            } else {
                break;
            };
        }
        self.cleaned.embeds_file |= self.is_in_doubt(text) || table::opens_block(text);
        text
    }

    /// Takes the markers that stand between the user's lines and after them.
    fn take_lines(&mut self, mut text: &str) -> String {
        let (mut kept, mut last_word, mut trailing) = (String::new(), 0, Vec::new());
        while !text.is_empty() {
            // What looks like a long appendix may be part of a file, with the caption after it.
            let is_safe = |found: &Match| !self.cleaned.embeds_file || is_one_line(found);
            let found = table::matches(text, &[Place::Line, Place::End, Place::Edge]).find(is_safe);
            text = match found {
                Some(found) if found.marker.place == Place::Line => {
                    self.take(&found).trim_start_matches(' ')
                }
                Some(found) => {
                    let rest = found.rest;
                    kept.push_str(&text[..text.len() - rest.len()]);
                    trailing.push(found);
                    rest
                }
                None => {
                    let (line, rest) =
                        text.split_at(text.find('\n').map_or(text.len(), |at| at + 1));
                    kept.push_str(line);
                    if !line.trim().is_empty() {
                        last_word = kept.len();
                        trailing.clear();
                    }
                    rest
                }
            };
        }
        for found in &trailing {
            self.take(found);
        }
        kept.truncate(last_word);
        kept
    }

    /// Takes an expanded command, or a placeholder.
    fn take_whole(&mut self, found: &Match) {
        self.take(found);
        self.cleaned.embeds_file |= self.is_in_doubt(found.fields.last().unwrap_or(&""));
    }

    /// Notes what a marker says, and returns the text after it.
    fn take<'a>(&mut self, found: &Match<'a>) -> &'a str {
        match found.marker.effect {
            Effect::None => {}
            Effect::Unspoken(kind) => self.unspoken = Some(kind),
            Effect::File => self.cleaned.embeds_file = true,
            Effect::Attachment(name) => self.unnamed_attachment = Some(name),
            Effect::StandsFor(text) => self.stands_for = Some(text),
        }
        for ((hole, end), field) in found.marker.holes.iter().zip(&found.fields) {
            match hole {
                Hole::Line | Hole::Lines | Hole::Body => {}
                Hole::File | Hole::Path => self.cleaned.attachments.push(file_name(field)),
                Hole::Skills => {
                    let names = field.split(" /").map(|name| name.trim_start_matches('/'));
                    self.cleaned.skills.extend(names.map(str::to_owned));
                }
                Hole::Words | Hole::Argument => self.words.push((*field).to_owned()),
                Hole::From | Hole::Others => self.others.push(field.trim().to_owned()),
                Hole::Note => {
                    let note = Injection { frame: Frame::Handoff, body: tidy(field) };
                    self.cleaned.injected.push(note);
                }
            }
            if hole.is_foreign() && !end.is_empty() && !self.ends.contains(&end.as_str()) {
                self.ends.push(end);
            }
        }
        found.rest
    }

    /// Forgets the marks that `text` lacks, so that none is looked for in vain twice.
    fn is_in_doubt(&mut self, text: &str) -> bool {
        self.ends.retain(|end| text.contains(end));
        !self.ends.is_empty()
    }

    fn finish(self, media: Vec<String>) -> (Cleaned, String) {
        let Self { mut cleaned, words, others, .. } = self;
        let others = tidy(&others.join("\n\n"));
        if let Some(kind) = self.unspoken {
            return (Cleaned { kind, injected: cleaned.injected, ..Cleaned::default() }, others);
        }
        cleaned.attachments.dedup();
        if cleaned.attachments.is_empty() {
            let unnamed = self.unnamed_attachment.filter(|_| media.is_empty());
            cleaned.attachments.extend(media.into_iter().chain(unnamed.map(str::to_owned)));
        }
        cleaned.text = tidy(&words.join("\n\n"));
        if cleaned.text == DEFAULT_CAPTION && !cleaned.attachments.is_empty() {
            cleaned.text.clear();
        }
        if cleaned.text.is_empty() && cleaned.attachments.is_empty() && cleaned.skills.is_empty() {
            match self.stands_for {
                Some(typed) => cleaned.text = typed.to_owned(),
                None if others.is_empty() => cleaned.kind = Kind::Notice,
                None => cleaned.kind = Kind::Delegation,
            }
        }
        (cleaned, others)
    }
}

/// Whether the marker adds to what the user said, or decides about all that follows it.
fn has_a_say(found: &Match) -> bool {
    let adds = |(hole, _): &(Hole, _)| matches!(hole, Hole::Words | Hole::Skills | Hole::Note);
    found.marker.takes_the_rest() || found.marker.holes.iter().any(adds)
}

fn is_one_line(found: &Match) -> bool {
    !found.marker.takes_the_rest() && !found.fields.iter().any(|field| field.contains('\n'))
}

fn tag_reach(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_TAG_BYTES)]
}

/// The text after a leading `[…]` and a space.
fn after_tag(text: &str) -> Option<&str> {
    let mut depth = 0;
    let closes = |character| {
        depth += table::nesting(character);
        depth == 0 || character == '\n'
    };
    let rest = text[tag_reach(text).find(closes)?..].strip_prefix(']')?;
    rest.starts_with(char::is_whitespace).then(|| rest.trim_start())
}

/// In a shared chat Hermes opens with `[Name] `. People type `[WIP] ` too, so such a tag counts as
/// Hermes' only if a marker follows.
fn after_sender(text: &str) -> Option<&str> {
    let places = [Place::Start, Place::Edge, Place::Line, Place::Whole];
    after_tag(text).filter(|rest| table::matches(rest, &places).next().is_some())
}

/// Voice transcripts, which Hermes stores as paragraphs in quotes, and the text after them. Quotes
/// that ordinary text follows are more likely a passage that the user asks about.
fn transcripts(mut text: &str) -> Option<(Vec<&str>, &str)> {
    let mut transcripts = Vec::new();
    while let Some(quoted) = text.strip_prefix('"') {
        let (paragraph, rest) = quoted.split_once("\n\n")?;
        let transcript = paragraph.strip_suffix('"')?;
        // In `"a" or "b"` the second mark closes the first.
        if transcript.split_once('"').is_some_and(|(before, _)| !before.ends_with(' ')) {
            return None;
        }
        transcripts.push(transcript);
        text = rest.trim_start();
    }
    let has_only_sender = text.is_empty() || after_tag(text)?.is_empty();
    (!transcripts.is_empty()).then_some((transcripts, if has_only_sender { "" } else { text }))
}
