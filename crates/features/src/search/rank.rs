//! Joins words, meaning and time into one order of chats.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use clew_retrieval::{DocId, Embedder, Entry, GroupId, Scores, View, WordScores};

use super::Order;
use super::documents::Flags;
use super::query::{Plan, Times};

// The weight of each signal, against 1 for the words of the best turn.
const WHOLE_CHAT: f32 = 0.8;
const MEANING: f32 = 2.8;
const TIME: f32 = 1.6;
const TITLE: f32 = 0.5;

/// Cosines count from that of the turn at this rank, which is also what a turn without one gets.
const TYPICAL_RANK: usize = 50;
/// The most that a distant meaning takes away: a name or a code can turn up in any chat.
const FARTHEST: f32 = -0.1;
/// What the right time loses when a turn has nothing else of a query with substance.
const ONLY_THE_TIME: f32 = 0.6;
/// Below this cosine, a chat without any of the query's words is unrelated.
const RELATED: f32 = 0.3;
/// A chat that holds this share of what the best one holds is a good match, and is sorted by date.
const GOOD_SHARE: f32 = 0.7;

/// Every signal, for each turn that the query may find.
pub struct Ranking<'a> {
    view: &'a View<'a>,
    plan: &'a Plan,
    words: WordScores,
    meaning: Scores<DocId>,
    /// What one point of BM25 is worth, for a turn and for a whole chat.
    turn_scale: f32,
    chat_scale: f32,
    typical_cosine: f32,
}

#[derive(Clone, Copy)]
pub struct Ranked<'a> {
    /// The best turn.
    pub entry: Entry<'a>,
    pub score: f32,
    /// The largest share of the query that one turn holds.
    pub coverage: f32,
    /// How many runs of its cron job matched; 0 for any other chat.
    pub runs: usize,
}

impl<'a> Ranking<'a> {
    pub fn new(view: &'a View<'a>, plan: &'a Plan, embedder: Option<&Embedder>) -> Result<Self> {
        let words = view.words(&plan.words)?;
        let meaning = match embedder.filter(|embedder| embedder.can_read(&plan.gist)) {
            Some(embedder) => view.meaning(embedder, &embedder.embed(&plan.gist)?)?,
            None => Scores::default(),
        };
        // If even the best turn holds little of the query, the words are weak evidence.
        let confidence = highest(&words.coverage).sqrt();
        Ok(Self {
            turn_scale: confidence / highest(&words.documents),
            chat_scale: confidence / highest(&words.groups),
            typical_cosine: meaning.top(TYPICAL_RANK).last().map_or(0.0, |(_, cosine)| *cosine),
            view,
            plan,
            words,
            meaning,
        })
    }

    /// The chats that match, best first.
    pub fn chats(&self) -> Vec<Ranked<'a>> {
        let mut chats: Vec<Ranked> = Vec::new();
        // A chat's turns mostly lie side by side, which leaves little to sort.
        for turn in self.view.entries().filter_map(|entry| self.turn(entry)) {
            if !chats.last_mut().is_some_and(|chat| chat.absorb(&turn)) {
                chats.push(turn);
            }
        }
        chats.sort_unstable_by_key(|chat| chat.entry.group_id);
        chats.dedup_by(|later, chat| chat.absorb(later));
        for chat in &mut chats {
            let whole = self.words.groups.get(chat.entry.group_id).unwrap_or(0.0) * self.chat_scale;
            chat.score += self.plan.substance * WHOLE_CHAT * whole;
        }
        chats.sort_unstable_by(better);
        chats
    }

    /// One chat's turns that match, best first.
    pub fn turns(&self, chat: GroupId) -> Vec<Ranked<'a>> {
        let entries = self.view.snapshot().entries_of(chat);
        let mut turns: Vec<_> = entries.filter_map(|entry| self.turn(entry)).collect();
        turns.sort_by(better);
        turns
    }

    fn turn(&self, entry: Entry<'a>) -> Option<Ranked<'a>> {
        let words = self.words.documents.get(entry.id)?;
        let (cosine, time) = (self.meaning.get(entry.id), self.plan.times.fit(entry.at));
        let is_related = words > 0.0 || cosine.is_some_and(|cosine| cosine >= RELATED);
        if words == 0.0 && (self.plan.is_literal || !is_related && time < Times::INSIDE) {
            return None;
        }
        let Plan { substance, expressiveness, .. } = self.plan;
        let coverage = self.words.coverage.get(entry.id).unwrap_or(0.0);
        let title = if Flags::of(&entry).is_head() { coverage * coverage } else { 0.0 };
        let meaning = cosine.map_or(0.0, |cosine| (cosine - self.typical_cosine).max(FARTHEST));
        let content = (words * self.turn_scale).midpoint(coverage)
            + MEANING * expressiveness * meaning
            + TITLE * title;
        let time = if is_related { time } else { time * (1.0 - ONLY_THE_TIME * substance) };
        Some(Ranked { entry, score: substance * content + TIME * time, coverage, runs: 0 })
    }
}

impl Ranked<'_> {
    /// Takes in another turn, if it is of the same chat.
    fn absorb(&mut self, turn: &Self) -> bool {
        let is_same_chat = self.entry.group_id == turn.entry.group_id;
        if is_same_chat {
            let coverage = self.coverage.max(turn.coverage);
            *self = Self { coverage, ..std::cmp::min_by(*self, *turn, better) };
        }
        is_same_chat
    }
}

fn highest<I: clew_retrieval::Id>(scores: &Scores<I>) -> f32 {
    scores.iter().map(|(_, score)| score).fold(f32::MIN_POSITIVE, f32::max)
}

/// Ties go to the newer, and then by name, so that no order depends on how the index was built.
fn better(left: &Ranked, right: &Ranked) -> std::cmp::Ordering {
    let identity = |it: &Ranked| (it.entry.at, it.entry.group_id, it.entry.key);
    right.score.total_cmp(&left.score).then_with(|| identity(right).cmp(&identity(left)))
}

/// Puts the good matches in order of time, and leaves the weak ones behind them. Those in a time
/// that the query names come first.
pub fn by_date(ranked: &mut [Ranked], order: Order, times: &Times) {
    let direction = match order {
        Order::Relevance => return,
        Order::Newest => -1,
        Order::Oldest => 1,
    };
    let best = ranked.iter().map(|it| it.coverage).fold(0.0, f32::max);
    let is_good = |it: &Ranked| it.coverage >= best * GOOD_SHARE;
    ranked.sort_by_cached_key(|it| match is_good(it) {
        true => (times.fit(it.entry.at) < Times::INSIDE, direction * it.entry.at),
        false => (true, i64::MAX),
    });
}

/// Takes the cron runs out of `ranked`, and returns one for each job, in the same order.
pub fn fold_jobs<'a>(ranked: &mut Vec<Ranked<'a>>, view: &View<'a>) -> Vec<Ranked<'a>> {
    let job_of = |entry: &Entry| Flags::of(entry).job();
    let mut jobs: Vec<Ranked> = Vec::new();
    let mut runs: HashMap<_, HashSet<_>> = HashMap::new();
    for found in ranked.extract_if(.., |it| job_of(&it.entry).is_some()) {
        let job = job_of(&found.entry);
        let mut turns = vec![found.entry];
        // A prompt stands for every run that was given it.
        if Flags::of(&found.entry).is_prompt() {
            let was_given = |it: &Entry| it.key == found.entry.key && job_of(it) == job;
            turns =
                view.entries().filter(|it| was_given(it) && !Flags::of(it).is_prompt()).collect();
        }
        let Some(newest) = turns.iter().max_by_key(|it| (it.at, it.group_id)) else { continue };
        if !runs.contains_key(&job) {
            jobs.push(Ranked { entry: *newest, ..found });
        }
        runs.entry(job).or_default().extend(turns.iter().map(|turn| turn.group_id));
    }
    jobs.iter_mut().for_each(|job| job.runs = runs[&job_of(&job.entry)].len());
    jobs
}
