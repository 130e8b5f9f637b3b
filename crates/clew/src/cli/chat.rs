//! The commands inside Hermes: slash commands, and the dashboard's requests.

use anyhow::{Context, Result};
use clap::Parser;
use clew_conversation::Origin;
use clew_runtime::{Caller, Chat};
use clew_text::secrets;
use serde::Serialize;
use serde_json::Value;

use super::{Command, Invocation, Surface, Usage, style};
use crate::engine::Engine;

/// A slash command, which is another spelling of some `clew` commands.
#[derive(Serialize)]
pub struct Slash {
    pub name: &'static str,
    pub description: &'static str,
    pub hint: &'static str,
    /// Turns what follows the name into the words that follow `clew`.
    #[serde(skip)]
    pub words: fn(&str) -> Vec<String>,
}

const CLEW: Slash = Slash {
    name: "clew",
    description: "Search past chats, and manage skills, titles, hand-offs and guidelines",
    hint: "[search|skills|titles|topics|handoff|guidelines|replay|status|config|help]",
    words: clew_words,
};

pub const SLASHES: &[Slash] = &[CLEW, super::handoff::RELAY, super::titles::AUTOTITLER];

/// Keeps long work findable and continuous
#[derive(Parser)]
#[command(name = "/clew", bin_name = "/clew", no_binary_name = true, term_width = 72)]
struct Arguments {
    /// Answer in JSON
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

/// The reply to a slash command, be it a result, help or an error.
pub fn reply(engine: &Engine, caller: &Caller, name: &str, typed: &str) -> String {
    let run = || -> Result<String> {
        let slash = SLASHES.iter().find(|slash| slash.name == name);
        let words = (slash.with_context(|| format!("Clew has no command /{name}."))?.words)(typed);
        let Arguments { json, command } = Arguments::try_parse_from(words)?;
        let chat = engine.profile.chat(caller);
        let output = command.run(&Invocation { engine, chat, surface: Surface::Hermes })?;
        Ok(if json { output.json.to_string() } else { output.text })
    };
    let text = run().unwrap_or_else(|error| secrets::mask(&format!("{error:#}")).into_owned());
    style::plain(text.trim_end())
}

/// The JSON of a command for the dashboard or the desktop app, which only the owner reaches.
pub fn query(engine: &Engine, words: &[String]) -> Result<Value> {
    let arguments = Arguments::try_parse_from(words).map_err(|error| Usage(error.to_string()))?;
    let chat = Chat { origin: Origin::new("dashboard"), ..Chat::local("") };
    Ok(arguments.command.run(&Invocation { engine, chat, surface: Surface::Hermes })?.json)
}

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
    use clew_runtime::fixtures::Scratch;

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
    fn only_the_owner_administers_and_no_chat_reaches_another_profile() {
        let scratch = Scratch::new();
        let engine = Engine::new(scratch.profile.clone());
        let from = |platform: &str| Caller {
            platform: Some(platform.into()),
            user_id: Some("7".into()),
            ..Caller::default()
        };

        assert!(
            reply(&engine, &from("telegram"), "clew", "config owners telegram:7")
                .starts_with("Only the owner")
        );
        assert!(scratch.profile.owner_accounts().is_empty());
        assert!(
            reply(&engine, &from("cli"), "clew", "status --home /").contains("unexpected argument")
        );

        reply(&engine, &from("cli"), "clew", "config owners telegram:7");
        assert!(reply(&engine, &from("telegram"), "clew", "config owners").contains("telegram:7"));
    }
}
