//! `clew replay`: what Clew would add to stored chats.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use clew_hermes_files::project;
use clew_runtime::advice::Addition;
use clew_runtime::faults;
use clew_runtime::hold::HoldKind;
use clew_text::cut;
use jiff::Timestamp;
use serde::{Serialize, Serializer};
use serde_json::json;

use super::{ChatLabel, Invocation, Response, indexing};
use crate::engine::{ReplayedCall, ReplayedTurn};

const REQUEST_COLUMNS: usize = 72;

#[derive(Serialize)]
pub struct ChatReplay {
    #[serde(flatten)]
    pub chat: ChatLabel,
    pub project: Option<String>,
    pub chars: usize,
    pub turns: Vec<TurnReplay>,
}

#[derive(Serialize)]
pub struct TurnReplay {
    pub turn: usize,
    pub at: Timestamp,
    /// The start of the user's message.
    pub request: String,
    pub starts_task: bool,
    pub chars: usize,
    /// The text that the model would get.
    pub context: String,
    pub skills: Vec<Addition>,
    pub guidelines: Vec<Addition>,
    pub chats: Vec<Addition>,
    pub calls: Vec<CallReplay>,
}

/// A tool call that would be held.
#[derive(Serialize)]
pub struct CallReplay {
    pub tool: String,
    pub hold: HoldKind,
    pub message: String,
    pub guidelines: Vec<Addition>,
}

#[derive(Default, Serialize)]
pub struct ReplayTotals {
    pub sessions: usize,
    pub turns: usize,
    pub advised_turns: usize,
    pub held_calls: usize,
    pub chars: usize,
    #[serde(serialize_with = "keyed_by_name")]
    pub skills: TurnCounts,
    #[serde(serialize_with = "keyed_by_id")]
    pub guidelines: TurnCounts,
    pub errors: Vec<String>,
}

/// In how many turns each skill or guideline was given.
#[derive(Default)]
pub struct TurnCounts(BTreeMap<String, usize>);

pub fn one_chat(invocation: &Invocation, name: Option<&str>) -> Result<Response> {
    let chat = invocation.conversation(name)?;
    update_indexes(invocation, &chat.session.source)?;
    let turns: Vec<_> = invocation.engine.replay(&chat)?.into_iter().map(TurnReplay::of).collect();
    Ok(Response::Replay(ChatReplay {
        chat: ChatLabel::of(&chat.session),
        project: project::of(&chat.session).map(|folder| folder.display().to_string()),
        chars: turns.iter().map(|turn| turn.chars).sum(),
        turns,
    }))
}

/// One chat that cannot be replayed fails the command, but does not stop the rest.
pub fn all_chats(invocation: &Invocation) -> Result<Response> {
    let sessions = invocation.visible_sessions()?;
    let mut platforms: Vec<_> = sessions.iter().map(|session| &session.source).collect();
    platforms.sort_unstable();
    platforms.dedup();
    platforms.into_iter().try_for_each(|platform| update_indexes(invocation, platform))?;

    let progress = invocation.progress("Replaying chats");
    progress.set_length(sessions.len() as u64);
    let mut totals = ReplayTotals::default();
    for session in progress.wrap_iter(sessions.iter()) {
        let mut replay = || -> Result<()> {
            if let Some(chat) = invocation.load(session)? {
                totals.add(&invocation.engine.replay(&chat)?);
            }
            Ok(())
        };
        if let Err(error) = replay() {
            totals.errors.push(format!("{}: {}", session.id, faults::describe(&error)));
        }
    }
    Ok(Response::ReplayTotals(totals))
}

/// With vectors missing, skills and guidelines would not be matched as they are in a chat.
fn update_indexes(invocation: &Invocation, platform: &str) -> Result<()> {
    if invocation.engine.is_active(&invocation.features().skills) {
        indexing::before_routing(invocation, platform)?;
    }
    let search = &invocation.features().search;
    if invocation.engine.is_active(search) && search.recalls() {
        indexing::chats(invocation, !invocation.in_terminal())?;
    }
    indexing::before_recall(invocation)
}

impl TurnReplay {
    fn of(replayed: ReplayedTurn) -> Self {
        let chars = replayed.chars();
        let ReplayedTurn { turn, context, additions, starts_task, calls, .. } = replayed;
        let request = cut::one_line(&cut::clip(&turn.request, 4 * REQUEST_COLUMNS));
        let only =
            |wanted: fn(&&Addition) -> bool| additions.iter().filter(wanted).cloned().collect();
        Self {
            turn: turn.number,
            at: turn.at,
            request: cut::fit(&request, REQUEST_COLUMNS).into_owned(),
            starts_task,
            chars,
            context,
            skills: only(|it| matches!(it, Addition::Skill { .. })),
            guidelines: only(|it| matches!(it, Addition::Guideline { .. })),
            chats: only(|it| matches!(it, Addition::Chat { .. })),
            calls: calls.into_iter().map(CallReplay::of).collect(),
        }
    }
}

impl CallReplay {
    fn of(ReplayedCall { call, hold }: ReplayedCall) -> Self {
        let (tool, message) = (call.name.clone(), hold.advice.text);
        Self { tool, hold: hold.kind, message, guidelines: hold.additions }
    }
}

impl ReplayTotals {
    fn add(&mut self, chat: &[ReplayedTurn]) {
        self.sessions += usize::from(!chat.is_empty());
        for turn in chat {
            self.turns += 1;
            self.advised_turns += usize::from(turn.chars() > 0);
            self.held_calls += turn.calls.len();
            self.chars += turn.chars();
            for addition in
                turn.additions.iter().chain(turn.calls.iter().flat_map(|it| &it.hold.additions))
            {
                let (counts, name) = match addition {
                    Addition::Skill { name, .. } => (&mut self.skills, name),
                    Addition::Guideline { id, .. } => (&mut self.guidelines, id),
                    _ => continue,
                };
                *counts.0.entry(name.clone()).or_default() += 1;
            }
        }
    }
}

impl TurnCounts {
    pub fn most_frequent_first(&self) -> Vec<(&String, &usize)> {
        let mut counts = Vec::from_iter(&self.0);
        counts.sort_by_key(|(_, turns)| Reverse(**turns));
        counts
    }

    fn rows(&self, key: &str) -> impl Iterator<Item = impl Serialize> {
        let counts = self.most_frequent_first().into_iter();
        counts.map(move |(name, turns)| json!({key: name, "turns": turns}))
    }
}

fn keyed_by_name<S: Serializer>(counts: &TurnCounts, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(counts.rows("name"))
}

fn keyed_by_id<S: Serializer>(counts: &TurnCounts, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(counts.rows("id"))
}
