//! Removes the differences that people ignore when they type: case, accents and width.

use std::collections::HashMap;
use std::sync::LazyLock;

use foldhash::fast::RandomState;
use hanconv::RawDictionary;
use unicode_normalization::UnicodeNormalization;

const BREVE: char = '\u{306}';
/// The zeros of Arabic, Persian, Devanagari and Bengali.
const ZEROS: [char; 4] = ['٠', '۰', '०', '০'];

static SIMPLIFIED: LazyLock<HashMap<char, char, RandomState>> = LazyLock::new(|| {
    const PAIRS: &str = RawDictionary::TSCharacters.text();
    let lines = PAIRS.lines().filter_map(|line| line.split_once('\t'));
    let letter = |text: &str| text.chars().next().filter(|letter| !letter.is_ascii());
    lines.filter_map(|(old, new)| Some((letter(old)?, letter(new)?))).collect()
});

/// The text in lower case, without accents, with `ß` as `ss` and ligatures taken apart.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut folded = String::with_capacity(text.len());
    for letter in text.nfkd().flat_map(char::to_lowercase) {
        match letter {
            // й is a letter of its own, and Russian endings depend on it.
            BREVE if folded.ends_with('и') => folded.push(letter),
            _ if is_optional_mark(letter) => {}
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'þ' => folded.push_str("th"),
            'ø' => folded.push('o'),
            'đ' | 'ð' => folded.push('d'),
            'ł' => folded.push('l'),
            'ı' => folded.push('i'),
            'ς' => folded.push('σ'),
            // Persian and Arabic keyboards give different codes for these letters.
            'ک' => folded.push('ك'),
            'ی' | 'ى' => folded.push('ي'),
            'ہ' | 'ە' => folded.push('ه'),
            // Hindi writes a nasal with either sign.
            '\u{901}' => folded.push('\u{902}'),
            _ => folded.push(ascii_digit(letter).unwrap_or(letter)),
        }
    }
    folded.nfc().collect()
}

/// A traditional Chinese character in its simplified form, and any other as it is.
pub(super) fn simplified(letter: char) -> char {
    if letter < '\u{3400}' { letter } else { SIMPLIFIED.get(&letter).copied().unwrap_or(letter) }
}

fn ascii_digit(letter: char) -> Option<char> {
    let value = |zero: &char| u32::from(letter).checked_sub(u32::from(*zero));
    ZEROS.iter().find_map(|zero| char::from_digit(value(zero)?, 10))
}

/// The word as typed on a keyboard without umlauts (`mueller`), if it has any.
pub(super) fn spelled_out(word: &str) -> Option<String> {
    if word.is_ascii() {
        return None;
    }
    let lower: String = word.nfc().flat_map(char::to_lowercase).collect();
    let spelled = [('ä', "ae"), ('ö', "oe"), ('ü', "ue"), ('ø', "oe"), ('å', "aa")]
        .iter()
        .fold(lower.clone(), |text, (letter, pair)| text.replace(*letter, pair));
    (spelled != lower).then(|| fold(&spelled))
}

/// Accents, Hebrew and Arabic vowel points, the Indic nukta, soft hyphens and variation selectors.
fn is_optional_mark(letter: char) -> bool {
    matches!(letter,
        '\u{ad}'
        | '\u{300}'..='\u{36f}'
        | '\u{591}'..='\u{5bd}'
        | '\u{5bf}' | '\u{5c1}' | '\u{5c2}' | '\u{5c4}' | '\u{5c5}' | '\u{5c7}'
        | '\u{640}'
        | '\u{64b}'..='\u{65f}'
        | '\u{670}'
        | '\u{93c}' | '\u{9bc}' | '\u{a3c}' | '\u{abc}' | '\u{b3c}' | '\u{cbc}'
        | '\u{fe00}'..='\u{fe0f}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_accents_and_width_are_ignored() {
        assert_eq!(fold("Crème ŁÓDŹ İzmir Ｒｕｓｔ ﬁle"), "creme lodz izmir rust file");
    }

    #[test]
    fn spellings_that_depend_on_the_keyboard_are_one() {
        for (one, other) in [("फ़ोन", "फोन"), ("माँ", "मां"), ("کلید", "كليد"), ("۴۲", "42")]
        {
            assert_eq!(fold(one), fold(other));
        }
    }

    #[test]
    fn marks_that_make_another_letter_stay() {
        assert_eq!(fold("мой が 한 हिंदी"), "мой が 한 हिंदी");
    }
}
