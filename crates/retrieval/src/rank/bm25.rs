//! BM25F for each document, and for each group read as one long document, from the same postings.

use super::view::{Standing, rarity};
use super::{Clause, Query, Scores, View};
use crate::{DocId, GroupId, Result, Snapshot};

/// Told from 0 by its sign alone, which adding anything to it clears.
const ABSENT: f32 = -0.0;

/// What a query's words say. Whatever is in the view but holds none of them scores 0.
pub struct WordScores {
    pub documents: Scores<DocId>,
    pub groups: Scores<GroupId>,
    /// The share of the query that each document holds, from 0 to 1. Rare terms count for more.
    pub coverage: Scores<DocId>,
    /// The weighted rarities of all clauses, added up: how much the query says.
    pub rarity: f32,
    /// The weighted rarity of each clause.
    pub worths: Vec<f32>,
}

/// One field's lengths. Averages leave out whatever lacks the field.
pub(crate) struct Lengths {
    document_average: f32,
    group_average: f32,
    by_group: Vec<f32>,
}

/// Sums scores over clauses, for documents or for groups.
struct Tally {
    /// How many are not hidden.
    visible: usize,
    scores: Vec<f32>,
    /// The weighted count of the clause at hand; [`ABSENT`] for a slot that lacks it.
    frequencies: Vec<f32>,
    /// The first `held` of these are the visible slots that hold that clause.
    holders: Vec<u32>,
    held: usize,
}

impl View<'_> {
    /// Scores the view's documents and groups by their words.
    pub fn words(&self, query: &Query) -> Result<WordScores> {
        let mut documents = Tally::new(&self.standings);
        let mut groups = Tally::new(&self.group_standings());
        let (mut coverage, mut worths) = (documents.scores.clone(), Vec::new());
        for clause in &query.clauses {
            self.count_clause(clause, query, &mut documents, &mut groups)?;
            let worth = clause.weight * documents.rarity();
            documents.holders[..documents.held]
                .iter()
                .for_each(|&slot| coverage[slot as usize] += worth);
            worths.push(worth);
            documents.settle(clause.weight, query.k1);
            groups.settle(clause.weight, query.k1);
        }
        let whole = worths.iter().fold(0.0, |whole, worth| whole + worth);
        if whole > 0.0 {
            coverage.iter_mut().for_each(|held| *held /= whole);
        }
        self.snapshot.check()?;
        Ok(WordScores {
            documents: Scores::from_slots(documents.scores),
            groups: Scores::from_slots(groups.scores),
            coverage: Scores::from_slots(coverage),
            rarity: whole,
            worths,
        })
    }

    fn count_clause(
        &self,
        clause: &Clause,
        query: &Query,
        documents: &mut Tally,
        groups: &mut Tally,
    ) -> Result<()> {
        let (snapshot, b) = (self.snapshot, query.b);
        for (field, field_weight) in self.fields(&query.field_weights) {
            let lengths = snapshot.lengths[field].get_or_init(|| Lengths::of(snapshot, field));
            let (document_slope, group_slope) =
                (b / lengths.document_average, b / lengths.group_average);
            for (pattern, weight) in &clause.any_of {
                self.each_occurrence(pattern, field, |slot, count, length| {
                    let group = snapshot.group_of()[slot] as usize;
                    let count = if self.is_candidate(slot) { count as f32 } else { 0.0 };
                    let count = count * weight * field_weight;
                    documents.add(slot, count / (1.0 - b + document_slope * length as f32));
                    groups.add(group, count / (1.0 - b + group_slope * lengths.by_group[group]));
                })?;
            }
        }
        Ok(())
    }

    fn group_standings(&self) -> Vec<Standing> {
        let mut groups = vec![Standing::Hidden; self.snapshot.group_slots()];
        for (&standing, &group) in self.standings.iter().zip(self.snapshot.group_of()) {
            if let Some(best) = groups.get_mut(group as usize) {
                *best = standing.max(*best);
            }
        }
        groups
    }
}

impl Lengths {
    fn of(snapshot: &Snapshot, field: usize) -> Self {
        let mut by_group = vec![0_u64; snapshot.group_slots()];
        let mut documents = 0;
        for (first, segment) in snapshot.segments() {
            let lengths = &segment.content.fields[field].lengths;
            for (local, &group) in (0..lengths.num_docs()).zip(&snapshot.group_of()[first..]) {
                if let Some(sum) = by_group.get_mut(group as usize) {
                    let length = lengths.fieldnorm(local);
                    *sum += u64::from(length);
                    documents += usize::from(length > 0);
                }
            }
        }
        let total = by_group.iter().sum::<u64>().max(1) as f32;
        Self {
            document_average: total / documents.max(1) as f32,
            group_average: total / by_group.iter().filter(|&&sum| sum > 0).count().max(1) as f32,
            by_group: by_group.into_iter().map(|sum| sum as f32).collect(),
        }
    }
}

impl Tally {
    /// What is no candidate starts as not a number, and so stays without a score.
    fn new(standings: &[Standing]) -> Self {
        let start = |&standing| if standing == Standing::Candidate { 0.0 } else { f32::NAN };
        Self {
            visible: standings.iter().filter(|&&standing| standing != Standing::Hidden).count(),
            scores: standings.iter().map(start).collect(),
            frequencies: vec![ABSENT; standings.len()],
            holders: vec![0; standings.len() + 1],
            held: 0,
        }
    }

    /// Without a branch, since no processor can guess whether a slot is new.
    #[inline(always)]
    fn add(&mut self, slot: usize, frequency: f32) {
        let sum = &mut self.frequencies[slot];
        self.holders[self.held] = slot as u32;
        self.held += usize::from(sum.is_sign_negative());
        *sum += frequency.abs();
    }

    fn rarity(&self) -> f32 {
        rarity(self.held, self.visible)
    }

    /// Adds the clause at hand to the scores, and makes ready for the next.
    fn settle(&mut self, weight: f32, k1: f32) {
        let most = weight * self.rarity() * (k1 + 1.0);
        for slot in self.holders[..std::mem::take(&mut self.held)].iter().map(|&it| it as usize) {
            let frequency = std::mem::replace(&mut self.frequencies[slot], ABSENT);
            if frequency > 0.0 {
                self.scores[slot] += most * frequency / (frequency + k1);
            }
        }
    }
}
