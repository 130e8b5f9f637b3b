//! A message as lines, each of which is typed until it is found to be pasted.

use std::ops::{Deref, Range};

use clew_text::prose;

use super::Voice;

/// What a user says about a paste is no longer than this.
pub const MAX_REMARK_BYTES: usize = 600;
/// An announcement, a salutation or a sign-off is no longer than this.
pub const MAX_FORMULA_BYTES: usize = 200;

pub struct Line<'a> {
    pub start: usize,
    /// With its line break.
    pub text: &'a str,
    pub voice: Voice,
}

impl Line<'_> {
    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    /// Whether it has words that are still taken as typed.
    pub fn is_typed(&self) -> bool {
        self.voice == Voice::Typed && !self.is_blank()
    }
}

pub struct Lines<'a> {
    message: &'a str,
    lines: Vec<Line<'a>>,
}

impl<'a> Lines<'a> {
    /// Fenced and quoted lines are pasted from the start.
    pub fn of(message: &'a str) -> Self {
        let mut end = 0;
        let lines = message.split_inclusive('\n').zip(prose::lines(message));
        let lines = lines.map(|(text, (_, is_quoted))| {
            end += text.len();
            let voice = if is_quoted { Voice::Pasted } else { Voice::Typed };
            Line { start: end - text.len(), text, voice }
        });
        Self { message, lines: lines.collect() }
    }

    /// The runs of typed lines.
    pub fn paragraphs(&self) -> Vec<Range<usize>> {
        let mut end = 0;
        let runs = self.chunk_by(|a, b| a.is_typed() == b.is_typed()).filter_map(|run| {
            end += run.len();
            run[0].is_typed().then_some(end - run.len()..end)
        });
        runs.collect()
    }

    /// The nearest earlier line that is not blank.
    pub fn before(&self, at: usize) -> Option<&Line<'a>> {
        self[..at].iter().rfind(|line| !line.is_blank())
    }

    pub fn text(&self, lines: Range<usize>) -> &'a str {
        let offset = |at| self.get(at).map_or(self.message.len(), |line: &Line| line.start);
        &self.message[offset(lines.start)..offset(lines.end)]
    }

    pub fn mark_pasted(&mut self, lines: Range<usize>) {
        self.lines[lines].iter_mut().for_each(|line| line.voice = Voice::Pasted);
    }
}

impl<'a> Deref for Lines<'a> {
    type Target = [Line<'a>];

    fn deref(&self) -> &Self::Target {
        &self.lines
    }
}

pub fn ends_in_colon(text: &str) -> bool {
    text.trim_end().ends_with([':', '：'])
}

pub fn last_sentence(line: &str) -> &str {
    let line = line.trim_end();
    let end = &line[line.ceil_char_boundary(line.len().saturating_sub(MAX_FORMULA_BYTES))..];
    prose::sentences(end).last().unwrap_or_default()
}
