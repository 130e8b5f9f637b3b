//! The terms of a single word: its spellings, its parts and their stems.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use frostem::{Algorithm, Stemmer};

use super::fold::{fold, spelled_out};
use super::{Kind, STEM_MARK, is_stop_word};

/// Longer words are cut here. A SHA-256 in hexadecimal still fits.
const LONGEST_WORD: usize = 64;
/// A word in more pieces than this is encoded data, not a name.
const MOST_PARTS: usize = 8;

/// A term of a word, with its range inside that word.
pub(super) struct Derived {
    pub text: Box<str>,
    pub kind: Kind,
    pub range: Range<usize>,
    pub stop: bool,
}

pub(super) fn derive(word: &str) -> Vec<Derived> {
    let word = &word[..word.floor_char_boundary(LONGEST_WORD)];
    let mut derived = Vec::with_capacity(2);
    let mut add = |text: String, kind, range: Range<usize>, stop| {
        if !text.is_empty() {
            let stem = [STEM_MARK.encode_utf8(&mut [0; 4]), stem(&text).as_str()].concat().into();
            derived.push(Derived { text: text.into(), kind, range: range.clone(), stop });
            derived.push(Derived { text: stem, kind: Kind::Stem, range, stop });
        }
    };
    let folded = fold(word);
    let stop = is_stop_word(&folded);
    for spelling in [Some(folded), spelled_out(word)].into_iter().flatten() {
        add(spelling, Kind::Word, 0..word.len(), stop);
    }
    for range in parts(word) {
        let part = fold(&word[range.clone()]);
        let stop = is_stop_word(&part);
        add(part, Kind::Part, range, stop);
    }
    derived
}

/// The stem of a folded word, without [`STEM_MARK`]. The script picks the stemmer.
pub fn stem(word: &str) -> String {
    static IRREGULAR: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
        let verbs = include_str!("irregular.txt").lines().filter_map(|line| line.split_once(' '));
        verbs.flat_map(|(base, forms)| forms.split(' ').map(move |form| (form, base))).collect()
    });
    let algorithm = match word.chars().next() {
        _ if word.bytes().any(|byte| byte.is_ascii_digit()) => return word.to_owned(),
        Some('a'..='z') => Algorithm::English,
        Some('\u{370}'..='\u{3ff}') => Algorithm::Greek,
        Some('\u{400}'..='\u{4ff}') => Algorithm::Russian,
        Some('\u{600}'..='\u{6ff}') => Algorithm::Arabic,
        Some('\u{900}'..='\u{97f}') => Algorithm::Hindi,
        _ => return word.to_owned(),
    };
    Stemmer::new(algorithm).stem(IRREGULAR.get(word).unwrap_or(&word)).into_owned()
}

/// The pieces of `parseHTTPResponse` or `250ms`; none for a plain word or a hash.
fn parts(word: &str) -> Vec<Range<usize>> {
    if !word.chars().skip(1).any(char::is_uppercase) && word.chars().all(char::is_alphabetic) {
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
    if starts.len() == 1 || starts.len() > MOST_PARTS || digit_edges > 2 {
        return Vec::new();
    }
    starts.push(word.len());
    starts.windows(2).map(|pair| pair[0]..pair[1]).filter(|range| range.len() > 1).collect()
}
