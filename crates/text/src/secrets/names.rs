//! Finds the names of secrets, such as `DB_PASSWORD_PROD`, `apiKey` and "пароль".

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use super::value::Strength;
use super::words::{self, ANY, CODE, LANGUAGES, Language};
use super::{after, before};

const LONGEST_AFFIX: usize = 64;

/// The key word of a name.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Password,
    /// Short for password, or a step, or a test's result.
    Pass,
    Pin,
    Secret,
    Token,
    Key,
}

pub(super) struct Name<'a> {
    pub start: usize,
    pub end: usize,
    pub text: &'a str,
    /// The key word, as `languages.txt` or `names.txt` has it.
    pub noun: &'static str,
    pub kind: Kind,
    /// The languages that the text around it may be in.
    pub languages: &'static [&'static Language],
    /// How much a value must look like a secret, going by the name alone.
    pub needs: Strength,
}

impl Name<'_> {
    /// Whether it is written like an environment variable.
    pub fn is_upper_case(&self) -> bool {
        is_upper_case(self.text)
    }

    /// Whether it is the key word and no more.
    pub fn is_bare(&self) -> bool {
        self.text.chars().count() == self.noun.chars().count()
    }
}

struct Noun {
    word: &'static str,
    kind: Kind,
    inflects: bool,
    languages: Vec<&'static Language>,
}

/// The key words, by each spelling with its ASCII letters in lower case.
static NOUNS: LazyLock<HashMap<String, Noun>> = LazyLock::new(|| {
    let lists = [
        (&CODE.password, Kind::Password),
        (&ANY.password, Kind::Password),
        (&CODE.pass, Kind::Pass),
        (&CODE.pin, Kind::Pin),
        (&CODE.secret, Kind::Secret),
        (&CODE.token, Kind::Token),
        (&ANY.key, Kind::Token),
        (&CODE.key, Kind::Key),
    ];
    let mut nouns = HashMap::new();
    for (list, kind) in lists {
        for (word, inflects) in list.entries() {
            let is_own = |it: &&Language| it.password.has(word) || it.key.has(word);
            let mut languages: Vec<_> = LANGUAGES.iter().filter(is_own).collect();
            if languages.is_empty() {
                // The words of code are English.
                languages.extend(LANGUAGES.first());
            }
            for spelling in spellings(word) {
                nouns.insert(spelling, Noun { word, kind, inflects, languages: languages.clone() });
            }
        }
    }
    nouns
});

static NOUN: LazyLock<Regex> = LazyLock::new(|| {
    let mut spellings: Vec<_> = NOUNS.keys().map(String::as_str).collect();
    spellings.sort_unstable_by_key(|spelling| (Reverse(spelling.len()), *spelling));
    crate::pattern(&format!("(?i-u){}", spellings.join("|")))
});

/// Unicode's case folding would make the pattern slow to compile, so other scripts are spelled out.
fn spellings(word: &str) -> [String; 3] {
    let lower = word.replace('_', " ");
    let (first, rest) = lower.split_at(lower.ceil_char_boundary(1));
    [first.to_uppercase() + rest, lower.to_uppercase(), lower].map(|it| it.to_ascii_lowercase())
}

pub(super) fn find(text: &str) -> impl Iterator<Item = Name<'_>> {
    NOUN.find_iter(text).filter_map(|found| {
        read(text, found.start(), found.end(), NOUNS.get(&found.as_str().to_ascii_lowercase())?)
    })
}

/// Whether a value has the name of a secret among its words, as `db_password` and `args.pw` do.
pub(super) fn is_mentioned_in(value: &str) -> bool {
    NOUN.find_iter(value).any(|found| {
        let (head, noun, tail) =
            (&value[..found.start()], &value[found.range()], &value[found.end()..]);
        !is_one_word(head, noun) && !is_one_word(noun, tail.strip_prefix('s').unwrap_or(tail))
    })
}

/// Reads the whole name around the noun at `from..to`.
fn read<'a>(text: &'a str, from: usize, mut to: usize, noun: &'static Noun) -> Option<Name<'a>> {
    if noun.inflects {
        to += span(after(text, to).chars(), |c| c.is_lowercase());
    }
    let word = &text[from..to];
    let is_plural =
        text[to..].strip_prefix(['s', 'S']).is_some_and(|it| !it.starts_with(is_letter));
    if is_one_word(word, &text[to..]) && !is_plural {
        return None;
    }
    let is_unspaced = word.starts_with(words::is_unspaced);
    let is_part =
        |c: char| !is_unspaced && (is_letter(c) || c.is_ascii_digit() || "_-.".contains(c));
    let mut head = &text[from - span(before(text, from).chars().rev(), is_part)..from];
    if text[..from - head.len()].ends_with('\\') && head.starts_with(['n', 'r', 't']) {
        head = &head[1..];
    }
    let tail = text[to..to + span(after(text, to).chars(), is_part)].trim_end_matches(['.', '-']);
    let (start, end) = (from - head.len(), to + tail.len());

    let by_head = needs_by_head(noun.kind, before(text, start), head, word)?;
    let is_setting = is_upper_case(&text[start..end])
        || words::split(head).any(|word| CODE.pass_owner.has(word));
    let by_tail = needs_by_tail(by_head, is_setting, tail)?;
    let needs = by_head.max(by_tail);
    let (text, languages) = (&text[start..end], &noun.languages);
    Some(Name { start, end, text, noun: noun.word, kind: noun.kind, languages, needs })
}

/// What the words before the noun make of it: `db_pass` is a password, and `first_pass` is not.
fn needs_by_head(kind: Kind, earlier: &str, head: &str, noun: &str) -> Option<Strength> {
    let is_word = |word: &&str| !word.starts_with(char::is_numeric);
    let qualifier = match earlier.strip_suffix(' ') {
        // "API key" is one name.
        Some(earlier) if head.is_empty() => earlier.rsplit(|c| !is_letter(c)).next(),
        _ => words::split(head).filter(is_word).last(),
    };
    let qualifier = qualifier.unwrap_or_default();
    let is_header = head.starts_with("X-") || head.starts_with("x-");
    let is_variable = is_upper_case(head) && is_upper_case(noun);
    let is_qualified = match kind {
        Kind::Password | Kind::Pass | Kind::Pin => CODE.pass_owner.has(qualifier),
        Kind::Secret | Kind::Token | Kind::Key => CODE.key_purpose.has(qualifier),
    };
    // "monkey" and "bypass" name nothing, unlike "apikey" and "Routerpasswort".
    if is_one_word(head, noun) && !is_qualified && noun.len() < "token".len() {
        return None;
    }
    let first = words::split(head.rsplit('.').next()?).next().unwrap_or_default();
    // Unlike `NO_PASSWORD`, `NO_REPLY_PASSWORD` is no switch.
    let is_switch = CODE.verb.has(first) && (!is_variable || first == qualifier);
    Some(match kind {
        Kind::Password if is_switch => Strength::Mixed,
        Kind::Password => Strength::Plain,
        Kind::Pass | Kind::Pin if CODE.other_sense.has(qualifier) => return None,
        _ if CODE.public.has(qualifier) => return None,
        _ if is_switch || CODE.other_sense.has(qualifier) => Strength::Random,
        Kind::Pin => Strength::Mixed,
        _ if is_qualified => Strength::Plain,
        Kind::Pass | Kind::Token if is_variable || is_header => Strength::Plain,
        // Not "Here is my secret: butter".
        Kind::Secret if !head.is_empty() || qualifier.is_empty() || is_upper_case(noun) => {
            Strength::Plain
        }
        Kind::Pass => Strength::Mixed,
        Kind::Secret | Kind::Token | Kind::Key => Strength::Random,
    })
}

/// What the words after the noun make of it: `password_prod` is one, and `password_file` is not.
fn needs_by_tail(by_head: Strength, is_setting: bool, tail: &str) -> Option<Strength> {
    let mut needs = Strength::Plain;
    for word in words::split(tail) {
        if CODE.attribute.has(word) {
            return None;
        }
        if tail.starts_with(['s', 'S']) && word.len() == 1 {
            needs = Strength::Random;
        } else if !word.starts_with(char::is_numeric) && !CODE.variant.has(word) {
            // A file or a member, as in `token.go` and `password.trim`.
            if tail.contains('.') {
                return None;
            }
            needs = needs.max(match by_head {
                Strength::Plain if is_setting => Strength::Plain,
                Strength::Plain => Strength::Mixed,
                _ => Strength::Random,
            });
        }
    }
    Some(needs)
}

/// Whether `right` goes on with the word that `left` ends in.
fn is_one_word(left: &str, right: &str) -> bool {
    let mut next = right.chars();
    match (left.chars().next_back(), next.next()) {
        (Some(last), Some(first)) if is_letter(last) && is_letter(first) => {
            !first.is_uppercase()
                || last.is_uppercase() && !next.next().is_some_and(char::is_lowercase)
        }
        _ => false,
    }
}

fn is_letter(c: char) -> bool {
    c.is_alphabetic() && !words::is_unspaced(c)
}

fn is_upper_case(name: &str) -> bool {
    name.contains(char::is_uppercase) && !name.contains(char::is_lowercase)
}

/// The length in bytes of the leading characters that `belongs` accepts.
fn span(chars: impl Iterator<Item = char>, belongs: impl Fn(char) -> bool) -> usize {
    chars.take(LONGEST_AFFIX).take_while(|&c| belongs(c)).map(char::len_utf8).sum()
}
