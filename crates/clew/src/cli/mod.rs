//! One command grammar for `clew …`, `hermes clew …`, `/clew …` and the dashboard.

pub mod chat;
mod config;
pub mod guidelines;
mod handoff;
mod invocation;
mod output;
mod replay;
pub mod search;
pub mod skills;
mod status;
pub mod style;
pub mod terminal;
mod timeline;
mod titles;
mod work;

use anyhow::{Result, ensure};
use clap::Subcommand;
pub use invocation::{Invocation, Surface};
pub use output::{Output, Usage};

/// The commands that work on every surface.
#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Search(search::Command),
    #[command(flatten)]
    Skills(skills::Command),
    #[command(flatten)]
    Titles(titles::Command),
    #[command(flatten)]
    Handoff(handoff::Command),
    #[command(flatten)]
    Guidelines(guidelines::Command),
    /// Show a chat's topics, titles and relays in the order of time
    #[command(after_help = "Example:\n  clew timeline 'Wombat rollout'")]
    Timeline {
        /// A chat's id or title; by default this chat
        session: Option<String>,
    },
    /// Show what Clew would add at each turn of a stored chat; records nothing
    Replay(replay::Arguments),
    /// Show how each feature is doing, and what it costs
    Status,
    /// Check everything and say how to fix what is wrong; changes nothing
    Doctor,
    /// Show or change settings
    Config(config::Arguments),
    /// Catch up with history and run the queued tasks, then exit
    Work,
}

impl Command {
    fn run(self, invocation: &Invocation) -> Result<Output> {
        ensure!(
            invocation.chat.scope.is_owner() || self.is_for_everyone(),
            "Only the owner may do that, in a direct message or at the terminal. \
             The `owners` setting names the owner's accounts."
        );
        let output = match self {
            Self::Search(command) => command.run(invocation),
            Self::Skills(command) => command.run(invocation),
            Self::Titles(command) => command.run(invocation),
            Self::Handoff(command) => command.run(invocation),
            Self::Guidelines(command) => command.run(invocation),
            Self::Timeline { session } => timeline::run(invocation, session.as_deref()),
            Self::Replay(arguments) => arguments.run(invocation),
            Self::Status => Ok(status::status(invocation.engine)),
            Self::Doctor => Ok(status::doctor(invocation.profile().home())),
            Self::Config(arguments) => arguments.run(invocation.engine),
            Self::Work => work::run(invocation),
        };
        invocation.engine.pass_on_announcements();
        output
    }

    /// Whether someone other than the owner may run it, within their own scope.
    fn is_for_everyone(&self) -> bool {
        match self {
            Self::Search(command) => command.is_for_everyone(),
            Self::Skills(command) => command.is_for_everyone(),
            Self::Titles(command) => command.is_for_everyone(),
            Self::Handoff(command) => command.is_for_everyone(),
            Self::Guidelines(command) => command.is_for_everyone(),
            Self::Timeline { .. } | Self::Replay(_) => true,
            Self::Status | Self::Doctor | Self::Config(_) | Self::Work => false,
        }
    }
}
