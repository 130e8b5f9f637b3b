//! Secrets known by their name: `password=…` in prose, shell, JSON, YAML and code.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{is_placeholder, is_words};

/// A name, then what joins it to a value. The name must end with the telling word, which leaves
/// out `max_tokens` and `password_file`.
const NAMES: &str = r#"(?x)
    (?: (?<sure> (?i-u: pass (?: word | wd | phrase | code | wort ) | [_.-] (?: pass | pwd )
                      | (?: api | secret | access | private | account ) [\ _-]? key
                      | (?: access | auth | refresh | bot | api ) [_-]? token | [_-] secret
                      | client_?secret | kennwort | wachtwoord | senha | mot\ de\ passe )
               | [Cc]ontraseña | [Пп]ароль | 密码 | 密碼 | 密钥 | パスワード | 비밀번호 )
      | (?i-u: token | secret | credentials? | \b pwd ) | _KEY | [Тт]окен | 令牌 )
    (?: (?: \\?["'] \]? | \*\* | ` )? [\ \t]* (?<sign> := | => | [=:：] ) (?: \*\* )? [\ \t]*
      | (?<verb> (?: \ (?: for | of ) (?: \ [!-~]+ ){1,3}? )?
                 \ (?: is | was | to | ist | lautet | est | es | é | это | [-—] ) :? \ +
               | \ ? [是为為は는] [:：]? \ ? )
      | \ + )"#;

static NAME: LazyLock<Regex> = LazyLock::new(|| crate::pattern(NAMES));

/// Only this much of a value is judged, which keeps the search linear.
const JUDGED_BYTES: usize = 256;

/// Words that follow a secret's name in code, schemas and messages, but are none.
const NOT_SECRETS: &str = "true false null none nil undefined yes no on off str string bytes bool \
    boolean int any text optional required empty missing invalid incorrect wrong hidden redacted \
    unset unchanged await new";

/// How a name is joined to its value.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    /// `=` without spaces, or the space after a `--flag`.
    Tight,
    /// `:`, or `=` with spaces.
    Loose,
    /// "is", or just a space.
    Prose,
}

struct Assignment<'a> {
    /// Whether the name always means a credential, as `password` does and `token` does not.
    sure: bool,
    link: Link,
    quoted: bool,
    value: &'a str,
    following: &'a str,
}

pub(super) fn find(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut masked_to = 0;
    NAME.captures_iter(text).filter_map(move |name| {
        let whole = name.get_match();
        if whole.start() < masked_to {
            return None;
        }
        let before = lead_in(&text[..whole.start()]);
        let window = &text[..text.floor_char_boundary(whole.end() + JUDGED_BYTES)];
        let value = value_at(window, whole.end(), before);
        let assignment = Assignment {
            sure: name.name("sure").is_some() || whole.as_str().contains("_TOKEN"),
            link: link(&name, before),
            quoted: value.start > whole.end(),
            value: &text[value.clone()],
            following: &window[value.end..],
        };
        assignment.is_secret().then(|| {
            let value = value_at(text, whole.end(), before);
            masked_to = value.end;
            value
        })
    })
}

/// The whole name's start and the sign before it, given the text before its telling word.
fn lead_in(before: &str) -> &str {
    const LONGEST_NAME: usize = 64;
    let near = &before[before.ceil_char_boundary(before.len().saturating_sub(LONGEST_NAME))..];
    let outside = near.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "_-".contains(c));
    &near[outside.strip_suffix(['?', '&']).unwrap_or(outside).len()..]
}

fn link(name: &Captures, before: &str) -> Link {
    match name.name("sign") {
        Some(_) if name[0].ends_with('=') && !name[0].ends_with(" =") => Link::Tight,
        Some(_) => Link::Loose,
        None if name.name("verb").is_none() && before.starts_with("--") => Link::Tight,
        None => Link::Prose,
    }
}

/// The value that begins at `start`, without its quotes.
fn value_at(text: &str, start: usize, before: &str) -> Range<usize> {
    const QUOTES: [(&str, &str); 6] =
        [("\\\"", "\\\""), ("\"", "\""), ("'", "'"), ("`", "`"), ("“", "”"), ("「", "」")];
    let rest = &text[start..];
    if let Some((open, close)) = QUOTES.iter().find(|(open, _)| rest.starts_with(open)) {
        let inner = &rest[open.len()..];
        let is_end = |&at: &usize| {
            inner[at..].starts_with('\n')
                || inner[at..].starts_with(close) && !inner[..at].ends_with('\\')
        };
        let length = inner.char_indices().map(|(at, _)| at).find(is_end).unwrap_or(inner.len());
        return start + open.len()..start + open.len() + length;
    }
    let in_query = before.starts_with(['?', '&']);
    let is_end = |c: char| {
        c.is_whitespace() || c >= '\u{2000}' || "\"'`\\;".contains(c) || in_query && c == '&'
    };
    let bare = &rest[..rest.find(is_end).unwrap_or(rest.len())];
    start..start + bare.trim_end_matches([',', '.', ':', '?', ')', ']', '}']).len()
}

impl Assignment<'_> {
    fn is_secret(&self) -> bool {
        let value = self.value;
        let is_stock_word = NOT_SECRETS.split(' ').any(|word| value.eq_ignore_ascii_case(word));
        if value.len() < 3 || is_stock_word || is_placeholder(value) || self.names_a_secret() {
            return false;
        }
        if !self.quoted && self.is_code() {
            return false;
        }
        if !self.sure {
            return self.looks_generated(if self.link == Link::Prose { 16 } else { 10 });
        }
        let is_plain = value.chars().all(|c| c.is_alphabetic() || "_-/".contains(c));
        let ends_line = self.following.trim_start_matches([' ', '\r']).starts_with(['\n', '#'])
            || self.following.starts_with("\\n")
            || self.following.is_empty();
        match self.link {
            Link::Prose if self.quoted => !value.contains(' ') && !is_words(value),
            // The next word may be an assignment of its own.
            Link::Prose if value.trim_end_matches('=').contains('=') => false,
            Link::Prose => self.looks_generated(6) || is_pin(value),
            _ if self.quoted || !is_plain || self.looks_generated(16) => true,
            // A plain word may be a variable passed as an argument, or the start of a sentence.
            Link::Tight => !self.following.starts_with([',', ')']),
            Link::Loose => ends_line,
        }
    }

    /// `password = db_password`, `"password": "Enter your password"`, `api_key: OPENAI_KEY`.
    fn names_a_secret(&self) -> bool {
        let lowercase = self.value.to_lowercase();
        let ends_with_name = ["password", "passwd", "pwd", "token", "key", "_secret"]
            .iter()
            .any(|name| lowercase.trim_end_matches([':', ' ', '.']).ends_with(name));
        let is_shouted = !self.value.contains(char::is_lowercase);
        let is_name_or_label = match self.link {
            _ if self.quoted => is_shouted || self.value.contains(' '),
            Link::Tight => lowercase == "password" || is_shouted,
            _ => !self.value.contains('-'),
        };
        ends_with_name && is_name_or_label && self.value.split([' ', ':']).all(is_words)
    }

    /// A call, an index, a member, a type, an operator's other half or a path.
    fn is_code(&self) -> bool {
        let name_length =
            self.value.find(|c: char| !c.is_ascii_alphanumeric() && !"_.:".contains(c));
        let (name, rest) = self.value.split_at(name_length.unwrap_or(self.value.len()));
        let is_name = is_words(&name.replace(|c: char| c.is_ascii_digit() || c == ':', ""));
        let is_member = rest.is_empty() && name.contains(['.', ':']) && is_words(name);
        let is_path = self.value.starts_with(['/', '~', '.'])
            && self.value.contains('/')
            && self.value.split(['/', '~']).any(|part| part.len() > 2 && is_words(part));
        is_name && rest.starts_with(['(', '[', '<'])
            || is_member
            || is_path
            || self.value.starts_with(['=', ':', '&', '-'])
    }

    fn looks_generated(&self, min_length: usize) -> bool {
        let has_digit = self.value.contains(|c: char| c.is_ascii_digit());
        let is_one_run = self.value.chars().all(|c| c.is_ascii_alphanumeric());
        self.value.len() >= min_length
            && !self.value.contains(' ')
            && self.value.contains(|c: char| c.is_ascii_alphabetic())
            && (has_digit || is_one_run && self.value.len() >= 20 && !is_words(self.value))
    }
}

fn is_pin(value: &str) -> bool {
    value.len() >= 4 && value.chars().all(|c| c.is_ascii_digit())
}
