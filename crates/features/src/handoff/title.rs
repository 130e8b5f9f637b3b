//! The title of the chat that continues another.

use std::sync::LazyLock;

use clew_runtime::ledger::MAX_TITLE_CHARS;
use clew_text::{cut, pattern};
use regex::Regex;

static COUNTER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(.*\S)-([0-9]{1,3})$"));
/// What comes before a number that is part of a name: `GPT-4`, `OPS-12`, `2026-03-14`.
static NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:\b[A-Z]{2,}|\b[0-9]{4}(?:-[0-9]{2})?)$"));

/// The titles that could follow this one, in order. `relayed` says that the chat itself came from
/// a relay, so that a number at the end of its title is a count, unless `is_said` of the last word.
pub fn successors(
    title: &str,
    relayed: bool,
    is_said: impl Fn(&str) -> bool,
) -> impl Iterator<Item = String> {
    let title = title.trim();
    let counted = COUNTER
        .captures(title)
        .map(|parts| parts.extract().1)
        .filter(|[stem, _]| relayed || !NAME.is_match(stem))
        .filter(|_| !title.rsplit(' ').next().is_some_and(is_said));
    let [stem, digits] = counted.unwrap_or([title, "1"]);
    (digits.parse().unwrap_or(1_u32) + 1..).map(move |number| {
        let suffix = format!("-{number:0width$}", width = digits.len());
        format!("{}{suffix}", cut::clip(stem, MAX_TITLE_CHARS - suffix.len()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn next(title: &str, relayed: bool) -> String {
        successors(title, relayed, |word| word == "Mistral-7").next().unwrap()
    }

    #[test]
    fn only_a_counter_counts_up() {
        for (title, expected) in [
            ("Bugfix-6", "Bugfix-7"),
            ("Run-09", "Run-10"),
            ("Run-007", "Run-008"),
            ("Run-99", "Run-100"),
            ("Python 3.11", "Python 3.11-2"),
            ("Python 3.11-2", "Python 3.11-3"),
            ("Quantise Mistral-7", "Quantise Mistral-7-2"),
            ("Quantise Mistral-7-2", "Quantise Mistral-7-3"),
            ("Windows 11", "Windows 11-2"),
            ("Try GPT-4", "Try GPT-4-2"),
            ("Notes 2026-03-14", "Notes 2026-03-14-2"),
            ("桂林计划", "桂林计划-2"),
        ] {
            assert_eq!(next(title, false), expected);
        }
        assert_eq!(next("Fix API-2", true), "Fix API-3");
    }

    #[test]
    fn a_shortened_title_keeps_its_number() {
        let title = next(&format!("{}-9", "é".repeat(98)), false);

        assert!(title.ends_with("…-10"), "{title}");
        assert!(title.chars().count() <= MAX_TITLE_CHARS);
    }
}
