//! `clew sources`.

use std::path::PathBuf;

use clap::Subcommand;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clew_conversation::Agent;

pub const EXAMPLES: &str = "\
Examples:
  clew sources add claude-code --keep
  clew sources add codex
  clew sources add chatgpt ~/Downloads/export.zip
  clew sources remove chatgpt";

#[derive(Subcommand)]
pub enum Action {
    /// Follow an agent's folder of chats, or take in an export
    Add {
        #[arg(value_parser = kind(), ignore_case = true)]
        kind: Agent,
        /// The export's zip or JSON, or the agent's folder if it is not the usual one
        path: Option<PathBuf>,
        /// Keep a chat after its file is deleted
        #[arg(long)]
        keep: bool,
    },
    /// Show the sources, and what could not be read
    List,
    /// Erase all that Clew took from a source; the agent's own files stay
    Remove {
        #[arg(value_parser = kind(), ignore_case = true)]
        kind: Agent,
        /// Only this one of the agent's folders
        path: Option<PathBuf>,
        /// Do not ask, even if Clew may hold the only copy
        #[arg(long, short)]
        yes: bool,
    },
}

pub fn kind() -> impl TypedValueParser<Value = Agent> {
    PossibleValuesParser::new(Agent::ALL.iter().map(|agent| agent.name()))
        .try_map(|name| Agent::named(&name).ok_or("no such agent"))
}
