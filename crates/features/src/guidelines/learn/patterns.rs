//! Checks a pattern that the model proposes. A lesson whose pattern fails is kept without it.

use anyhow::{Result, ensure};
use clew_conversation::facts::Effects;
use clew_conversation::{Conversation, ToolCall};
use clew_hermes_files::predecessors::evolve::Field;
use clew_history::ProfileExt;
use regex::Regex;

use super::grounding::turn_before;
use super::speech;
use crate::guidelines::Guidelines;
use crate::guidelines::conditions;
use crate::guidelines::draft;
use crate::guidelines::store::Evidence;

const RECENT_CHATS: usize = 20;
/// A pattern that matches more of the user's commands, or of the files written, picks out nothing.
const MAX_SHARE: f32 = 0.25;
/// A few calls show little, so these stand in for a past that is still short.
const USUAL_COMMANDS: [&str; 12] = [
    "ls -la",
    "cd src",
    "cat notes.txt",
    "head -n 20 data.csv",
    "grep -rn name .",
    "find . -name main.c",
    "mkdir -p out",
    "git status",
    "git diff",
    "git log --oneline",
    "git show HEAD",
    "wc -l README",
];
const USUAL_FILES: [&str; 8] = [
    "notes.txt",
    "docs/guide.md",
    "src/main.c",
    "src/app/view.js",
    "lib/tool.py",
    "config/app.yaml",
    "data/table.csv",
    "site/index.html",
];

impl Guidelines {
    /// The pattern as it may be stored in `field`, or why it may not.
    pub(super) fn checked_pattern(
        &self,
        chat: &Conversation,
        evidence: &[Evidence],
        (field, proposed): (Field, &str),
    ) -> Result<String> {
        let source = draft::checked(field, &proposed.replace('\u{8}', r"\b"))?;
        let pattern = conditions::pattern(&clew_text::secrets::mask(&source))?;
        let cited = chat
            .turns
            .iter()
            .filter(|it| evidence.iter().any(|own| own.turn as usize == it.number));
        let is_shown = cited.into_iter().any(|turn| {
            let calls = turn_before(chat, turn).into_iter().chain([turn]).flat_map(|it| &it.calls);
            let words = speech::Words::of(turn);
            hits(&pattern, field, calls).contains(&true)
                || is_spelt_out(&pattern, &(words.typed + &words.examples))
        });
        ensure!(is_shown, "it matches nothing in the turns that it cites");

        let (history, scope) = (self.profile.history(), self.profile.scope_of(&chat.session)?);
        let own = history.sessions()?.into_iter();
        let own = own.filter(|it| self.profile.scope_of(it).is_ok_and(|theirs| theirs == scope));
        let recent: Vec<_> = own.take(RECENT_CHATS).map(|session| session.id).collect();
        let recent = history.conversations(&recent)?;
        let mut past =
            hits(&pattern, field, recent.iter().flat_map(|it| &it.turns).flat_map(|it| &it.calls));
        let usual = if field == Field::OnFile { &USUAL_FILES[..] } else { &USUAL_COMMANDS };
        past.extend(usual.iter().map(|text| pattern.is_match(text)));
        let share = past.iter().filter(|is_hit| **is_hit).count() as f32 / past.len() as f32;
        ensure!(share <= MAX_SHARE, "it matches {:.0}% of past calls", 100.0 * share);
        Ok(source)
    }
}

/// For each command or written file of these calls, whether the pattern matches it.
fn hits<'a>(pattern: &Regex, field: Field, calls: impl Iterator<Item = &'a ToolCall>) -> Vec<bool> {
    let each = calls.map(Effects::of).flat_map(|Effects { commands, files, .. }| match field {
        Field::OnFile => files.iter().map(|file| pattern.is_match(file)).collect::<Vec<_>>(),
        _ => commands.iter().map(|command| command.matches(pattern)).collect(),
    });
    each.collect()
}

/// Whether the user typed a matching command or file, wherever in a sentence.
fn is_spelt_out(pattern: &Regex, typed: &str) -> bool {
    const MAX_WORDS: usize = 8;
    let words = typed.split(|c: char| c.is_whitespace() || "`\"'".contains(c));
    let words: Vec<_> =
        words.map(|word| word.trim_end_matches(['.', ',', '!', '?', ':'])).collect();
    (1..=MAX_WORDS).any(|count| words.windows(count).any(|run| pattern.is_match(&run.join(" "))))
}
