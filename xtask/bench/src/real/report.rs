//! One feature's figures and misses, and how they are printed.

use std::collections::BTreeSet;
use std::fmt;

use clew_text::{cut, inert};

use super::figure::{Figure, Part};
use crate::table::{Table, print};

const BRIEF_COLUMNS: usize = 160;
const LABEL_COLUMNS: usize = 8;

pub struct Report {
    pub title: String,
    pub split: Split,
    pub figures: Vec<Figure>,
    pub misses: Vec<Miss>,
}

pub enum Split {
    /// The part to fit on, and the part to check on.
    Parts,
    /// For labels too few to halve: each chat alone, and all but each.
    Folds,
}

pub struct Miss {
    /// The chat, or the request that stands alone. It decides the part.
    source: String,
    turn: Option<usize>,
    fault: String,
    details: Vec<(&'static str, String)>,
}

impl Report {
    pub fn print_figures(&self) {
        let header = match self.split {
            Split::Parts => ["", "All", "Fit", "Check"],
            Split::Folds => ["", "All", "With one chat left out", "Each chat, by id"],
        };
        let chats: BTreeSet<_> = self.figures.iter().flat_map(Figure::chats).collect();
        let mut table = Table::new(&self.title, &header);
        for figure in &self.figures {
            let [left, right] = match self.split {
                Split::Parts => {
                    [Part::Fit, Part::Check].map(|part| figure.over(|chat| Part::of(chat) == part))
                }
                Split::Folds => {
                    let each: Vec<_> = chats.iter().map(|chat| figure.in_chat(chat)).collect();
                    [figure.spread(), each.join(" ")]
                }
            };
            table.row(&[&figure.name, &figure.over(|_| true), &left, &right]);
        }
        table.print();
    }

    pub fn print_misses(&self, part: Option<Part>) {
        let is_shown = |miss: &&Miss| part.is_none_or(|part| part == Part::of(&miss.source));
        let shown: Vec<_> = self.misses.iter().filter(is_shown).collect();
        if !shown.is_empty() {
            print(format!("# {}: {} misses\n", self.title, shown.len()));
        }
        shown.iter().for_each(print);
    }
}

impl Miss {
    pub fn at(chat: &str, turn: usize, fault: impl ToString) -> Self {
        Self { turn: Some(turn), ..Self::of_request(chat, fault) }
    }

    pub fn of_request(request: &str, fault: impl ToString) -> Self {
        Self { source: request.into(), turn: None, fault: fault.to_string(), details: Vec::new() }
    }

    /// Adds a detail, cut to one line.
    pub fn with(self, label: &'static str, text: &str) -> Self {
        let line = cut::one_line(&inert::for_terminal(text));
        self.with_whole(label, &cut::fit(&line, BRIEF_COLUMNS))
    }

    pub fn with_each(self, label: &'static str, texts: impl Iterator<Item: AsRef<str>>) -> Self {
        texts.fold(self, |miss, text| miss.with(label, text.as_ref()))
    }

    pub fn with_whole(mut self, label: &'static str, text: &str) -> Self {
        self.details.push((label, text.into()));
        self
    }
}

impl fmt::Display for Miss {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let part = match Part::of(&self.source) {
            Part::Fit => "fit",
            Part::Check => "check",
        };
        let turn = self.turn.map(|turn| format!(", turn {turn}")).unwrap_or_default();
        let heading = format!("[{part}] {}{turn}: {}", self.source, self.fault);
        writeln!(formatter, "{}", cut::one_line(&inert::for_terminal(&heading)))?;
        let mut previous = "";
        for (label, text) in &self.details {
            for line in inert::for_terminal(text).lines() {
                let shown = if previous == *label { "" } else { label };
                writeln!(formatter, "{}", format!("  {shown:LABEL_COLUMNS$} {line}").trim_end())?;
                previous = label;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
impl Report {
    /// Each figure over all chats.
    pub fn totals(&self) -> Vec<String> {
        self.figures.iter().map(|it| format!("{}: {}", it.name, it.over(|_| true))).collect()
    }

    pub fn faults(&self) -> Vec<(usize, &str)> {
        self.misses.iter().map(|miss| (miss.turn.unwrap_or(0), &*miss.fault)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_miss_is_aligned_and_has_no_control_codes() {
        let miss = Miss::at("a\x1b[2J", 4, "too late")
            .with("user", "paint it\n\x1b[31mred\x07")
            .with_whole("given", "one\r\n\ntwo\u{202e}");
        let text = miss.to_string();
        let (_part, rest) = text.split_once("] ").unwrap();
        let shown =
            "a, turn 4: too late\n  user     paint it red\n  given    one\n\n           two\n";
        assert_eq!(rest, shown);
    }
}
