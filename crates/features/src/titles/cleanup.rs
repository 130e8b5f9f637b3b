//! Tidies a title and makes it fit, without touching the identifiers in it.

use std::sync::LazyLock;

use clew_text::cut::{clip, fit, one_line, width};
use clew_text::inert::for_terminal;
use clew_text::language::Script;
use clew_text::terms::{fold, is_stop_word};
use clew_text::{identifiers, pattern};
use regex::{Captures, Regex};
use xxhash_rust::xxh3::xxh3_64;

use super::TitleSettings;

/// Each number costs a round trip to Hermes. After these, a mark made from the session's id follows.
const NUMBERED_DUPLICATES: std::ops::RangeInclusive<u32> = 2..=9;

const WRAPPERS: [(&str, &str); 10] = [
    ("*", "*"),
    ("\"", "\""),
    ("'", "'"),
    ("“", "”"),
    ("„", "“"),
    ("‘", "’"),
    ("«", "»"),
    ("「", "」"),
    ("『", "』"),
    ("《", "》"),
];

/// What Hermes strips from a title that it is given, beyond control codes, and Markdown.
static INVISIBLE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[\u{200b}-\u{200f}\u{2060}-\u{2069}\u{fff9}-\u{fffc}`]|\*\*"));
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)^(?:#+ |(?:(?:new |chat )?title|titel|titre|título|标题|タイトル) ?[:：])")
});
static LATIN_WORD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[[:alnum:]][[:word:]./-]*[[:alnum:]]"));

/// Without wrapping, with a space between Latin and Chinese or Japanese, and with names spelled as
/// the user spells them.
pub(super) fn cleaned(written: &str, user_text: &str) -> String {
    let line = one_line(&INVISIBLE.replace_all(&for_terminal(written), ""));
    let mut title = line.as_str();
    while let Some(inner) = unwrapped(title) {
        title = inner.trim();
    }
    let spaced: Vec<_> = title.split(' ').map(|chunk| spaced(chunk, user_text)).collect();
    respelled(&spaced.join(" "), user_text)
}

fn unwrapped(title: &str) -> Option<&str> {
    let inside = |&(open, close): &(&str, &str)| {
        let inner = title.strip_prefix(open)?.strip_suffix(close)?;
        (!inner.contains(close)).then_some(inner)
    };
    let unlabelled = || LABEL.find(title).map(|label| &title[label.end()..]);
    let unstopped = || title.strip_suffix(['.', '。', '!', '！', ',', '，', ';', '；']);
    WRAPPERS.iter().find_map(inside).or_else(unlabelled).or_else(unstopped)
}

fn spaced(chunk: &str, user_text: &str) -> String {
    let is_latin = |c: char| c.is_ascii_alphanumeric() || Script::of(c) == Some(Script::Latin);
    // A file's name may mix the scripts itself.
    let mixes_in_a_name = chunk.as_bytes().windows(2).any(|pair| {
        !pair[0].is_ascii() && b"/\\_.".contains(&pair[1])
            || b"/\\_".contains(&pair[0]) && !pair[1].is_ascii()
    });
    if mixes_in_a_name && user_text.contains(chunk) {
        return chunk.to_owned();
    }
    let mut spaced = String::new();
    for letter in chunk.chars() {
        let closes_latin = |c: char| is_latin(c) || "+#%".contains(c);
        if is_latin(letter) && spaced.ends_with(is_wide)
            || is_wide(letter) && spaced.ends_with(closes_latin)
        {
            spaced.push(' ');
        }
        spaced.push(letter);
    }
    spaced
}

/// Chinese or Japanese.
fn is_wide(letter: char) -> bool {
    matches!(Script::of(letter), Some(Script::Han | Script::Kana))
}

/// A word's case changes only if the user always writes it in one other, distinctive way.
fn respelled(title: &str, user_text: &str) -> String {
    let respell = |found: &Captures| {
        let word = &found[0];
        let typed = LATIN_WORD.find_iter(user_text).map(|typed| typed.as_str());
        let mut typed: Vec<_> = typed.filter(|typed| typed.eq_ignore_ascii_case(word)).collect();
        typed.dedup();
        match typed[..] {
            [spelling] if is_distinctive(spelling) => spelling.to_owned(),
            _ => word.to_owned(),
        }
    };
    LATIN_WORD.replace_all(title, respell).into_owned()
}

/// `vLLM`, `DNS` or `config.yaml`, but not a word that opens a sentence or is shouted.
fn is_distinctive(spelling: &str) -> bool {
    const LONGEST_ACRONYM: usize = 4;
    let has_inner_capital = spelling.bytes().skip(1).any(|byte| byte.is_ascii_uppercase());
    let is_shouted = !spelling.bytes().any(|byte| byte.is_ascii_lowercase())
        && (spelling.len() > LONGEST_ACRONYM || is_stop_word(&fold(spelling)));
    has_inner_capital && !is_shouted || !identifiers::find(spelling).is_empty()
}

/// `title` and `suffix` within the allowed width and length. Whole words go first.
pub(super) fn fitted(title: &str, suffix: &str, settings: &TitleSettings) -> String {
    let columns = settings.columns().saturating_sub(suffix.len());
    let chars = settings.max_chars().saturating_sub(suffix.len());
    let fits = |text: &str| width(text) <= columns && text.chars().count() <= chars;
    let mut kept = title;
    while !fits(kept) || kept.len() < title.len() && dangles(kept) {
        match without_last_word(kept) {
            Some(shorter) => kept = shorter,
            None => break,
        }
    }
    // Little would be left if the second word is a long path: a marked cut says more.
    let shown = if fits(kept) && width(kept) * 3 >= columns.min(chars).min(width(title)) {
        kept.to_owned()
    } else {
        clip(&fit(title, columns), chars).into_owned()
    };
    format!("{shown}{suffix}").trim().to_owned()
}

fn without_last_word(text: &str) -> Option<&str> {
    let rest = text.strip_suffix(is_wide).or_else(|| Some(text.rsplit_once(' ')?.0))?;
    let rest = rest.trim_end_matches([' ', ',', ':', ';', '&', '-', '–', '—', '，', '：', '、']);
    (!rest.is_empty()).then_some(rest)
}

/// Whether a cut has left "for", "and" or an open bracket at the end.
fn dangles(text: &str) -> bool {
    let last = text.rsplit(' ').next().unwrap_or(text);
    is_stop_word(&fold(last)) || text.matches('(').count() > text.matches(')').count()
}

/// The title, then the forms that tell it from other chats with the same one.
pub(super) fn variants(title: &str, session: &str, settings: &TitleSettings) -> Vec<String> {
    let numbers = NUMBERED_DUPLICATES.map(|number| format!(" ({number})"));
    let hash = xxh3_64(session.as_bytes());
    let marks = [hash, hash >> 16, hash >> 32].map(|bits| format!(" ({:04x})", bits & 0xffff));
    let suffixes = [String::new()].into_iter().chain(numbers).chain(marks);
    suffixes.map(|suffix| fitted(title, &suffix, settings)).collect()
}

/// Whether two titles differ at most in case, spacing and punctuation between words.
pub(super) fn same(one: &str, other: &str) -> bool {
    let letters =
        |text| fold(text).replace(|c: char| c.is_whitespace() || ",:;-–—，：".contains(c), "");
    letters(one) == letters(other)
}
