//! Passwords among the arguments of the programs in `commands.txt`.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::value::Value;
use super::{before, words};

/// How much of a command is read, in bytes.
const LONGEST_COMMAND: usize = 2048;

/// One way in which a program takes a password.
struct Usage {
    /// What the argument begins with, or the argument before it.
    flag: &'static str,
    /// How many arguments after the flag the password is; 0 if it must be joined to it.
    distance: usize,
    /// What parts a user's name from the password, if the argument has both.
    separator: Option<char>,
}

static USAGES: LazyLock<BTreeMap<&str, Vec<Usage>>> = LazyLock::new(|| {
    let lines = include_str!("commands.txt").lines().filter(|line| !line.starts_with('#'));
    let mut usages = BTreeMap::new();
    for (programs, written) in lines.filter_map(|line| line.split_once(" =")) {
        for program in programs.split(' ') {
            usages.insert(program, written.split('|').filter_map(Usage::parse).collect());
        }
    }
    usages
});

/// A program's name, after the character that sets it apart. Opening with the names alone would
/// make the search try a literal prefilter, which is four times slower for so many short words.
static PROGRAM: LazyLock<Regex> = LazyLock::new(|| {
    let names: Vec<_> = USAGES.keys().copied().collect();
    crate::pattern(&format!(r"(?:^|\\n|[^0-9A-Za-z_])({})(?-u:\b)", names.join("|")))
});

impl Usage {
    fn parse(written: &'static str) -> Option<Self> {
        let written = written.trim().strip_suffix('X')?;
        let flag = written.split(' ').next()?;
        let separator =
            written.rsplit_once("USER").and_then(|(_, rest)| rest.trim().chars().next());
        Some(Self { flag, distance: written.matches(' ').count(), separator })
    }

    /// The password, if the first of these arguments is the flag.
    fn password(&self, text: &str, arguments: &[Range<usize>]) -> Option<Range<usize>> {
        let first = arguments.first()?;
        let argument = text[first.clone()].trim_start_matches(['"', '\'']);
        // In `-sSu me:X`, the flag is the last of several.
        let is_bundled = self.separator.is_some()
            && self.flag.len() == 2
            && argument.ends_with(&self.flag[1..])
            && argument.strip_prefix('-').is_some_and(|it| it.chars().all(char::is_alphabetic));
        let joined = if is_bundled { "" } else { argument.strip_prefix(self.flag)? };
        let at = if joined.trim_end_matches(['"', '\'']).is_empty() {
            arguments.get(self.distance).filter(|_| self.distance > 0)?.start
        } else if joined.starts_with('=')
            || self.distance == 0
            || self.distance == 1 && self.flag.len() == 2
        {
            first.end - joined.strip_prefix('=').unwrap_or(joined).len()
        } else {
            return None;
        };
        let value = match self.separator {
            Some(separator) => {
                let pair = Value::delimit(text, at)?;
                let (user, password) = pair.text.split_once(separator)?;
                let password =
                    if separator == '/' { password.split('@').next()? } else { password };
                let start = pair.start + user.len() + 1;
                Value::exactly(text, start..start + password.len())?
            }
            None => Value::read(text, at)?,
        };
        let is_ports = value.text.contains(':') && !value.text.contains(char::is_alphabetic);
        let is_flag_or_talk = value.text.starts_with('-') || words::is_talk(value.text);
        (!is_ports && (value.is_quoted || !is_flag_or_talk)).then(|| value.range())
    }
}

pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    let mut programs = PROGRAM
        .captures_iter(text)
        .filter_map(|found| found.get(1))
        .filter(|name| is_run(text, name.range()))
        .peekable();
    let mut secrets = Vec::new();
    while let Some(program) = programs.next() {
        // The next program's arguments are its own, so each byte is read once.
        let end = programs.peek().map_or(text.len(), |next| next.start());
        let end = end.min(text.floor_char_boundary(program.end() + LONGEST_COMMAND));
        let arguments = arguments(text, program.start()..end);
        let usages = USAGES[program.as_str()].iter();
        let password = |usage: &Usage| {
            (0..arguments.len()).find_map(|first| usage.password(text, &arguments[first..]))
        };
        secrets.extend(usages.filter_map(password));
    }
    secrets
}

/// Whether the name is of a program that is run, and not of a folder or a flag's value.
fn is_run(text: &str, name: Range<usize>) -> bool {
    let (earlier, later) = (before(text, name.start), &text[name.end..]);
    let is_part = |c: char| c.is_ascii_alphanumeric() || "_-./".contains(c);
    let previous = earlier.strip_suffix(' ').and_then(|it| it.rsplit(' ').next());
    later.strip_prefix(".exe").unwrap_or(later).starts_with([' ', '"', '\''])
        && (!earlier.ends_with(is_part)
            || ["bin/", "./", "\\n"].iter().any(|it| earlier.ends_with(it)))
        && !previous.is_some_and(|flag| {
            ["-u", "-h", "-d", "-name", "--name", "--user", "--host"].contains(&flag)
        })
}

/// The words of the command that begins the range. A list in code has commas between them.
fn arguments(text: &str, range: Range<usize>) -> Vec<Range<usize>> {
    let mut arguments = Vec::new();
    let mut start = range.start;
    let mut is_quoted = false;
    for piece in text[range].split_inclusive([' ', '\t', '\n', ',']) {
        let word = piece.trim_end_matches([' ', '\t', '\r', '\n', ',']);
        let is_continued = ["\\", "^", "`"].contains(&word);
        if !is_quoted && ["|", "||", "&&", ";", "#"].contains(&word) {
            break;
        }
        if !word.is_empty() && !is_continued {
            arguments.push(start..start + word.len());
        }
        is_quoted ^= arguments.len() > 1 && word.matches(['"', '\'']).count() % 2 == 1;
        let is_last = piece.ends_with('\n') && !word.ends_with('\\') || word.ends_with([';', '`']);
        if is_last && !is_continued && (!is_quoted || piece.ends_with('\n')) {
            break;
        }
        start += piece.len();
    }
    arguments
}
