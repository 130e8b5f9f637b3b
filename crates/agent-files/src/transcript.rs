//! A chat, put together from records in the order in which they happened.

use std::collections::HashMap;

use clew_conversation::{Agent, Kind, Message, Outcome, Role, Session, ToolCall};
use jiff::Timestamp;
use serde_json::Value;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::boilerplate::UserText;

/// One chat, with its secrets still in it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Transcript {
    pub session: Session,
    /// Numbered from 1.
    pub messages: Vec<Message>,
    /// One for each request. A resumed or forked chat has the keys of the requests that it copied.
    pub request_keys: Vec<u64>,
    /// Tells the later of two versions of a chat.
    pub updated_at: Timestamp,
}

#[derive(Default)]
pub struct Builder {
    /// The agent's own.
    pub id: String,
    pub title: Option<String>,
    pub cwd: Option<String>,
    pub model: Option<String>,
    pub updated_at: Option<Timestamp>,
    /// A result waits in its call, since agents answer calls in any order.
    messages: Vec<Message>,
    /// By call id, the place of its message and its place in that.
    calls: HashMap<String, (usize, usize)>,
    /// The place and key of each request.
    requests: Vec<(usize, u64)>,
    now: Timestamp,
    last_active: Timestamp,
}

impl Builder {
    /// Sets the time of what follows, if the record has one.
    pub fn at(&mut self, time: Option<Timestamp>) {
        self.now = time.unwrap_or(self.now);
    }

    pub fn turns(&self) -> usize {
        self.requests.len()
    }

    /// Takes back all but this many turns.
    pub fn keep_turns(&mut self, turns: usize) {
        if let Some((start, _)) = self.requests.get(turns) {
            self.messages.truncate(*start);
            self.requests.truncate(turns);
        }
    }

    /// Opens a turn, unless only others spoke. `record` is what a copy of this request would share with it.
    pub fn user(&mut self, user: UserText, record: &str) {
        if user.is_request() {
            let key = xxh3_64_with_seed(user.text.as_bytes(), xxh3_64(record.as_bytes()));
            self.requests.push((self.messages.len(), key));
            let (attachments, skills) = (user.attachments, user.skills);
            self.push(Message { attachments, skills, ..Message::new(Role::User, user.text) });
        }
        for text in user.quoted {
            self.push(Message { kind: Kind::Delegation, ..Message::new(Role::User, text) });
        }
    }

    pub fn reply(&mut self, text: &str) {
        if !text.trim().is_empty() {
            let reply = &mut self.open_reply(|last| last.calls.is_empty()).text;
            reply.extend([if reply.is_empty() { "" } else { "\n\n" }, text.trim()]);
        }
    }

    pub fn call(&mut self, id: &str, (name, arguments): (String, Value)) {
        let reply = self.open_reply(|last| !last.calls.last().is_some_and(is_answered));
        let place = reply.calls.len();
        reply.calls.push(ToolCall { id: id.to_owned(), name, arguments, ..ToolCall::default() });
        self.calls.insert(id.to_owned(), (self.messages.len() - 1, place));
    }

    /// The call with this id, to be given its result.
    pub fn called(&mut self, id: &str) -> Option<&mut ToolCall> {
        let (message, place) = *self.calls.get(id)?;
        self.last_active = self.last_active.max(self.now);
        self.messages.get_mut(message)?.calls.get_mut(place).filter(|call| call.id == id)
    }

    /// `None` if nothing was said.
    pub fn finish(self, agent: Agent) -> Option<Transcript> {
        let started_at = self.messages.first()?.at;
        let mut messages = Vec::with_capacity(self.messages.len());
        for mut message in self.messages {
            let at = message.at;
            let answered = message.calls.iter_mut().filter(|call| is_answered(call));
            let results: Vec<_> = answered.map(|call| take_result(call, at)).collect();
            messages.extend([message].into_iter().chain(results));
        }
        messages.iter_mut().zip(1..).for_each(|(message, id)| message.id = id);
        let session = Session {
            title: self.title,
            cwd: self.cwd,
            model: self.model,
            started_at,
            last_active: self.last_active,
            ..Session::new(agent.session_id(&self.id), agent.name())
        };
        let request_keys = self.requests.into_iter().map(|(_, key)| key).collect();
        let updated_at = self.updated_at.unwrap_or_default().max(self.last_active);
        Some(Transcript { session, messages, request_keys, updated_at })
    }

    /// The agent's latest message if it can take more, or else a new one.
    fn open_reply(&mut self, takes_more: impl Fn(&Message) -> bool) -> &mut Message {
        if !self.messages.last().is_some_and(|it| it.role == Role::Assistant && takes_more(it)) {
            self.push(Message::new(Role::Assistant, ""));
        }
        let last = self.messages.len() - 1;
        &mut self.messages[last]
    }

    fn push(&mut self, message: Message) {
        self.last_active = self.last_active.max(self.now);
        self.messages.push(Message { at: self.now, ..message });
    }
}

fn is_answered(call: &ToolCall) -> bool {
    call.outcome != Outcome::Unanswered || !call.output.is_empty()
}

fn take_result(call: &mut ToolCall, at: Timestamp) -> Message {
    Message {
        at,
        call_id: Some(call.id.clone()),
        tool_name: Some(call.name.clone()),
        outcome: std::mem::take(&mut call.outcome),
        exit_code: call.exit_code.take(),
        ..Message::new(Role::Tool, std::mem::take(&mut call.output))
    }
}

/// The branch of a tree that ends in `leaf`, from its root on. A damaged tree may be circular.
pub fn branch<'a>(
    mut nodes: HashMap<&str, &'a Value>,
    leaf: &str,
    parent_field: &str,
) -> Vec<&'a Value> {
    let (mut branch, mut next) = (Vec::new(), Some(leaf));
    while let Some(node) = next.and_then(|id| nodes.remove(id)) {
        next = node[parent_field].as_str();
        branch.push(node);
    }
    branch.reverse();
    branch
}
