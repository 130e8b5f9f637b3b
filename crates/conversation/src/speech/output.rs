//! Finds what a program wrote by its shape: logs, diffs, stack traces, data and code.

use std::ops::Range;
use std::sync::LazyLock;

use clew_text::language::Script;
use clew_text::prose;
use regex::bytes::Regex;

use super::Cue;
use super::lines::{Line, Lines, MAX_REMARK_BYTES, ends_in_colon, last_sentence};
use super::sentence::{Sentence, list_item};

/// Nobody types these, so one line is proof.
const MACHINE: &str = r#"(?x-u) ^ [\ \t]* (?:
    # A diff
      diff\ - | @@\ [-+] | (?: \+\+\+ | --- ) \ \S | \+ (?: [\ \t]{2} | \ ? (?: // | \# ) )
    | (?: <{7} | >{7} | ={3,} ) \x20
    # A log
    | [\[(]? (?: \d{4} [-/] \d\d [-/] \d\d [T\ ] | [A-Z][a-z]{2} \ + \d\d? \x20 )? \d\d : \d\d : \d\d
    | \[? (?: TRACE | DEBUG | INFO | WARN(?:ING)? | ERROR | FATAL | FAIL(?:ED)? | PASS(?:ED)? ) [\]:\ \t]
    | (?: error | warning | fatal | panic | hint | remote | [EW] | [\w.]* (?: Error | Exception | Warning ) )
      (?: \[ \w+ \] )? : \x20
    | \[ [\d/.,\ -]* \d\d? : \d\d [^\]]{0,6} \]
    | npm\ (?: ERR | WARN | error | warn )
    # A stack trace, or a compiler's finding
    | Traceback\ \( | File\ "[^"]+",\ line | Caused\ by: | at\ \S+\ ? \( [^)]* \d \)
    | \d+ : \d+ \ + (?: error | warning )
    | thread\ '.*panicked | goroutine\ \d | \S+ \. \w+ (?: : \d+ ){1,2} :
    # A prompt
    | \$\ \S | [\w.-]+ @ [\w.-]+ [:\ ] \S* \ ? [$\#%>] \x20 | PS\ [A-Z]:
    # Data, code and tables
    | [\[{] \ ? [{"] | "[^"]+" \ ? : \ ? ["\d\[{] | [\]})]+ [,;]? $ | .* \{ $
    | // | /\* | \#! | \#include | \| .* \| $ )"#;

/// People type these too, so it takes two.
const CODE_LIKE: &str =
    r"(?x-u) ^ (?: \t | \ {4} | \+ | [\w.-]+ \ ? = \ ? \S ) | [;(\[] $ | \ (?: := | => ) \x20";

static PATTERNS: LazyLock<[Regex; 2]> =
    LazyLock::new(|| [MACHINE, CODE_LIKE].map(|source| Regex::new(source).expect("it is valid")));

pub fn mark(lines: &mut Lines) {
    let mut pasted: Vec<Range<usize>> = Vec::new();
    for paragraph in lines.paragraphs() {
        let found = by_shape(lines, &paragraph).or_else(|| announced(lines, &paragraph));
        let Some(found) = found else { continue };
        // Programs print prose too, so the lines between two finds must show that they are typed.
        let between = pasted.last().map_or(found.start, |last| last.end)..found.start;
        let mut prose = lines[between.clone()].iter().filter(|line| line.is_typed());
        let is_remark = prose.all(|line| is_addressed(line.text));
        pasted.push(if is_remark { found.start } else { between.start }..found.end);
    }
    pasted.into_iter().for_each(|found| lines.mark_pasted(found));
}

fn by_shape(lines: &Lines, paragraph: &Range<usize>) -> Option<Range<usize>> {
    let shapes = paragraph.clone().map(|at| (at, Shape::of(lines[at].text)));
    let suspects: Vec<_> = shapes.filter(|(_, shape)| *shape > Shape::Prose).collect();
    let (first, last) = (suspects.first()?.0, suspects.last()?.0);
    let is_proof = suspects.len() > 1 || suspects[0].1 == Shape::Machine;
    // "error: no such table, what did I miss?"
    let is_question = paragraph.len() == 1 && lines[first].text.trim_end().ends_with(['?', '？']);
    if !is_proof || is_question {
        return None;
    }
    // A diff's removed lines look like a list.
    let is_more = |at: &usize| lines[*at].text.starts_with(['-', ' ', '\t']);
    let start = (paragraph.start..first).rev().take_while(is_more).last().unwrap_or(first);
    let end = (last + 1..paragraph.end).find(|at| !is_more(at) && is_addressed(lines[*at].text));
    Some(start..end.unwrap_or(paragraph.end))
}

/// The lines of a paragraph that follow "I get this error:".
fn announced(lines: &Lines, paragraph: &Range<usize>) -> Option<Range<usize>> {
    let announces = |line: &Line| {
        let heading = Some(line.text).filter(|text| line.is_typed() && ends_in_colon(text));
        let heading = heading.map(|text| Sentence::read(last_sentence(text)));
        heading.is_some_and(|heading| heading.has(Cue::Output) && !heading.is_rule())
    };
    let start = paragraph.clone().find(|at| lines.before(*at).is_some_and(announces))?;
    Some(start..paragraph.end)
}

/// Whether a line among a program's output is the user speaking.
fn is_addressed(line: &str) -> bool {
    let speaks = |it: Sentence| it.is_question || it.has(Cue::Personal);
    line.len() <= MAX_REMARK_BYTES && prose::sentences(line).map(Sentence::read).any(speaks)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Shape {
    Prose,
    CodeLike,
    Machine,
}

impl Shape {
    fn of(line: &str) -> Self {
        let (line, [machine, code_like]) = (line.trim_end(), &*PATTERNS);
        if machine.is_match(line.as_bytes()) || line.trim_start().starts_with(is_terminal_art) {
            Self::Machine
        } else if list_item(line.trim_start()).is_none_or(|item| item.ends_with(';'))
            && (code_like.is_match(line.as_bytes()) || is_mostly_symbols(line))
        {
            Self::CodeLike
        } else {
            Self::Prose
        }
    }
}

/// The frames, arrows and prompts that terminal programs draw.
fn is_terminal_art(sign: char) -> bool {
    matches!(sign, '\u{2500}'..='\u{259f}' | '\u{23b8}'..='\u{23ff}' | '❯' | '➜' | '✓' | '✗')
        && !matches!(sign, '\u{23e9}'..='\u{23f3}')
}

fn is_mostly_symbols(line: &str) -> bool {
    let is_word = |piece: &str| {
        let bare = piece.trim_matches(|c: char| !c.is_alphanumeric());
        let is_code = |c: char| c.is_ascii() && !c.is_alphabetic() && !"'-".contains(c);
        !bare.is_empty() && !bare.contains(is_code)
            || bare.contains(|c| Script::of(c).is_some_and(Script::is_unspaced))
    };
    let words = line.split_whitespace().filter(|piece| is_word(piece)).count();
    3 * words < line.split_whitespace().count()
}
