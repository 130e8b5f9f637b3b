//! Joins words, meaning and time into one order of chats.

use std::cmp::{Ordering, Reverse};
use std::collections::{BinaryHeap, HashMap, HashSet};
use std::slice;

use anyhow::Result;
use clew_retrieval::{DocId, Embedder, Entry, GroupId, Scores, View, WordScores};
use clew_text::excerpt::Wanted;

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

/// The better of two is the lesser.
#[derive(Clone, Copy)]
pub struct Ranked<'a> {
    /// The best turn.
    pub entry: Entry<'a>,
    pub score: f32,
    /// The largest share of the query that one turn holds.
    pub coverage: f32,
    /// How many runs of its cron job matched; 0 for any other chat.
    pub runs: usize,
    /// Comes before the score, when an order by date was asked for.
    by_date: (bool, i64),
}

/// What a chat's turns have reached so far.
#[derive(Clone, Copy)]
struct Best {
    turn: DocId,
    score: f32,
    coverage: f32,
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

    /// The query's terms, each with the weight that its rarity gives it.
    pub fn wanted(&self) -> Wanted {
        let mut wanted = self.plan.wanted.clone();
        wanted.reweigh(&self.words.worths);
        wanted
    }

    /// The chats that match, in no order.
    pub fn chats(&self) -> Vec<Ranked<'a>> {
        let snapshot = self.view.snapshot();
        // Kept in the order of the scan, in which neighbours are mostly of one chat.
        let (mut chats, mut places) = (Vec::new(), Vec::<Option<u32>>::new());
        let may_match = |id| !self.plan.times.is_empty() || self.is_related(id);
        // With `for_each`, the scan compiles to one tight loop for each segment.
        self.view.entries_among(may_match).for_each(|entry| {
            let Some((score, coverage)) = self.measure(&entry) else { return };
            let (chat, turn) = (entry.group_id.index(), entry.id);
            if places.len() <= chat {
                places.resize(2 * chat + 1, None);
            }
            let place = *places[chat].get_or_insert_with(|| {
                chats.push(Best { turn, score, coverage });
                chats.len() as u32 - 1
            });
            let best = &mut chats[place as usize];
            let wins_tie =
                || identity(&snapshot.entry(turn)) > identity(&snapshot.entry(best.turn));
            if score > best.score || score == best.score && turn != best.turn && wins_tie() {
                (best.turn, best.score) = (turn, score);
            }
            best.coverage = best.coverage.max(coverage);
        });
        let chat = |Best { turn, score, coverage }| {
            let entry = snapshot.entry(turn);
            let whole = self.words.groups.get(entry.group_id).unwrap_or(0.0) * self.chat_scale;
            Ranked::new(entry, (score + self.plan.substance * WHOLE_CHAT * whole, coverage))
        };
        chats.into_iter().map(chat).collect()
    }

    /// One chat's turns that match, best first.
    pub fn turns(&self, chat: GroupId) -> Vec<Ranked<'a>> {
        let entries = self.view.snapshot().entries_of(chat);
        let mut turns: Vec<_> =
            entries.filter_map(|it| Some(Ranked::new(it, self.measure(&it)?))).collect();
        turns.sort_unstable();
        turns
    }

    #[inline]
    fn is_related(&self, id: DocId) -> bool {
        self.words.documents.get(id).is_some_and(|words| words > 0.0)
            || self.meaning.get(id).is_some_and(|cosine| cosine >= RELATED)
    }

    /// A turn's score and its share of the query, if it matches.
    #[inline(always)]
    fn measure(&self, entry: &Entry) -> Option<(f32, f32)> {
        let words = self.words.documents.get(entry.id)?;
        let (cosine, time) = (self.meaning.get(entry.id), self.plan.times.fit(entry.at));
        let is_related = self.is_related(entry.id);
        if words == 0.0 && (self.plan.is_literal || !is_related && time < Times::INSIDE) {
            return None;
        }
        let Plan { substance, expressiveness, .. } = self.plan;
        let coverage = self.words.coverage.get(entry.id).unwrap_or(0.0);
        let title = if Flags::of(entry).is_head() { coverage * coverage } else { 0.0 };
        let meaning = cosine.map_or(0.0, |cosine| (cosine - self.typical_cosine).max(FARTHEST));
        let content = (words * self.turn_scale).midpoint(coverage)
            + MEANING * expressiveness * meaning
            + TITLE * title;
        let time = if is_related { time } else { time * (1.0 - ONLY_THE_TIME * substance) };
        Some((substance * content + TIME * time, coverage))
    }
}

impl<'a> Ranked<'a> {
    fn new(entry: Entry<'a>, (score, coverage): (f32, f32)) -> Self {
        Self { entry, score, coverage, runs: 0, by_date: (false, 0) }
    }

    pub fn job(&self) -> Option<u64> {
        Flags::of(&self.entry).job()
    }
}

impl Ord for Ranked<'_> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        let by_score = self.by_date.cmp(&other.by_date).then(other.score.total_cmp(&self.score));
        by_score.then_with(|| identity(&other.entry).cmp(&identity(&self.entry)))
    }
}

impl PartialOrd for Ranked<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Ranked<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Ranked<'_> {}

/// Ties go to the newer, and then by name, so that no order depends on how the index was built.
fn identity(entry: &Entry) -> impl Ord + use<> {
    (entry.at, entry.group_id, entry.key)
}

fn highest<I: clew_retrieval::Id>(scores: &Scores<I>) -> f32 {
    scores.highest(f32::MIN_POSITIVE)
}

/// Sorts only as far as it is read.
pub fn best_first<'a>(
    ranked: impl Iterator<Item = &'a Ranked<'a>>,
) -> impl Iterator<Item = Ranked<'a>> {
    let mut heap: BinaryHeap<_> = ranked.map(Reverse).collect();
    std::iter::from_fn(move || heap.pop().map(|Reverse(best)| *best))
}

/// Has the good matches sort in order of time, and the weak ones behind them. Those in a time
/// that the query names come first.
pub fn order_by_date(ranked: &mut [Ranked], order: Order, times: &Times) {
    let direction = match order {
        Order::Relevance => return,
        Order::Newest => -1,
        Order::Oldest => 1,
    };
    let best = ranked.iter().map(|it| it.coverage).fold(0.0, f32::max);
    for it in ranked {
        it.by_date = match it.coverage >= best * GOOD_SHARE {
            true => (times.fit(it.entry.at) < Times::INSIDE, direction * it.entry.at),
            false => (true, i64::MAX),
        };
    }
}

/// The best run of each cron job, best first.
pub fn fold_jobs<'a>(ranked: &[Ranked<'a>], view: &View<'a>) -> Vec<Ranked<'a>> {
    let is_prompt = |entry: &Entry| Flags::of(entry).is_prompt();
    let prompt_of = |entry: &Entry| Some((Flags::of(entry).job()?, entry.key));
    // A prompt stands for every run that was given it.
    let prompts = ranked.iter().filter(|it| is_prompt(&it.entry));
    let mut given: HashMap<_, Vec<_>> =
        prompts.filter_map(|it| Some((prompt_of(&it.entry)?, Vec::new()))).collect();
    if !given.is_empty() {
        for turn in view.entries().filter(|entry| !is_prompt(entry)) {
            if let Some(turns) = prompt_of(&turn).and_then(|prompt| given.get_mut(&prompt)) {
                turns.push(turn);
            }
        }
    }
    let mut jobs = HashMap::<u64, (Ranked, HashSet<GroupId>)>::new();
    for found in ranked {
        let Some(prompt @ (job, _)) = prompt_of(&found.entry) else { continue };
        let turns =
            if is_prompt(&found.entry) { &given[&prompt] } else { slice::from_ref(&found.entry) };
        let Some(newest) = turns.iter().max_by_key(|it| (it.at, it.group_id)) else { continue };
        let run = Ranked { entry: *newest, ..*found };
        let (best, runs) = jobs.entry(job).or_insert_with(|| (run, HashSet::new()));
        *best = run.min(*best);
        runs.extend(turns.iter().map(|turn| turn.group_id));
    }
    let mut jobs: Vec<_> =
        jobs.into_values().map(|(best, runs)| Ranked { runs: runs.len(), ..best }).collect();
    jobs.sort_unstable();
    jobs
}
