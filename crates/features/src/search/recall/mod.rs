//! Points the agent, unasked, to the one earlier chat that settled its task or its error.
//!
//! The turn is waiting, so this searches the index as it stands and never catches up.

mod error;
mod task;

use anyhow::Result;
use clew_conversation::{Conversation, Frame, ToolCall, Turn, speech};
use clew_retrieval::Embedder;
use clew_runtime::advice::{Addition, Item, Proposal, Receipt};
use clew_runtime::store::Schema;
use clew_runtime::{Chat, TurnContext, template};
use clew_text::cut;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::access::Access;
use super::found::Found;
use super::rank::Ranking;
use super::{Options, Request, Search};

/// Of a pointer with its frame.
const MAX_CHARS: usize = 400;
/// A shorter quote is not worth giving.
const LEAST_QUOTED_CHARS: usize = 80;
/// Enough to see whether the first stands alone.
const COMPARED_CHATS: usize = 3;
/// Of a longer message, the start says what the task is.
const QUERY_CHARS: usize = 1000;

pub static SCHEMA: Schema =
    Schema { component: "search", migrations: &[include_str!("schema-1.sql")] };

clew_runtime::settings! {
    pub struct RecallSettings in "search" {
        /// Whether a new task or a failed command gets a pointer to an earlier chat that settled the same thing.
        recall: bool = false;
    }
}

/// Where an earlier chat settled something.
struct Precedent {
    session: String,
    turn: usize,
    at: Timestamp,
    /// As the pointer calls it.
    subject: &'static str,
    conclusion: String,
    /// For `clew replay`.
    reason: String,
}

struct Recall<'a> {
    search: &'a Search,
    turn: &'a TurnContext<'a>,
    access: Access<'a>,
}

impl Search {
    /// Whether it points to earlier chats unasked.
    pub fn recalls(&self) -> bool {
        self.profile.settings::<RecallSettings>().recall
    }

    /// For the task that begins with this turn, or for one of its calls that `failed`.
    pub(super) fn recall(
        &self,
        turn: &TurnContext,
        failed: Option<&ToolCall>,
    ) -> Result<Option<Proposal>> {
        if !turn.chat.is_foreground() || !self.recalls() || !self.has_index() {
            return Ok(None);
        }
        let recall = Recall { search: self, turn, access: Access::new(&self.profile, turn.chat) };
        let precedent = match failed {
            Some(call) => recall.same_error(call)?,
            None => recall.same_task()?,
        };
        precedent.map_or(Ok(None), |precedent| recall.pointer(precedent))
    }

    pub(super) fn note_pointers(&self, chat: &Chat, receipt: &Value) -> Result<()> {
        let access = Access::new(&self.profile, chat);
        for session in Receipt::deserialize(receipt)?.items {
            let (insert, pair) =
                ("INSERT OR IGNORE INTO search_pointers VALUES (?)", pair(&access, &session)?);
            self.profile.store().write(|db| Ok(db.execute(insert, [pair])?))?;
        }
        Ok(())
    }
}

impl Recall<'_> {
    /// The best earlier chats for a text, without this one and its relays.
    fn look_up(
        &self,
        text: &str,
        embedder: Option<&Embedder>,
        is_worth_reading: fn(&Ranking) -> bool,
    ) -> Result<Found> {
        let (profile, session) = (&self.search.profile, &self.turn.chat.session);
        let relays = [profile.chain().earlier(session)?, profile.chain().later(session)?];
        // Quotes, stars and capitals would be read as operators.
        let is_plain = |it: char| it.is_alphanumeric() || "_-./'".contains(it);
        let words = cut::clip(text, QUERY_CHARS).to_lowercase().replace(|it| !is_plain(it), " ");
        let request = Request {
            before: Some(self.turn.now),
            excluded_sessions: relays.into_iter().flatten().chain([session.clone()]).collect(),
            ..Request::new(words, COMPARED_CHATS)
        };
        let meaning = || match embedder.filter(|it| it.can_read(text)) {
            Some(embedder) => Ok(Some((embedder, embedder.embed(&speech::gist(text))?))),
            None => Ok(None),
        };
        let options = Options { folder: self.turn.project(), ..Options::default() };
        self.search.look_up(&self.access, &request, &options, meaning, is_worth_reading)
    }

    /// A turn that had its closing reply by now. In a replay, another chat may still be at it.
    fn finished_turn<'c>(&self, chat: &'c Conversation, number: usize) -> Option<&'c Turn> {
        let turn = chat.turns.get(number.checked_sub(1)?)?;
        let has_ended = chat.messages[turn.messages.end - 1].at <= self.turn.now;
        (has_ended && !turn.answer.is_empty()).then_some(turn)
    }

    fn pointer(&self, precedent: Precedent) -> Result<Option<Proposal>> {
        let Precedent { session, turn, at, subject, conclusion, reason } = precedent;
        if self.was_given(&session)? {
            return Ok(None);
        }
        let day = self.search.profile.now().time_zone().to_datetime(at).date();
        let render = |conclusion: &str| {
            let facts = json!({"subject": subject, "day": day, "conclusion": conclusion, "session": session, "turn": turn});
            template::render(include_str!("pointer.jinja"), facts)
        };
        let room = MAX_CHARS.saturating_sub(Frame::Notice.overhead() + render("")?.chars().count());
        if room < LEAST_QUOTED_CHARS {
            return Ok(None);
        }
        // Made inert before it is measured, since that can lengthen it.
        let conclusion = cut::one_line(&clew_text::inert::for_prompt(&conclusion));
        let pointer = render(&cut::clip(&conclusion, room))?;
        let addition =
            Addition::Chat { session_id: session.clone(), turn, reason, pointer: pointer.clone() };
        Ok(Some(Proposal::new(
            Frame::Notice,
            "",
            vec![Item::new(session, pointer, Some(addition))],
        )))
    }

    fn was_given(&self, session: &str) -> Result<bool> {
        if self.turn.replayed.is_some() {
            let names_it = |it: &Addition| matches!(it, Addition::Chat { session_id, .. } if session_id == session);
            return Ok(self.turn.replayed_additions.iter().any(names_it));
        }
        let (query, pair) =
            ("SELECT 1 FROM search_pointers WHERE pair = ?", pair(&self.access, session)?);
        self.search.profile.store().read(|db| Ok(db.prepare_cached(query)?.exists([pair])?))
    }
}

/// The same for all parts of the caller's chat, and of the other one.
fn pair(access: &Access, session: &str) -> Result<i64> {
    let (own, other) = (access.root(&access.chat.session)?, access.root(session)?);
    Ok(xxh3_64_with_seed(other.as_bytes(), xxh3_64(own.as_bytes())).cast_signed())
}
