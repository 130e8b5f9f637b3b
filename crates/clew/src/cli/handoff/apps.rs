//! The steps of a relay, for a client that creates the new chat itself.

use anyhow::Result;
use clap::Subcommand;
use clew_features::handoff;
use serde_json::json;

use super::Request;
use crate::cli::Invocation;

#[derive(Subcommand)]
pub enum ForApps {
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
    Seed(Request),
    /// Record that a new chat continues this one, and title it
    #[command(hide = true)]
    Link { session: String, successor: String },
}

impl ForApps {
    pub fn run(self, invocation: &Invocation) -> Result<serde_json::Value> {
        let (handoff, chat) = (&invocation.engine.features.handoff, &invocation.chat);
        Ok(match self {
            Self::Check { session, used, window } => {
                let usage = used.map(|used| handoff::Usage { used, window, compacts_at: None });
                json!(handoff.check(chat, &invocation.session(Some(&session))?, usage)?)
            }
            Self::Question => json!({"text": handoff::question_for_agent()}),
            Self::Seed(request) => {
                json!(handoff.seed(chat, &request.target.find(invocation)?, &request.wishes())?)
            }
            Self::Link { session, successor } => {
                let title = handoff.link(chat, &invocation.session(Some(&session))?, &successor)?;
                json!({"session_id": successor, "title": title})
            }
        })
    }
}
