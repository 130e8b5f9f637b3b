//! Turns ranked documents into hits by reading their messages again.
//!
//! Whatever is shown comes from `state.db` as it is now, and is checked against the caller's scope
//! as it is now. So an index that lags can miss a chat, but cannot show one that is gone.

use std::collections::HashSet;

use anyhow::Result;
use clew_conversation::Kind;
use clew_retrieval::{GroupId, Snapshot};
use clew_text::excerpt::Wanted;

use super::access::Access;
use super::contents::Chapter;
use super::documents::Flags;
use super::found::{Hit, Match, Reach, Relay, Surroundings};
use super::pages::Pages;
use super::query::Plan;
use super::rank::Ranked;
use super::{Part, Request, Search, passage};

const MATCHES_PER_HIT: usize = 3;
/// A further match is shown if it holds this share of what the first one holds.
const FURTHER_SHARE: f32 = 0.4;

pub struct HitBuilder<'a> {
    pub search: &'a Search,
    pub access: &'a Access<'a>,
    pub snapshot: &'a Snapshot,
    pub request: &'a Request,
    pub plan: &'a Plan,
    pub wanted: &'a Wanted,
    pub reach: Reach,
}

impl HitBuilder<'_> {
    /// `turns` are the chat's matching turns, best first, and `rank` counts the hits before it.
    pub fn chat_hit(&self, best: &Ranked, turns: &[Ranked], rank: usize) -> Result<Option<Hit>> {
        let Some(mut pages) = Pages::open(self.access, self.snapshot, best.entry.group_id)? else {
            return Ok(None);
        };
        let others = turns.iter().filter(|turn| turn.entry.id != best.entry.id);
        let mut matches = Vec::new();
        for turn in std::iter::once(best).chain(others).take(MATCHES_PER_HIT) {
            matches.extend(self.matches(&mut pages, turn)?);
            if worth_showing(&matches, pages.session.title.as_deref()).count() == MATCHES_PER_HIT {
                break;
            }
        }
        let Some(mut hit) = self.hit(&mut pages, best, &matches, rank)? else { return Ok(None) };
        hit.relay = self.access.relay(best.entry.group).unwrap_or_else(|error| {
            tracing::warn!("hand-offs are not shown: {error:#}");
            Relay::default()
        });
        Ok(Some(hit))
    }

    /// A hit for each of the first turns of one chat.
    pub fn turn_hits(&self, chat: GroupId, turns: &[Ranked]) -> Result<Vec<Hit>> {
        let mut hits = Vec::new();
        let Some(mut pages) = Pages::open(self.access, self.snapshot, chat)? else {
            return Ok(hits);
        };
        for turn in turns {
            if hits.len() == self.request.limit {
                break;
            }
            let matches = self.matches(&mut pages, turn)?;
            hits.extend(self.hit(&mut pages, turn, &matches, hits.len())?);
        }
        Ok(hits)
    }

    fn hit(
        &self,
        pages: &mut Pages,
        ranked: &Ranked,
        matches: &[Match],
        rank: usize,
    ) -> Result<Option<Hit>> {
        let matches: Vec<_> =
            worth_showing(matches, pages.session.title.as_deref()).cloned().collect();
        let Some(best) = matches.first() else { return Ok(None) };
        Ok(Some(Hit {
            topic: pages.contents.topic(best.turn).map(str::to_owned),
            surroundings: surroundings(pages, best.place, self.reach.window(rank))?,
            session: pages.session.clone(),
            matches,
            score: ranked.score,
            runs: Some(ranked.runs).filter(|runs| *runs > 1),
            relay: Relay::default(),
        }))
    }

    /// The document's best texts, the heaviest first.
    fn matches(&self, pages: &mut Pages, ranked: &Ranked) -> Result<Vec<Match>> {
        let mut matches = if Flags::of(&ranked.entry).is_head() {
            self.titles(pages)?
        } else {
            let chapter = pages.contents.chapters().find(|it| it.key == ranked.entry.key);
            chapter.map_or(Ok(Vec::new()), |chapter| self.pieces(pages, &chapter))?
        };
        matches.retain(|found| self.request.searches(found.part));
        for found in &mut matches {
            found.weight = self.wanted.weight_in(&found.text) * found.part.weight().min(1.0);
        }
        matches.sort_by(|left, right| right.weight.total_cmp(&left.weight));
        // An agent repeats itself within a turn, so one text of each part is enough.
        let mut parts = HashSet::new();
        matches.retain(|found| parts.insert(found.part));
        Ok(matches)
    }

    fn titles(&self, pages: &mut Pages) -> Result<Vec<Match>> {
        let first = pages.contents.chapters().find(|it| it.key != passage::SUMMARY_KEY);
        let Some(first) = first else { return Ok(Vec::new()) };
        let titles = self.search.titles(&pages.session);
        // A chat without a title can still be found by its date.
        if titles.is_empty() {
            return self.pieces(pages, &first);
        }
        let (place, turn, at) = (first.places.start, first.turn, pages.session.last_active);
        let row = pages.contents.lines.get(place).map_or(0, |line| line.row());
        let title = |text| Match {
            place,
            row,
            turn,
            at,
            part: Part::Title,
            is_third_party: false,
            text,
            weight: 0.0,
        };
        Ok(titles.into_iter().map(title).collect())
    }

    fn pieces(&self, pages: &mut Pages, chapter: &Chapter) -> Result<Vec<Match>> {
        let is_this_chat = pages.session.id == self.access.chat.session;
        let lines = pages.contents.lines.get(chapter.places.clone()).unwrap_or_default();
        let unseen =
            chapter.places.clone().zip(lines).filter(|it| !(is_this_chat && it.1.is_live()));
        let places: Vec<_> = unseen.map(|(place, _)| place).collect();
        let matches = pages.read(places.into_iter())?.flat_map(|(place, message)| {
            passage::pieces(message, chapter.key).map(move |piece| Match {
                place,
                row: message.id,
                turn: chapter.turn,
                at: message.at,
                part: piece.part,
                is_third_party: message.kind == Kind::Delegation,
                text: piece.text.into(),
                weight: 0.0,
            })
        });
        Ok(matches.collect())
    }
}

/// The first match, and those that hold enough of the query beside it.
fn worth_showing<'a>(matches: &'a [Match], title: Option<&str>) -> impl Iterator<Item = &'a Match> {
    // The title is shown anyway, so it is the excerpt only when nothing else matched.
    let has_others = matches.iter().any(|found| found.part != Part::Title && found.weight > 0.0);
    let is_shown_anyway = move |it: &Match| it.part == Part::Title && Some(&*it.text) == title;
    let mut matches = matches.iter().filter(move |found| !(has_others && is_shown_anyway(found)));
    let first = matches.next();
    let least = first.map_or(0.0, |first| first.weight * FURTHER_SHARE).max(f32::MIN_POSITIVE);
    first
        .into_iter()
        .chain(matches.filter(move |found| found.weight >= least))
        .take(MATCHES_PER_HIT)
}

fn surroundings(pages: &mut Pages, place: usize, window: usize) -> Result<Surroundings> {
    let (lines, ends) = (&pages.contents.lines, Surroundings::bookends(window));
    let (total, talk) = (lines.len(), (0..lines.len()).filter(|&place| lines[place].is_talk()));
    let (opening, closing): (Vec<_>, Vec<_>) =
        (talk.clone().take(ends).collect(), talk.rev().take(ends).collect());
    let mut read = |places: Vec<usize>| -> Result<Vec<_>> {
        Ok(pages.read(places.into_iter())?.map(|(place, it)| (place, it.clone())).collect())
    };
    Ok(Surroundings {
        around: read((place.saturating_sub(window)..total.min(place + window + 1)).collect())?,
        opening: read(opening)?,
        closing: read(closing.into_iter().rev().collect())?,
        total,
    })
}
