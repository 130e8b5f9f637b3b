//! Tells by its shape alone whether a program wrote a line.

use std::sync::LazyLock;

use clew_text::language::Script;
use regex::bytes::Regex;

use super::sentence::list_item;

/// Nobody types these, so one line is proof.
const MACHINE: &str = r#"(?x-u) ^ [\ \t]* (?:
    # A diff
      diff\ - | @@\ [-+] | (?: \+\+\+ | --- ) \ \S | \+ (?: [\ \t]{2} | \ ? (?: // | \# ) )
    | (?: <{7} | >{7} | ={3,} ) \x20
    # A log
    | [\[(]? (?: \d{4} [-/] \d\d [-/] \d\d [T\ ] | [A-Z][a-z]{2} \ + \d\d? \x20 )? \d\d : \d\d : \d\d
    | \[? (?: TRACE | DEBUG | INFO | WARN(?:ING)? | ERROR | FATAL | FAIL(?:ED)? | PASS(?:ED)? ) [\]:\ \t]
    | (?: error | warning | fatal | panic | hint | remote | [EW] | [\w.]* (?: Error | Exception ) )
      (?: \[ \w+ \] )? : \x20
    | npm\ (?: ERR | WARN | error | warn )
    # A stack trace, or a compiler's finding
    | Traceback\ \( | File\ "[^"]+",\ line | Caused\ by: | at\ \S+\ ? \( [^)]* \d \)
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Shape {
    Prose,
    CodeLike,
    Machine,
}

impl Shape {
    pub fn of(line: &str) -> Self {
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

/// `## Steps`, but not a shell's `# comment`.
pub(super) fn heading_level(line: &str) -> Option<usize> {
    let (marks, title) = line.trim().split_once(' ')?;
    let is_heading = (1..=6).contains(&marks.len())
        && marks.bytes().all(|mark| mark == b'#')
        && (marks.len() > 1 || !title.starts_with(char::is_lowercase) || !title.contains(' '));
    is_heading.then_some(marks.len())
}
