//! `clew search` and `clew show`.

use std::num::NonZero;

use clap::{Args, ValueEnum};

pub const EXAMPLES: &str = "\
Examples:
  clew search why did the redis worker grow
  clew search dentist last week
  clew search '\"docker network\" NOT podman' --after 30d
  clew search port --session 'Wombat rollout'
  clew search -- --no-verify
  clew search --file src/worker.rs
  clew search --project . --after 7d";

pub const SHOW_EXAMPLES: &str = "\
Examples:
  clew show 'Wombat rollout'
  clew show 20261213_0915 --turn 3-5 --tools";

#[derive(Args)]
pub struct SearchArgs {
    /// A question or keywords; "phrases", OR, AND, NOT and prefix* narrow it. Without one,
    /// a filter lists its chats
    #[arg(value_name = "QUERY", conflicts_with = "batch")]
    #[arg(required_unless_present_any = ["batch", "after", "before", "project", "file", "source"])]
    pub words: Vec<String>,
    /// The most results
    #[arg(long, short = 'n', value_name = "N", default_value = "5")]
    pub limit: NonZero<usize>,
    /// Pass over this many results, for the next page
    #[arg(long, value_name = "N", default_value = "0")]
    pub offset: usize,
    /// Only from this time on: 2026-07-01, 7d, yesterday
    #[arg(long, value_name = "TIME")]
    pub after: Option<String>,
    /// Only before this time
    #[arg(long, value_name = "TIME")]
    pub before: Option<String>,
    /// Only chats from here: cli, telegram, cron, subagent, claude-code, chatgpt…
    #[arg(long)]
    pub source: Option<String>,
    /// Only chats of this project: its name, its folder, or . for the present one
    #[arg(long, value_name = "PROJECT")]
    pub project: Option<String>,
    /// Only chats that read or changed this file: its path, or the end of it
    #[arg(long, value_name = "PATH")]
    pub file: Option<String>,
    /// Only what these wrote
    #[arg(long, value_delimiter = ',')]
    pub role: Vec<Speaker>,
    /// Search inside one chat, named by its id or title
    #[arg(long, value_name = "SESSION")]
    pub session: Option<String>,
    /// The order of the good matches
    #[arg(long, default_value = "relevance")]
    pub sort: Sort,
    /// Answer each {"query": …} line of standard input with a line of JSON
    #[arg(long)]
    pub batch: bool,
}

#[derive(Args)]
pub struct ShowArgs {
    /// A chat's id or title; in a chat, that one by default
    pub session: Option<String>,
    /// Only these turns: 7, 3-5, or 3- for all from the third on
    #[arg(long, value_name = "TURNS", allow_hyphen_values = true)]
    pub turn: Option<String>,
    /// Unfold the tool calls, with their output
    #[arg(long)]
    pub tools: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Speaker {
    User,
    Assistant,
    Tool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Sort {
    Relevance,
    Newest,
    Oldest,
}

impl SearchArgs {
    /// The words as one query, with the quotes that the shell took off a phrase put back.
    pub fn query(&self) -> String {
        let is_phrase =
            |word: &str| self.words.len() > 1 && word.contains(' ') && !word.contains('"');
        let quoted =
            |word: &String| if is_phrase(word) { format!("\"{word}\"") } else { word.clone() };
        self.words.iter().map(quoted).collect::<Vec<_>>().join(" ")
    }
}
