//! Fills a budget with the best passages.

use super::found::{Hit, Passage};

/// The passages to show of each hit, in the order in which they were taken.
///
/// The first `leading` hits get their first passage before any other is tried. `size` measures one
/// hit, given its rank and its passages; a hit without passages takes no room.
pub fn select<'a>(
    hits: &'a [Hit],
    leading: usize,
    mut room: usize,
    least_score: f32,
    size: impl Fn(usize, &[&Passage]) -> usize,
) -> Vec<Vec<&'a Passage>> {
    let passages_of = |(rank, hit): (usize, &'a Hit)| hit.passages.iter().map(move |it| (rank, it));
    let mut by_score: Vec<_> = hits.iter().enumerate().flat_map(passages_of).collect();
    by_score.retain(|(_, passage)| passage.score >= least_score);
    by_score.sort_by(|(_, left), (_, right)| right.score.total_cmp(&left.score));
    let firsts = hits.iter().map(|hit| &hit.passages[0]).enumerate().take(leading);
    let best_of_first = by_score.iter().copied().find(|(rank, _)| *rank == 0);

    let (mut chosen, mut sizes) = (vec![Vec::new(); hits.len()], vec![0; hits.len()]);
    for (rank, passage) in firsts.chain(best_of_first).chain(by_score) {
        let taken: &mut Vec<&Passage> = &mut chosen[rank];
        let has = |taken: &[&Passage], it| taken.iter().any(|other| std::ptr::eq(*other, it));
        if has(taken, passage) || passage.text.trim().chars().nth(room).is_some() {
            continue;
        }
        let before = taken.len();
        taken.push(passage);
        // A stale answer is worse than none.
        for correction in hits[rank].passages.iter().filter(|it| it.corrects == Some(passage.turn))
        {
            if !has(taken, correction) {
                taken.push(correction);
            }
        }
        let grown = size(rank, taken);
        match (room + sizes[rank]).checked_sub(grown) {
            Some(left) => (room, sizes[rank]) = (left, grown),
            None => taken.truncate(before),
        }
    }
    chosen
}
