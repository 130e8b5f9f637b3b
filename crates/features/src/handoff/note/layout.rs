//! Chooses the entries that fit a note's budget, and renders them.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use super::{Carryover, Dropped, Entry, Section};

pub const HEADING: &str = "## ";
pub const OMITTED: &str = "(left out: ";
/// A heading's mark and line breaks, and the line that counts what was left out.
const SECTION_OVERHEAD: usize = 24;

/// A candidate for one line of a note.
#[derive(Clone, Debug)]
pub struct Item {
    pub entry: Entry,
    /// Takes the place of `entry` if there is room.
    longer: Option<Entry>,
    /// When room is short, higher goes first.
    pub rank: f32,
}

impl Item {
    pub fn new(entry: Entry, rank: f32) -> Self {
        Self { entry, longer: None, rank }
    }

    pub fn text(text: &str, rank: f32) -> Self {
        Self::new(Entry::text(text), rank)
    }

    pub fn or_longer(self, entry: Entry) -> Self {
        Self { longer: Some(entry), ..self }
    }

    fn longest(&self) -> &Entry {
        self.longer.as_ref().unwrap_or(&self.entry)
    }
}

/// All that a note could say: the items of each section, in the order in which they are shown.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    sections: HashMap<Section, Vec<Item>>,
    /// The lines so far, as they are compared.
    seen: HashSet<(Section, String)>,
    /// The chat's working folder with its last slash, which paths are shown without.
    pub folder: Option<String>,
}

impl Outline {
    pub fn add(&mut self, section: Section, items: impl IntoIterator<Item = Item>) {
        items.into_iter().for_each(|item| self.push(section, item));
    }

    /// Adds an item that the section does not have yet.
    pub fn push(&mut self, section: Section, item: Item) {
        let line = item.entry.line().trim_end_matches(['.', '!']).to_lowercase();
        if !line.is_empty() && self.seen.insert((section, line)) {
            self.sections.entry(section).or_default().push(item);
        }
    }

    pub fn lines(&self, section: Section) -> impl DoubleEndedIterator<Item = Cow<'_, str>> {
        self.items(section).iter().map(|item| item.entry.line())
    }

    pub fn remove(&mut self, dropped: Dropped) {
        let is_kept = |item: &Item| !dropped.is_in(&item.longest().line());
        self.sections.values_mut().for_each(|items| items.retain(is_kept));
    }

    pub fn items_mut(&mut self) -> impl Iterator<Item = (Section, &mut Vec<Item>)> {
        self.sections.iter_mut().map(|(section, items)| (*section, items))
    }

    fn items(&self, section: Section) -> &[Item] {
        self.sections.get(&section).map_or(&[], Vec::as_slice)
    }

    /// The note that renders to at most `max_chars` characters.
    pub fn fit(&self, max_chars: usize) -> Note<'_> {
        let mut sections = Section::BY_PRIORITY.map(|section| SectionBudget::new(section, self));
        let mut left = max_chars;
        for (round, lengthen) in [(0, false), (1, false), (1, true)] {
            for budget in &mut sections {
                // The current task gets its longer wording before other sections grow.
                let lengthen = lengthen || round == 1 && budget.section == Section::Task;
                budget.fill(max_chars * budget.section.shares()[round] / 1000, &mut left, lengthen);
            }
        }
        sections.sort_by_key(|budget| budget.section);
        Note(sections.into())
    }
}

/// The entries of an outline that were chosen to be shown.
pub struct Note<'a>(Vec<SectionBudget<'a>>);

impl Note<'_> {
    pub fn render(&self) -> String {
        self.0.iter().filter_map(SectionBudget::render).collect::<Vec<_>>().join("\n\n")
    }

    pub fn carryover(&self) -> Carryover {
        let mut carryover = Carryover::default();
        for budget in &self.0 {
            budget.entries().for_each(|entry| carryover.add(budget.section, entry.clone()));
        }
        carryover
    }
}

/// The characters that one section has used, and the entries that it used them for.
struct SectionBudget<'a> {
    section: Section,
    items: &'a [Item],
    folder: Option<&'a str>,
    by_rank: Vec<usize>,
    chosen: Vec<Option<&'a Entry>>,
    used: usize,
}

impl<'a> SectionBudget<'a> {
    fn new(section: Section, outline: &'a Outline) -> Self {
        let (items, folder) = (outline.items(section), outline.folder.as_deref());
        let mut by_rank: Vec<_> = (0..items.len()).collect();
        by_rank.sort_by(|a, b| items[*b].rank.total_cmp(&items[*a].rank));
        Self { section, items, folder, by_rank, chosen: vec![None; items.len()], used: 0 }
    }

    fn fill(&mut self, limit: usize, left: &mut usize, lengthen: bool) {
        let separator = self.section.punctuation()[1];
        let size = |entry: &Entry| shown(entry, self.folder).chars().count() + separator.len();
        for &index in &self.by_rank {
            let (item, current) = (&self.items[index], self.chosen[index]);
            let wanted = match current {
                None => &item.entry,
                Some(_) if lengthen => item.longest(),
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

    fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.chosen.iter().flatten().copied()
    }

    fn render(&self) -> Option<String> {
        let lines: Vec<_> = self.entries().map(|entry| shown(entry, self.folder)).collect();
        let [bullet, separator] = self.section.punctuation();
        let mut text =
            format!("{HEADING}{}\n{bullet}{}", self.section.heading(), lines.join(separator));
        if lines.len() < self.items.len() && !self.section.is_a_selection() {
            text += &format!("\n{OMITTED}{})", self.items.len() - lines.len());
        }
        (!lines.is_empty()).then_some(text)
    }
}

fn shown<'a>(entry: &'a Entry, folder: Option<&str>) -> Cow<'a, str> {
    match (entry.line(), folder) {
        (line, Some(folder)) if line.contains(folder) => line.replace(folder, "").into(),
        (line, _) => line,
    }
}
