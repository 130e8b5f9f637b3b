//! What a program does, as `programs.txt` has it.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::paths;
use super::shell::{Step, Word};

/// Options that say where a program is to work.
pub const FOLDER_OPTIONS: [&str; 5] = ["-C", "--prefix", "--cwd", "--dir", "--directory"];
/// Further options that often come before a subcommand, with a value.
const LEADING_OPTIONS: [&str; 9] =
    ["-c", "-f", "-n", "--namespace", "--context", "--filter", "-pl", "--git-dir", "--repo"];
const WRAPPER_OPTIONS: [&str; 9] =
    ["-u", "-g", "-s", "-I", "--user", "--with", "--project", "--python", "--extra"];
/// The most words that a command in the list has.
const MAX_COMMAND_WORDS: usize = 3;

static ROLES: LazyLock<HashMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let lines = include_str!("programs.txt").lines().filter(|line| !line.starts_with('#'));
    let mut roles = HashMap::<_, Vec<_>>::new();
    for (role, commands) in lines.filter_map(|line| line.split_once(": ")) {
        commands.split(", ").for_each(|command| roles.entry(command).or_default().push(role));
    }
    roles
});

fn roles(command: &str) -> &'static [&'static str] {
    ROLES.get(command).map_or(&[], Vec::as_slice)
}

pub fn is(role: &str, command: &str) -> bool {
    roles(command).contains(&role)
}

pub fn ecosystem(program: &str) -> Option<&'static str> {
    roles(program).iter().find_map(|role| role.strip_prefix("ecosystem "))
}

/// A program's name without its folder and version: `python` for `.venv/bin/python3.12`.
fn plain_name(path: &str) -> &str {
    let name = paths::name(path).trim_end_matches(".exe");
    let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    if roles(name).is_empty() && !roles(unversioned).is_empty() { unversioned } else { name }
}

/// Takes out the assignments and wrappers before the command that really runs.
pub fn unwrap(words: &mut Vec<Word>) -> Vec<Word> {
    let (mut at, mut is_wrapped, mut is_fed) = (0, false, false);
    while let Some(word) = words.get(at) {
        let start = words[at + 1..].iter().map(|word| &*word.text);
        let mut start: Vec<_> = start.take(MAX_COMMAND_WORDS - 1).collect();
        start.insert(0, plain_name(&word.text));
        let wrapper = (1..=start.len()).find(|&length| is("wraps", &start[..length].join(" ")));
        at += match (wrapper, &start[..]) {
            (_, ["command", "-v" | "-V", ..]) => {
                words[at].text = "which".to_owned();
                break;
            }
            (Some(length), _) => {
                (is_wrapped, is_fed) = (true, is_fed || word.text == "xargs");
                length
            }
            _ if word.assignment().is_some() => 1,
            _ if !is_wrapped => break,
            _ if WRAPPER_OPTIONS.contains(&&*word.text) => 2,
            _ if word.text.starts_with(|c: char| c == '-' || c.is_ascii_digit()) => 1,
            _ => break,
        };
    }
    let wrappers = words.drain(..at.min(words.len())).collect();
    // Under `xargs`, any argument may be a placeholder.
    words.iter_mut().skip(1).for_each(|word| word.expands |= is_fed);
    wrappers
}

impl Step {
    pub fn plain_program(&self) -> &str {
        plain_name(self.program())
    }

    /// The operands, for a program that takes a subcommand first.
    pub fn subcommands(&self) -> Vec<&Word> {
        self.operands(&[&FOLDER_OPTIONS[..], &LEADING_OPTIONS].concat())
    }

    /// Whether the program has that role, by itself or with its subcommand.
    pub fn is(&self, role: &str) -> bool {
        let program = self.plain_program();
        let with = |verb: &&Word| is(role, &format!("{program} {}", verb.text));
        is(role, program) || self.subcommands().first().is_some_and(with)
    }

    /// Whether it is `sed -i` or `perl -i`, in any spelling.
    pub fn edits_in_place(&self) -> bool {
        let flags: &[char] = match self.program() {
            "sed" | "gsed" => &['n', 'E', 'r', 's', 'u', 'z'],
            "perl" | "ruby" => &['p', 'n', 'l', 'a', 'w', '0', '7'],
            _ => return false,
        };
        let mut options = self.arguments().iter().filter_map(|word| word.text.strip_prefix('-'));
        options.any(|option| {
            option.starts_with("-in-place") || option.trim_start_matches(flags).starts_with('i')
        })
    }

    /// Whether it changes nothing, so that its failure is an answer rather than an error.
    pub fn only_looks(&self) -> bool {
        if self.edits_in_place() {
            return false;
        }
        if self.words.is_empty() || self.is("looks") || self.is("shows") || self.asks() {
            return true;
        }
        let operands: Vec<_> = self.subcommands().iter().map(|word| &*word.text).collect();
        if let ("git", ["config", _] | ["config" | "tag" | "remote"]) = (self.program(), &*operands)
        {
            return !self.has(&["--unset"]);
        }
        // A project's own program is under test, whatever it is asked.
        let is_installed = !self.words[0].text.contains('/');
        let verbs = operands.iter().take(if self.is("names things") { 2 } else { 1 });
        is_installed
            && !self.is("takes files")
            && verbs.into_iter().any(|verb| is("looking verbs", verb))
    }

    /// Whether it only asks how a program is used, or whether something is installed.
    fn asks(&self) -> bool {
        let arguments: Vec<_> = self.arguments().iter().map(|word| &*word.text).collect();
        match arguments[..] {
            [.., "-h"] | ["-V" | "-version"] => true,
            ["-v"] => self.is("interprets") || self.is("runs tasks"),
            ["-c", code] if code.starts_with("import ") => {
                code.split([';', '\n']).skip(1).all(|statement| statement.contains("version"))
            }
            _ => arguments.iter().any(|argument| is("asking options", argument)),
        }
    }
}
