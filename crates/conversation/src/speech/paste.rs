//! Parts what a user typed from what they pasted or quoted.
//!
//! Three things give a paste away, and each takes one pass over the lines: a fence or a `>`, the
//! [shape](super::output) of a program's output, and the signs of a [document](super::document).
//! When in doubt a line is pasted: it stays searchable, and only cannot become a rule.

use std::borrow::Cow;
use std::ops::Range;

use super::lines::Lines;
use super::{document, output};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Voice {
    Typed,
    Pasted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Span<'a> {
    pub voice: Voice,
    pub text: &'a str,
}

/// A user's message in stretches of one voice, which together are `message`.
pub fn spans(message: &str) -> Vec<Span<'_>> {
    let mut lines = Lines::of(message);
    output::mark(&mut lines);
    let document = document::mark(&mut lines);
    let mut spans: Vec<(Voice, Range<usize>)> = Vec::new();
    for line in lines.iter() {
        let range = line.start..line.start + line.text.len();
        let cut = document.filter(|at| range.contains(at)).unwrap_or(range.end);
        for (voice, part) in [(line.voice, range.start..cut), (Voice::Pasted, cut..range.end)] {
            match spans.last_mut() {
                Some((last, span)) if *last == voice || message[part.clone()].trim().is_empty() => {
                    span.end = part.end;
                }
                _ if part.is_empty() => {}
                _ => spans.push((voice, part)),
            }
        }
    }
    spans.into_iter().map(|(voice, range)| Span { voice, text: &message[range] }).collect()
}

/// The user's own words in a message. Only these can make a rule, a label or a query for advice.
pub fn typed(message: &str) -> Cow<'_, str> {
    let own = spans(message).into_iter().filter(|span| span.voice == Voice::Typed);
    let own: Vec<_> = own.map(|span| span.text.trim()).collect();
    match own[..] {
        [only] => only.into(),
        _ => own.join("\n").into(),
    }
}
