//! Reads the value that may be a secret, and judges it by its looks.

use std::ops::Range;

use super::names::{self, Name};
use super::words::{self, CODE};
use super::{MASK, REACH, after, line_before};

/// How much a value looks like a secret.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Strength {
    /// Anything at all: `monkey`.
    Plain,
    /// Made up by a person, and no word: `hunter2`, `4821`, `blue.tiger.moon`.
    Mixed,
    /// Made up by a machine.
    Random,
}

#[rustfmt::skip]
const QUOTES: [(&str, &str); 15] = [
    ("\"\"\"", "\"\"\""), ("'''", "'''"), ("\\\"", "\\\""), ("\"", "\""), ("'", "'"), ("`", "`"),
    ("**", "**"), ("“", "”"), ("‘", "’"), ("„", "“"), ("« ", " »"), ("«", "»"), ("「", "」"),
    ("『", "』"), ("&quot;", "&quot;"),
];

pub(super) struct Value<'a> {
    source: &'a str,
    pub start: usize,
    /// Without quotes, and cut off if it is out of reach.
    pub text: &'a str,
    pub is_quoted: bool,
}

impl<'a> Value<'a> {
    /// The value that begins at `at`, unless it only stands for a secret or says where one is.
    pub fn read(source: &'a str, at: usize) -> Option<Self> {
        let value = Self::delimit(source, at)?;
        let is_literal = value.text.chars().nth(2).is_some()
            && !value.following().starts_with("...")
            && !is_placeholder(value.text)
            && !is_location(value.text)
            && !CODE.stock.has(value.text);
        is_literal.then_some(value)
    }

    /// A value whose bounds the syntax around it has settled.
    pub fn exactly(source: &'a str, range: Range<usize>) -> Option<Self> {
        let value = Self { source, start: range.start, text: &source[range], is_quoted: true };
        (!is_placeholder(value.text)).then_some(value)
    }

    /// The value that begins at `at`, whatever it is.
    pub fn delimit(source: &'a str, at: usize) -> Option<Self> {
        let bare = |start| {
            let rest = after(source, start);
            let length = four_groups(rest).unwrap_or_else(|| bare_length(rest));
            Some(Self { source, start, text: &rest[..length], is_quoted: false })
        };
        // A string may have a prefix, as in `b"…"`.
        let rest = after(source, at);
        let quoted = rest.strip_prefix(['b', 'r', 'u', 'f', 'L', 'N', 'E', '@']).unwrap_or(rest);
        let quoted = if quoted.starts_with(['"', '\'']) { quoted } else { rest };
        let Some((open, close)) = QUOTES.iter().find(|(open, _)| quoted.starts_with(open)) else {
            return bare(at);
        };
        let inner = &quoted[open.len()..];
        let start = at + rest.len() - inner.len();
        let opens_word = inner.starts_with(|c: char| c.is_ascii_alphanumeric());
        // As in "the `password=` line", the quote may close what began before the name.
        if inner.starts_with(char::is_whitespace)
            || !opens_word && is_inside(line_before(source, at), open)
        {
            return None;
        }
        let line = inner.split('\n').next().unwrap_or(inner);
        match closing(line, close) {
            Some(length) => Some(Self { source, start, text: &line[..length], is_quoted: true }),
            None => bare(start),
        }
    }

    /// Where the value is, however long.
    pub fn range(&self) -> Range<usize> {
        let is_cut = !self.is_quoted && self.text.len() > REACH / 2;
        let length = if is_cut { bare_length(&self.source[self.start..]) } else { 0 };
        self.start..self.start + length.max(self.text.len())
    }

    pub fn following(&self) -> &'a str {
        after(self.source, self.start + self.text.len())
    }

    /// Whether nothing but a comment follows on the line.
    pub fn ends_line(&self) -> bool {
        let rest = self.following().trim_start_matches([' ', '\t', '\r']);
        rest.is_empty() || ["\n", "#", "//", "\\n", "\\r"].iter().any(|end| rest.starts_with(end))
    }

    /// Whether the value stands alone, and is not the first word of a description.
    pub fn ends_clause(&self, name: &Name) -> bool {
        let rest = self.following().trim_start_matches(' ');
        let next = rest.split([' ', '\n']).next().unwrap_or(rest);
        let is_mark = |c: char| !c.is_alphanumeric() && !"?？:=<[{_*+%&$-".contains(c);
        self.ends_line()
            || rest.starts_with(is_mark)
            || next == "-"
            || next.contains(['=', ':'])
            || name.languages.iter().any(|it| it.and.has(next.trim_end_matches([',', '.', '!'])))
    }

    /// The value with the words that follow it, if they make a phrase that says nothing.
    pub fn passphrase(&self) -> Option<Range<usize>> {
        let rest = after(self.source, self.start);
        let phrase = rest
            [..rest.find(|c: char| !c.is_ascii_lowercase() && c != ' ').unwrap_or(rest.len())]
            .trim_end();
        let whole = Self { text: phrase, ..*self };
        let is_phrase = phrase.split(' ').count() >= 3
            && (whole.ends_line() || whole.following().starts_with(['.', ',']))
            && !names::is_mentioned_in(phrase)
            && phrase.split(' ').all(|word| {
                let is_code =
                    [&CODE.attribute, &CODE.stock, &CODE.variable].iter().any(|it| it.has(word));
                word.len() > 2 && !is_code && !words::is_function_word(word)
            })
            && phrase.split(' ').filter(|word| words::is_talk(word)).count() < 2;
        is_phrase.then_some(self.start..self.start + phrase.len())
    }

    pub fn strength(&self) -> Strength {
        let text = self.text;
        if four_groups(text) == Some(text.len()) {
            Strength::Mixed
        } else if text.contains(char::is_whitespace) || is_technical(text) {
            Strength::Plain
        } else if is_random(text) {
            Strength::Random
        } else if is_mixed(text) {
            Strength::Mixed
        } else {
            Strength::Plain
        }
    }

    pub fn is_noise(&self) -> bool {
        is_noise(self.text)
    }

    pub fn is_number(&self) -> bool {
        self.text.bytes().all(|byte| byte.is_ascii_digit())
    }

    /// Whether it is code that yields a secret: a call, an index, a type or an operator.
    pub fn is_expression(&self) -> bool {
        if self.is_quoted || is_noise(self.text) {
            return false;
        }
        let text = self
            .text
            .trim_start_matches(['&', '*', '!', '(', '[', '$', '@', ':', '?', '-', '=', '>', '\\']);
        let length = text.find(|c: char| !c.is_ascii_alphanumeric() && !"_.:?!".contains(c));
        let (name, rest) = text.split_at(length.unwrap_or(text.len()));
        let is_name =
            is_words(&name.replace(|c: char| c.is_ascii_digit() || ":?!".contains(c), ""));
        let is_call = (rest.starts_with(['(', '[', '<', '{']) || rest.starts_with("->"))
            && !rest.contains(['!', '@', '#', '%', '^', '~']);
        let is_operand = text.len() < self.text.len()
            && !name.contains(|c: char| c.is_ascii_digit() || c == '!')
            && (rest.is_empty() || rest.starts_with(['-', ',', ']', ')', '=', '*']));
        is_name && (is_call || is_operand || name.contains("::"))
    }
}

/// Whether the line so far has left this quote open. An apostrophe is no quote.
fn is_inside(line: &str, quote: &str) -> bool {
    let is_apostrophe = |at: usize| {
        quote == "'"
            && line[..at].chars().rev().take(2).filter(|c| c.is_alphabetic()).count() == 2
            && line[at + 1..].starts_with(char::is_alphabetic)
    };
    line.match_indices(quote).filter(|(at, _)| !is_apostrophe(*at)).count() % 2 == 1
}

/// Where a string ends. A quote after a backslash, or doubled as in SQL, does not end it.
fn closing(inner: &str, quote: &str) -> Option<usize> {
    let mut quotes = inner.match_indices(quote).map(|(at, _)| at);
    while let Some(at) = quotes.next() {
        let is_doubled =
            inner[at..].strip_prefix("''").is_some_and(|it| it.starts_with(char::is_alphanumeric));
        if is_doubled {
            quotes.next();
        } else if !inner[..at].ends_with('\\') {
            return Some(at);
        }
    }
    None
}

/// The length of the unquoted value that `text` begins with.
fn bare_length(text: &str) -> usize {
    let is_noisy = after(text, 0).split_whitespace().next().is_some_and(is_noise);
    let is_end = |&(at, c): &(usize, char)| {
        let rest = &text[at + c.len_utf8()..];
        match c {
            // These may be part of a password, unless the next field follows.
            ';' | '&' | ',' => {
                at > 0 && (starts_field(rest, c) || !is_noisy && rest.starts_with('&'))
            }
            '"' | '\'' | '`' => {
                !rest.starts_with(|c: char| c.is_ascii_alphanumeric())
                    || text[..at].ends_with(['(', '[', ','])
            }
            ')' | ']' | '}' => !is_noisy && rest.starts_with([')', ']', '}', '.', ',', ';']),
            '\\' => rest.starts_with(['n', 'r', 't', '"']),
            '<' => rest.starts_with('/') || rest.starts_with("br"),
            _ => c.is_whitespace() || c.is_control() || words::is_unspaced(c) || c == '»',
        }
    };
    let end = text.char_indices().find(is_end).map_or(text.len(), |(at, _)| at);
    let value = text[..end].trim_end_matches([',', '.', ':', ';', '?', ')', ']', '}', '\\']);
    value.strip_suffix("**").filter(|it| !it.ends_with('*')).unwrap_or(value).len()
}

/// Whether `text` begins like `port=`, or after a semicolon like `User Id=`.
fn starts_field(text: &str, separator: char) -> bool {
    let is_name = |byte: &u8| {
        byte.is_ascii_alphanumeric() || b"_-.".contains(byte) || *byte == b' ' && separator == ';'
    };
    let length = text.bytes().take(32).take_while(is_name).count();
    length > 0 && text[length..].starts_with('=')
}

/// The length of an app password, `abcd efgh ijkl mnop`, that `text` begins with.
fn four_groups(text: &str) -> Option<usize> {
    let is_group = |group: &&str| group.len() == 4;
    let gap = text.chars().nth(4).filter(|gap| " -\u{a0}".contains(*gap))?;
    let run = text.split(|c: char| !c.is_ascii_alphanumeric() && c != gap).next()?;
    let groups: Vec<_> = run.split(gap).take_while(is_group).collect();
    // WordPress has six groups. Any other word of four letters belongs to the sentence.
    let groups = groups
        .get(..6)
        .filter(|it| !it.iter().any(|group| is_words(group) && words::is_talk(group)))
        .or(groups.get(..4))?;
    let is_prose = groups.iter().any(|group| words::is_talk(group));
    let length = groups.len() * (4 + gap.len_utf8()) - gap.len_utf8();
    (!is_prose && !text[length..].starts_with('-')).then_some(length)
}

/// Whether a value only stands for a secret: a variable, a template's slot or an earlier mask.
fn is_placeholder(value: &str) -> bool {
    const OPENINGS: [&str; 12] =
        ["[^", "${", "$(", "{{", "{%", "%(", "%{", "#{", "$env:", "process.env", "your", "…"];
    let is_name = |name: &str| {
        is_words(name) || name.chars().all(|c| c.is_ascii_uppercase() || "_0123456789".contains(c))
    };
    let is_slot = |open: char, close: char| {
        let inner =
            value.strip_prefix(open).and_then(|it| it.split([close, ' ', '(', '[', ':']).next());
        inner.is_some_and(|inner: &str| {
            is_name(inner) || !inner.is_ascii() || inner.contains(['"', '\''])
        })
    };
    let lowercase = value.to_lowercase();
    let last = lowercase.rsplit(['-', '_']).next().unwrap_or_default();
    let slots = [('$', '/'), ('%', '%'), ('<', '>'), ('{', '}'), ('[', ']')];
    slots.iter().any(|&(open, close)| is_slot(open, close)) && !is_noise(value)
        || lowercase.contains(MASK.trim_matches(['[', ']']))
        || lowercase.contains("...")
        || lowercase.contains("***")
        || OPENINGS.iter().any(|opening| lowercase.starts_with(opening))
        || lowercase.chars().all(|c| c == 'x' || !c.is_alphanumeric())
        || last == "here" && last.len() < lowercase.len()
        || last.len() > 2 && last.bytes().all(|byte| byte == b'x')
}

/// Whether a value is an address, a path or the name of a file.
fn is_location(value: &str) -> bool {
    let has_scheme = value.split_once("://").is_some_and(|(scheme, _)| scheme.len() <= 16);
    if has_scheme || value.starts_with("arn:") {
        return true;
    }
    if !value.chars().all(|c| c.is_alphanumeric() || "/\\._-~:@ ".contains(c)) {
        return false;
    }
    let has_ending = |part: &str| part.rsplit_once('.').is_some_and(|(_, it)| CODE.ending.has(it));
    let Some((first, rest)) = value.split_once(['/', '\\']) else { return has_ending(value) };
    let is_word = |part: &str| part.len() > 2 && is_words(part);
    let is_drive = first.len() == 2 && first.ends_with(':');
    // Base64 has slashes too.
    let is_path = if is_drive || ["", "~", ".", ".."].contains(&first) {
        let mut folders = rest.split(['/', '\\']).filter(|part| is_word(part));
        folders.any(|folder| !folder.contains(char::is_uppercase) || !is_random(value))
    } else {
        is_word(&first.replace(':', "")) && !value.contains(char::is_uppercase)
    };
    is_path || has_ending(first) || has_ending(value)
}

/// Whether a value is a term or a measure, as `sha256`, `v2.1` and `12-character` are.
fn is_technical(value: &str) -> bool {
    let mut words =
        words::split(value).filter(|word| !word.starts_with(char::is_numeric)).peekable();
    words.peek().is_some()
        && value.chars().all(|c| c.is_alphanumeric() || "-_.+/".contains(c))
        && words.all(|word| CODE.technical.has(word))
}

fn is_mixed(value: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let has_symbol = value.trim_end_matches('!').contains(|c| "!@#$%^&*+~".contains(c));
    let is_dotted = value.split('.').count() >= 3 && is_words(value);
    if !value.contains(char::is_alphabetic) {
        return value.len() >= 4 && value.chars().all(is_digit);
    }
    value.len() >= 5
        && (value.contains(is_digit) || has_symbol || is_dotted && !names::is_mentioned_in(value))
}

/// Whether a value is mostly single letters of both cases, digits and symbols, as no code is.
fn is_noise(value: &str) -> bool {
    let is_readable = |word: &&str| word.len() >= 3 && word.contains(|c| "aeiouAEIOU".contains(c));
    let readable: usize = words::split(value).filter(is_readable).map(str::len).sum();
    value.len() >= 12
        && value.bytes().all(|byte| byte.is_ascii_graphic())
        && value.contains(char::is_uppercase)
        && value.contains(char::is_lowercase)
        && readable * 5 < value.len() * 2
}

fn is_random(value: &str) -> bool {
    let switches = |run: &str| {
        run.as_bytes()
            .windows(2)
            .filter(|it| it[0].is_ascii_digit() != it[1].is_ascii_digit())
            .count()
    };
    let is_unreadable = |run: &str| {
        let digits = run.bytes().filter(u8::is_ascii_digit).count();
        run.len() >= 12 && (3..run.len()).contains(&digits)
            || run.len() >= 16
                && !is_words(&run.replace(|c: char| c.is_ascii_digit(), ""))
                && (run.len() > 20 || !run.chars().all(char::is_lowercase))
    };
    let runs = || value.split(|c: char| !c.is_ascii_alphanumeric());
    value.len() >= 10
        && (runs().map(|run| switches(run).saturating_sub(1)).sum::<usize>() >= 2
            || runs().any(is_unreadable)
            || is_noise(value))
}

/// Whether a value is made of words, as names in code are.
pub(super) fn is_words(value: &str) -> bool {
    const LONGEST_WORD: usize = 15;
    let is_word = |part: &str| {
        let (count, longest) = words::split(part)
            .fold((0, 0), |(count, longest), word| (count + 1, word.len().max(longest)));
        part.chars().all(|c| c.is_ascii_alphabetic())
            && count * 3 <= part.len() + 2
            && longest <= LONGEST_WORD
    };
    value.split(['_', '-', '.']).all(is_word)
}
