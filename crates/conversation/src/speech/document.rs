//! Finds a text that someone else wrote: a mail, a page, a review, a plan, other people's chat.
//!
//! It reads like typed words, so it is known by how it opens, or by what the user says before or
//! after it. It then runs to the end of the message, but for a closing remark about it.

use std::ops::Range;

use clew_text::identifiers::{self, Kind};
use clew_text::phrases::{Token, tokens};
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
    let signed = typed().skip(2).filter(|at| opens_with(Cue::SignOff, lines[*at].text)).last();
    let opens_letter = |at: usize| {
        let line = lines[at].text.trim();
        let is_salutation =
            line.ends_with([',', '，']) && line.split(' ').count() <= MAX_NAME_WORDS;
        (at + 1 < lines.len() || line.len() > MIN_DOCUMENT_BYTES / 2)
            && (is_salutation && signed > Some(at) || opens_with(Cue::Letterhead, line))
    };
    let start = |at| opens_letter(at).then(|| lines[at].start).or_else(|| announced(lines, at));
    let excerpt = paragraphs.iter().find(|it| is_excerpt(lines, it)).map(|it| it.start);
    let blocks =
        [page(lines, paragraphs), report(lines, paragraphs), excerpt].into_iter().flatten();
    // After more than a remark, headings and edited prose are the user's own brief.
    let blocks = blocks.map(|at| lines[at].start).filter(|start| *start <= MAX_REMARK_BYTES);
    blocks.chain(typed().find_map(start)).min()
}

/// The line at which a text with headings starts. People write their own briefs so too, and one
/// that nothing is said about is theirs, unless it has the sections of a README or a plan.
fn page(lines: &Lines, paragraphs: &[Range<usize>]) -> Option<usize> {
    let typed = paragraphs.iter().flat_map(Clone::clone);
    let headings: Vec<_> =
        typed.filter_map(|at| Some((at, heading_level(lines[at].text)?))).collect();
    let (first, level) = *headings.first()?;
    let closing = paragraphs.last().filter(|last| last.start > first);
    let is_remarked = lines.before(first).is_some()
        || closing.is_some_and(|it| closes(lines.text(it.clone()), lines.text(first..it.start)));
    let is_known = headings.iter().any(|(at, _)| opens_with(Cue::Section, lines[*at].text));
    ((level == 1 || headings.len() > 1) && (is_remarked || is_known)).then_some(first)
}

/// The line at which a tool's review starts. At most one line comes before it, and it says no "I"
/// or "you" up to the closing remark.
fn report(lines: &Lines, paragraphs: &[Range<usize>]) -> Option<usize> {
    let first = paragraphs.iter().take(2).position(|it| is_report(lines.text(it.clone())))?;
    let rest = lines.text(paragraphs[first].start..paragraphs.last()?.start);
    let is_brief = paragraphs[0].len() > 1 && first > 0 || Cue::Personal.is_in(&tokens(rest));
    (!is_brief).then_some(paragraphs[first].start)
}

/// Where the text starts that this line announces: "Summarise this mail:".
fn announced(lines: &Lines, at: usize) -> Option<usize> {
    let text = Some(lines[at].text.trim_end()).filter(|text| list_item(text).is_none())?;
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
        || heads_block && has(Cue::Quoting)
        || has_colon && (wants_reading(&tokens) || has(Cue::Reported))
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
    let hands_over = wants_reading(&first.tokens) || first.has(Cue::Reported) && points;
    let asks_about_it =
        first.is_question && !first.has(Cue::Command) && (points || !has_subject(first.text));
    // Nobody types one paragraph in lower case, and the next like a printed page.
    let differs = is_casual(remark) && (first.asks() || points || has_subject(first.text));
    hands_over && text.trim().contains(['\n', '.', '。'])
        || (asks_about_it || differs) && is_edited
        || (first.asks() || differs) && has_speakers(text)
}

/// "Summarise it in German" needs a text, while "summarise the news of the week" names its own.
fn wants_reading(tokens: &[Token]) -> bool {
    const MAX_WORDS: usize = 2;
    let words = tokens.iter().filter(|token| !token.stop && !token.is_character).count();
    Cue::Quoting.is_in(tokens) && (words <= MAX_WORDS || Cue::Pointer.is_in(tokens))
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

/// Long, impersonal, and full of names from code.
fn is_report(text: &str) -> bool {
    let text = text.trim();
    if text.len() < MIN_REPORT_BYTES || !text.ends_with('.') {
        return false;
    }
    let sentences: Vec<_> = prose::sentences(text).map(Sentence::read).collect();
    let names = identifiers::find(text).into_iter().map(|identifier| identifier.kind);
    let orders = |it: &Sentence| {
        Cue::Command.find(&it.tokens).any(|verb| it.tokens[verb.start].opens_clause)
    };
    sentences.first().is_some_and(|first| !first.asks() && !first.is_rule() && !orders(first))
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
