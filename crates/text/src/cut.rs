//! Shortening text by characters or display columns. Limits include the `…` that marks a cut.

use std::borrow::Cow;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

const GAP: &str = " … ";

/// Below this, two ends would each be too short to read.
const MIN_CHARS_FOR_TWO_ENDS: usize = 16;

/// The start of `text` in at most `max_chars` characters.
pub fn clip(text: &str, max_chars: usize) -> Cow<'_, str> {
    shorten(text, max_chars, length)
}

/// The start of `text` in at most `columns` terminal columns.
pub fn fit(text: &str, columns: usize) -> Cow<'_, str> {
    shorten(text, columns, width)
}

/// Both ends of `text` in at most `max_chars` characters: a request often follows a long paste.
pub fn head_and_tail(text: &str, max_chars: usize) -> Cow<'_, str> {
    if text.len() <= max_chars || length(text) <= max_chars {
        return text.into();
    }
    if max_chars < MIN_CHARS_FOR_TWO_ENDS {
        return clip(text, max_chars);
    }
    let room = max_chars - length(GAP);
    let tail_room = room * 2 / 5;
    let head = &text[..bytes_within(text.graphemes(true), room - tail_room, length)];
    let tail = &text[text.len() - bytes_within(text.graphemes(true).rev(), tail_room, length)..];
    format!("{}{GAP}{}", head.trim_end(), tail.trim_start()).into()
}

/// `text` with each run of white space, line breaks included, as one space.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The terminal columns that `text` takes.
pub fn width(text: &str) -> usize {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return text.len();
    }
    text.graphemes(true).map(UnicodeWidthStr::width).sum()
}

fn length(text: &str) -> usize {
    text.chars().count()
}

fn shorten(text: &str, limit: usize, measure: fn(&str) -> usize) -> Cow<'_, str> {
    // No character is shorter in bytes than it is wide, so most texts need no measuring.
    if text.len() <= limit || bytes_within(text.graphemes(true), limit, measure) == text.len() {
        return text.into();
    }
    let Some(room) = limit.checked_sub(1) else { return "".into() };
    format!("{}…", text[..bytes_within(text.graphemes(true), room, measure)].trim_end()).into()
}

/// The bytes taken by as many whole graphemes as fit in `limit`.
fn bytes_within<'a>(
    graphemes: impl Iterator<Item = &'a str>,
    limit: usize,
    measure: fn(&str) -> usize,
) -> usize {
    let mut used = 0;
    let fitting = graphemes.take_while(|grapheme| {
        used += measure(grapheme);
        used <= limit
    });
    fitting.map(str::len).sum()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_cut_is_marked_and_splits_no_grapheme() {
        assert_eq!(clip("short", 5), "short");
        assert_eq!(clip("one two three", 9), "one two…");
        assert_eq!(clip("ae\u{301}iou", 3), "a…");
        assert_eq!(clip("text", 0), "");
    }

    #[test]
    fn wide_characters_take_two_columns() {
        assert_eq!(width("修改 dns"), 8);
        assert_eq!(fit("修改服务端", 8), "修改服…");
        assert_eq!(fit("修改服务", 8), "修改服务");
    }

    #[test]
    fn both_ends_of_a_long_message_survive() {
        let text = format!("Here is the log: {} why does it fail?", "noise ".repeat(500));
        let short = head_and_tail(&text, 50);
        assert!(short.starts_with("Here is the log:") && short.ends_with("why does it fail?"));
    }

    #[test]
    fn line_breaks_become_single_spaces() {
        assert_eq!(one_line(" a\r\n\tb\u{2028}c "), "a b c");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn limits_hold_for_any_text(text in ".{0,80}", limit in 0..60_usize) {
            prop_assert!(length(&clip(&text, limit)) <= limit);
            prop_assert!(length(&head_and_tail(&text, limit)) <= limit);
            prop_assert!(width(&fit(&text, limit)) <= limit);
        }
    }
}
