//! `clew handoff`.

use std::path::PathBuf;

use clap::{Args, Subcommand};

pub const EXAMPLES: &str = "Examples:
  clew handoff draft Bugfix-6 --no-model
  clew handoff start Bugfix-6 --goal \"now the tests\"

In a chat:
  /relay [GOAL]          continue in a fresh chat
  /relay ID [GOAL]       continue another agent's chat here
  /relay preview [GOAL]  show the note first
  /relay add: LINE       add a line to it
  /relay drop: WORDS     remove the lines with these words
  /relay replace: TEXT   write it yourself
  /relay cancel          drop it";

#[derive(Subcommand)]
pub enum Action {
    /// Print a chat's hand-off note, and keep nothing
    Draft(NoteArgs),
    /// Prepare the note and show it, to be edited before the relay
    Preview(NoteArgs),
    /// Change the prepared note; with no option, in $VISUAL or $EDITOR
    Edit(EditArgs),
    /// Hand the chat over: the next new chat in its place starts with the note
    Start(NoteArgs),
    /// Drop the prepared note
    Cancel(ChatName),
    /// Let a chat be offered a relay again
    Reset {
        #[command(flatten)]
        target: ChatName,
        /// Every chat
        #[arg(long, conflicts_with = "session")]
        all: bool,
    },
    // The hidden commands are the steps of a relay, for an app that creates the new chat itself.
    /// Say whether to offer or make a relay now
    #[command(hide = true)]
    Check {
        session: String,
        /// The tokens in the chat's context
        #[arg(long)]
        used: Option<u64>,
        #[arg(long)]
        window: Option<u64>,
    },
    /// Print the message that asks the agent for a summary
    #[command(hide = true)]
    Question,
    /// Prepare the note as the first messages of a new chat
    #[command(hide = true)]
    Seed(NoteArgs),
    /// Record that a new chat continues this one, and title it
    #[command(hide = true)]
    Link { session: String, successor: String },
}

impl Action {
    pub fn is_for_everyone(&self) -> bool {
        match self {
            Self::Draft(_)
            | Self::Preview(_)
            | Self::Edit(_)
            | Self::Start(_)
            | Self::Cancel(_) => true,
            Self::Reset { all, .. } => !all,
            Self::Check { .. } | Self::Question | Self::Seed(_) | Self::Link { .. } => false,
        }
    }
}

#[derive(Args)]
pub struct ChatName {
    /// The chat's id or title; in a chat, this one by default
    pub session: Option<String>,
}

#[derive(Args)]
pub struct NoteArgs {
    #[command(flatten)]
    pub target: ChatName,
    /// What the next chat is for
    #[arg(long, value_name = "TEXT")]
    pub goal: Option<String>,
    /// Use this summary rather than the model's
    #[arg(long, value_name = "TEXT")]
    pub summary: Option<String>,
    /// Do not ask the model for a summary
    #[arg(long)]
    pub no_model: bool,
}

#[derive(Args)]
pub struct EditArgs {
    #[command(flatten)]
    pub target: ChatName,
    /// Add a line
    #[arg(long, value_name = "LINE")]
    pub add: Vec<String>,
    /// Remove every line with these words
    #[arg(long, value_name = "WORDS")]
    pub drop: Vec<String>,
    /// Replace the note with this text
    #[arg(long, value_name = "TEXT")]
    pub replace: Option<String>,
    /// Replace the note with this file's text
    #[arg(long, value_name = "PATH", conflicts_with = "replace")]
    pub file: Option<PathBuf>,
}
