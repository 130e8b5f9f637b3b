//! A transcript of Claude Code: `projects/<folder>/<session>.jsonl`.

use std::collections::{HashMap, HashSet};

use clew_conversation::Outcome;
use serde_json::Value;

use crate::boilerplate::{self, UserText};
use crate::records::Fields;
use crate::tools;
use crate::transcript::Builder;

/// Records that hold nothing of the dialogue.
const BOOKKEEPING: [&str; 16] = [
    "system",
    "progress",
    "file-history-snapshot",
    "file-history-delta",
    "attribution-snapshot",
    "queue-operation",
    "last-prompt",
    "permission-mode",
    "mode",
    "tag",
    "pr-link",
    "agent-name",
    "agent-color",
    "agent-setting",
    "worktree-state",
    "content-replacement",
];
/// How a result begins if the call was denied or interrupted.
const STOPPED: [&str; 4] = [
    "The user doesn't want to ",
    "[Request interrupted by user",
    "Sibling tool call errored",
    "Permission to use ",
];
/// The model of a reply that Claude Code wrote itself.
const NO_MODEL: &str = "<synthetic>";

#[derive(Default)]
pub struct Reader {
    chat: Builder,
    records: HashSet<String>,
    /// By the record that a request follows, the turn that it opened.
    followers: HashMap<String, usize>,
    /// The keys of `followers`, by turn.
    parents: Vec<Option<String>>,
    /// A slash command opens a turn only if the model answers it.
    command: Option<(UserText, Value)>,
    /// By the record that it ends in, which may be another chat's.
    summaries: Vec<(String, String)>,
    own_title: Option<String>,
    tasks_created: u64,
}

pub fn recognises(record: &Value) -> bool {
    record["sessionId"].is_string()
        || record["leafUuid"].is_string()
        || record["message"].is_object() && record["type"] == record["message"]["role"]
        || record["type"] == "file-history-snapshot"
}

impl Reader {
    /// False if the record is of an unknown kind.
    pub fn read(&mut self, record: Value) -> bool {
        let is_repeated = record["uuid"].given().is_some_and(|id| !self.records.insert(id.into()));
        if is_repeated || record["isSidechain"] == true {
            return true;
        }
        let given = |field: &str| record[field].given().map(str::to_owned);
        self.chat.at(record["timestamp"].time());
        match record["type"].text() {
            "user" | "assistant" | "attachment" => self.read_message(record),
            "summary" => self.summaries.extend(given("leafUuid").zip(given("summary"))),
            "ai-title" => self.chat.title = given("aiTitle"),
            "custom-title" => self.own_title = given("customTitle"),
            other => return BOOKKEEPING.contains(&other),
        }
        true
    }

    pub fn finish(mut self) -> Builder {
        let summary = self.summaries.into_iter().rfind(|(leaf, _)| self.records.contains(leaf));
        self.chat.title = self.own_title.or(self.chat.title).or(summary.map(|(_, text)| text));
        self.chat
    }

    fn read_message(&mut self, record: Value) {
        // A resumed chat may begin with copies that name the earlier session.
        if let Some(id) = record["sessionId"].given() {
            id.clone_into(&mut self.chat.id);
        }
        // It can be resumed only from the folder that it began in.
        self.chat.cwd = self.chat.cwd.take().or(record["cwd"].given().map(str::to_owned));
        let (message, queued) = (&record["message"], &record["attachment"]);
        match record["type"].text() {
            "assistant" if message["model"] == NO_MODEL || record["isApiErrorMessage"] == true => {}
            "assistant" => self.read_reply(message),
            "user" => {
                let user = self.read_content(&message["content"], &record);
                self.read_user(user, record);
            }
            // Sent while the agent was working.
            _ if queued["type"] == "queued_command" => {
                let user = self.read_content(&queued["prompt"], queued);
                self.read_user(user, record);
            }
            _ => {}
        }
    }

    /// Gives results to their calls, and returns the rest. `marks` say who really wrote that.
    fn read_content(&mut self, content: &Value, marks: &Value) -> UserText {
        let mut user = UserText::default();
        user.add(content.text());
        for block in content.items() {
            match block["type"].text() {
                "tool_result" => self.read_result(block),
                kind @ ("image" | "document") => user.attachments.push(kind.to_owned()),
                _ => user.add(block["text"].text()),
            }
        }
        if content.text().contains("<local-command-std") {
            self.command = None;
        }
        if marks["origin"]["kind"].given().is_some_and(|kind| kind != "human") {
            user.quoted.extend(Some(user.text).filter(|text| !text.is_empty()));
            return UserText { quoted: user.quoted, ..UserText::default() };
        }
        let is_hosts = marks["isMeta"] == true || marks["isCompactSummary"] == true;
        if is_hosts { UserText::default() } else { user }
    }

    fn read_user(&mut self, user: UserText, record: Value) {
        if !user.skills.is_empty() {
            self.command = Some((user, record));
        } else if user.is_request() {
            self.command = None;
            self.open_turn(user, &record);
        } else {
            self.chat.user(user, "");
        }
    }

    /// A second request after the same record means that the user went back to there.
    fn open_turn(&mut self, user: UserText, record: &Value) {
        let parent = record["parentUuid"].given().map(str::to_owned);
        if let Some(&turn) = parent.as_ref().and_then(|parent| self.followers.get(parent)) {
            self.chat.keep_turns(turn);
            self.parents.drain(turn..).flatten().for_each(|it| _ = self.followers.remove(&it));
        }
        self.followers.extend(parent.clone().map(|parent| (parent, self.chat.turns())));
        self.parents.push(parent);
        self.chat.user(user, &format!("{} {}", record["uuid"], record["timestamp"]));
    }

    fn read_reply(&mut self, message: &Value) {
        if let Some((user, record)) = self.command.take() {
            self.open_turn(user, &record);
        }
        self.chat.model = message["model"].given().map(str::to_owned);
        self.chat.reply(message["content"].text());
        for block in message["content"].items() {
            let call = match (block["type"].text(), block["name"].text()) {
                ("tool_use", name @ ("TaskCreate" | "TaskUpdate")) => {
                    self.tasks_created += u64::from(name == "TaskCreate");
                    tools::todo_call([(&block["input"], self.tasks_created)].into_iter(), true)
                }
                ("tool_use", name) => tools::translate(name, &block["input"]),
                _ => {
                    self.chat.reply(block["text"].text());
                    continue;
                }
            };
            self.chat.call(block["id"].text(), call);
        }
    }

    fn read_result(&mut self, block: &Value) {
        let Some(call) = self.chat.called(block["tool_use_id"].text()) else { return };
        let text = boilerplate::without("system-reminder", &block["content"].all_text());
        let mut text = text.trim();
        text = text.strip_prefix("<tool_use_error>").unwrap_or(text);
        text = text.strip_suffix("</tool_use_error>").unwrap_or(text);
        call.outcome = match block["is_error"] == true {
            true if STOPPED.iter().any(|start| text.starts_with(start)) => Outcome::Unanswered,
            true => Outcome::Failed,
            false => Outcome::Succeeded,
        };
        if call.name == "terminal" {
            call.exit_code = (call.outcome == Outcome::Succeeded).then_some(0);
            let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
            let code = first.strip_prefix("Exit code ").and_then(|code| code.parse().ok());
            if code.is_some() && call.outcome == Outcome::Failed {
                (call.exit_code, text) = (code, rest);
            }
        }
        text.clone_into(&mut call.output);
    }
}
