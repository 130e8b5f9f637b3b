//! The tools of `clew mcp`. Each gives what the agent would get in Hermes, and none asks a model.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clew_conversation::Agent;
use clew_features::guidelines::Recalled;
use clew_features::handoff::NoteOptions;
use clew_hermes_files::project;
use clew_runtime::{Chat, Feature};
use clew_text::secrets;
use serde_json::{Map, Value, json};

use crate::cli::run::Invocation;
use crate::engine::Engine;

const SEARCH: &str = "session_search";
/// Arguments of the search that need Hermes.
const HERMES_ONLY: [&str; 2] = ["summarize", "profile"];

pub struct Client {
    /// Set if its own chats may be among those that Clew reads.
    pub agent: Option<Agent>,
    /// Where it started the server.
    pub folder: Option<PathBuf>,
}

/// As the protocol lists them.
pub fn definitions(engine: &Engine) -> Result<Vec<Value>> {
    let mut tools: Vec<Value> = serde_json::from_str(include_str!("tools.json"))?;
    let search = engine.features.search.tools().into_iter().find(|tool| tool.name == SEARCH);
    let mut schema = search.context("there is no search")?.parameters;
    if let Some(properties) = schema["properties"].as_object_mut() {
        properties.retain(|name, _| !HERMES_ONLY.contains(&&**name));
    }
    for tool in &mut tools {
        if tool["name"] == SEARCH {
            tool["inputSchema"] = schema.take();
        }
        tool["annotations"] = json!({"readOnlyHint": true, "openWorldHint": false});
    }
    Ok(tools)
}

/// `None` if there is no such tool.
pub fn call(
    engine: &Engine,
    client: &Client,
    name: &str,
    arguments: Map<String, Value>,
) -> Option<Result<String>> {
    let invocation = Invocation { engine, chat: Chat::local(""), console: None };
    let run = match name {
        SEARCH => search,
        "session_read" => read,
        "guidelines_recall" => guidelines,
        "handoff_draft" => draft,
        _ => return None,
    };
    let is_present = engine.profile.ensure_present();
    Some(is_present.and_then(|()| run(&invocation, client, arguments.into())))
}

fn search(invocation: &Invocation, client: &Client, mut arguments: Value) -> Result<String> {
    let search = &invocation.features().search;
    ensure!(
        search.enabled(),
        "Search is switched off. `clew config search.enabled true` turns it on."
    );
    (arguments["summarize"], arguments["profile"]) = (false.into(), Value::Null);
    let folder = client.folder.as_deref();
    // Otherwise the best match would be the question itself, in the client's own chat.
    let own =
        client.agent.zip(folder).map(|(agent, folder)| invocation.running_chat(agent, folder));
    let chat = Chat::local(own.transpose()?.flatten().unwrap_or_default());
    let result = search.call_tool_in(folder, &chat, &arguments);
    match result["error"].as_str() {
        Some(error) => bail!("{error}"),
        None => Ok(result.to_string()),
    }
}

fn read(invocation: &Invocation, client: &Client, arguments: Value) -> Result<String> {
    let session = invocation.session(Some(required(&arguments, "session_id")?))?;
    search(invocation, client, json!({"session_id": session.id, "turn": arguments["turn"]}))
}

fn guidelines(invocation: &Invocation, _: &Client, arguments: Value) -> Result<String> {
    let (guidelines, task) = (&invocation.features().guidelines, required(&arguments, "task")?);
    guidelines.index()?;
    let folder = arguments["project"].as_str().filter(|it| !it.is_empty()).unwrap_or(".");
    let (project, task) = (project::around(&std::path::absolute(folder)?), secrets::mask(task));
    let recalled = guidelines.recall_in(&invocation.chat, project.as_deref(), &task, None)?;
    Ok(Recalled::for_agent(&recalled).to_string())
}

fn draft(invocation: &Invocation, _: &Client, arguments: Value) -> Result<String> {
    let session = invocation.session(Some(required(&arguments, "session_id")?))?;
    let goal = arguments["goal"].as_str().map(str::to_owned);
    let options = NoteOptions { goal, ..NoteOptions::without_model() };
    Ok(invocation.features().handoff.draft(&session, &options)?.note)
}

fn required<'a>(arguments: &'a Value, name: &str) -> Result<&'a str> {
    let text = arguments[name].as_str().map(str::trim).filter(|text| !text.is_empty());
    text.with_context(|| format!("`{name}` is missing; pass it as a string"))
}
