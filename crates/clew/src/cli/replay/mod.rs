//! `clew replay`: what Clew would add to stored chats.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use clap::Args;
use clew_conversation::{Conversation, Session};
use clew_hermes_files::project;
use clew_hermes_files::state::or_no_history;
use clew_runtime::faults;
use clew_runtime::replay::Addition;
use clew_text::cut;
use serde::Serialize;
use serde_json::{Value, json};

use super::titles::shown;
use super::{Invocation, Output, guidelines, skills, style};
use crate::engine::ReplayedTurn;

const REQUEST_COLUMNS: usize = 72;
const NAMES_SHOWN: usize = 10;

#[derive(Args)]
#[command(after_help = "Examples:\n  clew replay 'Wombat rollout'\n  clew replay --all")]
pub struct Arguments {
    /// A chat's id or title; by default this chat
    session: Option<String>,
    /// Sum up all of your chats
    #[arg(long, conflicts_with = "session")]
    all: bool,
}

impl Arguments {
    pub fn run(self, invocation: &Invocation) -> Result<Output> {
        if self.all {
            return all_chats(invocation);
        }
        let chat = invocation.conversation(self.session.as_deref())?;
        prepare(invocation, &chat.session.source)?;
        Ok(one_chat(&chat, &invocation.engine.replay(&chat)?))
    }
}

/// Without all their vectors, skills and guidelines would be matched otherwise than in a chat.
fn prepare(invocation: &Invocation, platform: &str) -> Result<()> {
    if invocation.engine.is_active(&invocation.engine.features.skills) {
        skills::prepare(invocation, platform)?;
    }
    guidelines::prepare(invocation)
}

fn one_chat(chat: &Conversation, turns: &[ReplayedTurn]) -> Output {
    let (title, mut totals) = (chat.session.masked_title(), Totals::default());
    totals.add(turns);
    let project = project::of(&chat.session).map(|folder| folder.display().to_string());
    let mut lines = vec![style::bold(shown(&title))];
    lines.extend(project.iter().map(|folder| style::dim(format!("Project: {folder}"))));
    lines.extend(turns.iter().flat_map(turn_lines));
    lines.push(format!("\n{}", totals.sentence()));
    let turns: Vec<_> = turns.iter().map(turn_json).collect();
    let json = json!({"session_id": chat.session.id, "title": title, "project": project, "chars": totals.chars, "turns": turns});
    Output::new(json, lines.join("\n"))
}

fn turn_json(replayed: &ReplayedTurn) -> Value {
    let additions = || replayed.additions.iter();
    let skills: Vec<_> = additions().filter(|it| matches!(it, Addition::Skill { .. })).collect();
    let guidelines: Vec<_> =
        additions().filter(|it| matches!(it, Addition::Guideline { .. })).collect();
    json!({
        "turn": replayed.turn.number,
        "request": opening(replayed),
        "chars": replayed.context.chars().count(),
        "context": replayed.context,
        "skills": skills,
        "guidelines": guidelines,
        "chats": [],
        "calls": [],
    })
}

fn turn_lines(replayed: &ReplayedTurn) -> Vec<String> {
    let heading = format!("{:>4}  {}", replayed.turn.number, opening(replayed));
    if replayed.context.is_empty() {
        return vec![style::dim(heading)];
    }
    let named = replayed.additions.iter().filter_map(|addition| match addition {
        Addition::Skill { name, reason } => Some(("skill", name, reason)),
        Addition::Guideline { id, reason } => Some(("guideline", id, reason)),
        _ => None,
    });
    let mut notes: Vec<_> =
        named.map(|(kind, name, why)| format!("{kind} {}: {why}", style::marked(name))).collect();
    if notes.is_empty() {
        notes.push("a reminder that skills exist".into());
    }
    notes.push(style::dim(style::count(replayed.context.chars().count(), "character")));
    [heading].into_iter().chain(notes.iter().map(|note| format!("        {note}"))).collect()
}

fn opening(replayed: &ReplayedTurn) -> String {
    let request = cut::clip(&replayed.turn.request, 4 * REQUEST_COLUMNS);
    cut::fit(&cut::one_line(&request), REQUEST_COLUMNS).into_owned()
}

/// One chat that cannot be replayed fails the command, but does not stop the rest.
fn all_chats(invocation: &Invocation) -> Result<Output> {
    let sessions = own_sessions(invocation)?;
    let mut platforms: Vec<_> = sessions.iter().map(|session| &session.source).collect();
    platforms.sort_unstable();
    platforms.dedup();
    platforms.into_iter().try_for_each(|platform| prepare(invocation, platform))?;

    let progress = invocation.progress("Replaying chats");
    progress.set_length(sessions.len() as u64);
    let (mut totals, mut errors) = (Totals::default(), Vec::new());
    for session in progress.wrap_iter(sessions.iter()) {
        let mut replay = || -> Result<()> {
            if let Some(chat) = invocation.profile().state().conversation(&session.id)? {
                totals.add(&invocation.engine.replay(&chat)?);
            }
            Ok(())
        };
        if let Err(error) = replay() {
            errors.push(format!("{}: {}", session.id, faults::describe(&error)));
        }
    }

    let (skills, guidelines) = (by_frequency(&totals.skills), by_frequency(&totals.guidelines));
    let mut lines = vec![format!("{}. {}", style::count(totals.chats, "chat"), totals.sentence())];
    lines.extend(frequency_lines("Skills", &skills));
    lines.extend(frequency_lines("Guidelines", &guidelines));
    lines.extend(errors.iter().map(|error| format!("{} {error}", style::bad("Not replayed:"))));
    let counted = |key: &str, counts: &[(&str, usize)]| -> Vec<_> {
        counts.iter().map(|(name, turns)| json!({key: name, "turns": turns})).collect()
    };
    let mut json = json!(totals);
    json["skills"] = counted("name", &skills).into();
    json["guidelines"] = counted("id", &guidelines).into();
    json["errors"] = json!(errors);
    Ok(Output::new(json, lines.join("\n")).failing_if(!errors.is_empty()))
}

/// The chats that people held, and that the caller may see.
fn own_sessions(invocation: &Invocation) -> Result<Vec<Session>> {
    let (state, owners) = (invocation.profile().state(), invocation.profile().owners());
    let (mut scopes, mut own) = (state.scopes(&owners), Vec::new());
    for session in or_no_history(state.sessions())? {
        if session.is_foreground() && invocation.chat.scope.may_see(&scopes.of(&session)?) {
            own.push(session);
        }
    }
    Ok(own)
}

#[derive(Default, Serialize)]
struct Totals {
    #[serde(rename = "sessions")]
    chats: usize,
    turns: usize,
    advised_turns: usize,
    chars: usize,
    #[serde(skip)]
    skills: BTreeMap<String, usize>,
    #[serde(skip)]
    guidelines: BTreeMap<String, usize>,
}

impl Totals {
    fn add(&mut self, chat: &[ReplayedTurn]) {
        self.chats += usize::from(!chat.is_empty());
        for turn in chat {
            self.turns += 1;
            self.advised_turns += usize::from(!turn.context.is_empty());
            self.chars += turn.context.chars().count();
            for addition in &turn.additions {
                let (counts, name) = match addition {
                    Addition::Skill { name, .. } => (&mut self.skills, name),
                    Addition::Guideline { id, .. } => (&mut self.guidelines, id),
                    _ => continue,
                };
                *counts.entry(name.clone()).or_default() += 1;
            }
        }
    }

    fn sentence(&self) -> String {
        format!(
            "Clew would add to {} of {}, {} in all.",
            self.advised_turns,
            style::count(self.turns, "turn"),
            style::count(self.chars, "character")
        )
    }
}

fn by_frequency(counts: &BTreeMap<String, usize>) -> Vec<(&str, usize)> {
    let mut counts: Vec<_> = counts.iter().map(|(name, turns)| (&**name, *turns)).collect();
    counts.sort_by_key(|(_, turns)| Reverse(*turns));
    counts
}

fn frequency_lines(heading: &str, counts: &[(&str, usize)]) -> Vec<String> {
    let heading = (!counts.is_empty()).then(|| format!("\n{}", style::bold(heading)));
    let rows = counts.iter().take(NAMES_SHOWN).map(|(name, turns)| format!("{turns:>6}×  {name}"));
    let rest = counts.len().checked_sub(NAMES_SHOWN).filter(|rest| *rest > 0);
    let rest = rest.map(|rest| style::dim(format!("and {rest} more, which --json lists")));
    heading.into_iter().chain(rows).chain(rest).collect()
}

#[cfg(test)]
mod tests;
