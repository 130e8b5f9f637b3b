//! The bracketed notes that Hermes puts around a user's words.

use std::sync::LazyLock;

use clew_text::pattern;
use regex::Regex;

use super::Cleaned;
use super::parts::file_name;

/// How each note opens, and what ends it.
const NOTES: [(&str, &str); 17] = [
    ("[System note:", "]\n"),
    ("[Note: model was just switched", "]\n"),
    ("[IMPORTANT: You are running as a scheduled cron job", "]\n"),
    ("[Triggering message id:", "]\n"),
    ("[Voice channel now:", "]\n"),
    ("[Voice input — ", "] "),
    ("[Replying to: \"", "\"]\n"),
    ("[Replying to your previous message: \"", "\"]\n"),
    ("[Recent channel messages]", "\n[New message]\n"),
    ("[Thread context — ", "[End of thread context]"),
    ("[Observed Telegram group context", "use the observed context]\n"),
    ("[If you need a closer look", "]\n"),
    ("[You can examine it with vision_analyze", "]\n"),
    ("[The user sent ", "]\n"),
    ("[The user attached ", "]\n"),
    ("[User sent ", "]\n"),
    ("[User attached ", "]"),
];

const FILE_CONTENT: &str = "[Content of ";
const IMAGE_HINTS: [&str; 3] =
    ["[Image attached at: ", "[Image attached: ", "[Attached image — stripped"];

static TIMESTAMP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^\[[A-Z][a-z]{2} [0-9]{4}-[0-9]{2}-[0-9]{2} [0-9]{2}:[0-9]{2}:[^\]\n]{0,40}\]")
});

static ATTACHMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?:document|attachment): '([^\n]+?)'\.",
        r"|(?:image_url|voice message): ([^\s\]]+)",
        r"|^\[User (?:sent|attached) [a-zA-Z ]+: ([^\]\n]+)",
    ))
});

/// The text after all leading notes. Adds the files that they name to `cleaned`.
pub fn strip<'a>(mut text: &'a str, cleaned: &mut Cleaned) -> &'a str {
    while text.starts_with('[') {
        if let Some((name, content)) =
            text.strip_prefix(FILE_CONTENT).and_then(|rest| rest.split_once("]:\n"))
        {
            attach(name, cleaned);
            cleaned.embeds_file = true;
            return content;
        }
        let Some((note, rest)) = split_note(text) else { break };
        if let Some(found) = ATTACHMENT.captures(note) {
            found.iter().skip(1).flatten().for_each(|name| attach(name.as_str(), cleaned));
        } else if note.starts_with("[The user sent a") && rest.is_empty() {
            attach("media", cleaned);
        }
        text = rest.trim_start();
    }
    text
}

fn split_note(text: &str) -> Option<(&str, &str)> {
    let Some((_, end)) = NOTES.iter().find(|(start, _)| text.starts_with(start)) else {
        return Some(text.split_at(TIMESTAMP.find(text)?.end()));
    };
    text.split_once(end).or_else(|| Some((text.strip_suffix(']')?, "")))
}

/// The text before the lines that name its images.
pub fn strip_image_hints<'a>(mut text: &'a str, cleaned: &mut Cleaned) -> &'a str {
    let known = cleaned.attachments.len();
    loop {
        let (rest, line) = text.trim_end().rsplit_once('\n').unwrap_or(("", text));
        if !IMAGE_HINTS.iter().any(|hint| line.starts_with(hint)) {
            cleaned.attachments[known..].reverse();
            return text;
        }
        let name = line.split_once(": ").map_or("image", |(_, name)| name.trim_end_matches(']'));
        attach(name, cleaned);
        text = rest;
    }
}

fn attach(path: &str, cleaned: &mut Cleaned) {
    let name = file_name(path);
    if cleaned.attachments.last() != Some(&name) {
        cleaned.attachments.push(name);
    }
}
