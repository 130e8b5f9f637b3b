//! Tool calls and results, out of their JSON wrapping.

mod escapes;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use clew_conversation::{Frame, Message, Outcome, ToolCall};
use clew_text::secrets;
use serde_json::{Value, json};

use self::escapes::unescape;
use super::tidy;

/// Deferred tools are called through this one.
const BRIDGE: &str = "tool_call";
/// Hermes refuses a batch long before it has this many calls.
const MAX_BATCH: usize = 32;
/// How a result, or its `error`, begins if the call was denied, skipped or interrupted. The last
/// three are Claude Code's, for chats that were brought over.
const STOPPED: [&str; 13] = [
    "BLOCKED",
    "Command denied: ",
    "denied by user",
    "Edit approval denied",
    "The user did not approve",
    "Stopped by the user",
    "Tool execution cancelled",
    "[Tool execution cancelled",
    "[Tool execution skipped",
    "[Orphan recovery: ",
    "The user doesn't want to ",
    "[Request interrupted by user",
    "Sibling tool call errored",
];
/// Stands for Clew's own text in the result of a call that it held.
const HELD: &str = "Held by Clew";
/// The `status` of a call that waits for the user's consent.
const AWAITING: [&str; 2] = ["pending_approval", "approval_required"];
/// How the last line of output begins if the user stopped a running program.
const INTERRUPTED: [&str; 2] = ["[Command interrupted", "[execution interrupted"];
/// How Hermes explains exit code 1 of any `git` command, a rejected push included.
const GIT_MEANING: &str = "Non-zero exit";
const UNTRUSTED_OPEN: &str = "<untrusted_tool_result";
const UNTRUSTED_CLOSE: &str = "</untrusted_tool_result>";
/// Fields that hold a result's main text, which needs no label.
const BODY_FIELDS: [&str; 2] = ["output", "content"];
/// Fields that [`ToolResult`] gives in another form.
const STATUS_FIELDS: [&str; 2] = ["success", "exit_code"];
/// Where the adapter adds Clew's advice to a result.
const ADVICE_FIELD: &str = "clew";
/// A longer argument with spaces in it is content, whatever its name.
const MAX_PASSPHRASE_BYTES: usize = 200;

/// What a tool answered, as masked plain text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ToolResult {
    pub text: String,
    /// `Unanswered` if the call was denied, skipped or interrupted.
    pub outcome: Outcome,
    pub exit_code: Option<i64>,
}

/// Reads the `tool_calls` of an assistant message, in the OpenAI format or Hermes' flat one.
/// A call through the bridge gives the calls within it.
pub fn read_calls(calls: Value) -> Vec<ToolCall> {
    let Value::Array(calls) = calls else { return Vec::new() };
    calls.into_iter().flat_map(read_call).collect()
}

fn read_call(mut call: Value) -> Vec<ToolCall> {
    let id = call.get("id").and_then(Value::as_str).unwrap_or_default().to_owned();
    let function = call.get_mut("function").map(Value::take).unwrap_or(call);
    let Some((name, arguments)) = name_and_arguments(function) else { return Vec::new() };
    let inner = (name == BRIDGE).then(|| bridged(arguments.clone())).flatten();
    let calls = inner.unwrap_or_else(|| vec![(name, arguments)]);
    let count = calls.len();
    let read = |(place, (name, mut arguments))| {
        mask_values("", &mut arguments);
        ToolCall { id: inner_id(&id, place, count), name, arguments, ..ToolCall::default() }
    };
    calls.into_iter().enumerate().map(read).collect()
}

/// The bridge takes one call, or `calls`: a list of them or one, perhaps as a string of JSON.
/// `None` if any is malformed, since Hermes then makes none of them.
fn bridged(mut arguments: Value) -> Option<Vec<(String, Value)>> {
    let calls = match take_decoded(&mut arguments, "calls") {
        Value::Null => vec![arguments],
        Value::Array(calls) => calls,
        call => vec![call],
    };
    let calls = Some(calls).filter(|calls| (1..=MAX_BATCH).contains(&calls.len()))?;
    calls.into_iter().map(name_and_arguments).collect()
}

/// Hermes numbers the calls of a batch in the same way.
fn inner_id(id: &str, place: usize, count: usize) -> String {
    if count == 1 { id.to_owned() } else { format!("{id}#{place}") }
}

fn name_and_arguments(mut call: Value) -> Option<(String, Value)> {
    let name = call.get("name")?.as_str()?.trim().to_owned();
    Some((name, take_decoded(&mut call, "arguments")))
}

fn take_decoded(object: &mut Value, field: &str) -> Value {
    match object.get_mut(field).map(Value::take).unwrap_or_default() {
        Value::String(text) => serde_json::from_str(&text).unwrap_or(Value::String(text)),
        other => other,
    }
}

pub(super) fn mask_values(field: &str, value: &mut Value) {
    match value {
        Value::String(text) => {
            *text = tidy(text);
            if let Some(masked) = masked_by_name(field, text) {
                *text = masked;
            }
        }
        Value::Number(number) => {
            if let Some(masked) = masked_by_name(field, &number.to_string()) {
                *value = masked.into();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| mask_values(field, item)),
        Value::Object(fields) => {
            // In `{"name": "DB_PASSWORD", "value": …}` the name is a value itself.
            let label = ["name", "key"].iter().find_map(|label| fields.get(*label)?.as_str());
            let label = label.map(str::to_owned);
            for (name, item) in fields {
                mask_values(label.as_ref().filter(|_| name == "value").unwrap_or(name), item);
            }
        }
        Value::Null | Value::Bool(_) => {}
    }
}

/// Some secrets are known only by the name that they are given.
fn masked_by_name(field: &str, text: &str) -> Option<String> {
    let has_spaces = text.contains(char::is_whitespace);
    if field.is_empty() || has_spaces && text.len() > MAX_PASSPHRASE_BYTES {
        return None;
    }
    let quote = if has_spaces { "\"" } else { "" };
    let label = format!("{field}={quote}");
    let Cow::Owned(masked) = secrets::mask(&format!("{label}{text}{quote}")) else { return None };
    let value = masked.strip_prefix(&label).unwrap_or(&masked);
    Some(value.strip_suffix(quote).unwrap_or(value).to_owned())
}

/// Reads a tool's row: one message, or one for each call of a batch. `row` has the rest of it.
pub fn read_results(content: &str, mut row: Message) -> Vec<Message> {
    // The bridge's name says nothing about whose result this is.
    let is_bridged = row.tool_name.take_if(|name| name == BRIDGE).is_some();
    let filled = |result: ToolResult| Message {
        text: result.text,
        outcome: result.outcome,
        exit_code: result.exit_code,
        ..row.clone()
    };
    let batch = (is_bridged || row.tool_name.is_none()).then(|| batch_entries(content)).flatten();
    let Some(entries) = batch else { return vec![filled(read_result(content))] };
    let read = |(place, entry): (usize, &Value)| Message {
        call_id: row.call_id.as_deref().map(|id| inner_id(id, place, entries.len())),
        tool_name: entry["name"].as_str().map(str::to_owned),
        ..filled(match (&entry["response"], &entry["error"]) {
            (Value::String(response), Value::Null) => read_result(response),
            (response, Value::Null) => read_value(response, ""),
            (_, error) => {
                let error = error.get("message").unwrap_or(error);
                read_value(&json!({"success": false, "error": error}), "")
            }
        })
    };
    entries.iter().enumerate().map(read).collect()
}

/// A batch answers with `results`, in the order of its calls.
fn batch_entries(content: &str) -> Option<Vec<Value>> {
    let Value::Array(entries) = leading_json(content)?.0.get_mut("results")?.take() else {
        return None;
    };
    let is_entry = |entry: &Value| entry["index"].is_u64() && entry["name"].is_string();
    ((1..=MAX_BATCH).contains(&entries.len()) && entries.iter().all(is_entry)).then_some(entries)
}

/// Reads a tool's result.
pub fn read_result(result: &str) -> ToolResult {
    if let Some((value, hints)) = leading_json(result) {
        return read_value(&value, hints);
    }
    let result = unwrap_untrusted(result.trim());
    let outcome = if is_stop_notice(result) || ends_interrupted(result) {
        Outcome::Unanswered
    } else if result.starts_with("Error") || result.starts_with("[Tool execution ") {
        Outcome::Failed
    } else {
        Outcome::Succeeded
    };
    ToolResult { text: tidy(&unescape(result)), outcome, exit_code: None }
}

/// The JSON that a result starts with, and the hints that Hermes appended to it.
fn leading_json(result: &str) -> Option<(Value, &str)> {
    let result = Some(unwrap_untrusted(result.trim())).filter(|it| it.starts_with(['{', '[']))?;
    let mut values = serde_json::Deserializer::from_str(result).into_iter();
    Some((values.next()?.ok()?, &result[values.byte_offset()..]))
}

/// By a tool's result: false if Clew, Hermes or the user stopped the call.
pub fn has_run(result: &str) -> bool {
    read_result(result).outcome != Outcome::Unanswered
}

fn read_value(value: &Value, hints: &str) -> ToolResult {
    if value["error"].as_str().is_some_and(|error| error.starts_with(Frame::PREFIX)) {
        return ToolResult { text: HELD.to_owned(), outcome: Outcome::Unanswered, exit_code: None };
    }
    let mut text = String::new();
    flatten("", value, &mut text);
    text.push_str(&unescape(hints));
    let exit_code = value["exit_code"].as_i64();
    ToolResult { text: tidy(&text), outcome: outcome(value), exit_code }
}

fn outcome(result: &Value) -> Outcome {
    let text = |field: &str| result[field].as_str().unwrap_or_default();
    let exit_code = result["exit_code"].as_i64();
    if is_stop_notice(text("error"))
        || AWAITING.contains(&text("status"))
        || exit_code != Some(0) && ends_interrupted(text("output"))
    {
        return Outcome::Unanswered;
    }
    let failed = match exit_code {
        // A search that finds nothing exits with 1, and Hermes says that this is no error. It also
        // explains codes that are errors: a signal's, and those of curl and git.
        Some(1) => {
            let meaning = text("exit_code_meaning");
            meaning.is_empty() || meaning.starts_with(GIT_MEANING)
        }
        Some(code) => code != 0,
        None => {
            result["success"] == false
                || result["ok"] == false
                || text("status") == "error"
                || !text("error").is_empty()
                || result["error"]["message"].is_string()
        }
    };
    if failed { Outcome::Failed } else { Outcome::Succeeded }
}

fn is_stop_notice(text: &str) -> bool {
    STOPPED.iter().any(|start| text.starts_with(start))
}

fn ends_interrupted(output: &str) -> bool {
    let last = output.trim_end().lines().next_back().unwrap_or_default();
    INTERRUPTED.iter().any(|start| last.starts_with(start))
}

/// Results from the web come in a frame that opens with a paragraph of warning.
fn unwrap_untrusted(result: &str) -> &str {
    let inner = result.strip_prefix(UNTRUSTED_OPEN).and_then(|rest| rest.split_once("\n\n"));
    inner.map_or(result, |(_, body)| body.strip_suffix(UNTRUSTED_CLOSE).unwrap_or(body))
}

/// One line for each value. The parser has already bounded the depth.
fn flatten(field: &str, value: &Value, text: &mut String) {
    let scalar: Cow<str> = match value {
        Value::Array(items) => return items.iter().for_each(|item| flatten(field, item, text)),
        Value::Object(fields) => {
            return fields.iter().for_each(|(name, item)| flatten(name, item, text));
        }
        Value::Null => return,
        Value::String(string) if string.is_empty() || string.starts_with("data:image/") => return,
        Value::String(advice) if field == ADVICE_FIELD && advice.starts_with("<clew-") => return,
        _ if STATUS_FIELDS.contains(&field) => return,
        Value::String(string) => unescape(string),
        other => other.to_string().into(),
    };
    if !field.is_empty() && !BODY_FIELDS.contains(&field) {
        text.extend([field, ": "]);
    }
    text.extend([&scalar, "\n"]);
}
