//! Walks a text once and hands out its terms without allocating for words seen before.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use super::fold::simplified;
use super::memory::Memory;
use super::stop::is_function_character;
use super::word::Derived;
use super::{Kind, Term, fold, joined};

/// Bounds the cache to a few megabytes.
const CACHED_WORDS: usize = 250_000;

/// Splits texts into terms. Keep one for many texts: it remembers the words it has stemmed.
pub struct Analyzer {
    known: Memory,
    buffer: String,
    position: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Letter,
    /// Of a script written without spaces between words.
    Unspaced,
    /// Belongs to the character before it.
    Mark,
    Other,
}

impl Default for Analyzer {
    fn default() -> Self {
        Self::remembering(CACHED_WORDS)
    }
}

impl Analyzer {
    pub fn new() -> Self {
        Self::default()
    }

    /// For long runs, where a larger cache repays its memory.
    pub fn remembering(words: usize) -> Self {
        Self { known: Memory::new(words), buffer: String::new(), position: 0 }
    }

    /// Calls `emit` with each term in order of position, and returns the number of positions.
    pub fn each(&mut self, text: &str, mut emit: impl FnMut(Term<&str>)) -> u32 {
        self.position = 0;
        let mut at = 0;
        while let Some((class, width)) = class_at(text, at) {
            at = match class {
                Class::Letter => self.joined_words(text, at, &mut emit),
                Class::Unspaced => self.unspaced_run(text, at, &mut emit),
                Class::Mark | Class::Other => at + width,
            };
        }
        self.position
    }

    /// Reads words for as long as punctuation joins them, and returns where they end.
    fn joined_words(
        &mut self,
        text: &str,
        start: usize,
        emit: &mut impl FnMut(Term<&str>),
    ) -> usize {
        let mut next = start;
        let (end, several) = loop {
            let ascii = text.as_bytes()[next..].iter().take_while(|it| it.is_ascii_alphanumeric());
            let end = skip(text, next + ascii.count(), |class| {
                matches!(class, Class::Letter | Class::Mark)
            });
            self.word(text, next..end, emit);
            let after = end + joined::joint_length(&text.as_bytes()[end..]);
            if after == end || !matches!(class_at(text, after), Some((Class::Letter, _))) {
                break (end, next > start);
            }
            next = after;
        };
        let position = self.position - 1;
        joined::each_whole(text, start..end, several, |range| {
            self.buffer.clear();
            push_folded(&mut self.buffer, &text[range.clone()]);
            emit(Term { text: &self.buffer, kind: Kind::Whole, position, range, stop: false });
        });
        end
    }

    fn word(&mut self, text: &str, range: Range<usize>, emit: &mut impl FnMut(Term<&str>)) {
        let (word, position) = (&text[range.clone()], self.position);
        self.position = position.saturating_add(1);
        self.known.each_term(word, |Derived { text, kind, range: inside, stop }| {
            let range = range.start + inside.start..range.start + inside.end;
            emit(Term { text, kind, position, range, stop });
        });
    }

    /// Emits each character and each pair of neighbours, and returns where the run ends.
    fn unspaced_run(
        &mut self,
        text: &str,
        mut at: usize,
        emit: &mut impl FnMut(Term<&str>),
    ) -> usize {
        self.buffer.clear();
        let mut previous: Option<(usize, bool)> = None;
        while let Some((Class::Unspaced, width)) = class_at(text, at) {
            let end = skip(text, at + width, |class| class == Class::Mark);
            let split = self.buffer.len();
            push_folded(&mut self.buffer, &text[at..end]);
            let (position, character) = (self.position, &self.buffer[split..]);
            let stop = is_function_character(character);
            if let Some((start, first_is_stop)) = previous {
                let (position, stop) = (position - 1, stop && first_is_stop);
                emit(Term {
                    text: &self.buffer,
                    kind: Kind::Gram,
                    position,
                    range: start..end,
                    stop,
                });
            }
            emit(Term { text: character, kind: Kind::Character, position, range: at..end, stop });
            self.buffer.drain(..split);
            self.position = position.saturating_add(1);
            previous = Some((at, stop));
            at = end;
        }
        at
    }
}

fn push_folded(buffer: &mut String, text: &str) {
    let start = buffer.len();
    if text.is_ascii() {
        buffer.push_str(text);
        buffer[start..].make_ascii_lowercase();
    } else if text.chars().all(|letter| matches!(letter, '一'..='鿿' | '가'..='힣')) {
        buffer.extend(text.chars().map(simplified));
    } else {
        buffer.extend(fold(text).chars().map(simplified));
    }
}

fn skip(text: &str, mut at: usize, wanted: impl Fn(Class) -> bool) -> usize {
    while let Some((_, width)) = class_at(text, at).filter(|(class, _)| wanted(*class)) {
        at += width;
    }
    at
}

#[inline]
fn class_at(text: &str, at: usize) -> Option<(Class, usize)> {
    let byte = *text.as_bytes().get(at)?;
    if byte.is_ascii() {
        return Some((if byte.is_ascii_alphanumeric() { Class::Letter } else { Class::Other }, 1));
    }
    text[at..].chars().next().map(|letter| (classify(letter), letter.len_utf8()))
}

fn classify(letter: char) -> Class {
    match letter {
        '一'..='鿿' | '가'..='힣' => Class::Unspaced,
        // The soft hyphen, the later letters of a decomposed Hangul syllable, half-width voicing.
        '\u{ad}' | '\u{1160}'..='\u{11ff}' | '\u{ff9e}' | '\u{ff9f}' => Class::Mark,
        _ if is_combining_mark(letter) => Class::Mark,
        _ if !letter.is_alphanumeric() => Class::Other,
        '\u{e00}'..='\u{eff}' // Thai, Lao
        | '\u{1000}'..='\u{109f}' // Myanmar
        | '\u{1100}'..='\u{115f}' // Hangul
        | '\u{1780}'..='\u{17ff}' // Khmer
        | '\u{3005}'..='\u{31ff}' // kana, Bopomofo
        | '\u{3400}'..='\u{4dbf}'
        | '\u{f900}'..='\u{faff}'
        | '\u{ff66}'..='\u{ff9d}'
        | '\u{20000}'..='\u{3ffff}' => Class::Unspaced,
        _ => Class::Letter,
    }
}
