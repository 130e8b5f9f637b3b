//! Chooses the entries that fit a note's budget, and renders them.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use super::{Carryover, Entry, Section};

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
pub struct Outline(HashMap<Section, Vec<Item>>);

impl Outline {
    /// Adds those that the section does not have yet.
    pub fn add(&mut self, section: Section, items: impl IntoIterator<Item = Item>) {
        let list = self.0.entry(section).or_default();
        list.extend(items);
        let mut seen = HashSet::new();
        list.retain(|item| {
            let line = item.entry.line();
            !line.is_empty() && seen.insert(line.trim_end_matches(['.', '!']).to_lowercase())
        });
    }

    pub fn lines(&self, section: Section) -> impl DoubleEndedIterator<Item = Cow<'_, str>> {
        self.items(section).iter().map(|item| item.entry.line())
    }

    /// Removes each item that contains one of the phrases, which are in lower case.
    pub fn remove_mentions(&mut self, phrases: &[String]) {
        for phrase in phrases {
            let is_kept = |item: &Item| !item.longest().line().to_lowercase().contains(phrase);
            self.0.values_mut().for_each(|items| items.retain(is_kept));
        }
    }

    pub fn items_mut(&mut self) -> impl Iterator<Item = (Section, &mut Vec<Item>)> {
        self.0.iter_mut().map(|(section, items)| (*section, items))
    }

    fn items(&self, section: Section) -> &[Item] {
        self.0.get(&section).map_or(&[], Vec::as_slice)
    }

    /// The note that renders to at most `max_chars` characters.
    pub fn fit(&self, max_chars: usize) -> Note<'_> {
        let mut sections =
            Section::BY_PRIORITY.map(|section| SectionBudget::new(section, self.items(section)));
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
    by_rank: Vec<usize>,
    chosen: Vec<Option<&'a Entry>>,
    used: usize,
}

impl<'a> SectionBudget<'a> {
    fn new(section: Section, items: &'a [Item]) -> Self {
        let mut by_rank: Vec<_> = (0..items.len()).collect();
        by_rank.sort_by(|a, b| items[*b].rank.total_cmp(&items[*a].rank));
        Self { section, items, by_rank, chosen: vec![None; items.len()], used: 0 }
    }

    fn fill(&mut self, limit: usize, left: &mut usize, lengthen: bool) {
        let separator = self.section.punctuation()[1];
        let size = |entry: &Entry| entry.line().chars().count() + separator.len();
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
        let lines: Vec<_> = self.entries().map(Entry::line).collect();
        let [bullet, separator] = self.section.punctuation();
        let mut text =
            format!("{HEADING}{}\n{bullet}{}", self.section.heading(), lines.join(separator));
        if lines.len() < self.items.len() {
            text += &format!("\n{OMITTED}{})", self.items.len() - lines.len());
        }
        (!lines.is_empty()).then_some(text)
    }
}
