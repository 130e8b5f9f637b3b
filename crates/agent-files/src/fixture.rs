//! Writes a chat as each agent would have stored it, boilerplate included.

use std::fs;
use std::path::{Path, PathBuf};

use clew_text::inert::shell_word;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::records::Fields;

const START: Timestamp = Timestamp::constant(1_780_000_000, 0);
const REMINDER: &str = "<system-reminder>\nKeep the task list current.\n</system-reminder>";

#[derive(Clone, Default)]
pub struct Chat {
    pub id: String,
    pub title: Option<String>,
    pub cwd: Option<String>,
    pub steps: Vec<(Timestamp, Step)>,
}

#[derive(Clone)]
pub enum Step {
    User(String),
    Reply(String),
    /// With the name and arguments of Hermes' tool.
    Call {
        id: String,
        name: String,
        arguments: Value,
    },
    /// `exit_code` is for commands.
    Result {
        id: String,
        output: String,
        failed: bool,
        exit_code: Option<i64>,
    },
}

impl Chat {
    pub fn new(id: &str) -> Self {
        Self { id: id.into(), ..Self::default() }
    }

    pub fn user(self, text: &str) -> Self {
        self.then(Step::User(text.into()))
    }

    pub fn reply(self, text: &str) -> Self {
        self.then(Step::Reply(text.into()))
    }

    pub fn turn(self, request: &str, reply: &str) -> Self {
        self.user(request).reply(reply)
    }

    pub fn call(self, name: &str, arguments: Value, output: &str, exit_code: i64) -> Self {
        let (id, failed) = (format!("call_{}", self.steps.len()), exit_code != 0);
        let exit_code = (name == "terminal").then_some(exit_code);
        self.then(Step::Call { id: id.clone(), name: name.into(), arguments }).then(Step::Result {
            id,
            output: output.into(),
            failed,
            exit_code,
        })
    }

    fn then(mut self, step: Step) -> Self {
        self.steps.push((START + SignedDuration::from_secs(self.steps.len() as i64), step));
        self
    }

    /// Into Claude Code's `projects` folder. Returns the file.
    pub fn write_claude_code(&self, projects: &Path) -> PathBuf {
        let folder =
            self.cwd.as_deref().unwrap_or("-").replace(|it: char| !it.is_alphanumeric(), "-");
        write_lines(projects.join(folder).join(format!("{}.jsonl", self.id)), &self.claude_code())
    }

    /// Into Codex's own folder. Returns the file.
    pub fn write_codex(&self, home: &Path) -> PathBuf {
        let start = self.steps.first().map_or(START, |(at, _)| *at);
        let name = start.strftime("sessions/%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S");
        write_lines(home.join(format!("{name}-{}.jsonl", self.id)), &self.codex())
    }

    pub fn claude_code(&self) -> Vec<Value> {
        let mut records = vec![json!({"type": "file-history-snapshot", "snapshot": {}})];
        for (place, (at, step)) in self.steps.iter().enumerate() {
            let text = |text: &str| json!({"type": "text", "text": text});
            let (role, content) = match step {
                Step::User(words) => ("user", json!([text(REMINDER), text(words)])),
                Step::Reply(words) => ("assistant", json!([text(words)])),
                Step::Call { id, name, arguments } => {
                    let (name, input) = claude_code_call(name, arguments);
                    (
                        "assistant",
                        json!([{"type": "tool_use", "id": id, "name": name, "input": input}]),
                    )
                }
                Step::Result { id, output, failed, exit_code } => {
                    let code =
                        exit_code.filter(|code| *code > 0).map(|it| format!("Exit code {it}\n"));
                    let content = format!("{}{output}\n\n{REMINDER}", code.unwrap_or_default());
                    let result = json!({"type": "tool_result", "tool_use_id": id, "content": content, "is_error": failed});
                    ("user", json!([result]))
                }
            };
            records.push(json!({
                "parentUuid": place.checked_sub(1).map(|parent| format!("record-{parent}")),
                "isSidechain": false, "cwd": self.cwd, "sessionId": self.id, "type": role,
                "message": {"role": role, "content": content},
                "uuid": format!("record-{place}"), "timestamp": at,
            }));
        }
        records
            .extend(self.title.iter().map(|it| json!({"type": "custom-title", "customTitle": it})));
        records
    }

    pub fn codex(&self) -> Vec<Value> {
        let message = |role, part, text: &str| {
            (
                "response_item",
                json!({"type": "message", "role": role, "content": [{"type": part, "text": text}]}),
            )
        };
        let event = |kind, text: &str| ("event_msg", json!({"type": kind, "message": text}));
        let opening = [
            ("session_meta", json!({"id": self.id, "cwd": self.cwd, "source": "cli"})),
            message("developer", "input_text", "The sandbox allows writing."),
            message(
                "user",
                "input_text",
                "<environment_context>\n<shell>zsh</shell>\n</environment_context>",
            ),
        ];
        let line = |at, (kind, payload)| json!({"timestamp": at, "type": kind, "payload": payload});
        let start = self.steps.first().map_or(START, |(at, _)| *at);
        let mut records: Vec<_> = opening.into_iter().map(|record| line(start, record)).collect();
        for (at, step) in &self.steps {
            let written = match step {
                Step::User(text) => {
                    vec![message("user", "input_text", text), event("user_message", text)]
                }
                Step::Reply(text) => {
                    vec![event("agent_message", text), message("assistant", "output_text", text)]
                }
                Step::Call { id, name, arguments } => {
                    vec![("response_item", codex_call(id, name, arguments))]
                }
                Step::Result { id, output, failed, exit_code } => {
                    let code = exit_code.unwrap_or((*failed).into());
                    let output = format!(
                        "Wall time: 0.1 seconds\nProcess exited with code {code}\nOutput:\n{output}"
                    );
                    vec![(
                        "response_item",
                        json!({"type": "function_call_output", "call_id": id, "output": output}),
                    )]
                }
            };
            records.extend(written.into_iter().map(|record| line(*at, record)));
        }
        let named =
            |title| ("event_msg", json!({"type": "thread_name_updated", "thread_name": title}));
        records.extend(self.title.iter().map(|title| line(start, named(title))));
        records
    }

    /// As an item of ChatGPT's export, without its calls.
    pub fn chatgpt(&self) -> Value {
        let (mut mapping, mut parent) = (json!({"root": {"message": null}}), "root".to_owned());
        for (place, (at, role, text)) in self.prose("user").enumerate() {
            let id = format!("{}-{place}", self.id);
            let content = json!({"content_type": "text", "parts": [text]});
            let message = json!({"id": id, "author": {"role": role}, "create_time": at.as_second(), "content": content, "recipient": "all"});
            mapping[&parent]["children"] = json!([id]);
            mapping[&id] = json!({"id": id, "message": message, "parent": parent, "children": []});
            parent = id;
        }
        json!({"title": self.title, "mapping": mapping, "current_node": parent, "conversation_id": self.id})
    }

    /// As an item of Claude's export, without its calls.
    pub fn claude(&self) -> Value {
        let messages = self.prose("human").enumerate().map(|(place, (at, sender, text))| {
            let (id, content) = (format!("{}-{place}", self.id), json!([{"type": "text", "text": text}]));
            json!({"uuid": id, "sender": sender, "text": text, "content": content, "created_at": at})
        });
        json!({"uuid": self.id, "name": self.title, "chat_messages": messages.collect::<Value>()})
    }

    fn prose<'a>(
        &'a self,
        user: &'a str,
    ) -> impl Iterator<Item = (Timestamp, &'a str, &'a String)> {
        self.steps.iter().filter_map(move |(at, step)| match step {
            Step::User(text) => Some((*at, user, text)),
            Step::Reply(text) => Some((*at, "assistant", text)),
            _ => None,
        })
    }
}

pub fn write_lines(file: PathBuf, records: &[Value]) -> PathBuf {
    let lines: String = records.iter().map(|record| format!("{record}\n")).collect();
    let folder = file.parent().expect("a file is in a folder");
    fs::create_dir_all(folder).and_then(|()| fs::write(&file, lines)).expect("it can be written");
    file
}

fn claude_code_call<'a>(name: &'a str, it: &Value) -> (&'a str, Value) {
    let path = &it["path"];
    match name {
        "terminal" => {
            ("Bash", json!({"command": it["command"], "run_in_background": it["background"]}))
        }
        "read_file" => ("Read", json!({"file_path": path})),
        "write_file" => ("Write", json!({"file_path": path, "content": it["content"]})),
        "patch" => (
            "Edit",
            json!({"file_path": path, "old_string": it["old_string"], "new_string": it["new_string"]}),
        ),
        "search_files" => ("Grep", json!({"pattern": it["pattern"], "path": path})),
        "delegate_task" => ("Task", json!({"prompt": it["goal"]})),
        "todo" => ("TodoWrite", it.clone()),
        _ => (name, it.clone()),
    }
}

/// Codex reads and searches in the shell, and changes files by patches.
fn codex_call(id: &str, name: &str, it: &Value) -> Value {
    let function = |name: &str, arguments: Value| json!({"type": "function_call", "name": name, "arguments": arguments.to_string(), "call_id": id});
    let run = |line: String| function("exec_command", json!({"cmd": line}));
    let patch = |verb: &str, lines: String| {
        let input = format!(
            "*** Begin Patch\n*** {verb} File: {}\n{lines}*** End Patch",
            it["path"].text()
        );
        json!({"type": "custom_tool_call", "name": "apply_patch", "input": input, "call_id": id})
    };
    let marked = |mark, field: &str| -> String {
        it[field].text().lines().flat_map(|line| [mark, line, "\n"]).collect()
    };
    let word = |field: &str| shell_word(it[field].given().unwrap_or("."));
    match name {
        "terminal" => run(it["command"].text().to_owned()),
        "read_file" => run(format!("cat {}", word("path"))),
        "search_files" => run(format!("rg -n {} {}", word("pattern"), word("path"))),
        "write_file" => patch("Add", marked("+", "content")),
        "patch" => patch(
            "Update",
            format!("@@\n{}{}", marked("-", "old_string"), marked("+", "new_string")),
        ),
        "delegate_task" => function("spawn_agent", json!({"message": it["goal"]})),
        "todo" => {
            let step = |todo: &Value| json!({"step": todo["content"], "status": todo["status"]});
            function(
                "update_plan",
                json!({"plan": it["todos"].items().iter().map(step).collect::<Value>()}),
            )
        }
        _ => function(name, it.clone()),
    }
}
