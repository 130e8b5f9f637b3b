//! The chats that are kept out.

use clew_conversation::Agent;

use super::style::{bold, dim, title_of};
use crate::cli::run::ChatLabel;
use crate::cli::run::exclude::Exclusion;

pub fn changed(Exclusion { chat, excluded, guidelines }: &Exclusion) -> String {
    let (id, name) = (&chat.session_id, chat.title.as_ref().unwrap_or(&chat.session_id));
    if !excluded {
        return format!("{} is no longer kept out.", bold(name));
    }
    let mut lines = vec![
        format!("{} is kept out of search, learning and Clew's model calls.", bold(name)),
        "What Clew took from it is erased.".to_owned(),
        match Agent::of_session(id) {
            Some((agent, _)) => format!("The chat is not deleted in {agent}."),
            None => format!(
                "Hermes' own store still has the chat; `hermes sessions delete {id}` deletes it there."
            ),
        },
    ];
    if !guidelines.is_empty() {
        lines.push(format!(
            "These guidelines came from it and stay, without their quotes: {}. \
             `clew guidelines forget ID` removes one.",
            guidelines.join(", ")
        ));
    }
    lines.push(dim(format!("`clew exclude --undo {id}` lets it back in.")));
    lines.join("\n")
}

pub fn list(chats: &[ChatLabel], folders: &[String], projects: &[String]) -> String {
    let chats = chats.iter().map(|it| format!("{}  {}", title_of(&it.title), dim(&it.session_id)));
    let folders = folders.iter().map(|it| format!("Chats in {it}  {}", dim("exclude.folders")));
    let projects = projects.iter().map(|it| format!("Chats of {it}  {}", dim("exclude.projects")));
    let lines: Vec<_> = chats.chain(folders).chain(projects).collect();
    if lines.is_empty() { "No chat is kept out.".into() } else { lines.join("\n") }
}
