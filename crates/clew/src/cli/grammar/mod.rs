//! What can be typed: the clap types, and the words that slash commands stand for.
//!
//! A doc comment on a clap type, variant or field is its help text.

pub mod guidelines;
pub mod handoff;
pub mod search;
pub mod setup;
pub mod skills;
pub mod slash;
pub mod sources;
pub mod titles;
pub mod view;

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

const EXAMPLES: &str = "\
Examples:
  clew setup                           install into Hermes
  clew search dentist last week        find a past chat
  clew skills route 'merge these PDFs' see which skill a request would get
  clew guidelines list                 see what Clew has learned
  clew config handoff.mode auto        change a setting

In a chat, the same commands follow /clew.";

/// Keeps long work in Hermes Agent findable and continuous
#[derive(Parser)]
#[command(name = "clew", version, after_help = EXAMPLES, arg_required_else_help = true)]
pub struct TerminalArgs {
    /// The Hermes profile [default: $HERMES_HOME, then ~/.hermes]
    #[arg(long, global = true, value_name = "DIR")]
    pub home: Option<PathBuf>,
    /// Answer in JSON
    #[arg(long, global = true)]
    pub json: bool,
    #[command(subcommand)]
    pub command: TerminalCommand,
}

#[derive(Subcommand)]
pub enum TerminalCommand {
    /// Install Clew into Hermes, or bring it up to date
    Setup(setup::InstallArgs),
    #[command(flatten)]
    Anywhere(Command),
    /// Remove Clew from Hermes, and keep your data
    #[command(after_help = "Example:\n  clew uninstall --yes --all-profiles")]
    Uninstall(setup::UninstallArgs),
    /// Offer search, guidelines and hand-off notes to another agent, as an MCP server on stdio
    #[command(
        after_help = "Examples:\n  claude mcp add --scope user clew -- clew mcp\n  codex mcp add clew -- clew mcp"
    )]
    Mcp,
    /// Print completions for a shell
    #[command(
        after_help = "Example:\n  clew completions bash > ~/.local/share/bash-completion/completions/clew"
    )]
    Completions { shell: clap_complete::Shell },
    /// Answer the plugin on stdin and stdout
    #[command(hide = true)]
    Serve,
}

/// Keeps long work findable and continuous
#[derive(Parser)]
#[command(name = "/clew", bin_name = "/clew", no_binary_name = true, term_width = 72)]
pub struct ChatArgs {
    /// Answer in JSON
    #[arg(long, global = true)]
    pub json: bool,
    #[command(subcommand)]
    pub command: Command,
}

/// The commands that work on every surface.
#[derive(Subcommand)]
pub enum Command {
    /// Find past chats by words, meaning or date
    #[command(after_help = search::EXAMPLES)]
    Search(search::SearchArgs),
    /// Read a past chat, or some of its turns
    #[command(after_help = search::SHOW_EXAMPLES)]
    Show(search::ShowArgs),
    /// Bring the search index up to date, then exit
    #[command(after_help = "Example:\n  clew index --words-only")]
    Index {
        /// Leave the slow part, vectors for search by meaning, to the background
        #[arg(long)]
        words_only: bool,
    },
    /// Search the chats of Claude Code, Codex, ChatGPT and Claude too
    #[command(after_help = sources::EXAMPLES)]
    Sources {
        #[command(subcommand)]
        action: Option<sources::Action>,
    },
    /// Try skill routing, and see how it has been doing
    #[command(
        after_help = "Examples:\n  clew skills route --explain merge these PDFs\n  clew skills stats"
    )]
    #[command(subcommand)]
    Skills(skills::Action),
    /// Manage the titles that follow each chat's subject
    #[command(after_help = titles::EXAMPLES)]
    Titles {
        #[command(subcommand)]
        action: Option<titles::Action>,
    },
    /// Show a chat's topics, as a table of contents
    #[command(after_help = "Example:\n  clew topics 'Backup restore'")]
    Topics {
        /// A chat's id or title; in a chat, that one by default
        session: Option<String>,
    },
    /// Continue a full chat in a fresh one
    #[command(subcommand, after_help = handoff::EXAMPLES)]
    Handoff(handoff::Action),
    /// See, change and learn the guidelines that Clew gives
    #[command(after_help = guidelines::EXAMPLES)]
    Guidelines {
        #[command(subcommand)]
        action: Option<guidelines::Action>,
    },
    /// Show a chat's topics, titles and relays in the order of time
    #[command(after_help = "Example:\n  clew timeline 'Wombat rollout'")]
    Timeline {
        /// A chat's id or title; by default this chat
        session: Option<String>,
    },
    /// Show what Clew would add at each turn of a stored chat; records nothing
    #[command(after_help = "Examples:\n  clew replay 'Wombat rollout'\n  clew replay --all")]
    Replay {
        /// A chat's id or title; by default this chat
        session: Option<String>,
        /// Sum up all of your chats
        #[arg(long, conflicts_with = "session")]
        all: bool,
    },
    /// Show what Clew added to each turn of a chat and why, or mark a hint as wrong
    #[command(
        after_help = "Examples:\n  clew hints 'Wombat rollout'\n  clew hints 'Wombat rollout' --wrong 12"
    )]
    Hints(HintsArgs),
    /// Keep a chat out of search, learning and model calls, and erase what Clew took from it
    #[command(after_help = EXCLUDE_EXAMPLES)]
    Exclude(ExcludeArgs),
    /// Show how each feature is doing, and what it costs
    Status,
    /// Check everything and say how to fix what is wrong
    Doctor {
        /// Make the safe repairs first, and say what was done
        #[arg(long)]
        fix: bool,
    },
    /// Show or change settings
    Config(ConfigArgs),
    /// Catch up with history and run the queued tasks, then exit
    Work,
    /// Lay out chats for the dashboard
    #[command(subcommand, hide = true)]
    View(view::Action),
}

impl Command {
    /// Whether someone other than the owner may run it, within their own scope.
    pub fn is_for_everyone(&self) -> bool {
        match self {
            Self::Search(_) | Self::Topics { .. } | Self::Timeline { .. } | Self::Replay { .. } => {
                true
            }
            Self::Exclude(_) | Self::Show(_) => true,
            Self::Skills(action) => action.is_for_everyone(),
            Self::Titles { action } => action.as_ref().is_some_and(titles::Action::is_for_everyone),
            Self::Handoff(action) => action.is_for_everyone(),
            // The feature itself limits each caller to their own guidelines.
            Self::Guidelines { .. } => true,
            Self::Index { .. }
            | Self::Hints(_)
            | Self::View(_)
            | Self::Sources { .. }
            | Self::Status
            | Self::Doctor { .. }
            | Self::Config(_)
            | Self::Work => false,
        }
    }
}

#[derive(Args)]
pub struct HintsArgs {
    /// A chat's id or title; by default this chat
    pub session: Option<String>,
    /// Give this hint no more for requests like the one that it was given for
    #[arg(long, value_name = "NUMBER")]
    pub wrong: Option<i64>,
    /// Take that mark back
    #[arg(long, requires = "wrong")]
    pub undo: bool,
}

const EXCLUDE_EXAMPLES: &str = "\
Examples:
  clew exclude 'Lab results'           keep that chat out
  clew exclude --undo 'Lab results'    let it back in
  clew exclude --list                  see what is kept out
  clew config exclude.folders ~/tax    keep out the chats held in a folder
  clew config exclude.projects diary   the same for a project";

#[derive(Args)]
pub struct ExcludeArgs {
    /// A chat's id or title; by default this chat
    pub session: Option<String>,
    /// Let the chat back in
    #[arg(long)]
    pub undo: bool,
    /// Show the chats and folders that are kept out
    #[arg(long, conflicts_with_all = ["session", "undo"])]
    pub list: bool,
}

const CONFIG_EXAMPLES: &str = "\
Examples:
  clew config                              every setting, its value and its source
  clew config titles                       one feature's settings
  clew config titles.strategy              one setting, explained
  clew config titles.strategy aggressive   change it
  clew config titles.strategy --reset      back to the default";

#[derive(Args)]
#[command(after_help = CONFIG_EXAMPLES)]
pub struct ConfigArgs {
    /// A setting, or a feature's name
    pub key: Option<String>,
    /// Its new value; a list takes commas
    #[arg(allow_negative_numbers = true)]
    pub value: Vec<String>,
    /// Remove the setting from config.yaml
    #[arg(long, requires = "key", conflicts_with = "value")]
    pub reset: bool,
    /// Refuse the change unless the value is still this
    #[arg(long, hide = true, value_name = "JSON")]
    pub expect: Option<String>,
}

/// An error in how a command was called. The exit status is 2.
#[derive(Debug)]
pub struct UsageError(pub String);

impl std::fmt::Display for UsageError {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for UsageError {}

/// An enum's variant by the name that it has in JSON, in any letter case.
fn choice<T: serde::de::DeserializeOwned>(word: &str) -> Result<T, serde_json::Error> {
    serde_json::from_value(word.trim().to_lowercase().into())
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn the_grammar_is_consistent() {
        TerminalArgs::command().debug_assert();
    }
}
