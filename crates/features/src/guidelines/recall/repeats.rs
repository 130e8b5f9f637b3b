//! Keeps one of several wordings of a lesson out of a recall. No file changes here.

use crate::guidelines::wording::Wording;

/// "Use pnpm to install packages" only spells out "use pnpm".
const MAX_EXTRA_WORDS: usize = 2;

/// All words of one are in the other. A swapped word is how "from main" becomes "from release".
fn repeats(one: &Wording, other: &Wording) -> bool {
    let (fewer, more) = (one.len().min(other.len()), one.len().max(other.len()));
    fewer > 0
        && one.shared(other) == fewer
        && more - fewer <= MAX_EXTRA_WORDS
        && one.agrees_with(other)
}

/// For each wording, the place of the first one that it repeats, directly or through others; else its own.
pub fn firsts(wordings: &[Wording]) -> Vec<usize> {
    let mut firsts = vec![None; wordings.len()];
    for first in 0..wordings.len() {
        if firsts[first].is_some() {
            continue;
        }
        firsts[first] = Some(first);
        let mut reached = vec![first];
        while let Some(member) = reached.pop() {
            for (place, wording) in wordings.iter().enumerate() {
                if firsts[place].is_none()
                    && repeats(wording, &wordings[member])
                    && wording.agrees_with(&wordings[first])
                {
                    firsts[place] = Some(first);
                    reached.push(place);
                }
            }
        }
    }
    firsts.into_iter().flatten().collect()
}
