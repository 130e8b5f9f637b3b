//! A rollout of Codex: `sessions/<year>/<month>/<day>/rollout-<time>-<thread>.jsonl`.

use std::collections::HashMap;
use std::sync::LazyLock;

use clew_conversation::{Outcome, Role};
use clew_text::pattern;
use regex::Regex;
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::boilerplate::{self, UserText};
use crate::records::Fields;
use crate::tools;
use crate::transcript::Builder;

/// Records and items that hold nothing of the dialogue.
const BOOKKEEPING: [&str; 14] = [
    "compacted",
    "compaction",
    "compaction_summary",
    "context_compaction",
    "world_state",
    "reasoning",
    "ghost_snapshot",
    "web_search_call",
    "image_generation_call",
    "tool_search_call",
    "tool_search_output",
    "agent_message",
    "inter_agent_communication",
    "inter_agent_communication_metadata",
];
/// How a result begins if the call was denied or interrupted.
const STOPPED: [&str; 3] = ["aborted", "exec command rejected by user", "patch rejected by user"];
/// How it begins if the call failed before there was an exit code.
const FAILED: [&str; 6] = [
    "apply_patch verification failed",
    "exec_command failed",
    "write_stdin failed",
    "failed ",
    "execution error",
    "unsupported call",
];

/// What stands before a command's output. The groups are its exit code, and its process if it still runs.
static HEADER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\A(?:(?:(?:Exit code:|Process exited with code) (-?[0-9]+)|Process running with session ID ([0-9]+)|(?:Chunk ID|Wall time|Original token count|Total output lines):.*)\n)+Output:\n?",
    )
});

/// Most messages are recorded twice: as an item for the model, and as an event for the screen.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Item = 1,
    Event = -1,
}

#[derive(Default)]
pub struct Reader {
    chat: Builder,
    /// The thread that this one descends from, through any number of forks.
    first_thread: String,
    is_subagent: bool,
    /// By role and text, how many more items than events there have been.
    surplus: HashMap<u64, i32>,
    /// The latest message, while it lacks its other form.
    unpaired: Option<(Role, Form, String)>,
    /// By process, the call that started it.
    processes: HashMap<String, String>,
    /// By call, the call whose process it asks about.
    polls: HashMap<String, String>,
}

pub fn recognises(record: &Value) -> bool {
    record["payload"].is_object() || is_early_header(record)
}

/// The rollout that this one goes on from, and how many of its bytes count.
pub fn base(first_record: &Value) -> Option<(&str, u64)> {
    let base = &first_record["payload"]["history_base"];
    base["thread_id"].given().zip(base["end_byte_offset"].as_u64())
}

/// The first versions wrote a bare header, and then bare items.
fn is_early_header(record: &Value) -> bool {
    record["type"].is_null() && record["id"].is_string() && record["timestamp"].is_string()
}

impl Reader {
    /// False if the record is of an unknown kind.
    pub fn read(&mut self, record: &Value) -> bool {
        let payload = &record["payload"];
        self.chat.at(record["timestamp"].time());
        match record["type"].text() {
            "session_meta" => self.read_header(payload),
            "turn_context" => {
                self.chat.model = payload["model"].given().map(str::to_owned);
                self.note_folder(payload);
            }
            "event_msg" => self.read_event(payload),
            "response_item" => return self.read_item(payload),
            _ if is_early_header(record) => self.read_header(record),
            _ => return record["record_type"].is_string() || self.read_item(record),
        }
        true
    }

    pub fn is_subagent(&self) -> bool {
        self.is_subagent
    }

    pub fn finish(self) -> Builder {
        self.chat
    }

    /// The first is the thread's own. Later ones were copied by a fork.
    fn read_header(&mut self, header: &Value) {
        if self.chat.id.is_empty() {
            header["id"].text().clone_into(&mut self.chat.id);
            self.is_subagent =
                ["subagent", "internal"].iter().any(|it| !header["source"][it].is_null())
                    || header["thread_source"] == "subagent";
        }
        let first = header["forked_from_id"].given().unwrap_or(header["id"].text());
        first.clone_into(&mut self.first_thread);
        self.note_folder(header);
    }

    fn note_folder(&mut self, payload: &Value) {
        self.chat.cwd = self.chat.cwd.take().or(payload["cwd"].given().map(str::to_owned));
    }

    fn read_event(&mut self, event: &Value) {
        match event["type"].text() {
            "user_message" if event["kind"].given().is_none_or(|kind| kind == "plain") => {
                let mut user = UserText::default();
                user.add(event["message"].text());
                self.request(user, Form::Event);
            }
            "agent_message" => self.reply(event["message"].text(), Form::Event),
            "thread_name_updated" => self.chat.title = event["thread_name"].given().map(Into::into),
            "thread_rolled_back" => {
                let undone = event["num_turns"].as_u64().unwrap_or_default() as usize;
                self.chat.keep_turns(self.chat.turns().saturating_sub(undone));
            }
            _ => {}
        }
    }

    fn read_item(&mut self, item: &Value) -> bool {
        let id = item["call_id"].text();
        match (item["type"].text(), item["role"].text()) {
            ("message", "user") => {
                let mut user = UserText::default();
                user.add(item["content"].text());
                for part in item["content"].items() {
                    user.add(part["text"].text());
                    user.attachments
                        .extend((part["type"] == "input_image").then(|| "image".into()));
                }
                self.request(user, Form::Item);
            }
            ("message", "assistant") => self.reply(&item["content"].all_text(), Form::Item),
            ("message", _) => {}
            ("function_call", _) => self.call(id, item["name"].text(), &item["arguments"]),
            ("custom_tool_call", _) => self.call(id, item["name"].text(), &item["input"]),
            ("local_shell_call", _) => self.call(id, "shell", &item["action"]),
            ("function_call_output" | "custom_tool_call_output", _) => {
                self.read_result(id, &item["output"]);
            }
            (other, _) => return BOOKKEEPING.contains(&other),
        }
        true
    }

    fn request(&mut self, user: UserText, form: Form) {
        if !user.is_request() || self.is_first_form(Role::User, form, &user.text) {
            let record = format!("{} {}", self.first_thread, self.chat.turns());
            self.chat.user(user, &record);
        }
    }

    fn reply(&mut self, text: &str, form: Form) {
        let text = boilerplate::without("oai-mem-citation", text);
        if self.is_first_form(Role::Assistant, form, text.trim()) {
            self.chat.reply(&text);
        }
    }

    /// Two forms pair if they are equal, or if they are neighbours and one has markup around the other.
    fn is_first_form(&mut self, role: Role, form: Form, text: &str) -> bool {
        let wraps = |other: &str| other.contains(text) || text.contains(other);
        let neighbour =
            self.unpaired.take().filter(|it| it.0 == role && it.1 != form && wraps(&it.2));
        let paired_text = neighbour.as_ref().map_or(text, |(.., text)| text);
        let key = xxh3_64_with_seed(paired_text.as_bytes(), role as u64);
        let surplus = self.surplus.entry(key).or_default();
        let is_first = *surplus * form as i32 >= 0;
        *surplus += form as i32;
        self.unpaired = is_first.then(|| (role, form, text.to_owned()));
        is_first
    }

    /// A command that outlasts its call is polled. Its output and ending belong to the command.
    fn call(&mut self, id: &str, name: &str, input: &Value) {
        let (name, arguments) = tools::translate(name, input);
        match self.processes.get(&arguments["session_id"].to_string()) {
            Some(command) if name == "process" => _ = self.polls.insert(id.into(), command.clone()),
            _ => self.chat.call(id, (name, arguments)),
        }
    }

    fn read_result(&mut self, id: &str, output: &Value) {
        let id = self.polls.remove(id).unwrap_or_else(|| id.to_owned());
        let Some(call) = self.chat.called(&id) else { return };
        let whole = output.get("content").unwrap_or(output).all_text();
        let wrapped: Value = serde_json::from_str(&whole).unwrap_or_default();
        let mut text = whole.as_str();
        if let Some(header) = HEADER.captures(text) {
            call.exit_code = header.get(1).and_then(|code| code.as_str().parse().ok());
            self.processes.extend(header.get(2).map(|process| (process.as_str().into(), id)));
            text = &text[header.get_match().end()..];
        } else if let Some(code) = wrapped["metadata"]["exit_code"].as_i64() {
            (call.exit_code, text) = (Some(code), wrapped["output"].text());
        }
        let begins = |starts: &[&str]| starts.iter().any(|start| whole.starts_with(start));
        call.outcome = match call.exit_code {
            Some(0) => Outcome::Succeeded,
            Some(_) => Outcome::Failed,
            None if begins(&STOPPED) => Outcome::Unanswered,
            None if begins(&FAILED) || output["success"] == false => Outcome::Failed,
            None => Outcome::Succeeded,
        };
        call.output.push_str(text);
    }
}
