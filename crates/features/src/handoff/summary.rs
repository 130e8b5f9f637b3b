//! The model's part of a note.

use std::cell::Cell;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use anyhow::Result;
use clew_runtime::gate::{Call, Job, Urgency};
use clew_runtime::{Profile, template};
use clew_text::{cut, pattern};
use regex::Regex;
use serde_json::json;

use super::HandoffSettings;
use super::dialogue::Dialogue;
use super::note::{Author, Source, Summary};

pub const JOB: Job = Job {
    task: "clew_handoff",
    label: "Clew hand-off",
    description: "Summarises a chat for the fresh one that continues it",
    borrows: Some("compression"),
};

/// For one call. After an overflow the gate asks for less, and the chat takes more calls.
const INPUT_CHARS: usize = 120_000;
const MAX_CALLS: usize = 8;
/// The rest of a note goes to the sections that need no model.
const SHARE_OF_NOTE: f32 = 0.55;
const CHARS_PER_WORD: usize = 8;
/// Scripts without spaces take a token for about this many characters.
const CHARS_PER_TOKEN: usize = 2;
const MAX_LABELS: usize = 5;
/// For the template's own words.
const INPUT_OVERHEAD: usize = 250;
const INSTRUCTIONS: &str = include_str!("templates/summarise.md");

/// A label at the start of a line, however the model decorates it.
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?im)^[-*#\d. \t]*(?:current )?((?-u:task|state|done|next|details))(?: steps?)?\**[ \t]*(?:[:：]\**|$)\s*",
    )
});

/// Asks the model. With a `timeout` a user is waiting; without, the call runs in the background.
pub fn ask(
    profile: &Profile,
    source: &Source,
    goal: Option<&str>,
    timeout: Option<Duration>,
) -> Result<Summary> {
    let length = (profile.settings::<HandoffSettings>().note_chars as f32 * SHARE_OF_NOTE) as usize;
    let context = json!({"goal": goal, "words": length / CHARS_PER_WORD});
    let instructions = template::render(INSTRUCTIONS, context)?;
    let deadline = timeout.map(|timeout| Instant::now() + timeout);
    let dialogue = Dialogue::of(&source.conversation);
    // Each call revises the summary so far by the next part of the chat.
    let (mut text, mut start) = (source.earlier.summary.join("\n"), 0);
    let (end, window) = (Cell::new(0), Cell::new(INPUT_CHARS));
    for parts in (1..=MAX_CALLS).rev() {
        let input = |chars: usize| {
            let so_far = cut::head_and_tail(&text, chars / 3);
            let room = chars.saturating_sub(so_far.chars().count() + INPUT_OVERHEAD);
            let (part, reached) = dialogue.part(start, room, parts);
            end.set(reached);
            window.set(chars);
            let context =
                json!({"so_far": so_far, "part": part, "goes_on": reached < dialogue.len()});
            template::render(include_str!("templates/chat.md"), context).unwrap_or(part)
        };
        let call = Call {
            input_chars: window.get(),
            output_tokens: (length / CHARS_PER_TOKEN) as u32,
            urgency: timeout.map_or(Urgency::Background, |_| Urgency::Waited { concurrency: 2 }),
            timeout,
            deadline,
            session: Some(source.conversation.session.id.clone()),
            ..Call::new(&JOB, instructions.clone(), &input)
        };
        (text, start) = (profile.gate().ask(&call, read)?, end.get());
        if start == dialogue.len() {
            break;
        }
    }
    let text = cut::clip(&text, 2 * length).into_owned();
    Ok(Summary { text, author: Author::Model, turns: source.conversation.turns.len() })
}

/// The labelled parts of a reply. A model that thinks aloud drafts them first, so the last set counts.
fn read(reply: &str) -> Result<String, String> {
    let labels: Vec<_> = LABEL.captures_iter(reply).collect();
    let first = labels.iter().rposition(|label| label[1].eq_ignore_ascii_case("task")).unwrap_or(0);
    let labels = &labels[first..];
    let ends = labels.iter().skip(1).map(|label| label.get_match().start()).chain([reply.len()]);
    let lines = labels.iter().zip(ends).filter_map(|(label, end)| {
        let written = reply[label.get_match().end()..end].trim_end().trim_end_matches('`');
        let lines = written.lines().map(cut::one_line).filter(|line| !line.is_empty());
        let text = lines.collect::<Vec<_>>().join("\n");
        let name = label[1][..1].to_uppercase() + &label[1][1..].to_lowercase();
        let is_echo = text.len() > 30 && INSTRUCTIONS.contains(&text);
        (!text.is_empty() && !is_echo).then(|| format!("{name}: {text}"))
    });
    let lines: Vec<_> = lines.take(MAX_LABELS).collect();
    if lines.len() < 3 {
        return Err("it lacks the lines Task, State, Done, Next and Details".into());
    }
    Ok(lines.join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decorated_labels_are_read_and_drafts_before_them_dropped() {
        let reply = "Let me think.\nTask: draft\n```\n**Task:** move DNS\n## State\nblocked\n- NEXT STEP: wait\n```";

        assert_eq!(read(reply).unwrap(), "Task: move DNS\nState: blocked\nNext: wait");
    }

    #[test]
    fn a_refusal_a_fragment_or_the_prompt_itself_is_no_summary() {
        for reply in ["I cannot help with that.", "{", "Task: a", "ſtate: a", INSTRUCTIONS] {
            assert!(read(reply).is_err(), "{reply}");
        }
    }

    #[test]
    fn fuzz_reply_summary() {
        let seeds = [
            "Task: a\n```\n**Current task:** b\n## State\nc\n- NEXT STEPS： d\n1. Done: e\nDetails: ſ K```",
        ];
        clew_hermes_files::fuzz::text(&seeds, |reply| {
            let Ok(summary) = read(reply) else { return };

            assert!(
                summary.lines().filter(|line| LABEL.is_match(line)).count() >= 3,
                "{summary:?}"
            );
            assert!(summary.lines().all(|line| line == cut::one_line(line)), "{summary:?}");
        });
    }
}
