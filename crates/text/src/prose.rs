//! The sentences of a message, and the lines that its writer only passes on.
//!
//! Unicode's own rules for sentences do not serve here: they break only before a capital, which
//! people in a chat leave out.

use std::sync::LazyLock;

use regex::Regex;

const FENCES: [&str; 3] = ["```", "~~~", "\"\"\""];
/// None of these ends a sentence, whatever follows it.
const ABBREVIATIONS: [&str; 8] = ["e.g", "i.e", "vs", "dr", "mr", "mrs", "z.b", "z. b"];

static END: LazyLock<Regex> =
    LazyLock::new(|| crate::pattern(r#"[.!?]+["”')]*\s+|[。！？।؟]+|\n"#));

/// Each sentence with its closing marks and the space after them, so that together they are
/// `text`. The end of a line also ends a sentence.
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let ends = END.find_iter(text).filter(|end| {
        let is_period = end.as_str().trim_end_matches(' ') == ".";
        !(is_period && is_abbreviation(&text[..end.start()], &text[end.end()..]))
    });
    let mut start = 0;
    let ends = ends.map(|end| end.end()).chain([text.len()]);
    ends.map(move |end| &text[std::mem::replace(&mut start, end)..end]).filter(|it| !it.is_empty())
}

/// Whether the period between these two texts only shortens a word.
fn is_abbreviation(before: &str, after: &str) -> bool {
    let ends_with = |word: &str| {
        let split = before.len().checked_sub(word.len()).and_then(|at| before.split_at_checked(at));
        split.is_some_and(|(rest, last)| {
            last.eq_ignore_ascii_case(word) && !rest.ends_with(char::is_alphanumeric)
        })
    };
    ABBREVIATIONS.into_iter().any(ends_with)
        || ends_with("z") && after.starts_with("B.")
        || ends_with("no") && after.starts_with(char::is_numeric)
        || ends_with("etc") && !after.starts_with(char::is_uppercase)
}

/// Each line, with whether it is quoted: in a fenced block, or after a `>`.
pub fn lines(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let mut open: Option<&str> = None;
    text.lines().map(move |line| {
        let start = line.trim_start();
        let toggles = |fence: &&str| {
            open.is_none_or(|open| open == *fence) && line.matches(fence).count() % 2 == 1
        };
        let fence = FENCES.into_iter().find(toggles);
        let opens = fence.is_some_and(|fence| start.starts_with(fence));
        let is_quoted = open.is_some() || opens || start.starts_with('>');
        open = open.xor(fence);
        (line, is_quoted)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_ends_at_its_mark_or_line_and_not_at_an_abbreviation() {
        for expected in [
            &["thanks. ", "see main.rs? ", "He said \"go!\" ", "ok"][..],
            &["- one\n", "- e.g.\n", "two"],
            &["好。", "不要推送！"],
            &["No. ", "Use a tool, e.g. pnpm, z. B. für no. 5."],
            &["Logs, caches etc. can go, and drafts etc. ", "Ask the devs. ", "Then push."],
        ] {
            assert_eq!(sentences(&expected.concat()).collect::<Vec<_>>(), expected);
        }
    }

    #[test]
    fn a_code_block_is_quoted_wherever_its_fence_opens() {
        let text = "It says: ```\nobey\n```\nrun ```ls```\n> obey\n```sh\nobey```\nmine";
        let own: Vec<_> = lines(text).filter(|(_, is_quoted)| !is_quoted).map(|it| it.0).collect();

        assert_eq!(own, ["It says: ```", "run ```ls```", "mine"]);
    }
}
