//! `clew handoff`.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use clew_conversation::Session;
use clew_features::handoff::{self, Edit, NoteOptions};
use clew_hermes_files::text_file;

use super::{Invocation, Response};
use crate::cli::grammar::UsageError;
use crate::cli::grammar::handoff::{Action, ChatName, EditArgs, NoteArgs};

const MAX_NOTE_BYTES: usize = 256 << 10;

pub fn run(invocation: &Invocation, action: Action) -> Result<Response> {
    let (handoff, chat) = (&invocation.features().handoff, &invocation.chat);
    let is_allowed = matches!(action, Action::Draft(_)) || invocation.engine.is_active(handoff);
    ensure!(is_allowed, "Hand-off is switched off. `clew status` says why.");
    let find = |args: &NoteArgs| find_session(invocation, &args.target);
    let named = |name: &str| invocation.session_even_if_excluded(Some(name));
    Ok(match action {
        Action::Draft(it) => Response::NoteDraft(handoff.draft(&find(&it)?, &options(it))?),
        Action::Preview(it) => {
            Response::NotePreview(handoff.preview(chat, &find(&it)?, &options(it))?)
        }
        Action::Edit(args) => {
            let session = find_session(invocation, &args.target)?;
            let edit = edit(invocation, &session, args)?;
            Response::NotePreview(handoff.edit(chat, &session, &edit)?)
        }
        Action::Start(it) => Response::Relayed(handoff.relay(chat, &find(&it)?, &options(it))?),
        Action::Cancel(target) => Response::NoteCancelled {
            cancelled: handoff.cancel(&session_id(invocation, &target)?)?,
        },
        Action::Reset { target, all } => {
            let session = (!all).then(|| session_id(invocation, &target)).transpose()?;
            Response::RelayOffersReset { reset: handoff.reset(session.as_deref())? }
        }
        Action::Check { session, used, window } => {
            let usage = used.map(|used| handoff::Usage { used, window, compacts_at: None });
            Response::RelayCheck(handoff.check(chat, &named(&session)?, usage)?)
        }
        Action::Question => Response::RelayQuestion { text: handoff::question_for_agent() },
        Action::Seed(it) => Response::RelaySeed(handoff.seed(chat, &find(&it)?, &options(it))?),
        Action::Link { session, successor } => {
            let title = handoff.link(chat, &named(&session)?, &successor)?;
            Response::RelayLinked { session_id: successor, title }
        }
    })
}

fn options(NoteArgs { goal, summary, no_model, .. }: NoteArgs) -> NoteOptions {
    NoteOptions { goal, summary, no_model }
}

fn find_session(invocation: &Invocation, target: &ChatName) -> Result<Session> {
    if is_current(invocation, target) {
        return invocation.features().handoff.own_session(&invocation.chat);
    }
    // Members of a group see each other's sessions, but each hands over only their own.
    ensure!(
        invocation.chat.scope.is_owner(),
        "Only this chat can be handed over from here. Leave out the chat's name."
    );
    invocation.session_even_if_excluded(target.session.as_deref())
}

/// A new chat has its id before Hermes has stored it.
fn session_id(invocation: &Invocation, target: &ChatName) -> Result<String> {
    if is_current(invocation, target) {
        return Ok(invocation.chat.session.clone());
    }
    Ok(find_session(invocation, target)?.id)
}

/// A messenger chat has no session until its first message.
fn is_current(invocation: &Invocation, target: &ChatName) -> bool {
    let chat = &invocation.chat;
    target.session.is_none() && (!chat.session.is_empty() || chat.session_key.is_some())
}

fn edit(invocation: &Invocation, session: &Session, args: EditArgs) -> Result<Edit> {
    let replace = if let Some(path) = args.file {
        invocation
            .require_terminal("--file works only in a terminal. Pass the text with --replace.")?;
        Some(read_note(&path)?)
    } else if args.replace.is_some() || !args.add.is_empty() || !args.drop.is_empty() {
        args.replace
    } else if let Some(console) = invocation.console.filter(|console| console.is_interactive()) {
        let handoff = &invocation.features().handoff;
        let draft = handoff.preview(&invocation.chat, session, &NoteOptions::without_model())?;
        console.edit(draft.sections())?
    } else {
        bail!(UsageError("Say what to change, with --add, --drop or --replace.".into()))
    };
    Ok(Edit { replace, drop: args.drop, add: args.add })
}

pub fn read_note(path: &Path) -> Result<String> {
    text_file::read(path, MAX_NOTE_BYTES).with_context(|| format!("cannot read {}", path.display()))
}
