//! `clew titles …`, `/autotitler …` and `clew topics`.

mod bulk;
mod history;
mod review;
mod status;
#[cfg(test)]
mod tests;
mod topics;

use anyhow::{Result, bail};
use clap::Subcommand;
use clew_conversation::Session;
use clew_features::titles::Retitled;
use clew_hermes_files::predecessors::auto_titler;
use clew_text::cut::one_line;

use super::chat::{Slash, split};
use super::{Invocation, Output, Surface, config, style};

pub const AUTOTITLER: Slash = Slash {
    name: "autotitler",
    description: "Show, set or redo the titles that follow each chat's subject",
    hint: "[status|config|rename-now|retitle-all|history|undo]",
    words: |typed| split(&format!("titles {typed}")),
};

const EXAMPLES: &str = "\
Examples:
  clew titles rename-now 20260504_091500     a fresh title for one chat
  clew titles retitle-all --dry-run          which chats would get one
  clew titles undo                           take back the latest change
  clew titles review --model qwen3:4b        try a model on your own chats";

#[derive(Subcommand)]
pub enum Command {
    /// Manage the titles that follow each chat's subject
    #[command(after_help = EXAMPLES)]
    Titles {
        #[command(subcommand)]
        action: Option<Action>,
    },
    /// Show a chat's topics, as a table of contents
    #[command(after_help = "Example:\n  clew topics 'Backup restore'")]
    Topics {
        /// A chat's id or title; in a chat, that one by default
        session: Option<String>,
    },
}

#[derive(Subcommand)]
pub enum Action {
    /// Show who writes titles, by which route and at what cost
    Status,
    /// Show or change the settings of titles
    #[command(after_help = "")]
    Config(config::Arguments),
    /// Give a chat a fresh title now, without showing the model the old one
    RenameNow {
        /// A chat's id or title; by default this chat, or at the terminal the latest one
        session: Option<String>,
        /// Replace a title that is yours, or of unknown origin; `undo` brings it back
        #[arg(long)]
        force: bool,
    },
    /// Give every chat with an automatic title, or none, a fresh one
    RetitleAll(bulk::Arguments),
    /// List the changes to a chat's title, or the latest changes to any
    History(history::Arguments),
    /// Bring back the title before the present one, and keep it
    Undo {
        /// A chat's id or title; by default this chat, or at the terminal the one last retitled
        session: Option<String>,
    },
    /// Show what a model or strategy would have named your chats; changes nothing
    Review(review::Arguments),
}

impl Command {
    pub fn run(self, invocation: &Invocation) -> Result<Output> {
        match self {
            Self::Titles { action } => action.unwrap_or(Action::Status).run(invocation),
            Self::Topics { session } => topics::run(invocation, session.as_deref()),
        }
    }

    pub fn is_for_everyone(&self) -> bool {
        use Action::{History, RenameNow, Undo};
        matches!(
            self,
            Self::Topics { .. }
                | Self::Titles { action: Some(RenameNow { .. } | History(_) | Undo { .. }) }
        )
    }
}

impl Action {
    fn run(self, invocation: &Invocation) -> Result<Output> {
        let (titles, profile) = (&invocation.engine.features.titles, invocation.profile());
        match self {
            Self::Status => status::run(invocation),
            Self::Config(arguments) => {
                arguments.within("titles", auto_titler::current_name).run(invocation.engine)
            }
            Self::RenameNow { session, force } => {
                let latest = || {
                    let recent = profile.state().recent_sessions(RECENT_CHATS)?;
                    Ok(recent.into_iter().find(|it| it.is_foreground()).map(|it| it.id))
                };
                let session = chosen(invocation, session, latest)?;
                let _waiting = invocation.progress("Asking the model");
                retitled(&titles.rename_now(&session.id, force)?, "")
            }
            Self::Undo { session } => {
                let latest = || Ok(profile.ledger().latest(1)?.pop().map(|it| it.session));
                let session = chosen(invocation, session, latest)?;
                let note = "\nIt now stays. `rename-now --force` lets it follow the chat again.";
                retitled(&titles.undo(&session)?, note)
            }
            Self::RetitleAll(arguments) => arguments.run(invocation),
            Self::History(arguments) => arguments.run(invocation),
            Self::Review(arguments) => arguments.run(invocation),
        }
    }
}

/// Enough to find a person's chat behind cron runs and subagents.
const RECENT_CHATS: usize = 200;

/// The chat that was named, or the command was typed in. At the terminal there is none, so `latest`.
fn chosen(
    invocation: &Invocation,
    name: Option<String>,
    latest: impl FnOnce() -> Result<Option<String>>,
) -> Result<Session> {
    let name =
        if name.is_none() && invocation.surface == Surface::Terminal { latest()? } else { name };
    invocation.session(name.as_deref())
}

fn retitled(outcome: &Retitled, note: &str) -> Result<Output> {
    if outcome.title.is_none() {
        bail!("The title was changed by someone else meanwhile, and stays as they left it.");
    }
    Ok(Output::new(outcome, format!("{}{note}", change(outcome))))
}

fn change(Retitled { old_title, title, changed, .. }: &Retitled) -> String {
    match title {
        Some(_) if *changed => format!("{} → {}", shown(old_title), style::bold(shown(title))),
        Some(_) => format!("{} (unchanged)", shown(title)),
        None => format!("{} (changed by someone else meanwhile)", shown(old_title)),
    }
}

pub(super) fn shown(title: &Option<String>) -> String {
    title.as_deref().map_or("(untitled)".into(), one_line)
}
