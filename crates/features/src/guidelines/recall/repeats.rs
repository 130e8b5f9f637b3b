//! Keeps one of several wordings of a lesson out of a recall. No file changes here.

use std::sync::Arc;

use clew_retrieval::similarity;

use crate::guidelines::wording::Wording;

/// "Use pnpm to install packages" only spells out "use pnpm".
const MAX_EXTRA_WORDS: usize = 2;
/// Above this, other words say the same.
const PARAPHRASE: f32 = 0.95;

/// What a lesson says, as far as rules can tell.
pub struct Fingerprint {
    pub wording: Wording,
    pub vector: Option<Arc<[f32]>>,
}

impl Fingerprint {
    fn repeats(&self, other: &Self) -> bool {
        let (own, theirs) = (&self.wording, &other.wording);
        if !own.agrees_with(theirs) {
            return false;
        }
        let cosine = self.vector.as_ref().zip(other.vector.as_ref()).map(|(a, b)| similarity(a, b));
        let shared = own.shared(theirs);
        match (own.len() - shared, theirs.len() - shared) {
            _ if shared == 0 => false,
            (0, 0) => true,
            (0, extra) | (extra, 0) if extra <= MAX_EXTRA_WORDS => true,
            // One word swapped for another is how "from main" becomes "from release".
            (1, 1) => false,
            _ => cosine.is_some_and(|cosine| cosine >= PARAPHRASE),
        }
    }
}

/// For each fingerprint, the place of the first one that it repeats, directly or through others; else its own.
pub fn firsts(fingerprints: &[Fingerprint]) -> Vec<usize> {
    let mut firsts = vec![None; fingerprints.len()];
    for first in 0..fingerprints.len() {
        if firsts[first].is_some() {
            continue;
        }
        firsts[first] = Some(first);
        let mut reached = vec![first];
        while let Some(member) = reached.pop() {
            for (place, fingerprint) in fingerprints.iter().enumerate() {
                if firsts[place].is_none()
                    && fingerprint.repeats(&fingerprints[member])
                    && fingerprint.wording.agrees_with(&fingerprints[first].wording)
                {
                    firsts[place] = Some(first);
                    reached.push(place);
                }
            }
        }
    }
    firsts.into_iter().flatten().collect()
}
