//! The numbered list that the model gets, and reading it back.

use clew_conversation::Frame;
use clew_hermes_files::predecessors::evolve::Entity;
use clew_text::{cut, inert};

use super::index::line;

/// Evolve's, so that prompts and tools that look for it keep working.
pub const HEADING: &str = "Guidelines learned from previous sessions (apply when relevant):";

const MAX_ITEM_CHARS: usize = 600;

/// A lesson as it stands after its number: one line that can open or close no tag.
pub fn item(entity: &Entity) -> String {
    cut::clip(&inert::for_prompt(&line(entity)), MAX_ITEM_CHARS).into_owned()
}

/// The items of the lists in a text.
pub fn items(text: &str) -> impl Iterator<Item = &str> {
    let lists = text.split(HEADING).skip(1);
    lists.flat_map(|list| list.lines().skip(1).map_while(without_number))
}

pub fn without_number(line: &str) -> Option<&str> {
    let (number, item) = line.trim_start().split_once(". ")?;
    number.parse::<usize>().is_ok().then_some(item)
}

pub fn without_trigger(item: &str) -> &str {
    item.strip_prefix('[')
        .and_then(|rest| rest.split_once("] "))
        .map_or(item, |(_, content)| content)
}

pub struct List {
    body: String,
    items: usize,
    room: usize,
}

impl List {
    /// A list of at most `budget` characters, frame included.
    pub fn new(budget: usize) -> Self {
        let room = budget.saturating_sub(Frame::Guidelines.overhead() + HEADING.len());
        Self { body: HEADING.to_owned(), items: 0, room }
    }

    /// False if the lesson does not fit.
    pub fn add(&mut self, entity: &Entity) -> bool {
        let entry = format!("\n{}. {}", self.items + 1, item(entity));
        let Some(room) = self.room.checked_sub(entry.chars().count()) else { return false };
        self.body.push_str(&entry);
        (self.items, self.room) = (self.items + 1, room);
        true
    }

    pub fn finish(self) -> Option<String> {
        (self.items > 0).then(|| Frame::Guidelines.wrap(&self.body))
    }
}
