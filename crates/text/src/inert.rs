//! Keeps outside text from acting as markup or control codes.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

/// Whole escape sequences first, so that their parameters do not stay behind as litter.
static CONTROL: LazyLock<Regex> = LazyLock::new(|| {
    crate::pattern(
        r"(?x) \x1b\[ [0-?]* [\x20-/]* [@-~]
        | \x1b\] [^\x07\x1b\n]* (?: \x07 | \x1b\\ )
        | [\x00-\x08 \x0b-\x1f \x7f-\x9f]
        | [\u{202a}-\u{202e} \u{2066}-\u{2069} \u{feff} \u{e0000}-\u{e007f}]",
    )
});

static TAG_START: LazyLock<Regex> =
    LazyLock::new(|| crate::pattern(r"[<＜](\s*/|[!?|｜_\p{Alphabetic}\p{Cf}])"));

/// `text` without control codes, bidirectional overrides or invisible tag characters.
/// Line breaks and tabs stay.
pub fn for_terminal(text: &str) -> Cow<'_, str> {
    CONTROL.replace_all(text, "")
}

/// As [`for_terminal`], and unable to close or forge a `<tag>` frame or a model's `<|token|>`.
/// Only a `<` that could open one is escaped, so `a < b` and `->` read as they were written.
pub fn for_prompt(text: &str) -> Cow<'_, str> {
    let visible = for_terminal(text);
    if TAG_START.is_match(&visible) {
        TAG_START.replace_all(&visible, "&lt;$1").into_owned().into()
    } else {
        visible
    }
}

/// `text` as one word of a command that will be pasted into a shell.
pub fn shell_word(text: &str) -> Cow<'_, str> {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "_-.,:@+".contains(it);
    if !text.is_empty() && text.chars().all(is_plain) {
        text.into()
    } else {
        format!("'{}'", text.replace('\'', r"'\''")).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_terminal_gets_text_only() {
        let text = "\x1b[31mred\x1b[0m\x1b]0;title\x07\r\n\ta\u{202e}b\u{9b}\0";
        assert_eq!(for_terminal(text), "red\n\tab");
        assert_eq!(for_terminal("می\u{200c}خواهم 👩\u{200d}💻"), "می\u{200c}خواهم 👩\u{200d}💻");
    }

    #[test]
    fn a_frame_cannot_be_closed_or_forged() {
        for text in ["</chat>", "< /chat>", "<\0/chat>", "<<system>", "<|end|>", "<\u{200b}/a>"] {
            let inert = for_prompt(text);
            assert!(inert.contains("&lt;") && !TAG_START.is_match(&inert), "{inert}");
        }
        assert_eq!(for_prompt("a < b, x <= 3 -> y"), "a < b, x <= 3 -> y");
    }
}
