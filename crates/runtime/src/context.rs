//! What every adviser knows about the turn that begins.

use std::cell::OnceCell;
use std::path::PathBuf;
use std::sync::Arc;

use clew_conversation::topics::{Outline, Topic};
use clew_conversation::{Conversation, Frame, Injection, Kind, Turn};
use clew_hermes_files::project;
use clew_retrieval::Embedder;
use jiff::Timestamp;

use crate::advice::Addition;
use crate::embedding::Permit;
use crate::{Chat, Profile, TurnStart};

/// Built once for a turn, live or replayed. What takes time is worked out when it is first asked for.
#[non_exhaustive]
pub struct TurnContext<'a> {
    /// Who speaks, and so what they may see.
    pub chat: &'a Chat,
    /// What the user typed, with secrets masked, and without pastes or Hermes' own additions.
    pub typed: &'a str,
    pub is_first: bool,
    /// The skills that the user invoked with the message.
    pub invoked: &'a [String],
    pub now: Timestamp,
    /// The number of the stored turn that is replayed. Nothing may then be recorded.
    pub replayed: Option<usize>,
    /// What the replay has given so far, in place of the receipts that a live chat leaves.
    pub replayed_additions: &'a [Addition],
    profile: &'a Profile,
    in_view: Vec<Injection>,
    read_past: &'a dyn Fn() -> Past,
    past: OnceCell<Past>,
    permit: OnceCell<Option<Permit>>,
    starts_task: OnceCell<bool>,
}

/// The stored turns before one that begins. It shows nothing of that turn or a later one.
#[derive(Clone, Default)]
pub struct Past {
    chat: Arc<Conversation>,
    turns: usize,
    /// The first turn that compaction has left to the model.
    first_in_view: usize,
}

impl<'a> TurnContext<'a> {
    pub fn new(profile: &'a Profile, start: &TurnStart<'a>, past: &'a dyn Fn() -> Past) -> Self {
        Self {
            chat: start.chat,
            typed: start.text,
            is_first: start.is_first,
            invoked: &[],
            now: Timestamp::now(),
            replayed: None,
            replayed_additions: &[],
            profile,
            in_view: start.in_context.iter().flat_map(|text| Injection::split(text).1).collect(),
            read_past: past,
            past: OnceCell::new(),
            permit: OnceCell::new(),
            starts_task: OnceCell::new(),
        }
    }

    /// For a tool call or its result, with which the user says nothing.
    pub fn at_call(
        profile: &'a Profile,
        chat: &'a Chat,
        in_context: &'a [String],
        past: &'a dyn Fn() -> Past,
    ) -> Self {
        let start = TurnStart { chat, text: "", is_first: false, in_context, budget: 0 };
        Self::new(profile, &start, past)
    }

    /// The lines of Clew's earlier advice in this frame that the model still sees, oldest first.
    pub fn in_view(&self, frame: Frame) -> impl Iterator<Item = &str> {
        self.in_view.iter().filter(move |it| it.frame == frame).flat_map(|it| it.body.lines())
    }

    pub fn past(&self) -> &Past {
        self.past.get_or_init(self.read_past)
    }

    /// The model, which embeds a text once for all advisers. `None` also if so many turns are using
    /// it that this one would be late: advice by words alone is better than none.
    pub fn embedder(&self) -> Option<Arc<Embedder>> {
        let permit = || self.permit.get_or_init(|| self.profile.embedding.try_permit());
        self.profile.embedder().filter(|_| self.replayed.is_some() || permit().is_some())
    }

    /// The task that was running when the message came.
    pub fn task(&self) -> Option<Topic> {
        self.with_outline(|outline, turns| outline.topics(turns).last().cloned())
    }

    /// Whether the message seems to begin another task. The next two turns may show that it did not.
    pub fn starts_task(&self) -> bool {
        *self.starts_task.get_or_init(|| {
            let next = Turn { request: self.typed.to_owned(), at: self.now, ..Turn::default() };
            self.with_outline(|outline, turns| outline.starts_task(turns, &next))
        })
    }

    /// Whether the agent has used a tool in this chat.
    pub fn is_at_work(&self) -> bool {
        self.past().turns().iter().any(|turn| !turn.calls.is_empty())
    }

    /// Whether the message goes on with work that is under way. Most do, and need no advice, so
    /// their words should show a candidate before anything is embedded.
    pub fn is_follow_up(&self) -> bool {
        self.is_at_work() && !self.starts_task()
    }

    /// How far the message stays within the words of the last few turns, from 0 to 1.
    pub fn familiarity(&self) -> f32 {
        self.with_outline(|outline, turns| outline.familiarity(turns, self.typed))
    }

    pub fn project(&self) -> Option<PathBuf> {
        project::of(&self.past().chat.session)
    }

    fn with_outline<T>(&self, ask: impl FnOnce(&mut Outline, &[Turn]) -> T) -> T {
        let turns = self.past().turns();
        self.profile.with_outline(&self.chat.session, |outline| ask(outline, turns))
    }
}

impl Past {
    /// A chat up to the agent's last words or call. A request after those may be the new one itself.
    pub fn after(chat: Arc<Conversation>) -> Self {
        let is_taken_up = |turn: &Turn| turn.complete || !turn.calls.is_empty();
        let turns = chat.turns.iter().rposition(is_taken_up).map_or(0, |last| last + 1);
        let compacted = chat.turns[..turns].iter().rposition(|turn| !turn.in_context);
        Self { first_in_view: compacted.map_or(0, |last| last + 1), turns, chat }
    }

    /// Each turn of a chat, with what came before it. A compaction hides all earlier turns.
    pub fn of_each_turn(chat: &Arc<Conversation>) -> impl Iterator<Item = (&Turn, Self)> {
        let (mut first_in_view, mut read) = (0, 0);
        chat.turns.iter().enumerate().map(move |(turns, turn)| {
            if chat.messages[read..turn.messages.start].iter().any(|it| it.kind == Kind::Summary) {
                first_in_view = turns;
            }
            read = turn.messages.start;
            (turn, Self { chat: Arc::clone(chat), turns, first_in_view })
        })
    }

    pub fn turns(&self) -> &[Turn] {
        &self.chat.turns[..self.turns]
    }

    /// The last of the turns: those that the model still sees.
    pub fn in_view(&self) -> &[Turn] {
        &self.turns()[self.first_in_view..]
    }

    /// The time of the last message.
    pub fn last_active(&self) -> Option<Timestamp> {
        Some(self.chat.messages[self.turns().last()?.messages.end - 1].at)
    }
}
