//! The part of a snapshot that one query may see.

use std::sync::Arc;

use super::postings::each_occurrence;
use super::{Pattern, Scores};
use crate::index::{DELETED, Vocabulary};
use crate::{DocId, Entry, GroupId, Result, Snapshot};

/// Hidden documents have no part in a view's results, rarities or spelling corrections.
#[derive(Clone)]
pub struct View<'a> {
    pub(super) snapshot: &'a Snapshot,
    pub(super) standings: Vec<Standing>,
    /// How many documents are not hidden.
    pub(super) visible: usize,
    pub(super) vocabulary: Option<Arc<Vocabulary>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    Hidden,
    /// Counts toward the rarity of terms, but gets no score.
    Counted,
    Candidate,
}

/// The documents that hold a pattern, and their groups.
pub struct Matches {
    documents: Vec<bool>,
    groups: Vec<bool>,
    count: usize,
}

impl Snapshot {
    /// The documents whose label `may_see` accepts.
    pub fn view(&self, mut may_see: impl FnMut(&str) -> bool) -> View<'_> {
        let mut standings = Vec::with_capacity(self.group_of().len());
        for (first, segment) in self.segments() {
            let labels = &segment.content.labels;
            let seen: Vec<bool> = labels.distinct.iter().map(|label| may_see(label)).collect();
            let groups = &self.group_of()[first..first + labels.by_document.len()];
            let standing =
                |is_visible| if is_visible { Standing::Candidate } else { Standing::Hidden };
            standings.extend(groups.iter().map(|&group| standing(group != DELETED)));
            if seen.contains(&false) {
                for (standing, &label) in standings[first..].iter_mut().zip(&labels.by_document) {
                    *standing = if seen[label as usize] { *standing } else { Standing::Hidden };
                }
            }
        }
        let visible = count_visible(&standings);
        View { snapshot: self, standings, visible, vocabulary: self.vocabulary.current() }
    }
}

impl<'a> View<'a> {
    pub fn snapshot(&self) -> &'a Snapshot {
        self.snapshot
    }

    /// Leaves scores only to the documents that `keep` accepts. Rarities stay as they were.
    pub fn retain(&mut self, mut keep: impl FnMut(&Entry<'a>) -> bool) {
        for (first, segment) in self.snapshot.segments() {
            for slot in first..first + segment.content.keys.len() {
                if self.is_candidate(slot) && !keep(&self.snapshot.entry_in(first, segment, slot)) {
                    self.standings[slot] = Standing::Counted;
                }
            }
        }
    }

    /// [`Self::retain`] by the flags alone, which is many times quicker.
    pub fn retain_by_flags(&mut self, keep: impl Fn(u64) -> bool) {
        for (first, segment) in self.snapshot.segments() {
            for (standing, &flags) in self.standings[first..].iter_mut().zip(&segment.content.flags)
            {
                if !keep(flags) {
                    *standing = Standing::Counted.min(*standing);
                }
            }
        }
    }

    /// Takes the score from one document.
    pub fn dismiss(&mut self, document: DocId) {
        let standing = &mut self.standings[document.0 as usize];
        *standing = Standing::Counted.min(*standing);
    }

    /// The documents that can still get a score.
    pub fn entries(&self) -> impl Iterator<Item = Entry<'a>> {
        self.entries_among(|_| true)
    }

    /// Those of them that `keep` accepts, which is quicker than filtering the entries.
    pub fn entries_among(
        &self,
        keep: impl Fn(DocId) -> bool + Copy,
    ) -> impl Iterator<Item = Entry<'a>> {
        self.snapshot.entries_where(move |slot| self.is_candidate(slot) && keep(DocId(slot as u32)))
    }

    /// The documents that can still get a score and hold the pattern in a field with a weight.
    pub fn holding(&self, pattern: &Pattern, field_weights: &[f32]) -> Matches {
        let mut matches = Matches {
            documents: vec![false; self.standings.len()],
            groups: vec![false; self.snapshot.group_slots()],
            count: 0,
        };
        let slots = self.slots_holding(pattern, field_weights, usize::MAX);
        for slot in slots.into_iter().filter(|&slot| self.is_candidate(slot)) {
            matches.count += usize::from(!std::mem::replace(&mut matches.documents[slot], true));
            matches.groups[self.snapshot.group_of()[slot] as usize] = true;
        }
        matches
    }

    /// Whether any visible document holds the pattern. Quicker than counting them.
    pub fn occurs(&self, pattern: &Pattern) -> bool {
        !self.slots_holding(pattern, &[], 1).is_empty()
    }

    /// How many visible documents hold the pattern.
    pub fn count(&self, pattern: &Pattern) -> usize {
        let mut is_counted = vec![false; self.standings.len()];
        let slots = self.slots_holding(pattern, &[], usize::MAX).into_iter();
        slots.filter(|&slot| !std::mem::replace(&mut is_counted[slot], true)).count()
    }

    /// BM25's inverse document frequency: near 0 for what every document holds.
    pub fn rarity(&self, pattern: &Pattern) -> f32 {
        rarity(self.count(pattern), self.visible)
    }

    /// Each group's highest score.
    pub fn best_per_group(&self, scores: &Scores<DocId>) -> Scores<GroupId> {
        let mut best = vec![f32::NAN; self.snapshot.group_slots()];
        for (DocId(slot), score) in scores.iter().filter(|(id, _)| self.is_candidate(id.0 as usize))
        {
            let best = &mut best[self.snapshot.group_of()[slot as usize] as usize];
            *best = best.max(score);
        }
        Scores::from_slots(best)
    }

    #[inline]
    pub(crate) fn is_candidate(&self, slot: usize) -> bool {
        self.standings[slot] == Standing::Candidate
    }

    /// The fields to read, with their weights.
    pub(super) fn fields(&self, weights: &[f32]) -> impl Iterator<Item = (usize, f32)> {
        let weight = |field: usize| (field, weights.get(field).copied().unwrap_or(1.0));
        (0..self.snapshot.lengths.len()).map(weight).filter(|&(_, weight)| weight > 0.0)
    }

    /// The visible ones, some of them several times. The search ends once it has `enough`.
    fn slots_holding(&self, pattern: &Pattern, field_weights: &[f32], enough: usize) -> Vec<usize> {
        let (leads, mut slots): (Vec<_>, Vec<_>) = (self.leads(pattern).collect(), Vec::new());
        or_nothing(self.snapshot.reading(|| {
            for (first, segment) in self.snapshot.segments() {
                let number = self.number_of(segment);
                for (field, _) in self.fields(field_weights) {
                    let terms = &segment.content.fields[field].terms;
                    for lead in leads.iter().filter(|lead| lead.may_be_in(number, field)) {
                        each_occurrence(terms, lead.shape, |local, _| {
                            let slot = first + local as usize;
                            if self.standings[slot] != Standing::Hidden {
                                slots.push(slot);
                            }
                        })?;
                        if slots.len() >= enough {
                            return Ok(slots);
                        }
                    }
                }
            }
            Ok(slots)
        }))
    }
}

impl Matches {
    pub fn has(&self, document: DocId) -> bool {
        self.documents[document.0 as usize]
    }

    pub fn has_group(&self, group: GroupId) -> bool {
        self.groups[group.0 as usize]
    }

    /// The number of documents.
    pub fn len(&self) -> usize {
        self.count
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }
}

pub(super) fn count_visible(standings: &[Standing]) -> usize {
    // Counted in bytes, of which the processor adds many at once.
    let count =
        |some: &[Standing]| some.iter().map(|&it| u8::from(it != Standing::Hidden)).sum::<u8>();
    standings.chunks(128).map(|some| usize::from(count(some))).sum()
}

pub(super) fn rarity(holding: usize, among: usize) -> f32 {
    ((among.saturating_sub(holding) as f32 + 0.5) / (holding as f32 + 0.5)).ln_1p()
}

/// For look-ups that only prepare a query: the snapshot remembers the damage, and fails the query.
pub(super) fn or_nothing<T: Default>(read: Result<T>) -> T {
    read.inspect_err(|error| tracing::warn!("{error}")).unwrap_or_default()
}
