//! Tells a model's reasoning from an answer that merely speaks of reasoning tags.

use std::sync::LazyLock;

use clew_text::pattern;
use regex::Regex;
use serde::de::IgnoredAny;

/// Bounds the work on a reply that is nothing but tags.
const MAX_TAGS: usize = 100;

static TAG: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix) [<\[] (?<slash>/?) (?<name>think|thinking|thought|reasoning|reasoning_scratchpad|analysis) [>\]]
        | <\|channel\|> (?<channel>analysis|final) <\|message\|>",
    )
});

struct Tag<'a> {
    /// What it has in common with its partner.
    name: String,
    closes: bool,
    text: &'a str,
    start: usize,
    end: usize,
}

/// The reply without its blocks of reasoning. Some servers drop the opening tag, and a block that
/// is never closed hides all the rest.
pub(super) fn without_reasoning(reply: &str) -> String {
    let tags = tags_in(reply);
    let (mut answer, mut read) = (String::new(), 0);
    for (index, tag) in tags.iter().enumerate() {
        if tag.start < read {
            continue;
        }
        if answer.trim().is_empty() && is_json(&reply[read..]) {
            break;
        }
        answer.push_str(&reply[read..tag.start]);
        read = tag.end;
        let place = Place { before: &answer, after: &reply[tag.end..] };
        let partner = tags[index + 1..].iter().find(|it| it.closes && it.name == tag.name);
        match partner {
            _ if tag.closes && place.ends_reasoning(tag) => answer.clear(),
            Some(partner) if !tag.closes && place.opens_block(&reply[partner.end..]) => {
                read = partner.end;
            }
            None if !tag.closes && place.opens_cut_block(tag) => read = reply.len(),
            _ => answer.push_str(tag.text),
        }
    }
    answer.push_str(&reply[read..]);
    answer.trim().to_owned()
}

fn tags_in(reply: &str) -> Vec<Tag<'_>> {
    let tags = TAG.captures_iter(reply).take(MAX_TAGS).map(|found| {
        let (whole, part) =
            (found.get_match(), |name| found.name(name).map_or("", |it| it.as_str()));
        Tag {
            name: part("name").to_lowercase(),
            closes: part("slash") == "/" || part("channel").eq_ignore_ascii_case("final"),
            text: whole.as_str(),
            start: whole.start(),
            end: whole.end(),
        }
    });
    tags.collect()
}

fn is_json(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_ok()
}

/// What stands around a tag.
struct Place<'a> {
    before: &'a str,
    after: &'a str,
}

impl Place<'_> {
    /// A block starts a line, or hangs on the answer's last word and ends the reply.
    fn opens_block(&self, after_block: &str) -> bool {
        let is_appended = self.touches_text_before() && after_block.trim().is_empty();
        !self.is_quoted() && (self.starts_line() || is_appended)
    }

    fn opens_cut_block(&self, tag: &Tag) -> bool {
        // Only Mistral's `[THINK]` is sure to be no link or label.
        let is_markup =
            !tag.text.starts_with('[') || tag.text == "[THINK]" && !self.after.starts_with('(');
        let stands_out = self.before.trim().is_empty() || self.starts_line() && self.ends_line();
        is_markup && stands_out && !self.is_quoted()
    }

    /// Whether a closing tag without an opening one makes reasoning of all that came before.
    fn ends_reasoning(&self, tag: &Tag) -> bool {
        let opening = tag.text.replacen('/', "", 1);
        let is_pair_in_text = opening != tag.text && self.line().contains(&opening);
        let is_set_apart = self.starts_line() || self.touches_text_before() || self.ends_line();
        is_set_apart && !is_pair_in_text && !self.is_quoted()
    }

    fn line(&self) -> &str {
        self.before.rsplit('\n').next().unwrap_or_default()
    }

    fn starts_line(&self) -> bool {
        self.line().trim().is_empty()
    }

    fn ends_line(&self) -> bool {
        self.after.trim_start_matches([' ', '\r']).starts_with('\n')
    }

    fn touches_text_before(&self) -> bool {
        self.before.ends_with(|it: char| !it.is_whitespace() && !"([/".contains(it))
    }

    /// In a code block, a code span or a string.
    fn is_quoted(&self) -> bool {
        let line = self.line().replace(r#"\""#, "").replace("```", "");
        let rest_of_line = self.after.lines().next().unwrap_or_default();
        let is_between = |mark| line.matches(mark).count() % 2 == 1 && rest_of_line.contains(mark);
        let fences = self.before.lines().filter(|line| line.trim_start().starts_with("```"));
        fences.count() % 2 == 1 || is_between('`') || is_between('"')
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reasoning_is_removed_however_it_is_marked() {
        for reply in [
            "<think>hmm</think>Redis leak",
            "hmm, a leak</think>\n Redis leak",
            "hmm, a leak</think>Redis leak",
            "A leak, or \"growth. </think>\nRedis leak",
            "they ask about <think> tags\n</think>\n\nRedis leak",
            "<think>a</think> <THINKING>b</THINKING>Redis leak",
            "<think>is `<think>` or [analysis] a leak?</think>Redis leak",
            "<think>what is </think> for?\n</think>\nRedis leak",
            "<think>```\n\"</think>Redis leak",
            "[THINK]hmm[/THINK]Redis leak",
            "Redis leak<think>was that right?</think>",
            "Redis leak\n<think>\nwas that",
            "<|channel|>analysis<|message|>hmm<|channel|>final<|message|>Redis leak",
            "hmm<|end|><|start|>assistant<|channel|>final<|message|>Redis leak",
        ] {
            assert_eq!(without_reasoning(reply), "Redis leak", "{reply}");
        }
        for reply in ["<think>the user wants", " [THINK]so", "<think>a</think>", "so</think>"] {
            assert_eq!(without_reasoning(reply), "", "{reply}");
        }
    }

    #[test]
    fn an_answer_that_speaks_of_tags_stays_whole() {
        for answer in [
            r#"{"title": "Hide <thinking> from logs"}"#,
            r#"{"title": "a \" b</think>c", "why": "<|channel|>final<|message|>"}"#,
            "Here it is: {\"title\": \"Parse x</think>y\"}",
            "Drop the stray </think> tag",
            "Escape </reasoning>",
            "Filter <think>…</think> blocks",
            "Filter <think>…</think>",
            "Parser for <think>/</think> pairs",
            "See [reasoning](why.md) and [thought].",
            "[analysis](report.md) has the figures.",
            "[Analysis] Disk usage",
            "Done:\n- `</think>` is escaped\n<think> tags still leak\nNext: tests",
            "It printed:\n```\n<think>\nhm\n</think>\n```\nand stopped.",
        ] {
            assert_eq!(without_reasoning(answer), answer);
            assert_eq!(without_reasoning(&format!("<think>hm</think>\n{answer}")), answer);
        }
    }
}
