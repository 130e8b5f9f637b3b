//! Turns ranked documents into hits by reading their chats again.
//!
//! Whatever is shown comes from `state.db` as it is now, and is checked against the caller's scope
//! as it is now. So an index that lags can miss a chat, but cannot show one that is gone.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::Result;
use clew_conversation::Conversation;
use clew_runtime::Chat;

use super::documents::Flags;
use super::found::{Hit, Match, Relay};
use super::passage::Passage;
use super::query::Plan;
use super::rank::Ranked;
use super::{Part, Request, Search};

const MATCHES_PER_HIT: usize = 3;
/// A further match is shown if it holds this share of what the first one holds.
const FURTHER_SHARE: f32 = 0.4;

pub struct Witness<'a> {
    pub search: &'a Search,
    pub chat: &'a Chat,
    pub request: &'a Request,
    pub plan: &'a Plan,
}

impl Witness<'_> {
    /// `turns` are the chat's matching turns, best first.
    pub fn chat_hit(&self, best: &Ranked, turns: &[Ranked]) -> Result<Option<Hit>> {
        let Some(conversation) = self.search.open(self.chat, best.entry.group)? else {
            return Ok(None);
        };
        let others = turns.iter().filter(|turn| turn.entry.id != best.entry.id);
        let turns = std::iter::once(best).chain(others).take(MATCHES_PER_HIT);
        let matches = turns.flat_map(|turn| self.matches(&conversation, turn)).collect();
        let Some(mut hit) = self.hit(Arc::new(conversation), best, matches) else {
            return Ok(None);
        };
        hit.relay = self.search.relay(self.chat, best.entry.group).unwrap_or_else(|error| {
            tracing::warn!("hand-offs are not shown: {error:#}");
            Relay::default()
        });
        Ok(Some(hit))
    }

    /// A hit for each of the first turns of one chat.
    pub fn turn_hits(&self, session: &str, turns: &[Ranked]) -> Result<Vec<Hit>> {
        let Some(conversation) = self.search.open(self.chat, session)?.map(Arc::new) else {
            return Ok(Vec::new());
        };
        let hit = |turn| self.hit(conversation.clone(), turn, self.matches(&conversation, turn));
        Ok(turns.iter().filter_map(hit).take(self.request.limit).collect())
    }

    fn hit(
        &self,
        conversation: Arc<Conversation>,
        ranked: &Ranked,
        mut matches: Vec<(f32, Match)>,
    ) -> Option<Hit> {
        // The title is shown anyway, so it is the excerpt only when nothing else matched.
        if matches.iter().any(|(weight, found)| found.part != Part::Title && *weight > 0.0) {
            matches.retain(|(_, found)| {
                found.part != Part::Title
                    || Some(&found.text) != conversation.session.title.as_ref()
            });
        }
        let least = (matches.first()?.0 * FURTHER_SHARE).max(f32::MIN_POSITIVE);
        let worth_showing = matches
            .into_iter()
            .enumerate()
            .filter(|(rank, (weight, _))| *rank == 0 || *weight >= least);
        let matches: Vec<_> =
            worth_showing.map(|(_, (_, found))| found).take(MATCHES_PER_HIT).collect();
        Some(Hit {
            topic: self.topic(&conversation, matches[0].turn),
            conversation,
            matches,
            score: ranked.score,
            runs: Some(ranked.runs).filter(|runs| *runs > 1),
            relay: Relay::default(),
        })
    }

    fn topic(&self, conversation: &Conversation, turn: usize) -> Option<String> {
        let topics = self.search.profile.topics_at_hand(conversation);
        let topic = topics.into_iter().find(|topic| topic.contains(turn))?;
        Some(topic.label).filter(|label| !label.is_empty())
    }

    /// The document's best texts, each with the weight of the query that it holds, the heaviest first.
    fn matches(&self, conversation: &Conversation, ranked: &Ranked) -> Vec<(f32, Match)> {
        let texts = if Flags::of(&ranked.entry).is_head() {
            self.titles(conversation)
        } else {
            self.pieces(conversation, ranked.entry.key)
        };
        let weigh = |found: Match| {
            (self.plan.wanted.weight_in(&found.text) * found.part.weight().min(1.0), found)
        };
        let mut matches: Vec<_> =
            texts.into_iter().filter(|it| self.request.searches(it.part)).map(weigh).collect();
        matches.sort_by(|(left, _), (right, _)| right.total_cmp(left));
        // An agent repeats itself within a turn, so one text of each part is enough.
        let mut parts = HashSet::new();
        matches.retain(|(_, found)| parts.insert(found.part));
        matches
    }

    fn titles(&self, conversation: &Conversation) -> Vec<Match> {
        let Some(first) = conversation.all_turns().next() else { return Vec::new() };
        let opening =
            |part, text| Match { message: first.messages.start, turn: first.number, part, text };
        let titles = self
            .search
            .titles(&conversation.session)
            .into_iter()
            .map(|title| opening(Part::Title, title));
        let mut texts: Vec<_> = titles.collect();
        // A chat without a title can still be found by its date.
        if texts.is_empty() {
            texts = self.pieces(conversation, first.key);
        }
        texts
    }

    fn pieces(&self, conversation: &Conversation, key: u64) -> Vec<Match> {
        let Some(passage) = Passage::all(conversation).find(|passage| passage.key == key) else {
            return Vec::new();
        };
        let is_this_chat = conversation.session.id == self.chat.session;
        let pieces = passage.pieces().filter(|piece| !(is_this_chat && piece.is_live));
        let turn = passage.turn;
        pieces
            .map(|piece| Match {
                message: piece.message,
                turn,
                part: piece.part,
                text: piece.text.into(),
            })
            .collect()
    }
}
