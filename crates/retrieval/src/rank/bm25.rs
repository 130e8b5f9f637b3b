//! BM25F for each document, and for each group read as one long document, from the same postings.

use std::iter::repeat;

use super::holders::Holders;
use super::sums::Sums;
use super::view::{Standing, count_visible, rarity};
use super::{Clause, Query, Scores, View};
use crate::{DocId, GroupId, Result};

/// Bounds the memory that their holders take.
const CLAUSES_AT_ONCE: usize = if cfg!(test) { 2 } else { 12 };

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

/// Sums the scores of groups, whose documents may lie in several segments.
struct GroupTally {
    scores: Vec<f32>,
    visible: usize,
    /// Of the clause at hand.
    counts: Sums<f64>,
}

impl View<'_> {
    /// Scores the view's documents and groups by their words.
    pub fn words(&self, query: &Query) -> Result<WordScores> {
        let mut groups = GroupTally::new(&self.group_standings());
        let mut documents = blank(&self.standings);
        let (mut coverage, mut worths) = (documents.clone(), Vec::new());
        for clauses in query.clauses.chunks(CLAUSES_AT_ONCE) {
            let (segments, done) = (self.holders_by_segment(clauses, query)?, worths.len());
            for (at, clause) in clauses.iter().enumerate() {
                let holders = segments.iter().map(|segment| &segment[at]);
                let held = holders.clone().map(|it| it.documents.len()).sum();
                worths.push(clause.weight * rarity(held, self.visible));
                groups.add(holders, clause.weight, query.k1);
            }
            self.add_to_documents(
                &segments,
                &worths[done..],
                query.k1,
                &mut documents,
                &mut coverage,
            );
        }
        let whole = worths.iter().fold(0.0, |whole, worth| whole + worth);
        if whole > 0.0 {
            coverage.iter_mut().for_each(|held| *held /= whole);
        }
        self.snapshot.check()?;
        Ok(WordScores {
            documents: Scores::from_slots(documents),
            groups: Scores::from_slots(groups.scores),
            coverage: Scores::from_slots(coverage),
            rarity: whole,
            worths,
        })
    }

    /// For each segment, the holders of each clause.
    fn holders_by_segment(&self, clauses: &[Clause], query: &Query) -> Result<Vec<Vec<Holders>>> {
        let mut leads = Vec::new();
        for Clause { any_of, .. } in clauses {
            let weighted = any_of
                .iter()
                .flat_map(|(pattern, weight)| self.leads(pattern).zip(repeat(*weight)));
            leads.push(weighted.collect());
        }
        let read = |first, segment| {
            self.snapshot.reading(|| self.holders((first, segment), &leads, query))
        };
        self.snapshot.map_segments(read).into_iter().collect()
    }

    fn add_to_documents(
        &self,
        segments: &[Vec<Holders>],
        worths: &[f32],
        k1: f32,
        mut scores: &mut [f32],
        mut coverage: &mut [f32],
    ) {
        let sizes = self.snapshot.segments().map(|(_, segment)| segment.content.keys.len());
        let parts = segments.iter().zip(sizes).filter_map(|(clauses, size)| {
            Some((clauses, scores.split_off_mut(..size)?, coverage.split_off_mut(..size)?))
        });
        self.snapshot.side_by_side(parts.collect(), |(clauses, scores, coverage)| {
            for (holders, worth) in clauses.iter().zip(worths) {
                for &(local, count) in &holders.documents {
                    scores[local as usize] += worth * saturated(count, k1);
                    coverage[local as usize] += worth;
                }
            }
        });
    }

    fn group_standings(&self) -> Vec<Standing> {
        let group_of = self.snapshot.group_of();
        let mut met = vec![[false; 3]; self.snapshot.group_slots()];
        for (&standing, &group) in self.standings.iter().zip(group_of) {
            if let Some(met) = met.get_mut(group as usize) {
                met[standing as usize] = true;
            }
        }
        let highest = |met: [bool; 3]| match met {
            [_, _, true] => Standing::Candidate,
            [_, true, _] => Standing::Counted,
            _ => Standing::Hidden,
        };
        met.into_iter().map(highest).collect()
    }
}

impl GroupTally {
    fn new(standings: &[Standing]) -> Self {
        Self {
            scores: blank(standings),
            visible: count_visible(standings),
            counts: Sums::new(standings.len()),
        }
    }

    fn add<'a>(&mut self, holders: impl Iterator<Item = &'a Holders>, weight: f32, k1: f32) {
        let counts = holders.flat_map(|it| &it.groups);
        counts.for_each(|&(group, count)| *self.counts.at(group as usize) += count);
        let worth = weight * rarity(self.counts.count(), self.visible);
        self.counts.drain(|group, count| self.scores[group] += worth * saturated(count as f32, k1));
    }
}

fn saturated(count: f32, k1: f32) -> f32 {
    if count > 0.0 { (k1 + 1.0) * count / (count + k1) } else { 0.0 }
}

/// What is no candidate starts as not a number, and so stays without a score.
fn blank(standings: &[Standing]) -> Vec<f32> {
    standings.iter().map(|&it| if it == Standing::Candidate { 0.0 } else { f32::NAN }).collect()
}
