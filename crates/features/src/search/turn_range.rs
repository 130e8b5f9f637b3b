//! Some turns of a chat, as a user or the agent names them.

use std::ops::RangeInclusive;
use std::str::FromStr;

use anyhow::{Context, Error, Result, ensure};
use clew_text::cut;

/// `7`, `3-5`, or `3-` for all from the third on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TurnRange {
    first: usize,
    last: usize,
}

impl TurnRange {
    /// The numbers within a chat of this many turns. Only the first must exist.
    pub fn within(self, turns: usize) -> Result<RangeInclusive<usize>> {
        let first = self.first;
        ensure!(turns > 0, "that chat has no turns yet: leave the turn out");
        ensure!(first <= turns, "that chat has no turn {first}: give one from 1 to {turns}");
        Ok(first..=self.last.min(turns))
    }
}

impl FromStr for TurnRange {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let read = || {
            let (first, last) = text.split_once(['-', '–']).unwrap_or((text, text));
            let first = first.trim().parse().ok().filter(|first| *first > 0)?;
            let last =
                if last.trim().is_empty() { usize::MAX } else { last.trim().parse().ok()? };
            (first <= last).then_some(Self { first, last })
        };
        read().with_context(|| {
            let text = cut::clip(text, 40);
            format!(
                "{text:?} names no turns: give a number from 1 on, or a range such as 3-5 or 3-"
            )
        })
    }
}
