//! Matches the phrases of `phrases.txt` against a text.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use crate::terms::{Kind, fold, terms};

/// A number, a word, a character of an unspaced script, or a sign.
pub(super) struct Token {
    pub text: String,
    pub range: Range<usize>,
}

enum Piece {
    Literal(String),
    Slot { name: &'static str, optional: bool },
}

struct Phrase {
    value: i16,
    pieces: Vec<Piece>,
}

/// A phrase found in the tokens.
#[derive(Clone)]
pub(super) struct Match {
    /// The index of the token after it.
    pub end: usize,
    pub value: i16,
    slots: Vec<(&'static str, i16)>,
}

impl Match {
    pub fn slot(&self, name: &str) -> Option<i16> {
        self.slots.iter().find(|(slot, _)| *slot == name).map(|(_, value)| *value)
    }
}

static PHRASES: LazyLock<HashMap<&str, Vec<Phrase>>> = LazyLock::new(|| {
    let mut phrases: HashMap<_, Vec<_>> = HashMap::new();
    let files = [include_str!("phrases.txt"), include_str!("deadlines.txt")];
    let lines = files.into_iter().flat_map(str::lines).filter(|line| !line.starts_with('#'));
    for (head, choices) in lines.filter_map(|line| line.split_once(" = ")) {
        let (name, value) = head.split_once(' ').unwrap_or((head, ""));
        let value = value.parse().unwrap_or(0);
        let parsed = choices.split(" | ").map(|choice| Phrase { value, pieces: pieces(choice) });
        phrases.entry(name).or_default().extend(parsed);
    }
    phrases
});

fn pieces(phrase: &'static str) -> Vec<Piece> {
    let of_word = |word: &'static str| match word.strip_prefix('<').and_then(|w| w.split_once('>'))
    {
        Some((name, rest)) => vec![Piece::Slot { name, optional: rest == "?" }],
        None if word.chars().all(|letter| letter < '\u{500}' && letter.is_alphabetic()) => {
            vec![Piece::Literal(fold(word))]
        }
        None => tokens(word).into_iter().map(|token| Piece::Literal(token.text)).collect(),
    };
    phrase.split(' ').flat_map(of_word).collect()
}

pub(super) fn tokens(text: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut at = 0;
    let add_signs = |tokens: &mut Vec<Token>, gap: Range<usize>| {
        let signs = text[gap.clone()].char_indices().filter(|(_, sign)| !sign.is_whitespace());
        tokens.extend(signs.map(|(offset, sign)| {
            let start = gap.start + offset;
            Token { text: sign.into(), range: start..start + sign.len_utf8() }
        }));
    };
    for term in terms(text) {
        if !matches!(term.kind, Kind::Word | Kind::Character) || term.range.start < at {
            continue;
        }
        add_signs(&mut tokens, at..term.range.start);
        at = term.range.end;
        let suffix = term.text.trim_start_matches(|digit: char| digit.is_ascii_digit());
        let number = &term.text[..term.text.len() - suffix.len()];
        // `4th` is two tokens. Both take the word's range, so that a match covers all of it.
        let halves = [number, suffix].into_iter().filter(|half| !half.is_empty());
        tokens.extend(halves.map(|half| Token { text: half.into(), range: term.range.clone() }));
    }
    add_signs(&mut tokens, at..text.len());
    tokens
}

/// Every way in which a phrase of this name starts at token `at`.
pub(super) fn matches(name: &str, tokens: &[Token], at: usize) -> Vec<Match> {
    let start = |value, end| Match { end, value, slots: Vec::new() };
    let Some(first) = tokens.get(at) else { return Vec::new() };
    let mut found: Vec<_> =
        digits(name, &first.text).map(|n| start(n, at + 1)).into_iter().collect();
    for phrase in PHRASES.get(name).into_iter().flatten() {
        if !matches!(phrase.pieces.first(), Some(Piece::Literal(text)) if *text != first.text) {
            extend(start(phrase.value, at), &phrase.pieces, tokens, &mut found);
        }
    }
    found
}

fn extend(so_far: Match, pieces: &[Piece], tokens: &[Token], found: &mut Vec<Match>) {
    let Some((piece, rest)) = pieces.split_first() else { return found.push(so_far) };
    let is = |at: usize, text: &str| tokens.get(at).is_some_and(|token| token.text == text);
    let passed_over = [",", ".", "'", "’"].iter().any(|sign| is(so_far.end, sign));
    let at = so_far.end + usize::from(passed_over);
    match piece {
        Piece::Literal(text) => {
            if let Some(at) = [so_far.end, at].into_iter().find(|at| is(*at, text)) {
                extend(Match { end: at + 1, ..so_far }, rest, tokens, found);
            }
        }
        Piece::Slot { name, optional } => {
            for inner in matches(name, tokens, at) {
                let mut longer = Match { end: inner.end, ..so_far.clone() };
                longer.slots.push((name, inner.value));
                extend(longer, rest, tokens, found);
            }
            if *optional {
                extend(so_far, rest, tokens, found);
            }
        }
    }
}

fn digits(name: &str, text: &str) -> Option<i16> {
    let allowed = match name {
        "year" => 2000..=2099,
        "mm" => 1..=12,
        "day" => 1..=31,
        "count" => 1..=999,
        _ => return None,
    };
    text.parse().ok().filter(|number| allowed.contains(number))
}
