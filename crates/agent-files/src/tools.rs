//! Other agents' tools under the names and arguments of Hermes' own, from which facts are read.

use clew_text::inert::shell_word;
use serde_json::{Value, json};

use crate::records::Fields;

/// Their names, Hermes' name, and the arguments that Hermes calls something else.
type Equivalent = (&'static [&'static str], &'static str, &'static [(&'static str, &'static str)]);

const PATH: (&str, &str) = ("file_path", "path");
const EQUIVALENTS: [Equivalent; 15] = [
    (&["Bash", "PowerShell", "bash_tool"], "terminal", &[("run_in_background", "background")]),
    (
        &["exec_command", "shell", "shell_command", "container.exec"],
        "terminal",
        &[("cmd", "command")],
    ),
    (&["Read", "NotebookRead"], "read_file", &[PATH, ("notebook_path", "path")]),
    (&["Write"], "write_file", &[PATH]),
    (&["Edit", "MultiEdit"], "patch", &[PATH]),
    (&["NotebookEdit"], "patch", &[("notebook_path", "path"), ("new_source", "new_string")]),
    (&["apply_patch"], "patch", &[("input", "patch")]),
    (&["Grep", "Glob", "LS", "LSP", "grep_files", "list_dir"], "search_files", &[]),
    (&["WebFetch", "web_fetch"], "web_extract", &[]),
    (&["WebSearch", "browser", "web", "web.run"], "web_search", &[("input", "query")]),
    (
        &["Task", "Agent", "spawn_agent"],
        "delegate_task",
        &[("prompt", "goal"), ("message", "goal")],
    ),
    (&["Skill"], "skill_view", &[("skill", "name")]),
    (&["AskUserQuestion", "request_user_input", "EnterPlanMode", "ExitPlanMode"], "clarify", &[]),
    (&["python", "repl", "js_repl", "exec"], "execute_code", &[("input", "code")]),
    (&["TodoWrite", "update_plan"], "todo", &[("plan", "todos")]),
];
/// These look at a program or a subagent that was started earlier.
const POLLS: [&str; 5] = ["BashOutput", "TaskOutput", "write_stdin", "wait", "wait_agent"];
/// The tools of `clew mcp` that quote other chats. Agents put the server's name before them.
const QUOTING: [&str; 3] = ["session_search", "session_read", "handoff_draft"];

/// A call as Hermes would have made it. `input` is an object, its JSON, or a plain text.
pub fn translate(name: &str, input: &Value) -> (String, Value) {
    let parsed = input.as_str().and_then(|text| serde_json::from_str(text).ok());
    let mut fields = match parsed.filter(Value::is_object).unwrap_or_else(|| input.clone()) {
        Value::Object(fields) => fields,
        other => [("input".to_owned(), other)].into_iter().collect(),
    };
    let equivalent = EQUIVALENTS.iter().find(|(theirs, ..)| theirs.contains(&name));
    for (theirs, ours) in equivalent.map_or(&[][..], |(.., arguments)| arguments) {
        if let Some(value) = fields.shift_remove(*theirs) {
            fields.insert((*ours).to_owned(), value);
        }
    }
    let mut arguments = Value::Object(fields);
    match (name, equivalent.map(|(_, ours, _)| *ours)) {
        (_, Some("terminal")) => shell_call(arguments),
        (_, Some("todo")) => todo_call(arguments["todos"].items().iter().zip(1..), false),
        (_, Some(ours)) => (ours.to_owned(), arguments),
        _ if QUOTING.iter().any(|tool| name.ends_with(tool)) => (QUOTING[0].to_owned(), arguments),
        _ if POLLS.contains(&name) => {
            arguments["action"] = "poll".into();
            ("process".to_owned(), arguments)
        }
        _ => (snake_case(name), arguments),
    }
}

/// Sets the task list, or with `merge` changes some of it. Each item has a number for want of an id.
pub fn todo_call<'a>(
    items: impl Iterator<Item = (&'a Value, u64)>,
    merge: bool,
) -> (String, Value) {
    let todo = |(item, number): (&Value, u64)| {
        let first = |names: &[&str]| names.iter().find_map(|name| item.get(*name)).cloned();
        json!({
            "id": first(&["id", "taskId"]).unwrap_or(number.to_string().into()),
            "content": first(&["content", "step", "subject"]),
            "status": item["status"].text().replace("deleted", "cancelled"),
        })
    };
    ("todo".to_owned(), json!({"todos": items.map(todo).collect::<Value>(), "merge": merge}))
}

/// Codex has passed a command as a list of words, and a patch as such a command.
fn shell_call(mut arguments: Value) -> (String, Value) {
    let words: Vec<_> = arguments["command"].items().iter().map(Value::text).collect();
    let line = match words[..] {
        [] => arguments["command"].text().to_owned(),
        ["apply_patch", patch] => return ("patch".to_owned(), json!({"patch": patch})),
        [_, "-c" | "-lc" | "-Command", line] => line.to_owned(),
        _ => words.iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" "),
    };
    if line.starts_with("apply_patch <<") {
        return ("patch".to_owned(), json!({"patch": line}));
    }
    arguments["command"] = line.into();
    ("terminal".to_owned(), arguments)
}

/// Whether a tool only looks at things is told by the words of its name.
fn snake_case(name: &str) -> String {
    let (mut words, mut follows_lower_case) = (String::new(), false);
    for letter in name.chars() {
        if letter.is_ascii_uppercase() && follows_lower_case {
            words.push('_');
        }
        follows_lower_case = letter.is_ascii_lowercase();
        words.push(if letter == '.' { '_' } else { letter.to_ascii_lowercase() });
    }
    words
}
