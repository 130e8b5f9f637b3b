//! The agent's own task list.

use std::borrow::Cow;

use serde_json::Value;

use crate::{Outcome, ToolCall};

const TOOLS: [&str; 2] = ["todo", "todo_list"];
/// The tool keeps no more.
const MAX_TODOS: usize = 256;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Todo {
    pub id: String,
    pub text: String,
    /// Neither completed nor cancelled.
    pub open: bool,
}

/// Applies a call of the task-list tool, and returns whether it was one.
pub fn note(call: &ToolCall, todos: &mut Vec<Todo>) -> bool {
    let items = decoded(&call.arguments["todos"]);
    if !(TOOLS.contains(&&*call.name) || call.name.starts_with("todo") && items.is_array()) {
        return false;
    }
    let items = match &*items {
        _ if call.outcome == Outcome::Failed || call.was_stopped() => return true,
        Value::Array(items) => items,
        item @ Value::Object(_) => std::slice::from_ref(item),
        _ => return true,
    };
    let merge = &call.arguments["merge"];
    if !(*merge == true || *merge == 1 || text(merge).eq_ignore_ascii_case("true")) {
        todos.clear();
    }
    for item in items.iter().map(decoded) {
        let (id, content) = (text(&item["id"]), text(&item["content"]));
        let known = todos.iter().position(|todo| todo.id == id && !id.is_empty());
        if known.is_none() && (content.is_empty() || todos.len() == MAX_TODOS) {
            continue;
        }
        let index = known.unwrap_or_else(|| {
            todos.push(Todo { id, text: String::new(), open: true });
            todos.len() - 1
        });
        if !content.is_empty() {
            todos[index].text = content;
        }
        match &*text(&item["status"]).to_lowercase() {
            "completed" | "cancelled" => todos[index].open = false,
            "pending" | "in_progress" => todos[index].open = true,
            _ => {}
        }
    }
    true
}

/// Models send a list or an item as a string of JSON, and the tool takes it.
fn decoded(value: &Value) -> Cow<'_, Value> {
    let parsed = value.as_str().and_then(|json| serde_json::from_str(json).ok());
    parsed.map_or(Cow::Borrowed(value), Cow::Owned)
}

fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.trim().to_owned(),
        other => other.to_string(),
    }
}
