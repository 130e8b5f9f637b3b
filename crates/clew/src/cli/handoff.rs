//! `clew handoff …` and `/relay`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, Subcommand};
use clew_conversation::Session;
use clew_features::handoff::{self, Draft, Edit, Wishes};
use clew_hermes_files::text_file;
use serde_json::json;

use super::chat::Slash;
use super::{Invocation, Output, Surface, Usage, style};

const MAX_FILE_BYTES: usize = 256 << 10;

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

pub const RELAY: Slash = Slash {
    name: "relay",
    description: "Continue in a fresh chat that starts with a note of this one",
    hint: "[goal | preview | cancel | help]",
    words: relay_words,
};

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

/// The steps of a relay, for a client that creates the new chat itself.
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

#[derive(Args)]
pub struct Changes {
    #[command(flatten)]
    target: Target,
    /// Add a line
    #[arg(long, value_name = "LINE")]
    add: Vec<String>,
    /// Remove every line with these words
    #[arg(long, value_name = "WORDS")]
    drop: Vec<String>,
    /// Replace the note with this text
    #[arg(long, value_name = "TEXT")]
    replace: Option<String>,
    /// Replace the note with this file's text
    #[arg(long, value_name = "PATH", conflicts_with = "replace")]
    file: Option<PathBuf>,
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

impl ForApps {
    fn run(self, invocation: &Invocation) -> Result<serde_json::Value> {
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
    fn wishes(&self) -> Wishes {
        Wishes { goal: self.goal.clone(), summary: self.summary.clone(), no_model: self.no_model }
    }
}

impl Changes {
    fn into_edit(self, invocation: &Invocation, session: &Session) -> Result<Edit> {
        let at_terminal = invocation.surface == Surface::Terminal;
        let replace = match (self.replace, self.file) {
            (Some(text), _) => Some(text),
            (None, Some(path)) if at_terminal => Some(read(&path)?),
            (None, Some(_)) => bail!(Usage("--file works only in a terminal.".into())),
            _ if !self.add.is_empty() || !self.drop.is_empty() => None,
            _ if at_terminal && io::stdin().is_terminal() => {
                let handoff = &invocation.engine.features.handoff;
                in_editor(
                    handoff
                        .preview(&invocation.chat, session, &Wishes::without_model())?
                        .sections(),
                )?
            }
            _ => bail!(Usage("Say what to change, with --add, --drop or --replace.".into())),
        };
        Ok(Edit { replace, drop: self.drop, add: self.add })
    }
}

/// The text as the user's editor leaves it, if they changed it.
fn in_editor(text: &str) -> Result<Option<String>> {
    let editor = ["VISUAL", "EDITOR"]
        .into_iter()
        .filter_map(|name| std::env::var(name).ok())
        .find(|value| !value.trim().is_empty());
    let words = super::chat::split(&editor.context("Set EDITOR, or pass the note with --file.")?);
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("handoff.md");
    clew_hermes_files::private::write(&path, text)?;
    let status = std::process::Command::new(&words[0]).args(&words[1..]).arg(&path).status();
    let status = status.with_context(|| format!("cannot start {}; check EDITOR", words[0]))?;
    ensure!(status.success(), "The editor failed, so the note is unchanged.");
    Ok(Some(read(&path)?).filter(|edited| edited.trim() != text))
}

fn read(path: &Path) -> Result<String> {
    text_file::read(path, MAX_FILE_BYTES).with_context(|| format!("cannot read {}", path.display()))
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

/// A goal may start with any word, so the edits are told from it by their colon.
fn relay_words(typed: &str) -> Vec<String> {
    let typed = typed.trim();
    let (first, rest) = typed.split_once(char::is_whitespace).unwrap_or((typed, ""));
    let (first, rest) = (first.trim_start_matches(['-', '—']).to_lowercase(), rest.trim());
    let edit = typed.split_once(':').map(|(verb, text)| (verb.to_lowercase(), text.trim()));
    let words = match (&*first, rest, edit) {
        (_, _, Some((verb, text))) if ["add", "drop", "replace"].contains(&&*verb) => {
            vec!["edit".to_owned(), format!("--{verb}={text}")]
        }
        ("help", "", _) => vec!["--help".to_owned()],
        ("cancel" | "reset", "", _) => vec![first],
        ("show" | "edit", "", _) | ("preview", _, _) => {
            vec!["preview".to_owned(), format!("--goal={rest}")]
        }
        ("no-model", _, _) => {
            vec!["start".to_owned(), "--no-model".to_owned(), format!("--goal={rest}")]
        }
        _ => vec!["start".to_owned(), format!("--goal={typed}")],
    };
    ["handoff".to_owned()].into_iter().chain(words).collect()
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
    fn a_goal_may_start_like_a_command() {
        for (typed, words) in [
            ("", "start --goal="),
            ("add tests: unit first", "start --goal=add tests: unit first"),
            ("cancel the order", "start --goal=cancel the order"),
            ("Cancel", "cancel"),
            ("Drop: use sudo", "edit --drop=use sudo"),
            ("—preview now the tests", "preview --goal=now the tests"),
            ("--no-model", "start --no-model --goal="),
        ] {
            assert_eq!(relay_words(typed)[1..].join(" "), words);
        }
    }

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
