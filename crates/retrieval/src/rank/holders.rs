//! Who holds each clause in one segment, and how often by the measure of BM25F.

use super::leads::Lead;
use super::postings::each_occurrence;
use super::sums::Sums;
use super::view::Standing;
use super::{Query, View};
use crate::Snapshot;
use crate::index::Segment;

/// The visible holders of one clause, with their counts, weighted and set against their lengths.
/// What is no candidate counts 0.
pub(super) struct Holders {
    /// Numbered within the segment.
    pub documents: Vec<(u32, f32)>,
    /// A group comes more than once if its documents lie apart. In `f64`, sums of `f32` are exact,
    /// so no score depends on how the documents are spread over segments.
    pub groups: Vec<(u32, f64)>,
}

/// One field's lengths. Averages leave out whatever lacks the field.
pub(crate) struct Lengths {
    document_average: f32,
    group_average: f32,
    by_group: Vec<f32>,
}

impl View<'_> {
    /// Each clause is given as leads, with what an occurrence counts for. They are read together
    /// because one segment's tables fit into the processor's cache, and the whole index's do not.
    pub(super) fn holders(
        &self,
        (first, segment): (usize, &Segment),
        clauses: &[Vec<(Lead, f32)>],
        Query { field_weights, b, .. }: &Query,
    ) -> tantivy::Result<Vec<Holders>> {
        let (snapshot, number) = (self.snapshot, self.number_of(segment));
        let group_of = &snapshot.group_of()[first..first + segment.content.keys.len()];
        let mut sums = Sums::<[f32; 2]>::new(group_of.len());
        let of_clause = |leads: &Vec<(Lead, f32)>| {
            for (field, field_weight) in self.fields(field_weights) {
                let text = &segment.content.fields[field];
                let lengths = snapshot.lengths[field].get_or_init(|| Lengths::of(snapshot, field));
                let (document_slope, group_slope) =
                    (b / lengths.document_average, b / lengths.group_average);
                for (lead, weight) in leads.iter().filter(|it| it.0.may_be_in(number, field)) {
                    let (weight, level) = (weight * field_weight, 1.0 - b);
                    each_occurrence(&text.terms, lead.shape, |local, count| {
                        let group = group_of[local as usize] as usize;
                        let Some(group_length) = lengths.by_group.get(group) else { return };
                        let (count, length) =
                            (count as f32 * weight, text.lengths.fieldnorm(local));
                        let [in_document, in_group] = sums.at(local as usize);
                        *in_document += count / (level + document_slope * length as f32);
                        *in_group += count / (level + group_slope * group_length);
                    })?;
                }
            }
            Ok(self.gather(first, &mut sums))
        };
        clauses.iter().map(of_clause).collect()
    }

    fn gather(&self, first: usize, sums: &mut Sums<[f32; 2]>) -> Holders {
        let mut documents = Vec::with_capacity(sums.count());
        let mut groups = Vec::<(u32, f64)>::with_capacity(documents.capacity());
        sums.drain(|local, counts| {
            let slot = first + local;
            let [in_document, in_group] = match self.standings[slot] {
                Standing::Hidden => return,
                Standing::Counted => [0.0; 2],
                Standing::Candidate => counts,
            };
            documents.push((local as u32, in_document));
            let group = self.snapshot.group_of()[slot];
            match groups.last_mut() {
                Some((last, sum)) if *last == group => *sum += f64::from(in_group),
                _ => groups.push((group, f64::from(in_group))),
            }
        });
        Holders { documents, groups }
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
