//! The chats of the real sets. Here, as in the labels, every `user` message opens a turn.

use std::path::Path;

use anyhow::{Context, Result};
use clew_conversation::Session;
use clew_hermes_files::state::fixture::{Fixture, Layout, Row};
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use serde_json::Value;

use super::{CODING, EVERYDAY, Options};

/// Chats without times are held one a day from here on, long before those that have times.
const UNDATED_START: Timestamp = Timestamp::constant(1_672_574_400, 0);

/// Each set's chats, oldest first.
pub struct Chats {
    pub coding: Vec<Chat>,
    pub everyday: Vec<Chat>,
}

pub struct Chat {
    pub id: String,
    pub language: Option<String>,
    pub cwd: Option<String>,
    /// Each has a time.
    pub rows: Vec<Row>,
}

#[derive(Deserialize)]
struct Record {
    id: String,
    lang: Option<String>,
    cwd: Option<String>,
    messages: Vec<Value>,
}

impl Chats {
    pub fn read(options: &Options) -> Result<Self> {
        let read = |set| -> Result<Vec<Chat>> {
            let records = options.rows::<Record>(set, "chats.jsonl")?;
            let chats = records.into_iter().zip(0..).map(|(record, day)| record.into_chat(day));
            let mut chats = chats.collect::<Result<Vec<_>>>()?;
            chats.sort_by_key(Chat::started_at);
            Ok(chats)
        };
        Ok(Self { coding: read(CODING)?, everyday: read(EVERYDAY)? })
    }

    pub fn all(&self) -> impl Iterator<Item = &Chat> {
        self.everyday.iter().chain(&self.coding)
    }

    /// The chat that a label names.
    pub fn get(&self, id: &str) -> Result<&Chat> {
        let chat = self.all().find(|chat| chat.id == id);
        chat.with_context(|| format!("a label names the chat {id}, which is not in the data"))
    }
}

impl Chat {
    fn started_at(&self) -> Timestamp {
        self.rows.first().and_then(|row| row.at).unwrap_or(UNDATED_START)
    }

    /// The row that opens each turn.
    pub fn requests(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| row.role == "user")
    }

    /// What the user wrote at a labelled turn, counted from 1.
    pub fn request(&self, turn: usize) -> Result<&str> {
        let row = turn.checked_sub(1).and_then(|index| self.requests().nth(index));
        let row = row.with_context(|| format!("the chat {} has no turn {turn}", self.id))?;
        Ok(&row.content)
    }

    /// The labels' number for the turn that Clew says began at this time. Clew's own numbers differ,
    /// since it leaves out the messages that no user sent.
    pub fn turn_at(&self, at: Timestamp) -> Result<usize> {
        // The database keeps seconds as a float.
        let is_then = |sent: Timestamp| sent.as_microsecond().abs_diff(at.as_microsecond()) < 500;
        let index = self.requests().position(|row| row.at.is_some_and(is_then));
        Ok(index.with_context(|| format!("the user sent nothing in {} at {at}", self.id))? + 1)
    }

    /// The chat as it was when it had this many messages.
    pub fn cut(&self, messages: usize) -> Result<Self> {
        let rows = self.rows.get(..messages);
        let rows =
            rows.with_context(|| format!("the chat {} has no message {messages}", self.id))?;
        let (id, language, cwd) = (self.id.clone(), self.language.clone(), self.cwd.clone());
        Ok(Self { id, language, cwd, rows: rows.to_vec() })
    }
}

impl Record {
    fn into_chat(self, day: i64) -> Result<Chat> {
        let row = |(message, minute): (&Value, i64)| {
            let at = match message["timestamp"].as_f64() {
                Some(seconds) => Timestamp::from_millisecond((seconds * 1e3).round() as i64)?,
                None => UNDATED_START + SignedDuration::from_mins(day * 24 * 60 + minute),
            };
            let tool_name = message["tool_name"].as_str().map(str::to_owned);
            Ok(Row { tool_name, ..Row::from_openai(message).at(at) })
        };
        let rows = self.messages.iter().zip(0..).map(row).collect::<Result<_>>()?;
        Ok(Chat { id: self.id, language: self.lang, cwd: self.cwd, rows })
    }
}

/// Creates a `state.db` that holds these chats.
pub fn store<'a>(state_db: &Path, chats: impl IntoIterator<Item = &'a Chat>) -> Result<()> {
    Fixture::create(state_db, Layout::V19)?.bulk(|history| {
        for chat @ Chat { id, cwd, rows, .. } in chats {
            let (cwd, started_at) = (cwd.clone(), chat.started_at());
            history.add_session(&Session { cwd, started_at, ..Session::new(id, "cli") })?;
            history.append(id, rows.iter().cloned())?;
            let count = "UPDATE sessions SET message_count = ? WHERE id = ?";
            history.connection().execute(count, (rows.len() as i64, id))?;
        }
        Ok(())
    })
}

#[cfg(test)]
impl Chat {
    /// Turn N is at second N.
    pub fn of_turns(turns: i64) -> Self {
        let rows = (1..=turns).map(|turn| Row::user("more").at(Timestamp::constant(turn, 0)));
        Self { id: "a".into(), language: None, cwd: None, rows: rows.collect() }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn chat(messages: Value, day: i64) -> Chat {
        let record: Record =
            serde_json::from_value(json!({"id": "a", "messages": messages})).unwrap();
        record.into_chat(day).unwrap()
    }

    #[test]
    fn rows_keep_their_times_and_tool_names() {
        let result =
            json!({"role": "tool", "content": "{}", "tool_name": "patch", "timestamp": 7.25});
        let row = &chat(json!([result]), 0).rows[0];
        assert_eq!(row.at.unwrap().as_millisecond(), 7250);
        assert_eq!(row.tool_name.as_deref(), Some("patch"));
    }

    #[test]
    fn every_user_message_is_a_turn() {
        let said = |role, content| json!({"role": role, "content": content});
        let messages =
            json!([said("user", "a"), said("user", ""), said("assistant", "b"), said("user", "c")]);
        let chat = chat(messages, 3);
        assert_eq!(chat.request(3).unwrap(), "c");
        assert!(chat.request(0).is_err() && chat.request(4).is_err());
        assert_eq!(chat.cut(3).unwrap().requests().count(), 2);
        assert!(chat.rows.is_sorted_by(|a, b| a.at < b.at));
    }
}
