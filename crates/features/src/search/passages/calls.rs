//! The tool calls that answer a query: the command that worked, and what made an error go away.

use anyhow::Result;
use clew_conversation::facts::{Facts, Touch, error_line};
use clew_conversation::{Conversation, Outcome, Session, ToolCall, Turn};

use super::{LINES_BYTES, Messages, PassageReader, SAME_QUESTION};
use crate::search::contents::Chapter;
use crate::search::files::FileFilter;
use crate::search::found::Passage;
use crate::search::pages::Pages;
use crate::search::turns::{self, command};
use crate::search::{Part, tool};

/// A longer command is a script, of which only the matching lines are quoted.
const LONGEST_COMMAND: usize = 2_000;
/// Lines of output that hold this share of the query are the error that is asked about.
const SAME_ERROR: f32 = 0.6;
/// How far an error is followed.
const LATER_TURNS: usize = 2;
const MOST_CALLS: usize = 80;
/// Of the changes before an error went away, and of the commands that a request led to, the last.
const MOST_STEPS: usize = 4;
/// How far each such step ranks behind the one before.
const STEP_LAG: f32 = 0.15;

/// Calls in order, each with its result and with a passage that still lacks its text.
#[derive(Default)]
pub struct Calls(Vec<(ToolCall, Passage)>);

impl Calls {
    pub fn of(messages: Messages, turn: usize) -> Self {
        let asked = messages.iter().flat_map(|(place, message)| {
            let blank = Passage::blank(*place, message, turn, Part::ToolCall);
            let calls = message.calls.iter().enumerate();
            calls.map(move |(at, call)| {
                (call.id.clone(), Passage { range: at..at, ..blank.clone() })
            })
        });
        let asked: Vec<_> = asked.collect();
        let rows = messages.into_iter().map(|(_, message)| message).collect();
        let Conversation { preface, turns, .. } = Conversation::new(Session::default(), rows);
        let mut answered = preface.into_iter().chain(turns).flat_map(|turn| turn.calls);
        let paired = asked
            .into_iter()
            .map_while(|(id, passage)| Some((answered.find(|call| call.id == id)?, passage)));
        Self(paired.collect())
    }
}

impl PassageReader<'_> {
    /// A command whole, and of any other call its subject and its matching lines.
    pub(super) fn call_text(&self, call: &ToolCall) -> String {
        let whole = match command(call) {
            _ if call.name == tool::NAME => return String::new(),
            Some(line) if line.len() <= LONGEST_COMMAND => return format!("{}: {line}", call.name),
            _ => turns::calls_text(std::slice::from_ref(call)),
        };
        match self.best_lines(&whole) {
            _ if whole.len() <= LINES_BYTES => whole,
            (lines, text) if lines.start == 0 => format!("{text}\n…"),
            (_, text) => format!("{}\n…\n{text}\n…", subject(call)),
        }
    }

    /// The calls that belong with the passages `found`, of which `best` is the highest score.
    /// `asked` is the share of the query in the turn's request.
    pub(super) fn commands(
        &self,
        pages: &Pages,
        chapter: &Chapter,
        Calls(mut calls): Calls,
        found: &[Passage],
        asked: f32,
        best: f32,
    ) -> Result<Vec<Passage>> {
        let is_shown = |it: &&(ToolCall, Passage)| {
            command(&it.0).is_some()
                && found.iter().any(|other| other.position() == it.1.position())
        };
        // Nobody should copy a command that failed, or take one that was stopped for done.
        let marked = calls.iter().filter(is_shown).filter_map(|it| match &it.0 {
            call if error_line(call).is_some() => Some(self.step(it, " (failed)", f32::MIN)),
            call if call.was_stopped() => Some(self.step(it, " (not completed)", f32::MIN)),
            _ => None,
        });
        let mut added: Vec<_> = marked.collect();

        let is_error = |it: &&Passage| it.part == Part::ToolOutput && self.is_the_error(&it.text);
        if let Some(error) = found.iter().find(is_error)
            && let Some(first) = calls.iter().position(|(call, _)| self.fails_so(call))
        {
            calls.drain(..first);
            let later = pages.contents.chapters().filter(|it| it.turn > chapter.turn);
            let mut later = Vec::from_iter(later.take(LATER_TURNS)).into_iter();
            let mut steps = self.recovery(&calls);
            while steps.is_none()
                && let Some(next) = later.next()
            {
                calls.extend(Calls::of(self.read(pages, next.places, false)?, next.turn).0);
                steps = self.recovery(&calls);
            }
            let diagnosis = found.iter().find(|it| it.is_talk() && it.place > error.place);
            let lifted = [error].into_iter().chain(diagnosis).cloned();
            let failing = self.step(&calls[0], " (failed)", 0.0);
            let story = lifted.chain(steps.into_iter().flatten()).chain([failing]);
            let lag = |order: usize| STEP_LAG * (order as f32 - 2.0);
            added.extend(story.enumerate().map(|(at, it)| Passage { score: best - lag(at), ..it }));
        } else if asked >= SAME_QUESTION {
            let worked = calls.iter().rev().take(MOST_CALLS).filter_map(|it| {
                let run = facts([&it.0]).commands.pop()?;
                (run.outcome == Outcome::Succeeded).then_some((run.inspects, it))
            });
            let mut worked: Vec<_> = worked.collect();
            worked.sort_by_key(|(inspects, _)| *inspects);
            let steps = worked.into_iter().take(MOST_STEPS).zip(0..);
            let lag = |order: u8| STEP_LAG * f32::from(3 * order + 2);
            added.extend(steps.map(|((_, it), order)| self.step(it, "", best - lag(order))));
        }
        Ok(added)
    }

    /// What was done to the file in this turn, if anything. It says whether that changed the file.
    pub fn touch(
        &self,
        pages: &Pages,
        chapter: &Chapter,
        file: &FileFilter,
    ) -> Result<Option<(bool, Passage)>> {
        let Calls(calls) =
            Calls::of(self.read(pages, chapter.places.clone(), false)?, chapter.turn);
        let naming = calls.into_iter().filter(|(call, _)| file.is_named_in(call));
        let touches = naming.filter_map(|(call, passage)| {
            let mut files = facts([&call]).files.into_iter();
            let found = files.find(|it| file.is(&it.path, pages.session.cwd.as_deref()))?;
            let verb = match found.touch {
                Touch::Read => "read",
                Touch::Changed => "changed",
                Touch::Deleted => "deleted",
            };
            let text = format!("{verb} {}", found.path);
            Some((found.touch != Touch::Read, Passage { text, ..passage }))
        });
        Ok(touches.max_by_key(|(is_change, _)| *is_change))
    }

    /// The changes between the error's last appearance and the run that passed, last first, and then
    /// that run. `None` if no run passed. The first of `calls` fails with the error.
    fn recovery(&self, calls: &[(ToolCall, Passage)]) -> Option<Vec<Passage>> {
        let mut failed = 0;
        for (at, (call, _)) in calls.iter().enumerate().take(MOST_CALLS).skip(1) {
            if self.fails_so(call) {
                failed = at;
            } else if settles(call, &calls[failed].0) {
                let changes = calls[failed + 1..at].iter().rev().filter(|it| changes(&it.0));
                let changes = changes.take(MOST_STEPS).map(|it| self.step(it, "", 0.0));
                return Some(changes.chain([self.step(&calls[at], " (passed)", 0.0)]).collect());
            }
        }
        None
    }

    fn step(&self, (call, blank): &(ToolCall, Passage), ending: &str, score: f32) -> Passage {
        let text = match command(call) {
            Some(_) => self.call_text(call).replacen(':', &format!("{ending}:"), 1),
            None => subject(call) + ending,
        };
        Passage { text, score, ..blank.clone() }
    }

    fn is_the_error(&self, lines: &str) -> bool {
        self.request.searches(Part::ToolOutput) && self.share_in(lines) >= SAME_ERROR
    }

    fn fails_so(&self, call: &ToolCall) -> bool {
        self.is_the_error(&self.best_lines(&call.output).1) && error_line(call).is_some()
    }
}

/// The tool, and the file that it works on.
fn subject(call: &ToolCall) -> String {
    let files = facts([call]).files.into_iter().map(|file| file.path);
    format!("{}: {}", call.name, Vec::from_iter(files).join(" "))
}

fn changes(call: &ToolCall) -> bool {
    let Facts { files, commands, actions, .. } = facts([call]);
    files.iter().any(|file| file.touch != Touch::Read)
        || commands.iter().any(|it| !it.inspects && !it.verifies && it.outcome != Outcome::Failed)
        || !actions.is_empty()
}

/// Whether `later` did what `failed` set out to do.
fn settles(later: &ToolCall, failed: &ToolCall) -> bool {
    let is_open = |calls: &[&ToolCall]| !facts(calls.iter().copied()).errors.is_empty();
    later.outcome == Outcome::Succeeded
        && (later.arguments == failed.arguments || !is_open(&[failed, later]) && is_open(&[failed]))
        && error_line(later).is_none()
}

fn facts<'a>(calls: impl IntoIterator<Item = &'a ToolCall>) -> Facts {
    Facts::of([&Turn { calls: calls.into_iter().cloned().collect(), ..Turn::default() }])
}
