//! The numbered list that the model gets, and reading it back.

use clew_hermes_files::predecessors::evolve::Entity;
use clew_runtime::advice::without_number;
use clew_text::{cut, inert};

use super::index::line;

/// Evolve's, so that prompts and tools that look for it keep working.
pub const HEADING: &str = "Guidelines learned from previous sessions (apply when relevant):";

const MAX_ITEM_CHARS: usize = 600;

/// A lesson as it stands after its number: one line that can open or close no tag.
pub fn item(entity: &Entity) -> String {
    cut::clip(&inert::for_prompt(&line(entity)), MAX_ITEM_CHARS).into_owned()
}

pub fn numbered<'a>(items: impl Iterator<Item = &'a str>) -> String {
    items.zip(1..).map(|(item, number)| format!("{number}. {item}\n")).collect()
}

/// The items of the lists in a text.
pub fn items(text: &str) -> impl Iterator<Item = &str> {
    let lists = text.split(HEADING).skip(1);
    lists.flat_map(|list| list.lines().skip(1).map_while(without_number))
}

pub fn without_trigger(item: &str) -> &str {
    item.strip_prefix('[')
        .and_then(|rest| rest.split_once("] "))
        .map_or(item, |(_, content)| content)
}
