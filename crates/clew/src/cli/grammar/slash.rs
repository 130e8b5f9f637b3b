//! The slash commands, and how text typed in a chat becomes command-line words.

use clew_conversation::Agent;
use serde::Serialize;

/// A slash command, which is another spelling of some `clew` commands.
#[derive(Serialize)]
pub struct SlashCommand {
    pub name: &'static str,
    pub description: &'static str,
    pub hint: &'static str,
    /// Turns what follows the name into the words that follow `clew`.
    #[serde(skip)]
    pub words: fn(&str) -> Vec<String>,
}

pub const SLASH_COMMANDS: &[SlashCommand] = &[
    SlashCommand {
        name: "clew",
        description: "Search past chats, and manage skills, titles, hand-offs and guidelines",
        hint: "[search|show|skills|titles|topics|handoff|guidelines|replay|status|config|help]",
        words: clew_words,
    },
    SlashCommand {
        name: "relay",
        description: "Continue in a fresh chat that starts with a note of this one",
        hint: "[goal | preview | cancel | help]",
        words: relay_words,
    },
    SlashCommand {
        name: "autotitler",
        description: "Show, set or redo the titles that follow each chat's subject",
        hint: "[status|config|rename-now|retitle-all|history|undo]",
        words: |typed| split(&format!("titles {typed}")),
    },
];

/// In a search, quotes mean a phrase, so they stay unless they hold a flag's value.
fn clew_words(typed: &str) -> Vec<String> {
    let mut words = split(if typed.trim().is_empty() { "status" } else { typed });
    if words.first().is_some_and(|command| command == "search") {
        let mut follows_flag = false;
        for word in &mut words {
            if !follows_flag && word.contains(char::is_whitespace) && !word.contains('"') {
                *word = format!("\"{word}\"");
            }
            follows_flag = word.starts_with("--") && word != "--" && !word.contains('=');
        }
    }
    words
}

/// A goal may start with any word, so the edits are told from it by their colon.
fn relay_words(typed: &str) -> Vec<String> {
    let typed = typed.trim();
    let (first, rest) = typed.split_once(char::is_whitespace).unwrap_or((typed, ""));
    let (first, rest) = (first.trim_start_matches(['-', '—']).to_lowercase(), rest.trim());
    let edit = typed.split_once(':').map(|(verb, text)| (verb.to_lowercase(), text.trim()));
    let words = match (&*first, rest, edit) {
        (_, _, Some((verb, text))) if ["add", "drop", "replace"].contains(&&*verb) => {
            vec!["edit".to_owned(), format!("--{verb}={text}")]
        }
        ("help", "", _) => vec!["--help".to_owned()],
        ("cancel" | "reset", "", _) => vec![first],
        ("show" | "edit", "", _) | ("preview", _, _) => {
            [vec!["preview".to_owned()], note_words(rest)].concat()
        }
        ("no-model", _, _) => {
            [vec!["start".to_owned(), "--no-model".to_owned()], note_words(rest)].concat()
        }
        _ => [vec!["start".to_owned()], note_words(typed)].concat(),
    };
    ["handoff".to_owned()].into_iter().chain(words).collect()
}

/// The goal, which may follow the id of another agent's chat.
fn note_words(typed: &str) -> Vec<String> {
    let (first, rest) = typed.split_once(char::is_whitespace).unwrap_or((typed, ""));
    match Agent::of_session(first) {
        Some((_, id)) if !id.is_empty() => vec![first.into(), format!("--goal={}", rest.trim())],
        _ => vec![format!("--goal={typed}")],
    }
}

/// Splits what a person types in a chat. Unlike in a shell, an apostrophe or a backslash is just a
/// character: quotes group words only where they both open and close a word.
pub fn split(typed: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut rest = typed.trim();
    let mut quotes = vec![('"', '"'), ('\'', '\''), ('“', '”'), ('„', '“'), ('«', '»')];
    while !rest.is_empty() {
        let (word, after) = quoted(rest, &mut quotes)
            .unwrap_or_else(|| rest.split_once(char::is_whitespace).unwrap_or((rest, "")));
        // Phones turn two hyphens into a dash.
        let flag = word
            .strip_prefix('—')
            .filter(|name| name.starts_with(|first: char| first.is_ascii_lowercase()));
        words.push(flag.map_or_else(|| word.to_owned(), |name| format!("--{name}")));
        rest = after.trim_start();
    }
    words
}

/// Drops a kind of quote that is never closed, so that the text is searched for its end only once.
fn quoted<'a>(text: &'a str, quotes: &mut Vec<(char, char)>) -> Option<(&'a str, &'a str)> {
    let (inside, close) =
        quotes.iter().find_map(|&(open, close)| Some((text.strip_prefix(open)?, close)))?;
    let mut ends =
        inside.match_indices(close).map(|(at, quote)| (&inside[..at], &inside[at + quote.len()..]));
    let found = ends.find(|(_, after)| after.chars().next().is_none_or(char::is_whitespace));
    quotes.retain(|pair| found.is_some() || pair.1 != close);
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chat_text_splits_without_a_shells_surprises() {
        assert_eq!(
            split(r#"search don't  C:\temp "two words" “and more” —limit 2 "open"#),
            ["search", "don't", r"C:\temp", "two words", "and more", "--limit", "2", "\"open"]
        );
    }

    #[test]
    fn a_quoted_phrase_reaches_search_as_a_phrase() {
        let words = clew_words("search “staging backup” --after 'last week'");

        assert_eq!(words, ["search", "\"staging backup\"", "--after", "last week"]);
    }

    #[test]
    fn a_goal_may_start_like_a_command() {
        for (typed, words) in [
            ("", "start --goal="),
            ("add tests: unit first", "start --goal=add tests: unit first"),
            ("cancel the order", "start --goal=cancel the order"),
            ("Cancel", "cancel"),
            ("codex:019d now the tests", "start codex:019d --goal=now the tests"),
            ("claude: write the tests", "start --goal=claude: write the tests"),
            ("Drop: use sudo", "edit --drop=use sudo"),
            ("—preview now the tests", "preview --goal=now the tests"),
            ("--no-model", "start --no-model --goal="),
        ] {
            assert_eq!(relay_words(typed)[1..].join(" "), words);
        }
    }
}
