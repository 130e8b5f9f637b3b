//! Joins words, meaning and time into one order of chats.

use std::cmp::{Ordering, Reverse};
use std::collections::{BTreeSet, BinaryHeap};
use std::iter;
use std::sync::OnceLock;

use anyhow::Result;
use clew_retrieval::{DocId, Embedder, Entry, GroupId, Matches, Scores, View, WordScores};
use clew_text::excerpt::Wanted;

use super::Order;
use super::documents::{Flags, Label};
use super::query::{Plan, Times};

// The weight of each signal, against 1 for the words of the best turn.
const WHOLE_CHAT: f32 = 0.8;
const MEANING: f32 = 2.8;
const TIME: f32 = 1.6;
const PRESENT_PROJECT: f32 = 0.3;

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
/// Most of a long history holds some word of a query, and a search shows a few chats. So it starts
/// with this many of the best by each signal.
const CONTENDERS: usize = if cfg!(test) { 2 } else { 64 };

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
    /// The cosine from which a turn matches without any of the words.
    related: f32,
    /// The turns that hold a date's words as they stand in the query, with the fit that this gives.
    sayings: Vec<(Matches, f32)>,
    project: Option<String>,
    order: Order,
    all_chats: OnceLock<Vec<Ranked<'a>>>,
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

/// What speaks for one turn.
struct Signals {
    words: f32,
    coverage: f32,
    cosine: Option<f32>,
    time: f32,
}

/// What a chat's turns have reached so far.
#[derive(Clone, Copy)]
struct Best {
    turn: DocId,
    score: f32,
    coverage: f32,
}

impl<'a> Ranking<'a> {
    /// By words and time.
    pub fn new(view: &'a View<'a>, plan: &'a Plan, order: Order) -> Result<Self> {
        let words = view.words(&plan.words)?;
        let fields = &plan.words.field_weights;
        let sayings = plan.times.sayings().map(|(words, fit)| (view.holding(words, fields), fit));
        // If even the best turn holds little of the query, the words are weak evidence.
        let confidence = highest(&words.coverage).sqrt();
        Ok(Self {
            turn_scale: confidence / highest(&words.documents),
            chat_scale: confidence / highest(&words.groups),
            typical_cosine: 0.0,
            related: f32::INFINITY,
            sayings: sayings.collect(),
            project: None,
            meaning: Scores::default(),
            order: if plan.is_only_filters && order == Order::Relevance {
                Order::Newest
            } else {
                order
            },
            all_chats: OnceLock::new(),
            view,
            plan,
            words,
        })
    }

    pub fn preferring(self, project: Option<String>) -> Self {
        Self { project: project.filter(|_| !self.plan.is_list()), ..self }
    }

    pub fn add_meaning(&mut self, embedder: &Embedder, vector: &[f32]) -> Result<()> {
        self.meaning = self.view.meaning(embedder, vector)?;
        self.typical_cosine = self.meaning.top(TYPICAL_RANK).last().map_or(0.0, |it| it.1);
        if embedder.knows_words_of(&self.plan.chunk) {
            self.related = RELATED;
        }
        Ok(())
    }

    pub fn order(&self) -> Order {
        self.order
    }

    /// Whether the chats are ordered by how well their words and meaning match.
    pub fn is_by_score(&self) -> bool {
        self.order == Order::Relevance && !self.plan.is_list()
    }

    /// The weight of the query's words that a turn holds.
    pub fn held(&self, turn: DocId) -> f32 {
        self.words.coverage.get(turn).unwrap_or(0.0) * self.words.rarity
    }

    pub fn cosine(&self, turn: DocId) -> Option<f32> {
        self.meaning.get(turn)
    }

    pub fn is_by_meaning_alone(&self, turn: &Entry) -> bool {
        self.held(turn.id) == 0.0 && self.plan.times.fit(turn.at) < Times::INSIDE
    }

    /// The query's terms, each with the weight that its rarity gives it.
    pub fn wanted(&self) -> Wanted {
        let mut wanted = self.plan.wanted.clone();
        wanted.reweigh(&self.words.worths);
        wanted
    }

    /// The chats that match, ranked only as far as they are read.
    pub fn best_first(&self) -> impl Iterator<Item = Ranked<'a>> {
        let (mut leaders, bar) = match self.order {
            Order::Relevance => self.contenders(),
            _ => (Vec::new(), f32::INFINITY),
        };
        leaders.retain(|chat| chat.score > bar);
        leaders.sort_unstable();
        let others = iter::once_with(move || {
            let others = self.chats().iter().filter(|chat| chat.score <= bar);
            let mut heap: BinaryHeap<_> = others.map(Reverse).collect();
            iter::from_fn(move || heap.pop().map(|Reverse(best)| *best))
        });
        leaders.into_iter().chain(others.flatten())
    }

    /// All chats that match, not yet sorted.
    pub fn chats(&self) -> &[Ranked<'a>] {
        self.all_chats.get_or_init(|| {
            let may_match = |id| {
                self.plan.is_only_filters || !self.plan.times.is_empty() || self.is_related(id)
            };
            let mut chats = self.chats_of(self.view.entries_among(may_match));
            order_by_date(&mut chats, self.order, &self.plan.times);
            chats
        })
    }

    /// The chats that lead by any one signal, and a score that no other chat can pass.
    fn contenders(&self) -> (Vec<Ranked<'a>>, f32) {
        let (snapshot, mut chats) = (self.view.snapshot(), BTreeSet::new());
        let mut least_among_the_best = |turns: &Scores<DocId>| {
            let best = turns.top(CONTENDERS);
            chats.extend(best.iter().map(|&(turn, _)| snapshot.entry(turn).group_id));
            best.last().map_or(0.0, |&(_, least)| least)
        };
        let turn = Signals {
            words: least_among_the_best(&self.words.documents),
            coverage: least_among_the_best(&self.words.coverage),
            cosine: Some(least_among_the_best(&self.meaning).max(self.typical_cosine)),
            time: self.plan.times.best_fit(),
        };
        let whole = self.words.groups.top(CONTENDERS);
        chats.extend(whole.iter().map(|&(chat, _)| chat));
        let least = whole.last().map_or(0.0, |&(_, least)| least);
        let bar = self.score(turn) + self.as_a_whole(least, self.project.is_some());
        (self.chats_of(chats.into_iter().flat_map(|chat| snapshot.entries_of(chat))), bar)
    }

    /// Each chat by the best of its `turns` that match.
    fn chats_of(&self, turns: impl Iterator<Item = Entry<'a>>) -> Vec<Ranked<'a>> {
        let snapshot = self.view.snapshot();
        // Kept in the order of the scan, in which neighbours are mostly of one chat.
        let (mut chats, mut places) = (Vec::new(), Vec::<Option<u32>>::new());
        // With `for_each`, the scan compiles to one tight loop for each segment.
        turns.for_each(|entry| {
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
            let is_present =
                self.project.as_ref().is_some_and(|it| it == Label::project_of(entry.label));
            let words = self.words.groups.get(entry.group_id).unwrap_or(0.0);
            let whole = self.as_a_whole(words, is_present);
            Ranked::new(entry, (score + whole, coverage))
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
            || self.meaning.get(id).is_some_and(|cosine| cosine >= self.related)
    }

    /// A turn's score and its share of the query, if it matches.
    #[inline(always)]
    fn measure(&self, entry: &Entry) -> Option<(f32, f32)> {
        let words = self.words.documents.get(entry.id)?;
        let (cosine, time) = (self.meaning.get(entry.id), self.plan.times.fit(entry.at));
        let said = self.sayings.iter().filter(|(turns, _)| turns.has(entry.id));
        let said = said.map(|(_, fit)| *fit).reduce(f32::max);
        // A query that only names a time says nothing by its loose words.
        let is_related = match self.plan.is_list() {
            true => self.plan.is_only_filters || said.is_some(),
            false => self.is_related(entry.id),
        };
        if !is_related && time < Times::INSIDE || words == 0.0 && self.plan.is_literal {
            return None;
        }
        let coverage = self.words.coverage.get(entry.id).unwrap_or(0.0);
        let time = match is_related {
            true => time.max(said.unwrap_or(0.0)),
            false => time * (1.0 - ONLY_THE_TIME * self.plan.substance),
        };
        Some((self.score(Signals { words, coverage, cosine, time }), coverage))
    }

    /// It never falls when a signal rises, which [`Self::contenders`] relies on.
    #[inline(always)]
    fn score(&self, Signals { words, coverage, cosine, time }: Signals) -> f32 {
        let meaning = cosine.map_or(0.0, |cosine| (cosine - self.typical_cosine).max(FARTHEST));
        let content = (words * self.turn_scale).midpoint(coverage)
            + MEANING * self.plan.expressiveness * meaning;
        self.plan.substance * content + TIME * time
    }

    /// What a chat gains beyond its best turn, for its words as one text and for its project.
    fn as_a_whole(&self, words: f32, is_of_present_project: bool) -> f32 {
        self.plan.substance * WHOLE_CHAT * (words * self.chat_scale)
            + PRESENT_PROJECT * f32::from(is_of_present_project)
    }
}

impl<'a> Ranked<'a> {
    fn new(entry: Entry<'a>, (score, coverage): (f32, f32)) -> Self {
        Self { entry, score, coverage, runs: 0, by_date: (false, 0) }
    }

    /// The same rank for a turn that stands for this many runs of its job.
    pub fn standing_for(self, entry: Entry<'a>, runs: usize) -> Self {
        Self { entry, runs, ..self }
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
