//! `clew search`.

use std::num::NonZero;

use clap::{Args, ValueEnum};

pub const EXAMPLES: &str = "\
Examples:
  clew search why did the redis worker grow
  clew search dentist last week
  clew search '\"docker network\" NOT podman' --after 30d
  clew search port --session 'Wombat rollout'
  clew search -- --no-verify";

#[derive(Args)]
pub struct SearchArgs {
    /// A question or keywords; "phrases", OR, AND, NOT and prefix* narrow it
    #[arg(value_name = "QUERY", required_unless_present = "batch", conflicts_with = "batch")]
    pub words: Vec<String>,
    /// The most results
    #[arg(long, short = 'n', value_name = "N", default_value = "5")]
    pub limit: NonZero<usize>,
    /// Only from this time on: 2026-07-01, 7d, yesterday
    #[arg(long, value_name = "TIME")]
    pub after: Option<String>,
    /// Only before this time
    #[arg(long, value_name = "TIME")]
    pub before: Option<String>,
    /// Only chats from here: cli, telegram, cron, subagent…
    #[arg(long)]
    pub source: Option<String>,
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
