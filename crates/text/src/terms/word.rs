//! The terms of a single word: its spellings, its parts and their stems.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use foldhash::fast::RandomState;
use frostem::{Algorithm, Stemmer};

use super::fold::{fold, spelled_out};
use super::{Kind, STEM_MARK, is_stop_word};

/// Longer words are cut here. A SHA-256 in hexadecimal still fits.
const LONGEST_WORD: usize = 64;
/// A word in more pieces than this is encoded data, not a name.
const MOST_PARTS: usize = 8;
/// And so is one that changes between letters and digits more often.
const MOST_DIGIT_EDGES: usize = 2;

/// Each form of an irregular verb, with its base form.
static IRREGULAR: LazyLock<HashMap<&str, &str, RandomState>> = LazyLock::new(|| {
    let verbs = include_str!("irregular.txt").lines().filter_map(|line| line.split_once(' '));
    verbs.flat_map(|(base, forms)| forms.split(' ').map(move |form| (form, base))).collect()
});

/// A term of a word, with its range inside that word.
pub(super) struct Derived<'a> {
    pub text: &'a str,
    pub kind: Kind,
    pub range: Range<usize>,
    pub stop: bool,
}

pub(super) fn derive(word: &str, mut emit: impl FnMut(Derived)) {
    let word = &word[..word.floor_char_boundary(LONGEST_WORD)];
    let mut marked = String::with_capacity(word.len() + STEM_MARK.len_utf8());
    let mut add = |text: &str, kind, range: Range<usize>, stop| {
        if !text.is_empty() {
            marked.clear();
            marked.push(STEM_MARK);
            marked.push_str(&stemmed(text));
            emit(Derived { text, kind, range: range.clone(), stop });
            emit(Derived { text: &marked, kind: Kind::Stem, range, stop });
        }
    };
    let folded = fold(word);
    let stop = is_stop_word(&folded);
    for spelling in [Some(folded), spelled_out(word)].into_iter().flatten() {
        add(&spelling, Kind::Word, 0..word.len(), stop);
    }
    for range in parts(word) {
        let part = fold(&word[range.clone()]);
        add(&part, Kind::Part, range, is_stop_word(&part));
    }
}

/// Any ASCII text that gives the term holds one of these, in some letter case.
pub(crate) fn traces(term: &str) -> Vec<&str> {
    static FORMS: LazyLock<Vec<(String, &str)>> =
        LazyLock::new(|| IRREGULAR.keys().map(|form| (stem(form), *form)).collect());
    let Some(stem) = term.strip_prefix(STEM_MARK) else { return vec![term] };
    // Stemming only cuts a word's end, but for `dying`, `stability`, `happy` and `hoping`.
    let rewritten = ["ie", "le", "l", "i", "e", "y"].iter().find_map(|it| stem.strip_suffix(it));
    let kept = rewritten.filter(|kept| !kept.is_empty()).unwrap_or(stem);
    let irregular = FORMS.iter().filter(|(of, _)| of == stem).map(|(_, form)| *form);
    irregular.chain([kept]).collect()
}

/// The stem of a folded word, without [`STEM_MARK`]. The script picks the stemmer.
pub fn stem(word: &str) -> String {
    stemmed(word).into_owned()
}

fn stemmed(word: &str) -> Cow<'_, str> {
    let algorithm = match word.chars().next() {
        _ if word.bytes().any(|byte| byte.is_ascii_digit()) => return word.into(),
        Some('a'..='z') => Algorithm::English,
        Some('\u{370}'..='\u{3ff}') => Algorithm::Greek,
        Some('\u{400}'..='\u{4ff}') => Algorithm::Russian,
        Some('\u{600}'..='\u{6ff}') => Algorithm::Arabic,
        Some('\u{900}'..='\u{97f}') => Algorithm::Hindi,
        _ => return word.into(),
    };
    Stemmer::new(algorithm).stem(IRREGULAR.get(word).unwrap_or(&word))
}

/// The pieces of `parseHTTPResponse` or `250ms`; none for a plain word or a hash.
fn parts(word: &str) -> Vec<Range<usize>> {
    if !word.chars().skip(1).any(char::is_uppercase) && word.chars().all(char::is_alphabetic) {
        return Vec::new();
    }
    let is_digit_edge = |pair: &&[u8]| pair[0].is_ascii_digit() != pair[1].is_ascii_digit();
    if word.is_ascii()
        && word.as_bytes().windows(2).filter(is_digit_edge).count() > MOST_DIGIT_EDGES
    {
        return Vec::new();
    }
    let letters: Vec<(usize, char)> = word.char_indices().collect();
    let mut starts = vec![0];
    let mut digit_edges = 0;
    for (index, pair) in letters.windows(2).enumerate() {
        let ((_, before), (at, letter)) = (pair[0], pair[1]);
        let digit_edge = before.is_numeric() != letter.is_numeric();
        // Two small letters, so that the plural in `URLs` opens no word.
        let opens_word = letters
            .get(index + 2..index + 4)
            .is_some_and(|next| next.iter().all(|(_, next)| next.is_lowercase()));
        if digit_edge || letter.is_uppercase() && (before.is_lowercase() || opens_word) {
            starts.push(at);
        }
        digit_edges += usize::from(digit_edge);
    }
    if starts.len() == 1 || starts.len() > MOST_PARTS || digit_edges > MOST_DIGIT_EDGES {
        return Vec::new();
    }
    starts.push(word.len());
    starts.windows(2).map(|pair| pair[0]..pair[1]).filter(|range| range.len() > 1).collect()
}
