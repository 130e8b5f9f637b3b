//! A chat in ChatGPT's export: a tree of messages, and the node that the user last had open.

use std::collections::HashMap;
use std::sync::LazyLock;

use clew_conversation::Outcome;
use clew_text::pattern;
use regex::Regex;
use serde_json::Value;

use crate::Skipped;
use crate::boilerplate::UserText;
use crate::records::Fields;
use crate::tools;
use crate::transcript::{self, Builder};

/// Contents that are the model's reasoning, or what ChatGPT tells it about the user.
const UNSPOKEN: [&str; 5] = [
    "thoughts",
    "reasoning_recap",
    "user_editable_context",
    "model_editable_context",
    "app_pairing_content",
];

/// The marks that the app draws as citations and widgets. Of an entity, the group is its name.
static MARK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"\x{e200}(?:entity\x{e202}\["[^"]*", ?"([^"]*)")?[^\x{e200}\x{e201}]*\x{e201}|[\x{e203}-\x{e206}]|【[0-9:]+†[^【】]*】"#,
    )
});

pub fn recognises(chat: &Value) -> bool {
    chat["mapping"].is_object()
}

pub fn read(chat: &Value, skipped: &mut Skipped) -> Builder {
    let mut built = Builder::default();
    built.id = chat["conversation_id"].given().unwrap_or(chat["id"].text()).to_owned();
    built.title = chat["title"].given().map(str::to_owned);
    built.model = chat["default_model_slug"].given().map(str::to_owned);
    built.updated_at = chat["update_time"].time();
    built.at(chat["create_time"].time());
    let mut last_call = String::new();
    for (node, place) in kept_branch(chat).into_iter().zip(0..) {
        let message = &node["message"];
        let (content, metadata) = (&message["content"], &message["metadata"]);
        let role = message["author"]["role"].text();
        let is_hidden = metadata["is_visually_hidden_from_conversation"] == true && role != "tool";
        if message.is_null() || is_hidden || UNSPOKEN.contains(&content["content_type"].text()) {
            continue;
        }
        built.at(message["create_time"].time());
        let body = ["parts", "text", "result"].iter().find_map(|field| content.get(field));
        let text = body.map(Value::all_text).unwrap_or_default();
        match (role, message["recipient"].given().filter(|name| *name != "all")) {
            ("user", _) => {
                let record = format!("{} {}", message["id"], message["create_time"]);
                built.user(request(message, &text), &record);
                last_call.clear();
            }
            ("assistant", Some(tool)) => {
                last_call = format!("call-{place}");
                built.call(&last_call, tools::translate(tool, &text.into()));
            }
            ("assistant", None) if body.is_some() => built.reply(&MARK.replace_all(&text, "$1")),
            // Some models' reasoning is filed as a tool's output, under a heading for the screen.
            ("tool", _) if metadata["finished_text"].is_string() => {}
            ("tool", _) => {
                let Some(call) = built.called(&last_call) else { continue };
                let failed = content["content_type"] == "system_error"
                    || metadata["aggregate_result"]["status"].text().starts_with("failed");
                call.outcome = if failed { Outcome::Failed } else { Outcome::Succeeded };
                call.output.extend([&MARK.replace_all(&text, "$1"), "\n"]);
            }
            ("system", _) => {}
            _ => skipped.unknown += 1,
        }
    }
    built
}

/// Without a current node, the branch that was written last.
fn kept_branch(chat: &Value) -> Vec<&Value> {
    let listed = || chat["mapping"].as_object().into_iter().flatten();
    let nodes: HashMap<_, _> = listed().map(|(id, node)| (id.as_str(), node)).collect();
    let latest = || {
        let leaves = listed().filter(|(_, node)| node["children"].items().is_empty());
        leaves.max_by_key(|(_, node)| node["message"]["create_time"].time()).map(|(id, _)| &**id)
    };
    let leaf = chat["current_node"].given().filter(|id| nodes.contains_key(id)).or_else(latest);
    transcript::branch(nodes, leaf.unwrap_or_default(), "parent")
}

fn request(message: &Value, text: &str) -> UserText {
    let mut user = UserText::default();
    user.add_typed(text);
    let files = message["metadata"]["attachments"].items().iter();
    user.attachments.extend(files.filter_map(|file| file["name"].given()).map(str::to_owned));
    let is_image = |part: &Value| part["content_type"] == "image_asset_pointer";
    if user.attachments.is_empty() && message["content"]["parts"].items().iter().any(is_image) {
        user.attachments.push("image".to_owned());
    }
    user
}
