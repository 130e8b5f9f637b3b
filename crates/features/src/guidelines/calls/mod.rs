//! Holds a tool call that an action lesson is about, and notes whether later calls follow it.

mod conduct;

use std::cmp::Reverse;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use clew_conversation::facts::Effects;
use clew_conversation::{Frame, ToolCall};
use clew_hermes_files::{markers, project};
use clew_history::ProfileExt;
use clew_runtime::advice::{Addition, Item, without_number};
use clew_runtime::hold::{CallContext, Hold, HoldKind};
use clew_runtime::{Chat, ChatKind, TurnContext, template};
use clew_text::{inert, secrets};
pub use conduct::Conduct;
use serde_json::json;

use super::Guidelines;
use super::conditions::{Enforcement, Kind, Project};
use super::recall::lessons::Lesson;
use super::recall::list;

/// A lesson, and the part of a call that it is about.
struct Match {
    lesson: Arc<Lesson>,
    target: Target,
}

/// By its place in the call's [`Effects`].
#[derive(Clone, Copy)]
enum Target {
    Command(usize),
    File(usize),
}

impl Guidelines {
    pub(super) fn hold(&self, context: &CallContext) -> Result<Option<Hold>> {
        let (turn, settings) = (context.turn, self.settings());
        if !settings.hold_calls || turn.chat.kind == ChatKind::Review {
            return Ok(None);
        }
        let effects = Effects::of(context.call);
        let mut matches = self.matches(turn, &effects)?;
        matches.retain(|it| it.enforce() != Enforcement::Remind || !context.is_scripted);
        matches.sort_by_cached_key(|Match { lesson, .. }| {
            Reverse((lesson.conditions.enforce as u8, self.weight(&lesson.path).support))
        });
        // The limit comes before what is in view, so that a repeat draws no further lessons.
        let enforced = matches.iter().filter(|it| it.enforce() != Enforcement::Remind).count();
        matches.truncate(enforced + settings.prefetch_limit);
        let shown: Vec<_> = turn.in_view(Frame::Guidelines).filter_map(without_number).collect();
        matches.retain(|it| {
            (it.enforce() != Enforcement::Remind
                || !shown.contains(&&*list::item(&it.lesson.entity)))
                && it.conduct(context, &effects) != Some(Conduct::Followed)
        });
        if matches.is_empty() {
            return Ok(None);
        }
        let hermes = self.known.for_chat(&self.profile, turn.chat)?;
        matches.retain(|it| {
            it.enforce() != Enforcement::Remind
                || hermes.in_memory(&it.lesson.entity.content).is_none()
        });
        // The user is asked only about a call that the model has had its reminders for.
        let with = |wanted| matches.iter().filter(|it| it.enforce() == wanted).collect::<Vec<_>>();
        let order = [Enforcement::Block, Enforcement::Remind, Enforcement::Ask];
        let held = order.into_iter().map(with).find(|held| !held.is_empty());
        held.map(|held| message(&held, &effects)).transpose()
    }

    /// Records whether a call that ran followed the lessons that its chat was given.
    pub(super) fn note_conduct(&self, chat: &Chat, call: &ToolCall, result: &str) -> Result<()> {
        let past = || self.profile.history().past(&chat.session);
        let turn = TurnContext::at_call(&self.profile, chat, &[], &past);
        let effects = Effects::of(call);
        for found in self.matches(&turn, &effects)? {
            let (path, session) = (&found.lesson.path, &chat.session);
            if self.read_store(|store| store.awaits_call(path, session))?
                && markers::has_run(result)
            {
                let conduct = found.conduct(&CallContext::new(&turn, call, &[]), &effects);
                self.write_store(|store| store.note_call(path, session, conduct))?;
            }
        }
        Ok(())
    }

    /// Spares the first call the compiling.
    pub(super) fn prepare_patterns(&self) -> Result<()> {
        let lessons = self.lessons()?.map(|lessons| lessons.conditional).unwrap_or_default();
        lessons.iter().flat_map(|it| &it.conditions.activities).for_each(|it| _ = it.pattern());
        Ok(())
    }

    fn matches(&self, turn: &TurnContext, effects: &Effects) -> Result<Vec<Match>> {
        if effects.commands.is_empty() && effects.files.is_empty() {
            return Ok(Vec::new());
        }
        let Some(lessons) = self.lessons()? else { return Ok(Vec::new()) };
        let matching = lessons.conditional.iter().filter(|it| target(it, effects).is_some());
        let mut matches: Vec<_> = matching
            .filter_map(|lesson| lesson.current(&lessons.files))
            .filter_map(|lesson| Some(Match { target: target(&lesson, effects)?, lesson }))
            .collect();
        if matches.is_empty() {
            return Ok(matches);
        }
        let (audience, today) = (self.audience(turn.chat), self.day(turn.now));
        let is_bound = |it: &Lesson| it.conditions.project.is_some();
        let needs_project = matches.iter().any(|Match { lesson, .. }| {
            is_bound(lesson) || lessons.conditional.iter().any(|it| it.overrides(&lesson.path))
        });
        let own_project = if needs_project { self.project_of(&turn.chat.session)? } else { None };
        let unlearned = self.unlearned(turn)?;
        matches.retain(|Match { lesson, target }| {
            let folder = match *target {
                Target::Command(at) => &effects.commands[at].folder,
                Target::File(at) => &effects.files[at],
            };
            // A call may work in another repository than its chat.
            let is_here = |bound: &Project| match project::around(Path::new(folder)) {
                Some(there) if bound.covers(&there) => true,
                Some(there) if there.join(".git").exists() => false,
                _ => own_project.as_ref().is_some_and(|it| bound.covers(it)),
            };
            let is_in_force = |lesson: &Lesson| lesson.is_in_force(&audience, today, is_here);
            is_in_force(lesson)
                && !unlearned.contains(&lesson.path)
                && !lessons
                    .conditional
                    .iter()
                    .any(|it| it.overrides(&lesson.path) && is_in_force(it))
        });
        Ok(matches)
    }
}

fn target(Lesson { conditions, .. }: &Lesson, effects: &Effects) -> Option<Target> {
    if conditions.kind != Kind::Action {
        return None;
    }
    let command = effects.commands.iter().position(|it| !it.only_asks && conditions.matches(it));
    command.map(Target::Command).or_else(|| {
        let pattern = conditions.on_file.as_ref()?;
        effects.files.iter().position(|file| pattern.is_match(file)).map(Target::File)
    })
}

impl Match {
    fn enforce(&self) -> Enforcement {
        self.lesson.conditions.enforce
    }

    fn conduct(&self, context: &CallContext, effects: &Effects) -> Option<Conduct> {
        match self.target {
            Target::Command(first) => conduct::judge(&self.lesson, effects, first, context),
            Target::File(_) => None,
        }
    }

    fn reason(&self, effects: &Effects) -> String {
        let reason = match self.target {
            Target::Command(at) => format!("runs {}", effects.commands[at].summary()),
            Target::File(at) => format!("writes {}", effects.files[at]),
        };
        secrets::mask(&inert::for_terminal(&reason)).into_owned()
    }

    fn item(&self, effects: &Effects) -> Item {
        let (Lesson { path, entity, .. }, reason) = (&*self.lesson, self.reason(effects));
        let addition = Addition::Guideline { id: path.stem().to_owned(), reason };
        Item::new(path.as_str(), list::item(entity), Some(addition))
    }
}

/// For lessons that are all enforced in one way.
fn message(held: &[&Match], effects: &Effects) -> Result<Hold> {
    let items: Vec<_> = held.iter().map(|it| it.item(effects)).collect();
    let texts = items.iter().map(|item| &*item.text);
    let kind = match held.first().map(|it| it.enforce()) {
        Some(Enforcement::Ask) => HoldKind::Ask,
        Some(Enforcement::Block) => HoldKind::Block,
        _ => HoldKind::Remind,
    };
    let text = if kind == HoldKind::Ask {
        let call = held.first().map(|it| it.reason(effects)).unwrap_or_default();
        format!("The call {call}. Your guideline says: {}", texts.collect::<Vec<_>>().join(" "))
    } else {
        let context = json!({"is_blocked": kind == HoldKind::Block});
        let notice = template::render(include_str!("held.md"), context)?;
        let list = list::numbered(texts);
        Frame::Guidelines.wrap(&format!("{}\n{}\n{list}", notice.trim(), list::HEADING))
    };
    Ok(Hold::new(kind, text, items))
}
