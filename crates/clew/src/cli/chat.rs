//! The commands inside Hermes: slash commands, and the dashboard's requests.

use anyhow::{Context, Result};
use clap::Parser;
use clew_conversation::Origin;
use clew_runtime::{Caller, Chat};
use clew_text::secrets;
use serde_json::Value;

use super::grammar::slash::SLASH_COMMANDS;
use super::grammar::{ChatArgs, UsageError};
use super::render::{self, View, style};
use super::run::{Invocation, run};
use crate::engine::Engine;

/// The reply to a slash command, be it a result, help or an error.
pub fn reply(engine: &Engine, caller: &Caller, name: &str, typed: &str) -> String {
    let answer = || -> Result<String> {
        let slash = SLASH_COMMANDS.iter().find(|slash| slash.name == name);
        let slash =
            slash.with_context(|| format!("Clew has no command /{name}. Try `/clew help`."))?;
        let ChatArgs { json, command } = ChatArgs::try_parse_from((slash.words)(typed))?;
        let chat = engine.profile.chat(caller);
        let response = run(&Invocation { engine, chat, console: None }, command)?;
        let view = View::chat(&engine.profile);
        Ok(if json { render::json(&response).to_string() } else { render::text(&response, &view) })
    };
    let text = answer().unwrap_or_else(|error| secrets::mask(&format!("{error:#}")).into_owned());
    style::plain(text.trim_end())
}

/// The JSON of a command for the dashboard or the desktop app, which only the owner reaches.
pub fn query(engine: &Engine, words: &[String]) -> Result<Value> {
    let args = ChatArgs::try_parse_from(words).map_err(|error| UsageError(error.to_string()))?;
    let chat = Chat { origin: Origin::new("dashboard"), ..Chat::local("") };
    Ok(render::json(&run(&Invocation { engine, chat, console: None }, args.command)?))
}
