//! Messages grouped into what the user asked and what came of it.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::ops::Range;

use jiff::Timestamp;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::{Frame, Injection, Kind, Message, Presence, Role, Session, ToolCall, copies, speech};

/// A real user message and all that the agent did until the next one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Turn {
    /// Counts real user turns from 1.
    pub number: usize,
    /// Tells the turn from the others of its session, and survives compaction and retry.
    pub key: u64,
    pub at: Timestamp,
    /// What the user sent, pastes included. Empty if that was only a file or a skill's name.
    pub request: String,
    pub attachments: Vec<String>,
    /// The request includes a file's content, so not all of it is the user's own words.
    pub embeds_file: bool,
    /// The skills that the user invoked.
    pub skills: Vec<String>,
    /// What Clew added to the request.
    pub injected: Vec<Injection>,
    /// Everything the agent said, remarks between tool calls included.
    pub reply: String,
    /// The agent's closing message. Empty if it never got that far.
    pub answer: String,
    pub calls: Vec<ToolCall>,
    /// The model still sees the request: compaction has not removed it.
    pub in_context: bool,
    /// It has been answered, or another turn follows.
    pub complete: bool,
    /// Its place in [`Conversation::messages`].
    pub messages: Range<usize>,
}

/// The one reading of a session that all features share.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Conversation {
    pub session: Session,
    /// Every message once, in order: compacted originals in, their copies and undone ones out.
    pub messages: Vec<Message>,
    /// What the agent did before any real user message, as turn 0. Rare: the chat opened with a
    /// notice, or a rewrite deleted its beginning.
    pub preface: Option<Turn>,
    pub turns: Vec<Turn>,
}

impl Conversation {
    /// Reads a session's rows, given in the order they were stored.
    pub fn new(session: Session, rows: Vec<Message>) -> Self {
        let mut chat = Self { session, messages: copies::originals(rows), ..Self::default() };
        chat.read_turns_from(0);
        let first = chat.turns.first().map_or(chat.messages.len(), |turn| turn.messages.start);
        chat.preface = Some(Turn::read(&chat.messages, 0..first))
            .filter(|turn| !turn.reply.is_empty() || !turn.calls.is_empty());
        chat
    }

    /// The id of the row that opens the last turn, unless that row holds an earlier message too.
    pub fn last_turn_row(&self) -> Option<i64> {
        let (before, rest) = self.messages.split_at(self.turns.last()?.messages.start);
        Some(rest[0].id).filter(|id| before.last().is_none_or(|previous| previous.id < *id))
    }

    /// Replaces the last turn with a reading of the rows from [`Self::last_turn_row`] on, with the
    /// result of [`Self::new`]. False, and nothing changes, if only all rows can give that result.
    pub fn replace_last_turn(&mut self, mut rows: Vec<Message>) -> bool {
        rows.retain(|row| row.presence != Presence::Withdrawn);
        let Some(start) = self.turns.last().map(|last| last.messages.start) else { return false };
        let opens_turn = rows.first().is_some_and(Message::opens_turn);
        if !opens_turn || copies::may_repeat(&self.messages[..start], &rows) {
            return false;
        }
        self.turns.pop();
        self.messages.splice(start.., rows);
        self.read_turns_from(start);
        true
    }

    fn read_turns_from(&mut self, first: usize) {
        mark_errands(&mut self.messages[first..]);
        let messages = &self.messages;
        let starts: Vec<_> =
            (first..messages.len()).filter(|&at| messages[at].opens_turn()).collect();
        let mut repeats = HashMap::new();
        let mut key_of = |request: &str| {
            let words = xxh3_64(request.as_bytes());
            let repeat = repeats.entry(words).and_modify(|count| *count += 1).or_insert(0);
            xxh3_64_with_seed(&words.to_le_bytes(), *repeat)
        };
        self.turns.iter().for_each(|earlier| _ = key_of(&earlier.request));
        let ends = starts.iter().skip(1).copied().chain([messages.len()]);
        for (&start, end) in starts.iter().zip(ends) {
            let request = &messages[start];
            self.turns.push(Turn {
                number: self.turns.len() + 1,
                key: key_of(&request.text),
                request: request.text.clone(),
                attachments: request.attachments.clone(),
                embeds_file: request.embeds_file,
                skills: request.skills.clone(),
                injected: request.injected.clone(),
                ..Turn::read(messages, start..end)
            });
        }
    }

    /// The preface, if there is one, and then the turns.
    pub fn all_turns(&self) -> impl DoubleEndedIterator<Item = &Turn> + Clone {
        self.preface.iter().chain(&self.turns)
    }

    /// The summary that is all that remains of some turns, after a rewrite deleted them.
    pub fn orphaned_summary(&self) -> Option<&Message> {
        let first = self.messages.iter().position(|message| message.kind == Kind::Summary)?;
        let originals_remain = self.messages[..first].iter().any(|message| !message.is_live());
        (!originals_remain).then(|| &self.messages[first])
    }
}

impl Turn {
    /// The user's own words in the request, without what they pasted or attached.
    pub fn typed(&self) -> Cow<'_, str> {
        if self.embeds_file { "".into() } else { speech::typed(&self.request) }
    }

    /// The agent's side of these messages.
    fn read(all: &[Message], range: Range<usize>) -> Self {
        let messages = &all[range.clone()];
        let mut turn = Self {
            at: messages.first().map(|first| first.at).unwrap_or_default(),
            in_context: messages.first().is_some_and(Message::is_live),
            messages: range.clone(),
            ..Self::default()
        };
        let mut waiting = Waiting::default();
        for message in messages.iter().filter(|message| message.kind == Kind::Spoken) {
            match message.role {
                Role::User => {}
                Role::Assistant => {
                    waiting = Waiting::new(turn.calls.len(), &message.calls);
                    turn.add_reply(message);
                }
                Role::Tool => turn.add_result(&mut waiting, message),
            }
        }
        turn.complete |= range.end < all.len();
        turn
    }

    fn add_reply(&mut self, message: &Message) {
        if !self.reply.is_empty() && !message.text.is_empty() {
            self.reply.push_str("\n\n");
        }
        self.reply.push_str(&message.text);
        self.calls.extend_from_slice(&message.calls);
        self.complete = message.calls.is_empty();
        if self.complete && !message.text.is_empty() {
            self.answer.clone_from(&message.text);
        }
    }

    fn add_result(&mut self, waiting: &mut Waiting, result: &Message) {
        let mut answered = waiting.take(result.call_id.as_deref());
        if answered.is_empty() {
            answered.push(self.calls.len());
            let name = result.tool_name.clone().unwrap_or_default();
            self.calls.push(ToolCall { name, ..ToolCall::default() });
        }
        for index in answered {
            let call = &mut self.calls[index];
            call.output.clone_from(&result.text);
            call.outcome = result.outcome;
            call.exit_code = result.exit_code;
        }
    }
}

/// The calls that have no result yet, by their place in [`Turn::calls`]. Some models reuse call
/// ids, so only those of the latest reply wait.
#[derive(Default)]
struct Waiting<'a> {
    ids: BTreeMap<usize, &'a str>,
    places: HashMap<&'a str, VecDeque<usize>>,
}

impl<'a> Waiting<'a> {
    /// A result for a whole batch is copied to no more of its calls than this.
    const MAX_BATCH: usize = 32;

    fn new(start: usize, calls: &'a [ToolCall]) -> Self {
        let mut waiting = Self::default();
        for (place, call) in (start..).zip(calls) {
            waiting.ids.insert(place, &call.id);
            waiting.places.entry(&call.id).or_default().push_back(place);
        }
        waiting
    }

    /// The calls that a result answers: the first with its id, or the first of all if it has none.
    /// The calls of a batch have the ids `ID#0`, `ID#1` and so on, and a result for `ID` answers all.
    fn take(&mut self, id: Option<&str>) -> Vec<usize> {
        let Some(id) = id.or(self.ids.values().next().copied()) else { return Vec::new() };
        let mut take = |id: &str| {
            let place = self.places.get_mut(id)?.pop_front()?;
            self.ids.remove(&place).map(|_| place)
        };
        match take(id) {
            Some(place) => vec![place],
            None => (0..Self::MAX_BATCH).map_while(|n| take(&format!("{id}#{n}"))).collect(),
        }
    }
}

/// What the agent does for a background review, or at Clew's request, is no part of the user's turn.
fn mark_errands(messages: &mut [Message]) {
    let mut errand = None;
    for message in messages {
        if message.role == Role::User {
            let from_clew = message.text.is_empty()
                && message.kind == Kind::Notice
                && message.injected.iter().any(|injection| injection.frame == Frame::Notice);
            errand = (from_clew || message.kind == Kind::Review).then_some(message.kind);
        } else if message.kind == Kind::Spoken {
            message.kind = errand.unwrap_or(Kind::Spoken);
        }
    }
}
