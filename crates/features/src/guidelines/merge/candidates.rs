//! The few earlier lessons that a lesson may resemble, at a cost that does not grow with their number.

use std::cmp::Reverse;
use std::collections::HashMap;

/// Of the lessons that share a key, only the latest count. A key that many share says little.
const MAX_HOLDERS: usize = 32;
const MAX_CANDIDATES: usize = 24;

#[derive(Default)]
pub struct Candidates {
    holders: HashMap<u64, Vec<usize>>,
    /// For each lesson so far. Zero between calls.
    shared: Vec<u32>,
}

impl Candidates {
    /// Adds the next lesson, and returns the places of those that share the most keys with it.
    pub fn add(&mut self, keys: impl Iterator<Item = u64>) -> Vec<usize> {
        let (place, mut found) = (self.shared.len(), Vec::new());
        for key in keys {
            let holders = self.holders.entry(key).or_default();
            for &holder in holders.iter().rev().take(MAX_HOLDERS).filter(|it| **it != place) {
                found.extend((self.shared[holder] == 0).then_some(holder));
                self.shared[holder] += 1;
            }
            holders.push(place);
        }
        self.shared.push(0);
        let counted =
            found.into_iter().map(|it| (Reverse(std::mem::take(&mut self.shared[it])), it));
        let mut counted: Vec<_> = counted.collect();
        if counted.len() > MAX_CANDIDATES {
            counted.select_nth_unstable(MAX_CANDIDATES);
        }
        counted.into_iter().take(MAX_CANDIDATES).map(|(_, place)| place).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_old_twin_is_among_few_candidates_however_common_its_other_keys_are() {
        let mut candidates = Candidates::default();
        (1..2000).for_each(|n| _ = candidates.add([0, 2 * n, 2 * n + 1].into_iter()));

        let found = candidates.add([0, 2, 3].into_iter());

        assert!(found.contains(&0) && found.len() <= MAX_CANDIDATES);
    }
}
