//! Who runs a command, and where.

use std::io::{self, BufRead, Read, Write};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use clew_conversation::{Conversation, Session};
use clew_runtime::{Chat, Profile};
use clew_text::{cut, decode};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::{Value, json};

use super::{Output, Usage};
use crate::engine::Engine;

const MAX_BATCH_LINE_BYTES: u64 = 1 << 20;

pub struct Invocation<'a> {
    pub engine: &'a Engine,
    /// Its scope bounds all that the command may show or change.
    pub chat: Chat,
    pub surface: Surface,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Surface {
    /// The process is the command's own, with its stdin and stdout.
    Terminal,
    /// A slash command, or a request from the dashboard or the desktop app.
    Hermes,
}

impl Invocation<'_> {
    pub fn profile(&self) -> &Profile {
        &self.engine.profile
    }

    /// The session with this id, start of an id or title; without a name, the one that the command
    /// was typed in. One that the caller may not see does not exist.
    pub fn session(&self, name: Option<&str>) -> Result<Session> {
        let current = Some(self.chat.session.as_str()).filter(|id| !id.is_empty());
        let missing =
            || Usage("Name a chat by its id or title; `hermes sessions list` shows them.".into());
        let name = name.or(current).ok_or_else(missing)?;
        let mut visible = Vec::new();
        for session in self.profile().state().sessions_named(name)? {
            if self.chat.scope.may_see(&self.profile().scope_of(&session)?) {
                visible.push(session);
            }
        }
        let name = cut::clip(name, 80);
        if visible.len() > 1 {
            let ids: Vec<_> = visible.iter().map(|session| &*session.id).collect();
            bail!("More than one chat is called {name:?}: {}. Give the whole id.", ids.join(", "));
        }
        visible
            .pop()
            .ok_or_else(|| anyhow!("No chat is called {name:?}. `clew search` finds chats."))
    }

    /// The whole of the chat that [`Self::session`] finds.
    pub fn conversation(&self, name: Option<&str>) -> Result<Conversation> {
        let id = self.session(name)?.id;
        self.profile().state().conversation(&id)?.context("The chat was just deleted.")
    }

    /// A bar on a terminal's stderr, hidden elsewhere. It shows a count once it is given a length.
    pub fn progress(&self, label: &'static str) -> ProgressBar {
        if self.surface != Surface::Terminal {
            return ProgressBar::hidden();
        }
        let bar = ProgressBar::no_length().with_prefix(label).with_finish(ProgressFinish::AndClear);
        let template =
            ProgressStyle::with_template("{spinner} {prefix} {bar:24} {percent}% {wide_msg}");
        bar.set_style(template.unwrap_or_else(|_| ProgressStyle::default_bar()));
        bar.enable_steady_tick(Duration::from_millis(120));
        bar
    }

    /// Answers each `{"query": …}` line of stdin with one line of JSON.
    /// A bad line gets `{"error": …}` and fails the command, but does not stop the rest.
    pub fn batch(&self, answer: impl FnMut(&str) -> Result<Value>) -> Result<Output> {
        if self.surface != Surface::Terminal {
            bail!(Usage("--batch reads standard input, so it works only in a terminal.".into()));
        }
        let all_answered = answer_lines(io::stdin().lock(), io::stdout().lock(), answer)?;
        Ok(Output::default().failing_if(!all_answered))
    }
}

fn answer_lines(
    mut input: impl BufRead,
    mut output: impl Write,
    mut answer: impl FnMut(&str) -> Result<Value>,
) -> Result<bool> {
    let mut all_answered = true;
    loop {
        let mut line = Vec::new();
        let length = input.by_ref().take(MAX_BATCH_LINE_BYTES).read_until(b'\n', &mut line)?;
        let query = match decode::decode(&line).trim() {
            _ if length == 0 => return Ok(all_answered),
            _ if length as u64 == MAX_BATCH_LINE_BYTES && !line.ends_with(b"\n") => {
                input.skip_until(b'\n')?;
                Err(anyhow!("the line is longer than 1 MB"))
            }
            "" => continue,
            line => query_in(line),
        };
        let result = query.and_then(|query| answer(&query)).unwrap_or_else(|error| {
            all_answered = false;
            json!({"error": format!("{error:#}")})
        });
        writeln!(output, "{result}")?;
        output.flush()?;
    }
}

fn query_in(line: &str) -> Result<String> {
    const SHAPE: &str = r#"each line must look like {"query": "text"}"#;
    let request: Value = serde_json::from_str(line).context(SHAPE)?;
    Ok(request["query"].as_str().context(SHAPE)?.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_of_a_batch_gets_one_answer_whatever_it_holds() {
        let huge = "x".repeat(2 << 20);
        let input = format!("\u{feff}{{\"query\": \"a\"}}\r\n\n[1]\n{huge}\n{{\"query\": \"b\"}}");
        let mut output = Vec::new();

        let all_answered =
            answer_lines(input.as_bytes(), &mut output, |query| Ok(query.into())).unwrap();

        let lines: Vec<_> =
            output.lines().map(|line| line.unwrap().chars().take(3).collect::<String>()).collect();
        assert_eq!(lines, ["\"a\"", "{\"e", "{\"e", "\"b\""]);
        assert!(!all_answered);
    }
}
