//! Tool calls and results, out of their JSON wrapping.

use std::borrow::Cow;

use clew_conversation::{Outcome, ToolCall};
use clew_text::secrets;
use serde_json::Value;

use super::tidy;

const UNTRUSTED_OPEN: &str = "<untrusted_tool_result";
const UNTRUSTED_CLOSE: &str = "</untrusted_tool_result>";
/// Fields that hold a result's main text, which needs no label.
const BODY_FIELDS: [&str; 2] = ["output", "content"];
/// Fields that [`ToolResult`] gives in another form.
const STATUS_FIELDS: [&str; 2] = ["success", "exit_code"];
/// A longer argument with spaces in it is content, whatever its name.
const MAX_PASSPHRASE_BYTES: usize = 200;

/// What a tool answered, as masked plain text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToolResult {
    pub text: String,
    pub outcome: Outcome,
    pub exit_code: Option<i64>,
}

/// Reads the `tool_calls` of an assistant message, in the OpenAI format or Hermes' flat one.
pub fn read_calls(calls: Value) -> Vec<ToolCall> {
    let Value::Array(calls) = calls else { return Vec::new() };
    calls.into_iter().filter_map(read_call).collect()
}

fn read_call(mut call: Value) -> Option<ToolCall> {
    let id = call.get("id").and_then(Value::as_str).unwrap_or_default().to_owned();
    let mut function = call.get_mut("function").map(Value::take).unwrap_or(call);
    let mut name = function.get("name")?.as_str()?.to_owned();
    let mut arguments = take_arguments(&mut function);
    // Newer hosts call deferred tools through this one.
    if name == "tool_call"
        && let Some(inner) = arguments.get("name").and_then(Value::as_str)
    {
        name = inner.to_owned();
        arguments = take_arguments(&mut arguments);
    }
    mask_values("", &mut arguments);
    Some(ToolCall { id, name, arguments, ..ToolCall::default() })
}

fn take_arguments(call: &mut Value) -> Value {
    match call.get_mut("arguments").map(Value::take).unwrap_or_default() {
        Value::String(text) => serde_json::from_str(&text).unwrap_or(Value::String(text)),
        other => other,
    }
}

fn mask_values(field: &str, value: &mut Value) {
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
        Value::Object(fields) => fields.iter_mut().for_each(|(name, item)| mask_values(name, item)),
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

/// Reads a tool's result.
pub fn read_result(result: &str) -> ToolResult {
    let result = unwrap_untrusted(result.trim());
    let mut values = serde_json::Deserializer::from_str(result).into_iter::<Value>();
    let Some(Ok(value)) = result.starts_with(['{', '[']).then(|| values.next()).flatten() else {
        let failed = result.starts_with("Error") || result.starts_with("[Tool execution ");
        return ToolResult { text: tidy(result), outcome: outcome(failed), exit_code: None };
    };
    let mut text = String::with_capacity(result.len());
    flatten("", &value, &mut text);
    // Hermes appends hints after the JSON.
    text.push_str(&result[values.byte_offset()..]);

    let exit_code = value.get("exit_code").and_then(Value::as_i64);
    let failed = match exit_code {
        // A search that finds nothing exits with 1, and Hermes says that this is no error.
        Some(code) => code != 0 && value.get("exit_code_meaning").is_none(),
        None => {
            value["success"] == false
                || value["ok"] == false
                || value["status"] == "error"
                || value["error"].as_str().is_some_and(|error| !error.is_empty())
        }
    };
    ToolResult { text: tidy(&text), outcome: outcome(failed), exit_code }
}

fn outcome(failed: bool) -> Outcome {
    if failed { Outcome::Failed } else { Outcome::Succeeded }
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
        _ if STATUS_FIELDS.contains(&field) => return,
        Value::String(string) => string.into(),
        other => other.to_string().into(),
    };
    if !field.is_empty() && !BODY_FIELDS.contains(&field) {
        text.extend([field, ": "]);
    }
    text.extend([&scalar, "\n"]);
}
