//! Fits a note's items into its budget, and reads them back from its text.

use std::collections::HashMap;

use clew_text::{cut, inert};

use super::Section;

const HEADING: &str = "## ";
const OMITTED: &str = "(left out: ";
/// A heading's mark and line breaks, and the line that counts what was left out.
const SECTION_OVERHEAD: usize = 24;

/// One line of a note.
#[derive(Clone, Debug)]
pub struct Item {
    pub text: String,
    /// Takes the place of `text` if there is room.
    fuller: Option<String>,
    /// When room is short, higher goes first.
    pub rank: f32,
}

impl Item {
    pub fn new(text: &str, rank: f32) -> Self {
        Self { text: line(text), fuller: None, rank }
    }

    pub fn or_fuller(self, text: &str) -> Self {
        Self { fuller: Some(line(text)), ..self }
    }

    pub fn mentions(&self, lowercase: &str) -> bool {
        self.fuller.as_ref().unwrap_or(&self.text).to_lowercase().contains(lowercase)
    }
}

/// One inert line that cannot pass for a heading, so that no text can forge a section.
fn line(text: &str) -> String {
    let text = cut::one_line(&inert::for_prompt(text));
    let is_heading = text.trim_start_matches('#').starts_with(' ');
    if is_heading { text.trim_start_matches(['#', ' ']).to_owned() } else { text }
}

/// The items of each section, in the order in which they are shown.
#[derive(Clone, Debug, Default)]
pub struct Outline(HashMap<Section, Vec<Item>>);

impl Outline {
    /// Adds those that the section does not have yet.
    pub fn add(&mut self, section: Section, items: impl IntoIterator<Item = Item>) {
        let list = self.0.entry(section).or_default();
        list.extend(items);
        let mut seen = std::collections::HashSet::new();
        let words = |item: &Item| item.text.trim_end_matches(['.', '!']).to_lowercase();
        list.retain(|item| !item.text.is_empty() && seen.insert(words(item)));
    }

    pub fn texts(&self, section: Section) -> impl DoubleEndedIterator<Item = &str> {
        self.items(section).iter().map(|item| &*item.text)
    }

    /// Its summary, as a paragraph for the model that writes the next one.
    pub fn summary(&self, max_chars: usize) -> String {
        match self.texts(Section::Summary).collect::<Vec<_>>().join("\n") {
            text if text.is_empty() => text,
            text => format!("Before this chat:\n{}\n\n", cut::clip(&text, max_chars)),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.values().all(Vec::is_empty)
    }

    pub fn items_mut(&mut self) -> impl Iterator<Item = (Section, &mut Vec<Item>)> {
        self.0.iter_mut().map(|(section, items)| (*section, items))
    }

    fn items(&self, section: Section) -> &[Item] {
        self.0.get(&section).map_or(&[], Vec::as_slice)
    }

    /// Reads a note that [`Outline::fit`] wrote and the user may have edited. Text under no known
    /// heading counts as summary.
    pub fn parse(note: &str) -> Self {
        let (mut outline, mut section) = (Self::default(), Section::Summary);
        for text in note.lines().map(str::trim).filter(|text| !text.starts_with(OMITTED)) {
            let heading = text.strip_prefix(HEADING);
            let is_named = |one: &Section| {
                heading.is_some_and(|name| name.eq_ignore_ascii_case(one.heading()))
            };
            if heading.is_some() {
                section = Section::BY_NEED.into_iter().find(is_named).unwrap_or(Section::Summary);
                continue;
            }
            let [mark, separator] = section.punctuation();
            let items = text.strip_prefix(mark).unwrap_or(text).split(separator);
            outline
                .0
                .entry(section)
                .or_default()
                .extend(items.filter(|item| !item.is_empty()).map(|item| Item::new(item, 0.0)));
        }
        outline
    }

    /// The sections as text of at most `budget` characters.
    pub fn fit(&self, budget: usize) -> String {
        let mut shelves = Section::BY_NEED.map(|section| Shelf::new(section, self.items(section)));
        let mut left = budget;
        for (round, upgrade) in [(0, false), (1, false), (1, true)] {
            for shelf in &mut shelves {
                // The current task is worth its full words before other sections grow.
                let upgrade = upgrade || round == 1 && shelf.section == Section::Task;
                shelf.fill(budget * shelf.section.shares()[round] / 1000, &mut left, upgrade);
            }
        }
        shelves.sort_by_key(|shelf| shelf.section);
        shelves.iter().filter_map(Shelf::text).collect::<Vec<_>>().join("\n\n")
    }
}

/// A section while it is being filled.
struct Shelf<'a> {
    section: Section,
    items: &'a [Item],
    by_rank: Vec<usize>,
    chosen: Vec<Option<&'a str>>,
    used: usize,
}

impl<'a> Shelf<'a> {
    fn new(section: Section, items: &'a [Item]) -> Self {
        let mut by_rank: Vec<_> = (0..items.len()).collect();
        by_rank.sort_by(|a, b| items[*b].rank.total_cmp(&items[*a].rank));
        Self { section, items, by_rank, chosen: vec![None; items.len()], used: 0 }
    }

    fn fill(&mut self, limit: usize, left: &mut usize, upgrade: bool) {
        let size = |text: &str| text.chars().count() + self.section.punctuation()[1].len();
        for &index in &self.by_rank {
            let (item, current) = (&self.items[index], self.chosen[index]);
            let wanted = match current {
                None => &item.text,
                Some(_) if upgrade => item.fuller.as_ref().unwrap_or(&item.text),
                Some(_) => continue,
            };
            let cost = size(wanted).saturating_sub(current.map_or(0, size));
            let heading =
                if self.used == 0 { self.section.heading().len() + SECTION_OVERHEAD } else { 0 };
            // A section's best item gets in even if it is larger than the section's share.
            if cost + heading <= *left && (self.used == 0 || self.used + cost <= limit) {
                self.chosen[index] = Some(wanted);
                self.used += cost;
                *left -= cost + heading;
            }
        }
    }

    fn text(&self) -> Option<String> {
        let chosen: Vec<_> = self.chosen.iter().flatten().copied().collect();
        let [mark, separator] = self.section.punctuation();
        let mut text =
            format!("{HEADING}{}\n{mark}{}", self.section.heading(), chosen.join(separator));
        if chosen.len() < self.items.len() {
            text += &format!("\n{OMITTED}{})", self.items.len() - chosen.len());
        }
        (!chosen.is_empty()).then_some(text)
    }
}
