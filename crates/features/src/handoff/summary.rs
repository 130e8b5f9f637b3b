//! The model's part of a note.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use anyhow::Result;
use clew_runtime::gate::{Call, Job, Urgency};
use clew_runtime::{Profile, template};
use clew_text::{cut, pattern};
use regex::Regex;
use serde_json::json;

use super::note::{Author, NoteSpec, Source, Summary};

pub const JOB: Job = Job {
    task: "clew_handoff",
    label: "Clew hand-off",
    description: "Summarises a chat for the fresh one that continues it",
    borrows: Some("compression"),
};

/// Small enough for a local model to read within the wait.
const INPUT_CHARS: usize = 12_000;
const OUTPUT_TOKENS: u32 = 900;
const MAX_LINE_CHARS: usize = 600;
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
    let instructions = template::render(INSTRUCTIONS, json!({"goal": goal}))?;
    let spec = NoteSpec { goal: goal.map(str::to_owned), ..NoteSpec::default() };
    let outline = source.outline(&spec);
    let input = |chars: usize| {
        let before = match source.earlier.summary.join("\n") {
            text if text.is_empty() => text,
            text => format!("Before this chat:\n{}\n\n", cut::clip(&text, chars / 8)),
        };
        let facts = before + &outline.fit(chars / 3).render();
        describe(source, &facts, chars).unwrap_or_else(|error| {
            tracing::warn!("{error:#}");
            outline.fit(chars).render()
        })
    };
    let urgency = timeout.map_or(Urgency::Background, |_| Urgency::Waited { concurrency: 2 });
    let call = Call {
        input_chars: INPUT_CHARS,
        output_tokens: OUTPUT_TOKENS,
        urgency,
        attempts: 2,
        timeout,
        deadline: timeout.map(|timeout| Instant::now() + timeout),
        session: Some(source.conversation.session.id.clone()),
        ..Call::new(&JOB, instructions, &input)
    };
    let text = profile.gate().ask(&call, read)?;
    Ok(Summary { text, author: Author::Model, turns: source.conversation.turns.len() })
}

/// The facts, and as many of the last turns as fit.
fn describe(source: &Source, facts: &str, chars: usize) -> Result<String> {
    let all = &source.conversation.turns;
    let mut left = chars.saturating_sub(facts.chars().count() + 200);
    let fitting = all.iter().rev().map_while(|turn| {
        let request = cut::head_and_tail(&turn.request, chars / 12);
        let reply = cut::head_and_tail(&turn.reply, chars / 6);
        left = left.checked_sub(request.chars().count() + reply.chars().count() + 20)?;
        Some(json!({"request": request, "reply": reply}))
    });
    let mut turns: Vec<_> = fitting.collect();
    turns.reverse();
    let context = json!({"facts": facts, "omitted": all.len() - turns.len(), "turns": turns});
    template::render(include_str!("templates/chat.md"), context)
}

/// The labelled lines of a reply. A model that thinks aloud drafts them first, so the last set counts.
fn read(reply: &str) -> Result<String, String> {
    let labels: Vec<_> = LABEL.captures_iter(reply).collect();
    let first = labels.iter().rposition(|label| label[1].eq_ignore_ascii_case("task")).unwrap_or(0);
    let labels = &labels[first..];
    let ends = labels.iter().skip(1).map(|label| label.get_match().start()).chain([reply.len()]);
    let lines = labels.iter().zip(ends).filter_map(|(label, end)| {
        let written = reply[label.get_match().end()..end].trim_end().trim_end_matches('`');
        let text = cut::one_line(written);
        let name = label[1][..1].to_uppercase() + &label[1][1..].to_lowercase();
        let is_echo = text.len() > 30 && INSTRUCTIONS.contains(&text);
        (!text.is_empty() && !is_echo)
            .then(|| format!("{name}: {}", cut::clip(&text, MAX_LINE_CHARS)))
    });
    let lines: Vec<_> = lines.take(5).collect();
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

            assert!((3..=5).contains(&summary.lines().count()), "{summary:?}");
            assert!(summary.lines().all(|line| LABEL.is_match(line)), "{summary:?}");
        });
    }
}
