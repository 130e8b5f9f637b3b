//! Removes the differences that people ignore when they type: case, accents and width.

use unicode_normalization::UnicodeNormalization;

const BREVE: char = '\u{306}';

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
            _ => folded.push(letter),
        }
    }
    folded.nfc().collect()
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

/// Accents, Hebrew and Arabic vowel points, soft hyphens and variation selectors.
fn is_optional_mark(letter: char) -> bool {
    matches!(letter,
        '\u{ad}'
        | '\u{300}'..='\u{36f}'
        | '\u{591}'..='\u{5bd}'
        | '\u{5c1}'..='\u{5c2}'
        | '\u{640}'
        | '\u{64b}'..='\u{65f}'
        | '\u{670}'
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
    fn marks_that_make_another_letter_stay() {
        assert_eq!(fold("мой が 한 हिंदी"), "мой が 한 हिंदी");
    }
}
