//! A chat in Claude's export: a list of messages, which in later exports form a tree.

use std::collections::{HashMap, HashSet};

use clew_conversation::Outcome;
use serde_json::Value;

use crate::Skipped;
use crate::boilerplate::{self, UserText};
use crate::records::Fields;
use crate::tools;
use crate::transcript::{self, Builder};

const PARENT: &str = "parent_message_uuid";
/// Blocks that hold nothing of the dialogue.
const UNSPOKEN: [&str; 4] = ["thinking", "redacted_thinking", "token_budget", "flag"];

pub fn recognises(chat: &Value) -> bool {
    chat["chat_messages"].is_array()
}

pub fn read(chat: &Value, skipped: &mut Skipped) -> Builder {
    let mut built = Builder::default();
    built.id = chat["uuid"].text().to_owned();
    built.title = chat["name"].given().map(str::to_owned);
    built.model = chat["model"].given().map(str::to_owned);
    built.updated_at = chat["updated_at"].time();
    built.at(chat["created_at"].time());
    for message in kept_branch(chat) {
        built.at(message["created_at"].time());
        match message["sender"].text() {
            "human" => {
                let record = format!("{} {}", message["uuid"], message["created_at"]);
                built.user(request(message), &record);
            }
            "assistant" => read_reply(message, &mut built, skipped),
            _ => skipped.unknown += 1,
        }
    }
    built
}

/// The branch that the export names, or else the one that was written last.
fn kept_branch(chat: &Value) -> Vec<&Value> {
    let mut messages: Vec<_> = chat["chat_messages"].items().iter().collect();
    // Exports do not keep them in order.
    if messages.iter().all(|message| message["created_at"].time().is_some()) {
        messages.sort_by_cached_key(|message| message["created_at"].time());
    }
    let nodes: HashMap<_, _> = messages.iter().map(|it| (it["uuid"].text(), *it)).collect();
    let parents = messages.iter().filter_map(|message| message[PARENT].given());
    let parents: HashSet<_> = parents.filter(|id| nodes.contains_key(id)).collect();
    let latest = messages.iter().map(|it| it["uuid"].text()).rfind(|id| !parents.contains(id));
    let named = chat["current_leaf_message_uuid"].given().filter(|id| nodes.contains_key(id));
    match named.or(latest).filter(|_| !parents.is_empty()) {
        Some(leaf) => transcript::branch(nodes, leaf, PARENT),
        None => messages,
    }
}

fn request(message: &Value) -> UserText {
    let mut user = UserText::default();
    let blocks = message["content"].all_text();
    user.add_typed(if blocks.is_empty() { message["text"].text() } else { &blocks });
    for file in message["attachments"].items().iter().chain(message["files"].items()) {
        user.attachments.push(file["file_name"].given().unwrap_or("pasted text").to_owned());
        user.quoted.extend(file["extracted_content"].given().map(str::to_owned));
    }
    user
}

/// `text` repeats the blocks, where there are any.
fn read_reply(message: &Value, built: &mut Builder, skipped: &mut Skipped) {
    let (blocks, mut last_call) = (message["content"].items(), String::new());
    if blocks.is_empty() {
        built.reply(&boilerplate::without("antThinking", message["text"].text()));
    }
    for (block, place) in blocks.iter().zip(0..) {
        match block["type"].text() {
            "text" => built.reply(&boilerplate::without("antThinking", block["text"].text())),
            "tool_use" => {
                last_call = block["id"].given().map_or(format!("call-{place}"), str::to_owned);
                built.call(&last_call, tools::translate(block["name"].text(), &block["input"]));
            }
            "tool_result" => {
                let id = block["tool_use_id"].given().unwrap_or(&last_call);
                let Some(call) = built.called(id) else { continue };
                let failed = block["is_error"] == true;
                call.outcome = if failed { Outcome::Failed } else { Outcome::Succeeded };
                call.output = block["content"].all_text();
            }
            other => skipped.unknown += u32::from(!UNSPOKEN.contains(&other)),
        }
    }
}
