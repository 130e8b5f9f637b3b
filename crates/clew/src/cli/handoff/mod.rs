//! `clew handoff …` and `/relay`.

mod apps;
mod changes;
mod slash;

use anyhow::{Result, ensure};
use apps::ForApps;
use changes::Changes;
use clap::{Args, Subcommand};
use clew_conversation::Session;
use clew_features::handoff::{Draft, NoteOptions};
use serde_json::json;
pub use slash::RELAY;

use super::{Invocation, Output, Surface, style};

const EXAMPLES: &str = "Examples:
  clew handoff draft Bugfix-6 --no-model
  clew handoff start Bugfix-6 --goal \"now the tests\"

In a chat:
  /relay [GOAL]          continue in a fresh chat
  /relay preview [GOAL]  show the note first
  /relay add: LINE       add a line to it
  /relay drop: WORDS     remove the lines with these words
  /relay replace: TEXT   write it yourself
  /relay cancel          drop it";

const HOW_TO_EDIT: &str = "Change it with /relay add: LINE, /relay drop: WORDS or /relay replace: TEXT. \
                           /relay hands it over, and /relay cancel drops it.";

#[derive(Subcommand)]
pub enum Command {
    /// Continue a full chat in a fresh one
    #[command(subcommand, after_help = EXAMPLES)]
    Handoff(Action),
}

#[derive(Subcommand)]
pub enum Action {
    /// Print a chat's hand-off note, and keep nothing
    Draft(Request),
    /// Prepare the note and show it, to be edited before the relay
    Preview(Request),
    /// Change the prepared note; with no option, in $VISUAL or $EDITOR
    Edit(Changes),
    /// Hand the chat over: the next new chat in its place starts with the note
    Start(Request),
    /// Drop the prepared note
    Cancel(Target),
    /// Let a chat be offered a relay again
    Reset {
        #[command(flatten)]
        target: Target,
        /// Every chat
        #[arg(long, conflicts_with = "session")]
        all: bool,
    },
    #[command(flatten)]
    App(ForApps),
}

#[derive(Args)]
pub struct Target {
    /// The chat's id or title; in a chat, this one by default
    session: Option<String>,
}

#[derive(Args)]
pub struct Request {
    #[command(flatten)]
    target: Target,
    /// What the next chat is for
    #[arg(long, value_name = "TEXT")]
    goal: Option<String>,
    /// Use this summary rather than the model's
    #[arg(long, value_name = "TEXT")]
    summary: Option<String>,
    /// Do not ask the model for a summary
    #[arg(long)]
    no_model: bool,
}

impl Command {
    pub fn run(self, invocation: &Invocation) -> Result<Output> {
        let (Self::Handoff(action), handoff) = (self, &invocation.engine.features.handoff);
        ensure!(
            matches!(action, Action::Draft(_)) || invocation.engine.is_active(handoff),
            "Hand-off is switched off. `clew status` says why."
        );
        let chat = &invocation.chat;
        match action {
            Action::Draft(request) => {
                let draft = handoff.draft(&request.target.find(invocation)?, &request.wishes())?;
                Ok(Output::new(&draft, paragraphs([&draft.note], &draft)))
            }
            Action::Preview(request) => {
                let draft =
                    handoff.preview(chat, &request.target.find(invocation)?, &request.wishes())?;
                Ok(shown(&draft, invocation))
            }
            Action::Edit(changes) => {
                let session = changes.target.find(invocation)?;
                let edit = changes.into_edit(invocation, &session)?;
                Ok(shown(&handoff.edit(chat, &session, &edit)?, invocation))
            }
            Action::Start(request) => {
                let relay =
                    handoff.relay(chat, &request.target.find(invocation)?, &request.wishes())?;
                Ok(Output::new(&relay, paragraphs([&relay.next], &relay.draft)))
            }
            Action::Cancel(target) => {
                let cancelled = handoff.cancel(&target.id(invocation)?)?;
                let text =
                    if cancelled { "The hand-off note is dropped." } else { "No note is waiting." };
                Ok(Output::new(json!({"cancelled": cancelled}), text))
            }
            Action::Reset { target, all } => {
                let session = (!all).then(|| target.id(invocation)).transpose()?;
                let marks = handoff.reset(session.as_deref())?;
                Ok(Output::new(
                    json!({"reset": marks}),
                    format!("Reset {}.", style::count(marks, "mark")),
                ))
            }
            Action::App(step) => {
                step.run(invocation).map(|json| Output::new(&json, format!("{json:#}")))
            }
        }
    }

    pub fn is_for_everyone(&self) -> bool {
        !matches!(self, Self::Handoff(Action::App(_) | Action::Reset { all: true, .. }))
    }
}

impl Target {
    fn find(&self, invocation: &Invocation) -> Result<Session> {
        if self.is_current(invocation) {
            return invocation.engine.features.handoff.own_session(&invocation.chat);
        }
        // Members of a group see each other's sessions, but each hands over only their own.
        ensure!(invocation.chat.scope.is_owner(), "Only this chat can be handed over from here.");
        invocation.session(self.session.as_deref())
    }

    /// A new chat has its id before Hermes has stored it.
    fn id(&self, invocation: &Invocation) -> Result<String> {
        if self.is_current(invocation) {
            return Ok(invocation.chat.session.clone());
        }
        Ok(self.find(invocation)?.id)
    }

    /// A messenger chat has no session until its first message.
    fn is_current(&self, invocation: &Invocation) -> bool {
        let chat = &invocation.chat;
        self.session.is_none() && (!chat.session.is_empty() || chat.session_key.is_some())
    }
}

impl Request {
    fn wishes(&self) -> NoteOptions {
        NoteOptions {
            goal: self.goal.clone(),
            summary: self.summary.clone(),
            no_model: self.no_model,
        }
    }
}

fn shown(draft: &Draft, invocation: &Invocation) -> Output {
    let how = match invocation.surface {
        Surface::Hermes => HOW_TO_EDIT.to_owned(),
        Surface::Terminal => format!("`clew handoff start {}` hands it over.", draft.session_id),
    };
    Output::new(draft, paragraphs([draft.sections(), &style::dim(how)], draft))
}

fn paragraphs<const N: usize>(texts: [&str; N], draft: &Draft) -> String {
    texts.into_iter().chain(draft.warning.as_deref()).collect::<Vec<_>>().join("\n\n")
}

#[cfg(test)]
mod tests {
    use clew_hermes_files::state::fixture::{Fixture, Layout};
    use clew_runtime::Caller;
    use clew_runtime::fixtures::Scratch;

    use super::*;
    use crate::cli::chat::reply;
    use crate::engine::Engine;

    #[test]
    fn a_guest_reaches_only_their_own_chat_and_no_file() {
        let scratch = Scratch::new();
        let db = Fixture::create(scratch.profile.home().state_db(), Layout::V19).unwrap();
        db.add_turn("owners", "my diagnosis", "Noted.").unwrap();
        db.add_session(&Session { user_id: Some("7".into()), ..Session::new("hers", "telegram") })
            .unwrap();
        db.add_turn("hers", "plan the trip", "Planned.").unwrap();
        let (engine, secret) =
            (Engine::new(scratch.profile.clone()), scratch.write("secret", "text"));
        let guest = Caller {
            session: Some("hers".into()),
            platform: Some("telegram".into()),
            user_id: Some("7".into()),
            ..Caller::default()
        };

        for (typed, answer) in [
            ("handoff draft --no-model".to_owned(), "plan the trip"),
            ("handoff draft owners".to_owned(), "Only this chat"),
            ("handoff cancel owners".to_owned(), "Only this chat"),
            ("handoff link owners hers".to_owned(), "Only the owner"),
            ("handoff reset --all".to_owned(), "Only the owner"),
            (format!("handoff edit --file {}", secret.display()), "only in a terminal"),
        ] {
            let reply = reply(&engine, &guest, "clew", &typed);
            assert!(reply.contains(answer), "{typed}: {reply}");
        }
    }
}
