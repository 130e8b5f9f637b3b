//! The agent's own task list.

use crate::{Outcome, ToolCall};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Todo {
    pub id: String,
    pub text: String,
    /// Neither completed nor cancelled.
    pub open: bool,
}

/// Applies a call of the task-list tool, and returns whether it was one.
pub fn note(call: &ToolCall, todos: &mut Vec<Todo>) -> bool {
    if !call.name.starts_with("todo") {
        return false;
    }
    let items = call.arguments["todos"].as_array().filter(|_| call.outcome != Outcome::Failed);
    let Some(items) = items else { return true };
    if call.arguments["merge"] != true {
        todos.clear();
    }
    for item in items {
        let id = item["id"].as_str().map_or_else(|| item["id"].to_string(), str::to_owned);
        let known = todos.iter().position(|todo| todo.id == id && !item["id"].is_null());
        let index = known.unwrap_or_else(|| {
            todos.push(Todo { id, text: String::new(), open: true });
            todos.len() - 1
        });
        if let Some(text) = item["content"].as_str() {
            text.clone_into(&mut todos[index].text);
        }
        if let Some(status) = item["status"].as_str() {
            todos[index].open = !matches!(status, "completed" | "cancelled");
        }
    }
    todos.retain(|todo| !todo.text.is_empty());
    true
}
