//! The words of a turn that may teach, and those that the user only passed on.

use clew_conversation::Turn;
use clew_conversation::speech::{Span, Voice, rule_cues, sentences, spans};

use crate::guidelines::recall::list::HEADING;
use clew_runtime::advice::without_number;

/// A longer block is a file, not an example.
const MAX_EXAMPLE_LINES: usize = 12;

pub fn corrects(words: &str) -> bool {
    sentences(words).any(|sentence| sentence.corrects)
}

pub fn instructs(words: &str) -> bool {
    sentences(words).any(|sentence| sentence.is_rule() || sentence.corrects)
}

/// The request without any list of recalled guidelines that was pasted into it.
pub fn request(turn: &Turn) -> String {
    let mut in_list = false;
    let lines = turn.request.lines().filter(|line| {
        in_list = line.contains(HEADING) || in_list && without_number(line).is_some();
        !in_list
    });
    lines.collect::<Vec<_>>().join("\n")
}

#[derive(Default)]
pub struct Words {
    pub typed: String,
    /// Blocks that belong to what was typed: "Always run this:", and a command.
    pub examples: String,
    pub passed_on: String,
}

impl Words {
    pub fn of(turn: &Turn) -> Self {
        let request = request(turn);
        if turn.embeds_file {
            return Self { passed_on: request, ..Self::default() };
        }
        let (mut words, mut before) = (Self::default(), "");
        for Span { voice, text, .. } in spans(&request) {
            let part = match voice {
                Voice::Typed => &mut words.typed,
                _ if is_example(text, before) => &mut words.examples,
                _ => &mut words.passed_on,
            };
            part.extend([text, "\n"]);
            before = text;
        }
        words
    }
}

/// A block that gives orders of its own is never one.
fn is_example(block: &str, before: &str) -> bool {
    let introduction = sentences(before).last().filter(|last| last.text.ends_with([':', '：']));
    introduction.is_some_and(|it| it.is_rule() || it.corrects)
        && block.trim_start().starts_with("```")
        && block.lines().count() <= MAX_EXAMPLE_LINES
        && rule_cues(block).next().is_none()
}

pub fn own_words(turn: &Turn) -> String {
    Words::of(turn).typed
}
