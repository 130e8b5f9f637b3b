//! The hand-off note: a pure function of a conversation and the note that it started with.

mod carryover;
mod dropped;
mod entry;
mod import;
mod layout;
mod section;
mod state;
mod talk;
mod work;

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::{Result, ensure};
use clew_conversation::speech::Commitments;
use clew_conversation::topics::Topic;
use clew_conversation::{Conversation, Frame, Turn};
use clew_history::Revision;
use clew_runtime::template;
use clew_text::{cut, inert, terms};
use serde::{Deserialize, Serialize};
use serde_json::json;

pub use carryover::Carryover;
pub use dropped::Dropped;
use entry::Entry;
pub use import::import;
use layout::{Item, Outline};
use section::Section;
use talk::Talk;
pub use work::tool_facts;

const PREAMBLE: &str = include_str!("../templates/preamble.md");

pub const MAX_CHARS: usize = 8_000;
/// Naming a few earlier chats is enough, since search follows the chain from any of them.
const MAX_NAMED_CHATS: usize = 2;
const MAX_LINE_CHARS: usize = 900;

/// Everything in a note that does not come from the conversation. It is stored, so that the note
/// can be rendered again if the chat goes on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct NoteSpec {
    pub goal: Option<String>,
    pub summary: Option<Summary>,
    pub added: Vec<String>,
    /// See [`Dropped`].
    pub dropped: Vec<String>,
    /// The user's own text, in place of all the sections.
    pub replacement: Option<String>,
    /// The chat was excluded already when the user asked for the note.
    pub is_excluded: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub text: String,
    pub author: Author,
    /// How many turns the chat had when it was written.
    pub turns: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Author {
    Model,
    Agent,
}

/// A conversation with what led up to it.
pub struct Source {
    pub conversation: Arc<Conversation>,
    pub topics: Vec<Topic>,
    /// From the note that it started with.
    pub earlier: Carryover,
    /// The chats before it, nearest first.
    pub chain: Vec<String>,
    /// Taken before the conversation was read, so it is never the newer of the two.
    pub revision: Option<Revision>,
}

impl Source {
    /// The note, complete with its frame, in at most `max_chars` characters, and what it passes on.
    /// The user's own text has no carryover.
    pub fn note(&self, spec: &NoteSpec, max_chars: usize) -> Result<(String, Option<Carryover>)> {
        let session = &self.conversation.session;
        let title = session.masked_title().as_deref().map(cut::one_line);
        let chain = &self.chain[..self.chain.len().min(MAX_NAMED_CHATS)];
        let context =
            json!({"session": session.id, "title": title, "chain": chain, "folder": self.folder()});
        let (preamble, budget) = preamble(context, max_chars)?;
        let (sections, carryover) = match &spec.replacement {
            Some(text) => (replaced(text, spec, budget)?, None),
            None => {
                let outline = self.outline(spec);
                let note = outline.fit(budget);
                (note.render(), Some(note.carryover()))
            }
        };
        Ok((Frame::Handoff.wrap(&format!("{preamble}\n\n{sections}")), carryover))
    }

    pub fn outline(&self, spec: &NoteSpec) -> Outline {
        // Asking for the hand-off is not the task to hand over.
        let only_relays = |turn: &&Turn| {
            !turn.calls.is_empty() && turn.calls.iter().all(|call| call.name == super::TOOL)
        };
        let turns: Vec<_> =
            self.conversation.all_turns().filter(|turn| !only_relays(turn)).collect();

        let (mut outline, dropped) = (Outline::default(), Dropped(&spec.dropped));
        outline.folder = self.folder().map(|folder| format!("{folder}/"));
        outline.add(Section::Goal, spec.goal.iter().map(|goal| Item::text(goal, 0.0)));
        outline.add(Section::FromUser, self.earlier.added.iter().map(|text| Item::text(text, 0.0)));
        outline.add(Section::Summary, self.summary(spec, turns.is_empty()));
        let compacted = self.conversation.orphaned_summary();
        outline.add(Section::Compacted, compacted.into_iter().flat_map(|it| lines(&it.text)));
        let mut commitments = Commitments::inherit(&self.earlier.rules, &self.earlier.todos);
        self.conversation.all_turns().for_each(|turn| commitments.read(turn));
        commitments.read_leftovers(turns.last().map_or("", |last| &last.answer));
        work::add(&mut outline, &turns, &self.earlier, &commitments);
        talk::add_rules(&mut outline, &commitments);
        outline.remove(dropped);
        Talk { turns: &turns, topics: &self.topics, earlier: &self.earlier, dropped }
            .add_to(&mut outline);
        outline.remove(dropped);
        outline.add(Section::FromUser, spec.added.iter().map(|text| Item::text(text, 1.0)));
        if let Some(goal) = &spec.goal {
            boost_goal_matches(&mut outline, goal);
        }
        outline
    }

    /// The working folder, if paths begin with it and it is long enough to be worth leaving out.
    fn folder(&self) -> Option<&str> {
        let folder = self.conversation.session.cwd.as_deref()?.trim_end_matches('/');
        let calls = self.conversation.all_turns().flat_map(|turn| &turn.calls);
        let is_used = calls.filter_map(|it| it.argument("path")).any(|it| it.starts_with(folder));
        (is_used && folder.matches('/').count() > 1 && folder.len() < MAX_LINE_CHARS / 4)
            .then_some(folder)
    }

    fn summary(&self, spec: &NoteSpec, nothing_happened: bool) -> Vec<Item> {
        let turns = self.conversation.turns.len();
        // After an undo it may describe what never happened.
        let Some(summary) = spec.summary.as_ref().filter(|summary| summary.turns <= turns) else {
            let earlier = lines(&self.earlier.summary.join("\n"));
            return if nothing_happened { earlier } else { Vec::new() };
        };
        let text = Dropped(&spec.dropped).remove_from(&summary.text);
        match turns - summary.turns {
            0 => lines(&text),
            later => {
                let still_true = text.lines().filter(|line| !line.starts_with("Next:"));
                let caveat = format!(
                    "(Written {later} turn(s) before the end; where it differs, the rest is newer.)"
                );
                lines(&[&*caveat].into_iter().chain(still_true).collect::<Vec<_>>().join("\n"))
            }
        }
    }
}

/// A note around inert text that comes from elsewhere.
pub fn framed(text: &str, max_chars: usize) -> Result<String> {
    let (preamble, budget) =
        preamble(json!({"session": null, "title": null, "chain": [], "folder": null}), max_chars)?;
    Ok(Frame::Handoff.wrap(&format!("{preamble}\n\n{}", cut::head_and_tail(text, budget))))
}

/// The opening paragraph, and the characters that it leaves for the rest.
fn preamble(context: serde_json::Value, max_chars: usize) -> Result<(String, usize)> {
    let preamble = template::render(PREAMBLE, context)?;
    let used = Frame::Handoff.overhead() + preamble.chars().count() + 2;
    Ok((preamble, max_chars.saturating_sub(used)))
}

/// The user's own text is never cut: if it does not fit, they are told.
fn replaced(text: &str, spec: &NoteSpec, budget: usize) -> Result<String> {
    let mut extra = Outline::default();
    let goal = spec.goal.iter().filter(|goal| !text.contains(*goal));
    extra.add(Section::Goal, goal.map(|goal| Item::text(goal, 0.0)));
    extra.add(Section::FromUser, spec.added.iter().map(|line| Item::text(line, 0.0)));
    let whole = format!("{}\n\n{}", inert::for_prompt(text), extra.fit(10 * MAX_CHARS).render());
    let over = whole.trim().chars().count().saturating_sub(budget);
    ensure!(over == 0, "The note would be {over} characters too long. Shorten it and try again.");
    Ok(whole)
}

/// A note without its frame and its opening paragraph: the part that a user edits.
pub fn sections_of(note: &str) -> &str {
    let body = note.trim().trim_start_matches(Frame::Handoff.open());
    let body = body.trim_end_matches(Frame::Handoff.close()).trim();
    let opening = PREAMBLE.split('{').next().unwrap_or_default();
    match body.split_once("\n\n") {
        Some((_, sections)) if body.starts_with(opening) => sections,
        _ => body,
    }
}

/// Splits prose into items. Its start and its end rank highest, since the end says what comes next.
fn lines(text: &str) -> Vec<Item> {
    let words = text.lines().flat_map(|line| {
        let mut length = 0;
        line.split_inclusive(move |letter: char| {
            length += 1;
            let full =
                length >= MAX_LINE_CHARS || length >= MAX_LINE_CHARS * 2 / 3 && letter == ' ';
            length *= usize::from(!full);
            full
        })
    });
    let pieces: Vec<_> = words.collect();
    let rank = |index| (recency(index, pieces.len()) - 0.6).abs();
    pieces.iter().enumerate().map(|(index, piece)| Item::text(piece, rank(index))).collect()
}

/// Raises the rank of each item that shares a word with the goal.
fn boost_goal_matches(outline: &mut Outline, goal: &str) {
    let stems = |text: &str| -> HashSet<String> {
        let words = terms::terms(text).into_iter().filter(|term| !term.stop);
        words.map(|term| terms::stem(&term.text)).collect()
    };
    let wanted = stems(goal);
    for (_, items) in outline.items_mut().filter(|(section, _)| *section != Section::Task) {
        for item in items {
            item.rank +=
                2.0 * stems(&item.entry.line()).intersection(&wanted).count().min(3) as f32;
        }
    }
}

/// From 0 for the first of `count` things towards 1 for the last.
fn recency(index: usize, count: usize) -> f32 {
    index as f32 / count as f32
}
