//! The `messages` table.

use std::slice::Iter;

use clew_conversation::{Frame, Kind, Message, Presence, Role};
use jiff::Timestamp;
use rusqlite::{OptionalExtension, Result, Row};
use serde::{Deserialize, Serialize};

use super::reader::{Reader, flag, text, time};
use crate::markers::{self, summary, tools};

/// A larger value is not loaded at all. The limit leaves room for several inline photographs.
pub const MAX_ROW_BYTES: usize = 32 << 20;
const TOO_LARGE: &str = "[This message is over 32 MB and was not read.]";

/// One read transaction ends after this many rows or bytes.
const PAGE_ROWS: usize = 500;
const PAGE_BYTES: usize = 4 << 20;

/// Starts a value that holds a list of parts rather than text.
const STRUCTURED: &str = "\0json:";

/// The `display_kind`s of messages that a user really sent.
const SPOKEN_KINDS: [&str; 3] = ["", "steer", "skill_invocation"];

/// The sources whose every request is another system's event, in a form that each route chooses.
const EVENT_SOURCES: &str = "('webhook', 'msgraph_webhook', 'homeassistant')";

/// Opens what Hermes stores in the agent's name when the user stops a turn.
const INTERRUPTED: &str = "Operation interrupted";

/// The rows that a session had when it was read. The default is none.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct ReadMark {
    last_id: i64,
    /// Falls when a row is deleted, undone or archived. Its terms are whole, so it is exact.
    checksum: f64,
}

pub struct Stored {
    id: i64,
    role: Option<String>,
    content: String,
    calls: Option<String>,
    call_id: Option<String>,
    tool_name: Option<String>,
    at: Timestamp,
    presence: Presence,
    /// The text as sent to the model, if Clew added something to it.
    sent: Option<String>,
    display_kind: String,
    /// Overheard in a group, or an event, rather than addressed to the agent by its user.
    is_foreign: bool,
}

impl Reader {
    /// All of a session's rows in the order they were stored, withdrawn ones too.
    pub fn messages(&self, session: &str) -> Result<Vec<Message>> {
        self.messages_in(session, &self.message_ids(session, i64::MIN, i64::MAX)?)
    }

    pub fn messages_from(
        &self,
        session: &str,
        first: i64,
        since: ReadMark,
    ) -> Result<Option<(Vec<Message>, ReadMark)>> {
        // Read from an index alone, and before the rows, so that a change in between shows next time.
        let active = self.message_columns.or_null("active");
        let term = format!("id + id * coalesce({active}, 1) + CAST(timestamp AS INTEGER)");
        let query = format!(
            "SELECT coalesce(max(id), 0), total({term}), total({term}) FILTER (WHERE id > ?) \
             FROM messages WHERE session_id = ?"
        );
        let (last_id, checksum, added): (i64, f64, f64) =
            self.connection.query_row(&query, (since.last_id, session), |row| row.try_into())?;
        if since.last_id > 0 && checksum - added != since.checksum {
            return Ok(None);
        }
        let messages = self.messages_in(session, &self.message_ids(session, first, last_id)?)?;
        Ok(Some((messages, ReadMark { last_id, checksum })))
    }

    fn message_ids(&self, session: &str, first: i64, last: i64) -> Result<Vec<i64>> {
        // The index is ordered by time, so sorting in SQL would sort whole rows.
        let query = "SELECT id FROM messages WHERE session_id = ? AND id BETWEEN ? AND ?";
        let mut ids: Vec<i64> = self.rows(query, (session, first, last), |row| row.get(0))?;
        ids.sort_unstable();
        Ok(ids)
    }

    fn messages_in(&self, session: &str, ids: &[i64]) -> Result<Vec<Message>> {
        read_pages(ids, |ids| self.page(session, ids))
    }

    /// Only copies rows: parsing and masking wait until the lock is released.
    pub fn page(&self, session: &str, ids: &mut Iter<i64>) -> Result<Vec<Stored>> {
        let transaction = self.connection.unchecked_transaction()?;
        let mut select = transaction.prepare_cached(&self.message_query())?;
        let (mut page, mut bytes) = (Vec::new(), 0);
        while page.len() < PAGE_ROWS && bytes < PAGE_BYTES {
            let Some(id) = ids.next() else { break };
            if let Some(stored) = select.query_row((id, session), Stored::read).optional()? {
                bytes += stored.content.len() + stored.calls.as_ref().map_or(0, String::len);
                page.push(stored);
            }
        }
        Ok(page)
    }

    fn message_query(&self) -> String {
        let [content, calls, call_id, tool_name, active, compacted, sent, display_kind, observed] =
            [
                "content",
                "tool_calls",
                "tool_call_id",
                "tool_name",
                "active",
                "compacted",
                "api_content",
                "display_kind",
                "observed",
            ]
            .map(|name| self.message_columns.or_null(name));
        let (frame, source) = (Frame::PREFIX, self.session_columns.or_null("source"));
        format!(
            "SELECT id, role, \
               iif(octet_length({content}) > {MAX_ROW_BYTES}, '{TOO_LARGE}', {content}), \
               iif(octet_length({calls}) > {MAX_ROW_BYTES}, NULL, {calls}), \
               {call_id}, {tool_name}, timestamp, {active}, {compacted}, \
               iif(octet_length({sent}) <= {MAX_ROW_BYTES} AND instr({sent}, '{frame}'), {sent}, NULL), \
               {display_kind}, \
               {observed} OR (SELECT {source} IN {EVENT_SOURCES} FROM sessions WHERE id = ?2) \
             FROM messages WHERE id = ?1 AND session_id = ?2"
        )
    }
}

/// The messages in these rows, of which `next_page` takes as many as suit one transaction.
pub fn read_pages<E>(
    ids: &[i64],
    next_page: impl Fn(&mut Iter<i64>) -> Result<Vec<Stored>, E>,
) -> Result<Vec<Message>, E> {
    let (mut messages, mut ids) = (Vec::with_capacity(ids.len()), ids.iter());
    while ids.len() > 0 {
        next_page(&mut ids)?.into_iter().for_each(|stored| stored.read_into(&mut messages));
    }
    Ok(messages)
}

impl Stored {
    fn read(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.get(0)?,
            role: text(row, 1)?,
            content: text(row, 2)?.unwrap_or_default(),
            calls: text(row, 3)?,
            call_id: text(row, 4)?,
            tool_name: text(row, 5)?,
            at: time(row, 6)?.unwrap_or_default(),
            presence: match (flag(row, 7)?, flag(row, 8)?) {
                (Some(true) | None, _) => Presence::Live,
                (Some(false), Some(true)) => Presence::Compacted,
                (Some(false), _) => Presence::Withdrawn,
            },
            sent: text(row, 9)?,
            display_kind: text(row, 10)?.unwrap_or_default(),
            is_foreign: flag(row, 11)?.unwrap_or(false),
        })
    }

    fn read_into(mut self, messages: &mut Vec<Message>) {
        let (content, media) = decode(std::mem::take(&mut self.content));
        let role = match self.role.as_deref() {
            Some("user") => Role::User,
            Some("assistant") => Role::Assistant,
            Some("tool") => return self.read_result(&content, messages),
            _ => return,
        };
        let mut content = content.trim();
        if let Some((summary, rest)) = summary::split(content) {
            let text = markers::tidy(summary);
            messages.push(Message { kind: Kind::Summary, text, ..self.blank(role) });
            if rest.is_empty() && self.calls.is_none() {
                return;
            }
            content = rest;
        }
        match role {
            Role::User => messages.extend(self.request(content, media)),
            _ => messages.push(self.reply(content, media)),
        }
    }

    /// The user's message and then what third parties say in the row, or only one of the two.
    fn request(&self, content: &str, media: Vec<String>) -> Vec<Message> {
        let third_party = |text| Message { kind: Kind::Delegation, text, ..self.blank(Role::User) };
        let (cleaned, others) = markers::read_voices(content, media);
        let mut own = Message {
            kind: cleaned.kind,
            text: cleaned.text,
            attachments: cleaned.attachments,
            embeds_file: cleaned.embeds_file,
            skills: cleaned.skills,
            injected: cleaned.injected,
            ..self.blank(Role::User)
        };
        // What the row itself holds is read already, and may quote a frame.
        if let Some(sent) = &self.sent {
            let added = sent.split_once(content).filter(|_| !content.is_empty());
            markers::take_frames(added.map_or(sent, |(_, added)| added), &mut own.injected);
        }
        match own.kind {
            Kind::Spoken if self.is_foreign => {
                // Whole, to keep the sender's name, unless a skill was put around it.
                let text = if own.skills.is_empty() { markers::tidy(content) } else { own.text };
                return vec![Message { injected: own.injected, ..third_party(text) }];
            }
            Kind::Spoken if !SPOKEN_KINDS.contains(&&*self.display_kind) => own.kind = Kind::Notice,
            _ => {}
        }
        std::iter::once(own).chain((!others.is_empty()).then(|| third_party(others))).collect()
    }

    fn reply(&self, content: &str, attachments: Vec<String>) -> Message {
        let calls = self.calls.as_deref().and_then(|calls| serde_json::from_str(calls).ok());
        let is_hosts = self.display_kind == "failed_turn" || content.starts_with(INTERRUPTED);
        Message {
            kind: if is_hosts { Kind::Notice } else { Kind::Spoken },
            text: markers::tidy(content),
            attachments,
            calls: calls.map(tools::read_calls).unwrap_or_default(),
            ..self.blank(Role::Assistant)
        }
    }

    fn read_result(self, content: &str, messages: &mut Vec<Message>) {
        let (output, steer) = markers::split_steer(content);
        let steer = steer.map(|words| self.request(words, Vec::new()));
        let blank = self.blank(Role::Tool);
        let row = Message { call_id: self.call_id, tool_name: self.tool_name, ..blank };
        messages.extend(tools::read_results(output, row));
        messages.extend(steer.into_iter().flatten());
    }

    fn blank(&self, role: Role) -> Message {
        Message { id: self.id, role, at: self.at, presence: self.presence, ..Message::default() }
    }
}

/// A stored value as its text and the names of its media.
fn decode(content: String) -> (String, Vec<String>) {
    match content.strip_prefix(STRUCTURED).map(serde_json::from_str) {
        None => (content, Vec::new()),
        Some(Ok(parts)) => markers::text_and_media(&parts),
        Some(Err(_)) => (String::new(), vec!["unreadable attachment".to_owned()]),
    }
}
