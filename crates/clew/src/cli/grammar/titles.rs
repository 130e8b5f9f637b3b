//! `clew titles`.

use clap::{Args, Subcommand};
use clew_features::titles::Strategy;

use super::{ConfigArgs, choice};

pub const EXAMPLES: &str = "\
Examples:
  clew titles rename-now 20260504_091500     a fresh title for one chat
  clew titles retitle-all --dry-run          which chats would get one
  clew titles undo                           take back the latest change
  clew titles review --model qwen3:4b        try a model on your own chats";

#[derive(Subcommand)]
pub enum Action {
    /// Show who writes titles, by which route and at what cost
    Status,
    /// Show or change the settings of titles
    #[command(after_help = "")]
    Config(ConfigArgs),
    /// Give a chat a fresh title now, without showing the model the old one
    RenameNow {
        /// A chat's id or title; by default this chat, or at the terminal the latest one
        session: Option<String>,
        /// Replace a title that is yours, or of unknown origin; `undo` brings it back
        #[arg(long)]
        force: bool,
    },
    /// Give every chat with an automatic title, or none, a fresh one
    RetitleAll {
        /// Only list the chats: no model call, no change
        #[arg(long)]
        dry_run: bool,
        /// At most this many chats, newest first; the next run takes the next ones
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
        /// Skip chats with fewer messages
        #[arg(long, value_name = "N", default_value_t = 0)]
        min_messages: usize,
    },
    /// List the changes to a chat's title, or the latest changes to any
    History {
        /// A chat's id or title; by default this chat, or at the terminal all chats
        session: Option<String>,
        /// The most changes to list, newest first
        #[arg(long, value_name = "N", default_value_t = 20)]
        limit: u32,
    },
    /// Bring back the title before the present one; Clew then leaves it alone
    Undo {
        /// A chat's id or title; by default this chat, or at the terminal the one last retitled
        session: Option<String>,
    },
    /// Show what a model or strategy would have named your chats; changes nothing
    Review(ReviewArgs),
}

impl Action {
    /// Whether others than the owner may run it, on their own chats.
    pub fn is_for_everyone(&self) -> bool {
        matches!(self, Self::RenameNow { .. } | Self::History { .. } | Self::Undo { .. })
    }
}

#[derive(Args)]
pub struct ReviewArgs {
    /// Chats by id or title; by default a sample of the recent ones
    pub sessions: Vec<String>,
    /// How many chats to sample
    #[arg(long, short = 'n', visible_alias = "n", value_name = "N", default_value_t = 5)]
    pub limit: usize,
    /// Another seed gives another sample
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// The lengths to replay, in user turns, besides each chat's full length
    #[arg(long, value_name = "N,…", value_delimiter = ',', default_value = "1,2,4")]
    pub turns: Vec<usize>,
    /// conservative or aggressive; give both to compare them
    #[arg(long, value_delimiter = ',', value_parser = choice::<Strategy>)]
    pub strategy: Vec<Strategy>,
    /// The model to try; give several to compare them
    #[arg(long, value_delimiter = ',')]
    pub model: Vec<String>,
    /// Its provider
    #[arg(long)]
    pub provider: Option<String>,
    /// A model that grades each title from 1 to 5
    #[arg(long, value_name = "MODEL", visible_alias = "judge-model")]
    pub judge: Option<String>,
    /// The judge's provider
    #[arg(long, value_name = "PROVIDER", requires = "judge")]
    pub judge_provider: Option<String>,
}
