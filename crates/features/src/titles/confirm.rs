//! Holds a new title back until later evaluations have endorsed it.

use super::polish::same;
use super::progress::Candidate;
use super::reply::Verdict;

#[derive(Debug, PartialEq)]
pub(super) enum Step {
    Keep,
    Hold(Candidate),
    Write(String),
}

/// What a verdict means for `current`, a title by a model, and for the candidate to replace it.
pub(super) fn step(
    verdict: Verdict,
    current: &str,
    candidate: Option<Candidate>,
    confirmations_needed: u32,
) -> Step {
    let endorsed = |it: Candidate| Candidate { confirmations: it.confirmations + 1, ..it };
    let candidate = match (verdict, candidate) {
        (Verdict::Keep, _) | (Verdict::Approve, None) => return Step::Keep,
        (Verdict::Approve, Some(candidate)) => endorsed(candidate),
        (Verdict::Rename(title), Some(it)) if same(&title, &it.title) => endorsed(it),
        (Verdict::Rename(title), _) => Candidate { title, base: current.into(), confirmations: 0 },
    };
    if candidate.confirmations >= confirmations_needed {
        Step::Write(candidate.title)
    } else {
        Step::Hold(candidate)
    }
}
