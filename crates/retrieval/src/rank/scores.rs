//! Scores for many documents or groups at once.

use std::array::from_fn;
use std::marker::PhantomData;

use crate::{DocId, GroupId};

/// How many scores are tested in one step.
const ROW: usize = if cfg!(test) { 3 } else { 32 };

/// What can have a score: a [`DocId`] or a [`GroupId`].
pub trait Id: Copy + slot::Slot {}
impl Id for DocId {}
impl Id for GroupId {}

mod slot {
    use crate::{DocId, GroupId};

    pub trait Slot {
        fn at(slot: usize) -> Self;
        fn slot(self) -> usize;
    }

    macro_rules! numbered {
        ($($id:ident),*) => {$(
            impl Slot for $id {
                #[inline]
                fn at(slot: usize) -> Self {
                    Self(slot as u32)
                }

                #[inline]
                fn slot(self) -> usize {
                    self.0 as usize
                }
            }
        )*};
    }
    numbered!(DocId, GroupId);
}

/// A score for some of a snapshot's documents or groups.
#[derive(Debug, Clone)]
pub struct Scores<I> {
    /// Not a number where there is no score.
    slots: Vec<f32>,
    id: PhantomData<I>,
}

impl<I: Id> Scores<I> {
    pub(crate) fn from_slots(slots: Vec<f32>) -> Self {
        Self { slots, id: PhantomData }
    }

    #[inline]
    pub fn get(&self, id: I) -> Option<f32> {
        self.slots.get(id.slot()).copied().filter(|score| !score.is_nan())
    }

    pub fn iter(&self) -> impl Iterator<Item = (I, f32)> {
        let slots = self.slots.iter().enumerate();
        slots.filter(|(_, score)| !score.is_nan()).map(|(slot, &score)| (I::at(slot), score))
    }

    /// The highest score, or `floor` if none is above it.
    pub fn highest(&self, floor: f32) -> f32 {
        // Several maxima side by side, which the compiler can keep in one register.
        let (rows, rest) = self.slots.as_chunks::<8>();
        let higher = |best: f32, score: f32| if score > best { score } else { best };
        let best =
            rows.iter().fold([floor; 8], |best, row| from_fn(|at| higher(best[at], row[at])));
        best.iter().chain(rest).copied().fold(floor, higher)
    }

    /// The highest scores, best first. Of equal scores, the lower id comes first.
    pub fn top(&self, count: usize) -> Vec<(I, f32)> {
        let better_first = |left: &(I, f32), right: &(I, f32)| {
            right.1.total_cmp(&left.1).then(left.0.slot().cmp(&right.0.slot()))
        };
        let (mut best, mut floor) = (Vec::new(), None);
        for (start, row) in (0..).step_by(ROW).zip(self.slots.chunks(ROW)) {
            // Without a branch for each, most rows are passed over at once.
            if floor.is_some_and(|floor| !row.iter().fold(false, |any, &it| any | (it > floor))) {
                continue;
            }
            let is_wanted = |score: f32| floor.map_or(!score.is_nan(), |floor| score > floor);
            let wanted = (start..).zip(row).filter(|(_, score)| is_wanted(**score));
            best.extend(wanted.map(|(slot, &score)| (I::at(slot), score)));
            if best.len() > count.saturating_mul(2) {
                floor = Some(best.select_nth_unstable_by(count, better_first).1.1);
                best.truncate(count);
            }
        }
        best.sort_unstable_by(better_first);
        best.truncate(count);
        best
    }

    /// Changes each score, or takes it away.
    pub fn filter_map(&self, mut change: impl FnMut(I, f32) -> Option<f32>) -> Self {
        let changed = self.slots.iter().enumerate().map(|(slot, &score)| {
            if score.is_nan() { score } else { change(I::at(slot), score).unwrap_or(f32::NAN) }
        });
        Self::from_slots(changed.collect())
    }
}

/// No scores at all, as from a signal that is switched off.
impl<I: Id> Default for Scores<I> {
    fn default() -> Self {
        Self::from_slots(Vec::new())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scores(slots: &[f32]) -> Scores<DocId> {
        Scores::from_slots(slots.to_vec())
    }

    fn order(scores: &Scores<DocId>, count: usize) -> Vec<u32> {
        scores.top(count).into_iter().map(|(id, _)| id.0).collect()
    }

    #[test]
    fn the_top_is_sorted_and_stable() {
        let scores = scores(&[1.0, 3.0, f32::NAN, 2.0, 3.0, 0.0, 5.0, 3.0]);
        assert_eq!(order(&scores, 2), [6, 1]);
        assert_eq!(order(&scores, usize::MAX), [6, 1, 4, 7, 3, 0, 5]);
        assert!(order(&scores, 0).is_empty());
        assert_eq!([scores.highest(0.0), scores.highest(9.0)], [5.0, 9.0]);
    }
}
