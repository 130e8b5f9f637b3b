//! Whether the coding chats are found as well in Claude Code's and Codex's files as in `state.db`.

use std::fs;

use anyhow::Result;
use clew_agent_files::fixture::{self, Step};
use clew_conversation::{Agent, Outcome};
use clew_hermes_files::markers;

use super::chat::{self, Chat, Chats};
use super::profile::Profile;
use super::report::{Report, Split};
use super::{CODING, Options, search};
use crate::table::note;

/// Takes the coding chats out of the profile's `state.db`. Each source is added before the last
/// copy goes, so that the vectors stay.
pub fn measure(options: &Options, chats: &Chats, profile: &Profile) -> Result<Report> {
    let (clew, folder) = (&profile.clew, tempfile::tempdir()?);
    let mut figures = search::summary(options, clew, "state.db")?;
    let mut previous: Option<Agent> = None;
    for agent in [Agent::ClaudeCode, Agent::Codex] {
        note(format!("Searching the same chats as {agent}'s"));
        let path = folder.path().join(agent.name());
        for chat in &chats.coding {
            match agent {
                Agent::Codex => converted(chat)?.write_codex(&path),
                _ => converted(chat)?.write_claude_code(&path),
            };
        }
        clew.run(&["sources", "add", agent.name(), &path.to_string_lossy()])?;
        if let Some(previous) = previous.replace(agent) {
            clew.run(&["sources", "remove", previous.name()])?;
        } else {
            fs::remove_file(profile.home().state_db())?;
            chat::store(&profile.home().state_db(), &chats.everyday)?;
        }
        clew.run(&["index"])?;
        figures.extend(search::summary(options, clew, &agent.to_string())?);
    }
    let title = format!("Search by where the chats are stored, {CODING}");
    Ok(Report { title, split: Split::Parts, figures, misses: Vec::new() })
}

fn converted(chat: &Chat) -> Result<fixture::Chat> {
    let mut converted = fixture::Chat { cwd: chat.cwd.clone(), ..fixture::Chat::new(&chat.id) };
    for row in &chat.rows {
        let mut add = |step| converted.steps.push((row.at.unwrap_or_default(), step));
        match &*row.role {
            "user" => add(Step::User(row.content.clone())),
            "tool" => {
                let result = markers::read_result(&row.content);
                add(Step::Result {
                    id: row.tool_call_id.clone().unwrap_or_default(),
                    failed: result.outcome != Outcome::Succeeded,
                    exit_code: result.exit_code,
                    output: result.text,
                });
            }
            _ if row.content.is_empty() => {}
            _ => add(Step::Reply(row.content.clone())),
        }
        let calls = row.tool_calls.as_deref().map(serde_json::from_str).transpose()?;
        for call in markers::read_calls(calls.unwrap_or_default()) {
            add(Step::Call { id: call.id, name: call.name, arguments: call.arguments });
        }
    }
    Ok(converted)
}
