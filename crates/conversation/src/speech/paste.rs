//! Parts what a user typed from what they pasted or quoted.
//!
//! Three things give a paste away, and each is one pass over the lines:
//!
//! 1. Marks: a fence, or a `>`.
//! 2. Shape: a log, a diff, a stack trace or code.
//! 3. A document, such as a mail, a review or a plan. It reads like typed words, so it is known
//!    by how it is announced or how it opens, and then runs to the end of the message, but for a
//!    closing request about it.
//!
//! When in doubt a line is pasted: it stays searchable, and only cannot become a rule.

use std::borrow::Cow;
use std::ops::Range;

use clew_text::identifiers::{self, Kind};
use clew_text::phrases::tokens;
use clew_text::prose;

use super::Cue;
use super::sentence::{Sentence, list_item, rule_cues};
use super::shapes::{Shape, heading_level};

/// What a user adds to a paste is no longer than this.
const MAX_REMARK_BYTES: usize = 600;
/// An announcement, a salutation or a sign-off is no longer than this.
const MAX_FORMULA_BYTES: usize = 200;
/// After a plain "Fix this README.", less than this is more of the request.
const MIN_DOCUMENT_BYTES: usize = 120;
/// Impersonal prose of this length, with so many names from code, is a tool's review.
const MIN_REPORT_BYTES: usize = 240;
const MIN_REPORT_NAMES: usize = 2;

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
    lines.find_marked();
    lines.find_machine_text();
    let document = lines.find_document();
    let mut spans: Vec<(Voice, Range<usize>)> = Vec::new();
    for line in &lines.all {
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

struct Line<'a> {
    start: usize,
    /// With its line break.
    text: &'a str,
    voice: Voice,
}

impl Line<'_> {
    /// Whether it has words that are still taken as typed.
    fn is_typed(&self) -> bool {
        self.voice == Voice::Typed && !self.text.trim().is_empty()
    }
}

struct Lines<'a> {
    message: &'a str,
    all: Vec<Line<'a>>,
}

impl<'a> Lines<'a> {
    fn of(message: &'a str) -> Self {
        let mut end = 0;
        let all = message.split_inclusive('\n').map(|text| {
            end += text.len();
            Line { start: end - text.len(), text, voice: Voice::Typed }
        });
        Self { message, all: all.collect() }
    }

    fn find_marked(&mut self) {
        for (line, (_, is_quoted)) in self.all.iter_mut().zip(prose::lines(self.message)) {
            if is_quoted {
                line.voice = Voice::Pasted;
            }
        }
    }

    fn find_machine_text(&mut self) {
        let mut pasted: Vec<Range<usize>> = Vec::new();
        for paragraph in self.paragraphs() {
            let found = self.machine_text(&paragraph).or_else(|| self.announced_output(&paragraph));
            let Some(found) = found else { continue };
            // Programs print prose and empty lines too.
            let between = pasted.last().map(|last| last.end..found.start);
            let follows_paste = between.filter(|between| !self.is_remark(between));
            pasted.push(follows_paste.map_or(found.start, |between| between.start)..found.end);
        }
        pasted.into_iter().for_each(|lines| self.mark_pasted(lines));
    }

    /// Whether the lines between two pieces of output are the user's: "and then I get this".
    fn is_remark(&self, lines: &Range<usize>) -> bool {
        self.all[lines.clone()]
            .iter()
            .filter(|line| line.is_typed())
            .all(|line| is_addressed(line.text))
    }

    /// The lines of a paragraph that a program wrote.
    fn machine_text(&self, paragraph: &Range<usize>) -> Option<Range<usize>> {
        let shapes = paragraph.clone().map(|at| (at, Shape::of(self.all[at].text)));
        let suspects: Vec<_> = shapes.filter(|(_, shape)| *shape > Shape::Prose).collect();
        let (first, last) = (suspects.first()?.0, suspects.last()?.0);
        let is_proof = suspects.len() > 1 || suspects[0].1 == Shape::Machine;
        // "error: no such table, what did I miss?"
        if !is_proof || paragraph.len() == 1 && is_question_of_own(self.all[first].text) {
            return None;
        }
        // A diff's removed lines look like a list.
        let is_more = |at: &usize| self.all[*at].text.starts_with(['-', ' ', '\t']);
        let start = (paragraph.start..first).rev().take_while(is_more).last().unwrap_or(first);
        let end =
            (last + 1..paragraph.end).find(|at| !is_more(at) && is_addressed(self.all[*at].text));
        Some(start..end.unwrap_or(paragraph.end))
    }

    /// The lines of a paragraph that follow "I get this error:".
    fn announced_output(&self, paragraph: &Range<usize>) -> Option<Range<usize>> {
        let announces = |line: &Line| {
            line.voice == Voice::Typed && ends_in_colon(line.text) && {
                let sentence = Sentence::read(last_sentence(line.text));
                sentence.has(Cue::Output) && !sentence.is_rule()
            }
        };
        let start = paragraph.clone().find(|at| self.line_before(*at).is_some_and(announces))?;
        Some(start..paragraph.end)
    }

    /// Returns where it starts, which can be within a line.
    fn find_document(&mut self) -> Option<usize> {
        let paragraphs = self.paragraphs();
        let headings = paragraphs.iter().flat_map(|lines| &self.all[lines.clone()]);
        let has_sections = headings.filter_map(|line| heading_level(line.text)).count() > 1;
        let signed = paragraphs
            .iter()
            .flat_map(Clone::clone)
            .skip(2)
            .filter(|at| self.signs_off(*at))
            .last();
        let mut start = None;
        for paragraph in &paragraphs {
            let opens = |at: &usize| self.opens_document(*at, has_sections, signed);
            start = paragraph.clone().find_map(|at| {
                let opening = Some(at).filter(opens).map(|at| self.all[at].start);
                opening.or_else(|| self.announced_after(at))
            });
            let is_document = self.is_report(paragraph) || self.is_excerpt(paragraph);
            start = is_document.then(|| self.all[paragraph.start].start).or(start);
            if start.is_some() {
                break;
            }
        }
        let start = start?;
        let first = self.all.partition_point(|line| line.start < start);
        let closing = paragraphs.last().filter(|last| last.start > first && self.is_request(last));
        self.mark_pasted(first..closing.map_or(self.all.len(), |closing| closing.start));
        Some(start)
    }

    fn opens_document(&self, at: usize, has_sections: bool, signed: Option<usize>) -> bool {
        let line = self.all[at].text.trim();
        if at + 1 == self.all.len() || line.len() > MAX_FORMULA_BYTES {
            return false;
        }
        let is_salutation = || line.ends_with([',', '，']) && line.split(' ').count() <= 4;
        heading_level(line).is_some_and(|level| level == 1 || has_sections)
            || signed.is_some_and(|signed| signed > at) && is_salutation()
            || Cue::Letterhead.at(&tokens(line), 0).is_some()
    }

    fn signs_off(&self, at: usize) -> bool {
        let line = self.all[at].text.trim();
        line.len() <= MAX_FORMULA_BYTES && Cue::SignOff.at(&tokens(line), 0).is_some()
    }

    /// Where the text starts that this line announces: "Summarise this mail:".
    fn announced_after(&self, at: usize) -> Option<usize> {
        let line = &self.all[at];
        let text = line.text.trim_end();
        let within = text.match_indices([':', '：']).find_map(|(colon, sign)| {
            let rest = colon + sign.len();
            let is_pause = sign != ":" || text[rest..].starts_with(' ');
            is_pause.then_some(rest).filter(|rest| *rest < text.len())
        });
        if let Some(rest) = within.filter(|rest| announces(&text[..*rest], false)) {
            return Some(line.start + rest);
        }
        let next = self.all[at + 1..].iter().find(|next| !next.text.trim().is_empty())?;
        let is_long = self.message.len() - next.start >= MIN_DOCUMENT_BYTES;
        let is_announced = next.voice == Voice::Typed
            && (is_long || !text.ends_with(['.', '。', '!']))
            && announces(text, ends_in_colon(text));
        is_announced.then_some(next.start)
    }

    /// A review that a tool wrote: long, full of names, and with no "I" or "you" in it.
    fn is_report(&self, paragraph: &Range<usize>) -> bool {
        let text = self.text(paragraph).trim();
        if text.len() < MIN_REPORT_BYTES || !text.ends_with('.') {
            return false;
        }
        let sentences: Vec<_> = prose::sentences(text).map(Sentence::read).collect();
        let is_name = |kind| matches!(kind, Kind::Symbol | Kind::Path);
        sentences.first().is_some_and(|first| !first.asks() && !first.is_rule())
            && !sentences.iter().any(|it| it.is_question || it.has(Cue::Personal))
            && identifiers::find(text).iter().filter(|it| is_name(it.kind)).count()
                >= MIN_REPORT_NAMES
    }

    /// Text copied from a terminal keeps its margin.
    fn is_excerpt(&self, paragraph: &Range<usize>) -> bool {
        let heads_rules = |line: &Line| Sentence::read(last_sentence(line.text)).heads_rules();
        self.all[paragraph.clone()].iter().all(|line| line.text.starts_with("  "))
            && self.line_before(paragraph.start).is_some_and(|line| !heads_rules(line))
    }

    /// Whether the paragraph after a document is the user's own: "Can we do this?"
    fn is_request(&self, paragraph: &Range<usize>) -> bool {
        let text = self.text(paragraph);
        let first = prose::sentences(text.trim()).next().map(Sentence::read);
        text.len() <= MAX_REMARK_BYTES
            && !text.starts_with("  ")
            && list_item(text).is_none()
            && first.is_some_and(|first| {
                let is_about_it =
                    first.is_question || first.has(Cue::Quoting) || first.has(Cue::Pointer);
                first.asks() && is_about_it && rule_cues(first.text).next().is_none()
            })
    }

    /// The runs of typed lines.
    fn paragraphs(&self) -> Vec<Range<usize>> {
        let mut end = 0;
        let runs = self.all.chunk_by(|a, b| a.is_typed() == b.is_typed()).filter_map(|run| {
            end += run.len();
            run[0].is_typed().then_some(end - run.len()..end)
        });
        runs.collect()
    }

    fn line_before(&self, at: usize) -> Option<&Line<'a>> {
        self.all[..at].iter().rfind(|line| !line.text.trim().is_empty())
    }

    fn text(&self, lines: &Range<usize>) -> &'a str {
        let end = self.all.get(lines.end).map_or(self.message.len(), |next| next.start);
        &self.message[self.all[lines.start].start..end]
    }

    fn mark_pasted(&mut self, lines: Range<usize>) {
        self.all[lines].iter_mut().for_each(|line| line.voice = Voice::Pasted);
    }
}

/// Whether these words say that another's text follows. Before a list or a block, naming a kind
/// of text is enough; elsewhere they must point at it.
fn announces(words: &str, heads_block: bool) -> bool {
    let (sentence, has_colon) = (last_sentence(words), ends_in_colon(words));
    let tokens = tokens(sentence);
    let has = |cue: Cue| cue.is_in(&tokens);
    let is_announcement = has(Cue::Document) && (heads_block || has(Cue::Pointer))
        || has_colon && (has(Cue::Quoting) || has(Cue::Reported))
        || has_colon && !heads_block && has(Cue::Output) && has(Cue::Pointer);
    // "Sign every mail like this:" is the user's rule, with its own example.
    is_announcement && !has(Cue::Rules) && !Sentence::read(sentence).is_rule()
}

fn ends_in_colon(text: &str) -> bool {
    text.trim_end().ends_with([':', '：'])
}

fn last_sentence(line: &str) -> &str {
    let line = line.trim_end();
    let end = &line[line.ceil_char_boundary(line.len().saturating_sub(MAX_FORMULA_BYTES))..];
    prose::sentences(end).last().unwrap_or_default()
}

/// Whether a line among a program's output is the user speaking.
fn is_addressed(line: &str) -> bool {
    let speaks = |it: Sentence| it.is_question || it.has(Cue::Personal);
    line.len() <= MAX_REMARK_BYTES && prose::sentences(line).map(Sentence::read).any(speaks)
}

fn is_question_of_own(line: &str) -> bool {
    line.len() <= MAX_REMARK_BYTES && line.trim_end().ends_with(['?', '？'])
}
