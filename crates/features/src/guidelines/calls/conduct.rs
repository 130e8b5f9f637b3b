//! Whether a command follows a lesson, as far as the commands and options that it names can tell.

use std::sync::LazyLock;

use clew_conversation::Outcome;
use clew_conversation::facts::{Activity, Effects, SimpleCommand, is_dev_tool};
use clew_conversation::speech::Cue;
use clew_runtime::hold::CallContext;
use clew_text::phrases::tokens;
use clew_text::terms::stem;
use clew_text::{cut, pattern, prose};
use regex::{Captures, Regex};

use crate::guidelines::conditions::{Conditions, Enforcement};
use crate::guidelines::recall::lessons::Lesson;
use crate::guidelines::wording::Wording;

const MAX_CHARS: usize = 600;
/// How far back a command may have run, if no file was written since.
const MAX_EARLIER_CALLS: usize = 40;
/// With a letter after it, this stands for a piece of code while its sentence is read.
const PLACEHOLDER: &str = "zqcode";

/// A code span, an option or an assignment.
static CODE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"`([^`]+)`|\B(--[a-z][[:word:]-]*)|\b([A-Z_]{2,}=[^\s,;]*[^\s,;.])"));

clew_runtime::choice! {
    /// What the first matching call did after a guideline was given.
    #[non_exhaustive]
    pub enum Conduct { Followed = "followed", Ignored = "ignored" }
}

/// What a lesson names that a command can show.
#[derive(Default)]
struct Demands {
    wanted: Vec<Step>,
    /// These may also have run earlier.
    first: Vec<Step>,
    banned: Vec<Step>,
    /// It also depends on something that no command shows: "only after the user agrees".
    has_proviso: bool,
}

enum Step {
    Words(Vec<String>),
    Activity(Activity),
}

/// For the call's commands that the lesson matches, from number `first` on. `None` if it cannot be seen.
pub fn judge(
    lesson: &Lesson,
    effects: &Effects,
    first: usize,
    call: &CallContext,
) -> Option<Conduct> {
    let content = cut::clip(&lesson.entity.content, MAX_CHARS);
    let commands = effects.commands.iter().enumerate().skip(first);
    let each = commands.filter(|(_, it)| lesson.conditions.matches(it)).map(|(at, command)| {
        let has_run = |step: &Step| {
            let calls =
                call.earlier().take(MAX_EARLIER_CALLS).map(|it| (it.outcome, Effects::of(it)));
            // A check says nothing about what was written after it.
            let mut since =
                calls.take_while(|(_, it)| it.files.is_empty() || !it.commands.is_empty());
            let is_among = |commands: &[SimpleCommand]| commands.iter().any(|it| step.is_in(it));
            is_among(&effects.commands[..at])
                || since
                    .find(|(_, it)| is_among(&it.commands))
                    .is_some_and(|it| it.0 != Outcome::Failed)
        };
        let demands = Demands::read(&content, &lesson.conditions, command);
        demands.judge(&content, &lesson.conditions, command, has_run)
    });
    let each: Vec<_> = each.collect();
    match each.contains(&Some(Conduct::Ignored)) {
        true => Some(Conduct::Ignored),
        false => each.into_iter().collect::<Option<Vec<_>>>()?.pop(),
    }
}

impl Demands {
    fn read(content: &str, conditions: &Conditions, command: &SimpleCommand) -> Self {
        let mut pieces = Vec::new();
        let plain = CODE.replace_all(content, |found: &Captures| {
            let name = format!("{PLACEHOLDER}{}q", char::from(b'a' + (pieces.len() % 26) as u8));
            let code = found.iter().skip(1).flatten().next().map_or("", |code| code.as_str());
            pieces.push((name.clone(), code.to_owned()));
            format!(" {name} ")
        });
        let mut demands = Self::default();
        for sentence in prose::sentences(&plain) {
            let (tokens, wording) = (tokens(sentence), Wording::of(sentence));
            let place_of = |cue: Cue| cue.marks(&tokens).iter().position(|is_cue| *is_cue);
            let (before, means) = (place_of(Cue::Before), Cue::Means.marks(&tokens));
            demands.has_proviso |= place_of(Cue::Proviso).is_some();
            let asked = demands.wanted.len() + demands.first.len();
            for (at, token) in tokens.iter().enumerate() {
                let piece = pieces.iter().find(|(name, _)| *name == token.text).map(|it| &it.1);
                // Many programs have the name of an everyday word: "make sure".
                let is_denied = wording.denies(&stem(&token.text));
                let is_meant = is_denied || at > 0 && means[at - 1];
                let tool = Some(&token.text).filter(|it| is_meant && is_dev_tool(it));
                for step in piece.or(tool).into_iter().flat_map(|code| Step::each(code)) {
                    // In "ask before `terraform apply`", the command is the occasion.
                    let is_occasion = before.is_some_and(|cue| cue < at) && step.is_in(command);
                    match before {
                        _ if is_denied => demands.banned.push(step),
                        _ if is_occasion && place_of(Cue::Negation).is_none() => {}
                        Some(_) => demands.first.push(step),
                        None if means.contains(&true) => demands.wanted.push(step),
                        None => {}
                    }
                }
            }
            if before.is_some() && demands.wanted.len() + demands.first.len() == asked {
                let others = Activity::find(&tokens).map(|(_, activity)| activity);
                let others = others.filter(|it| !conditions.activities.contains(it));
                demands.first.extend(others.map(Step::Activity).filter(|it| !it.is_in(command)));
            }
        }
        demands
    }

    fn judge(
        &self,
        content: &str,
        conditions: &Conditions,
        command: &SimpleCommand,
        has_run: impl Fn(&Step) -> bool,
    ) -> Option<Conduct> {
        let followed = (!self.has_proviso).then_some(Conduct::Followed);
        let ignored = (!self.has_proviso).then_some(Conduct::Ignored);
        if self.banned.iter().any(|step| step.is_in(command)) {
            return ignored;
        }
        if !self.wanted.is_empty() || !self.first.is_empty() {
            let earlier = self.first.iter().filter(|step| !has_run(step));
            let missing: Vec<_> =
                self.wanted.iter().chain(earlier).filter(|step| !step.is_in(command)).collect();
            let is_seen = missing.iter().any(|step| step.is_command());
            return if missing.is_empty() { followed } else { ignored.filter(|_| is_seen) };
        }
        let (lesson, done) = (Wording::of(content), Wording::of(&command.plain.replace('-', " ")));
        if lesson.len() > 0 && lesson.subjects().all(|it| lesson.denies(it) && done.mentions(it)) {
            return ignored;
        }
        // What follows is a guess, which must not get a call past the user's own order.
        if conditions.enforce != Enforcement::Remind {
            return None;
        }
        let activities = conditions.activities.iter().map(|it| it.pattern());
        let patterns: Vec<_> = conditions.on_command.iter().chain(activities).collect();
        let is_matched_on = |word: &str| patterns.iter().any(|it| it.as_str().contains(word));
        // "Never pass --no-verify" is followed by any other commit, unless the pattern looks for that.
        let is_avoided = |step: &Step| step.option().is_some_and(|name| !is_matched_on(name));
        // "Open it as a draft" is followed by `--draft`.
        let is_asked = |name: &str| {
            let subject = stem(name);
            lesson.mentions(&subject) && !lesson.denies(&subject) && !is_matched_on(name)
        };
        followed.filter(|_| match self.banned[..] {
            [] => switches(command).any(is_asked),
            _ => self.banned.iter().all(is_avoided),
        })
    }
}

/// The names of the long options that take no value.
fn switches(command: &SimpleCommand) -> impl Iterator<Item = &str> {
    let words = command.plain.split(' ');
    let pairs = words.clone().zip(words.skip(1).chain(["-"]));
    pairs.filter(|(_, next)| next.starts_with('-')).filter_map(|(word, _)| word.strip_prefix("--"))
}

impl Step {
    /// The commands in a piece of code, without placeholders such as `<file>`.
    fn each(code: &str) -> impl Iterator<Item = Self> {
        code.split(['&', ';']).filter_map(|command| {
            let words = command.split_whitespace().filter(|it| !it.starts_with(['<', '…', '"']));
            let words: Vec<_> = words.map(str::to_owned).collect();
            (!words.is_empty()).then_some(Self::Words(words))
        })
    }

    fn is_in(&self, command: &SimpleCommand) -> bool {
        match self {
            Self::Activity(activity) => command.matches(activity.pattern()),
            Self::Words(words) => [&command.written, &command.plain].into_iter().any(|form| {
                let is = |found: &str, word: &str| {
                    found.strip_prefix(word).is_some_and(|it| it.is_empty() || it.starts_with('='))
                };
                words.iter().all(|word| form.split(' ').any(|found| is(found, word)))
            }),
        }
    }

    /// Other code, such as a prefix for a message, may be where no pattern looks.
    fn is_command(&self) -> bool {
        let Self::Words(words) = self else { return true };
        let first = &words[0];
        is_dev_tool(first) || first == "git" || first.starts_with(['-', '.']) || first.contains('=')
    }

    fn option(&self) -> Option<&str> {
        let Self::Words(words) = self else { return None };
        words.iter().find_map(|word| word.strip_prefix("--"))
    }
}
