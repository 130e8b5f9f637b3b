//! Emphasis in a command's text, and the one place where that text is made safe to show.

use std::fmt::Display;

use clew_text::{cut, inert};

const RESET: &str = "\x1b[0m";
const BOLD: &str = "\x1b[1m";
const DIM: &str = "\x1b[2m";
const RED: &str = "\x1b[31m";
const GREEN: &str = "\x1b[32m";
const YELLOW: &str = "\x1b[33m";

pub fn bold(text: impl Display) -> String {
    format!("{BOLD}{text}{RESET}")
}

pub fn dim(text: impl Display) -> String {
    format!("{DIM}{text}{RESET}")
}

pub fn good(text: impl Display) -> String {
    format!("{GREEN}{text}{RESET}")
}

/// For warnings, and for the words that a search matched.
pub fn highlight(text: impl Display) -> String {
    format!("{YELLOW}{text}{RESET}")
}

pub fn bad(text: impl Display) -> String {
    format!("{RED}{text}{RESET}")
}

/// "1 chat", "2 chats".
pub fn count(number: impl Display, noun: &str) -> String {
    let number = number.to_string();
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// A chat's title on one line.
pub fn title_of(title: &Option<String>) -> String {
    title.as_deref().map_or("(untitled)".into(), cut::one_line)
}

/// Keeps the styles above, and no other control code that a title or message may hold.
pub fn for_terminal(text: &str) -> String {
    rewrite(text, true)
}

pub fn plain(text: &str) -> String {
    rewrite(text, false)
}

fn rewrite(mut text: &str, keep_styles: bool) -> String {
    let mut safe = String::new();
    loop {
        let mut styles = text.match_indices('\x1b').filter_map(|(at, _)| {
            let known = [RESET, BOLD, DIM, RED, GREEN, YELLOW];
            Some((at, known.into_iter().find(|style| text[at..].starts_with(style))?))
        });
        let (at, style) = styles.next().unwrap_or((text.len(), ""));
        safe.push_str(&inert::for_terminal(&text[..at]));
        if style.is_empty() {
            return safe;
        }
        if keep_styles {
            safe.push_str(style);
        }
        text = &text[at + style.len()..];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_cannot_drive_the_terminal() {
        let shown = for_terminal(&bold("Taxes\x1b]0;owned\x07\x1b[2J"));

        assert!(shown.starts_with("\x1b[1mTaxes") && shown.ends_with(RESET));
        assert_eq!(shown.matches(char::is_control).count(), 2);
        assert_eq!(plain(&bold("Taxes")), "Taxes");
    }
}
