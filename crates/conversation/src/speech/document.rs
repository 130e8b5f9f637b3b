//! Finds a text that someone else wrote: a mail, a page, a review, a plan, other people's chat.
//!
//! It reads like typed words, so it is known by how it opens, or by what the user says before or
//! after it. It then runs to the end of the message, but for a closing remark about it.

use std::ops::Range;

use clew_text::identifiers::{self, Kind};
use clew_text::phrases::tokens;
use clew_text::prose;

use super::Cue;
use super::lines::{Line, Lines, MAX_FORMULA_BYTES, MAX_REMARK_BYTES};
use super::lines::{ends_in_colon, last_sentence};
use super::sentence::{Sentence, list_item, rule_cues};
use crate::topics::has_subject;

/// After a plain "Fix this README.", less than this is more of the request.
const MIN_DOCUMENT_BYTES: usize = 120;
/// Impersonal prose of this length, with so many names from code, is a tool's review.
const MIN_REPORT_BYTES: usize = 240;
const MIN_REPORT_NAMES: usize = 2;
const MAX_NAME_WORDS: usize = 4;

/// Returns the byte at which the document starts, which can be within a line.
pub fn mark(lines: &mut Lines) -> Option<usize> {
    let paragraphs = lines.paragraphs();
    let (lead, closing) = ends(&paragraphs)?;
    let starts = [by_opening(lines, &paragraphs), by_remark(lines, &lead, &closing)];
    let start = starts.into_iter().flatten().min()?;
    let first = lines.partition_point(|line| line.start < start);
    let is_closed = closing.start > first
        && closes(lines.text(closing.clone()), lines.text(first..closing.start));
    lines.mark_pasted(first..if is_closed { closing.start } else { lines.len() });
    Some(start)
}

/// Where a user's own remarks can stand: the first and last paragraph, or line if there is one.
fn ends(paragraphs: &[Range<usize>]) -> Option<(Range<usize>, Range<usize>)> {
    Some(match paragraphs {
        [only] => (only.start..only.start + 1, only.end - 1..only.end),
        _ => (paragraphs.first()?.clone(), paragraphs.last()?.clone()),
    })
}

fn by_opening(lines: &Lines, paragraphs: &[Range<usize>]) -> Option<usize> {
    let typed = || paragraphs.iter().flat_map(Clone::clone);
    let has_sections = typed().filter_map(|at| heading_level(lines[at].text)).count() > 1;
    let signed = typed().skip(2).filter(|at| opens_with(Cue::SignOff, lines[*at].text)).last();
    let opens = |at: usize| {
        let line = lines[at].text.trim();
        let is_salutation =
            line.ends_with([',', '，']) && line.split(' ').count() <= MAX_NAME_WORDS;
        let is_heading = heading_level(line).is_some_and(|level| level == 1 || has_sections);
        (at + 1 < lines.len() || line.len() > MIN_DOCUMENT_BYTES / 2)
            && (is_heading
                || is_salutation && signed > Some(at)
                || opens_with(Cue::Letterhead, line))
    };
    paragraphs.iter().find_map(|paragraph| {
        if is_report(lines.text(paragraph.clone())) || is_excerpt(lines, paragraph) {
            return Some(lines[paragraph.start].start);
        }
        let start = |at| opens(at).then(|| lines[at].start).or_else(|| announced(lines, at));
        paragraph.clone().find_map(start)
    })
}

/// Where the text starts that this line announces: "Summarise this mail:".
fn announced(lines: &Lines, at: usize) -> Option<usize> {
    let text = lines[at].text.trim_end();
    let within = text.match_indices([':', '：']).find_map(|(colon, sign)| {
        let rest = colon + sign.len();
        (sign != ":" || text[rest..].starts_with(' ')).then_some(rest)
    });
    if let Some(rest) = within.filter(|rest| *rest < text.len() && announces(&text[..*rest], false))
    {
        return Some(lines[at].start + rest);
    }
    let next = (at + 1..lines.len()).find(|next| !lines[*next].is_blank())?;
    let is_long = lines.text(next..lines.len()).len() >= MIN_DOCUMENT_BYTES;
    let is_announced = lines[next].is_typed()
        && (is_long || !text.ends_with(['.', '。', '!']))
        && announces(text, ends_in_colon(text));
    is_announced.then_some(lines[next].start)
}

/// Above a block, it is enough to name a kind of text. Elsewhere the words must point at it.
fn announces(words: &str, heads_block: bool) -> bool {
    let (sentence, has_colon) = (last_sentence(words), ends_in_colon(words));
    let tokens = tokens(sentence);
    let has = |cue: Cue| cue.is_in(&tokens);
    let points_at = |cue: Cue| {
        let pointers = Cue::Pointer.marks(&tokens);
        let near =
            |noun: Range<usize>| noun.start.saturating_sub(3)..tokens.len().min(noun.end + 1);
        cue.find(&tokens).any(|noun| pointers[near(noun)].contains(&true))
    };
    let is_announcement = heads_block && has(Cue::Document)
        || points_at(Cue::Document)
        || has_colon && (has(Cue::Quoting) || has(Cue::Reported))
        || has_colon && !heads_block && points_at(Cue::Output);
    // "Always sign a mail like this:" is the user's rule, with its own example.
    is_announcement && !has(Cue::Rules) && !Sentence::read(sentence).is_rule()
}

/// Where the text starts that the message's first or last words remark on.
fn by_remark(lines: &Lines, lead: &Range<usize>, closing: &Range<usize>) -> Option<usize> {
    // Where a log or a fenced block is there, the remarks are about that.
    if lead == closing || lines.iter().any(|line| !line.is_typed() && !line.is_blank()) {
        return None;
    }
    let text = |range: &Range<usize>| lines.text(range.clone());
    let middle = lead.end..closing.start.max(lead.end);
    let is_closed = !text(&middle).trim().is_empty() && closes(text(closing), text(&middle));
    let body = if is_closed { middle } else { lead.end..lines.len() };
    let heading = Sentence::read(last_sentence(text(lead)));
    // A list after a colon is mostly the user's own; finished prose is not.
    let is_prose = list_item(text(&body).trim_start()).is_none() && is_edited(text(&body));
    let introduces = ends_in_colon(heading.text) && is_prose && !heading.is_rule();
    if (introduces || remarks_on(text(lead), text(&body))) && !heading.heads_rules() {
        return lines[body].iter().find(|line| !line.is_blank()).map(|line| line.start);
    }
    remarks_on(text(closing), lines.text(0..closing.start)).then_some(0)
}

/// Whether a few words are about a text beside them, rather than more of the same message.
fn remarks_on(remark: &str, text: &str) -> bool {
    let Some(first) = first_sentence(remark).filter(|first| !first.is_rule()) else { return false };
    let (is_edited, points) = (is_edited(text), first.has(Cue::Pointer));
    let wants_reading =
        first.has(Cue::Quoting) && !has_more_than_cue(&first) || first.has(Cue::Reported) && points;
    let asks_about_it =
        first.is_question && !first.has(Cue::Command) && (points || !has_subject(first.text));
    // Nobody types one paragraph in lower case, and the next like a printed page.
    let differs = is_casual(remark) && (first.asks() || points || has_subject(first.text));
    wants_reading && text.trim().contains(['\n', '.', '。'])
        || (asks_about_it || differs) && is_edited
        || (first.asks() || differs) && has_speakers(text)
}

/// "Summarise the news of the week" has its own object, unlike "summarise it in German".
fn has_more_than_cue(sentence: &Sentence) -> bool {
    let tokens = &sentence.tokens;
    !sentence.has(Cue::Pointer)
        && tokens.iter().filter(|it| !it.stop && !it.is_character).count() > 3
}

/// Whether the paragraph after a document is the user's own: "Can we do this?"
fn closes(remark: &str, document: &str) -> bool {
    let Some(first) = first_sentence(remark) else { return false };
    let is_about_it = first.is_question || first.has(Cue::Quoting) || first.has(Cue::Pointer);
    let asks_about_it = is_about_it && (first.asks() || first.has(Cue::Quoting));
    let differs = is_casual(remark) && (is_edited(document) || has_speakers(document));
    // A letter has no "And…" after its signature.
    let signature = document.trim_end().rsplit_once('\n').map(|(_, line)| line.trim());
    let is_signed = signature.is_some_and(|line| {
        line.ends_with(char::is_alphabetic) && line.split(' ').count() <= MAX_NAME_WORDS
    });
    let goes_on = is_signed && opens_with(Cue::Lead, remark) && !opens_with(Cue::Request, remark);
    differs || goes_on || asks_about_it && rule_cues(first.text).next().is_none()
}

/// `None` for what is too long for a remark, or is part of a list.
fn first_sentence(remark: &str) -> Option<Sentence<'_>> {
    let is_remark = remark.len() <= MAX_REMARK_BYTES
        && !remark.starts_with("  ")
        && list_item(remark).is_none();
    prose::sentences(remark.trim()).next().filter(|_| is_remark).map(Sentence::read)
}

fn is_casual(text: &str) -> bool {
    let first = text.split_whitespace().find(|word| word.contains(char::is_alphabetic));
    first.is_some_and(|word| word.chars().all(|c| c.is_lowercase() || ",'’?".contains(c)))
}

/// Several sentences, of which none starts in lower case, and the first two do not say "I".
fn is_edited(text: &str) -> bool {
    let sentences = prose::sentences(text).map(|it| list_item(it).unwrap_or(it).trim());
    let sentences: Vec<_> = sentences.filter(|it| it.contains(char::is_alphabetic)).collect();
    sentences.len() > 1
        && !sentences.iter().any(|sentence| is_casual(sentence))
        && !sentences[..2].iter().any(|sentence| Sentence::read(sentence).has(Cue::FirstPerson))
}

/// Lines of the form "Ann: …", as in a copied chat or in minutes.
fn has_speakers(text: &str) -> bool {
    let names = text.lines().filter_map(|line| list_item(line).unwrap_or(line).split_once(": "));
    let is_name = |name: &str| name.starts_with(char::is_uppercase) && !name.contains(' ');
    names.filter(|(name, _)| is_name(name) && !opens_with(Cue::Rules, name)).count() > 1
}

/// A review that a tool wrote: long, full of names from code, and with no "I" or "you" in it.
fn is_report(text: &str) -> bool {
    let text = text.trim();
    if text.len() < MIN_REPORT_BYTES || !text.ends_with('.') {
        return false;
    }
    let sentences: Vec<_> = prose::sentences(text).map(Sentence::read).collect();
    let names = identifiers::find(text).into_iter().map(|identifier| identifier.kind);
    sentences.first().is_some_and(|first| !first.asks() && !first.is_rule())
        && !sentences.iter().any(|it| it.is_question || it.has(Cue::Personal))
        && names.filter(|kind| matches!(kind, Kind::Symbol | Kind::Path)).count()
            >= MIN_REPORT_NAMES
}

/// Text copied from a terminal keeps its margin.
fn is_excerpt(lines: &Lines, paragraph: &Range<usize>) -> bool {
    let heads_rules = |line: &Line| Sentence::read(last_sentence(line.text)).heads_rules();
    lines[paragraph.clone()].iter().all(|line| line.text.starts_with("  "))
        && lines.before(paragraph.start).is_some_and(|line| !heads_rules(line))
}

fn opens_with(cue: Cue, line: &str) -> bool {
    cue.at(&tokens(&line[..line.floor_char_boundary(MAX_FORMULA_BYTES)]), 0).is_some()
}

/// `## Steps`, but not a shell's `# comment`.
fn heading_level(line: &str) -> Option<usize> {
    let (marks, title) = line.trim().split_once(' ')?;
    let is_heading = (1..=6).contains(&marks.len())
        && marks.bytes().all(|mark| mark == b'#')
        && (marks.len() > 1 || !title.starts_with(char::is_lowercase) || !title.contains(' '));
    is_heading.then_some(marks.len())
}
