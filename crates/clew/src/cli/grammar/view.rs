//! `clew view`, which only the dashboard runs.

use clap::Subcommand;

use super::search::SearchArgs;

#[derive(Subcommand)]
pub enum Action {
    /// A page of the chats that a search finds; with an empty query, of all chats
    Chats(SearchArgs),
    /// The projects and sources that chats can be filtered by
    Filters,
    /// The page of a chat that holds a turn
    Chat {
        session: String,
        #[arg(long, default_value_t = 1)]
        turn: usize,
        /// Find and mark these words
        #[arg(long, default_value = "")]
        find: String,
    },
    /// One tool call, with its output
    Call {
        session: String,
        #[arg(long)]
        turn: usize,
        /// Its place among the turn's steps, as `chat` gives it
        #[arg(long)]
        step: usize,
        #[arg(long, default_value = "")]
        find: String,
    },
}
