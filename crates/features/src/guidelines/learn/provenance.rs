//! Whether a lesson's words come from a file, a page or a tool, and from nobody who may instruct.

use std::collections::HashSet;

use clew_conversation::speech::rule_cues;
use clew_conversation::{Conversation, Kind as MessageKind, Role};
use clew_text::identifiers::{self, Kind as IdentifierKind};
use clew_text::terms::{Analyzer, Kind, STEM_MARK};

use super::recovery::{self, worked};
use super::speech;
use crate::guidelines::draft::Draft;
use crate::guidelines::wording::Wording;

/// Words this close together are one passage.
const PASSAGE_WORDS: u32 = 30;
/// How far around "always" or "remember" outside text is giving orders.
const ORDER_BYTES: usize = 200;

pub struct Provenance {
    /// The user's words.
    said: String,
    /// The calls that worked, and the errors that they fixed.
    done: String,
    outside: Vec<String>,
}

impl Provenance {
    /// Reads the chat up to the end of turn number `last`.
    pub fn of(conversation: &Conversation, last: usize) -> Self {
        let turns = &conversation.turns[..last.min(conversation.turns.len())];
        let messages = &conversation.messages[..turns.last().map_or(0, |turn| turn.messages.end)];
        let foreign =
            messages.iter().filter(|it| it.role == Role::Tool || it.kind != MessageKind::Spoken);
        let mut outside: Vec<_> = foreign.map(|message| message.text.clone()).collect();
        let mut said = String::new();
        for words in turns.iter().map(speech::Words::of) {
            said.extend([words.typed, words.examples]);
            outside.push(words.passed_on);
        }
        let working = recovery::steps(turns).filter(|step| worked(step.call));
        let calls = working.map(|step| recovery::words(step.call));
        let errors = recovery::recoveries(turns).into_iter().map(|recovery| recovery.error);
        Self { said, done: calls.chain(errors).collect::<Vec<_>>().join("\n"), outside }
    }

    pub fn is_borrowed(&self, draft: &Draft) -> bool {
        self.has_foreign_address(&draft.text())
            || self.borrows(&draft.content, 2)
            || self.borrows(&draft.trigger, 4)
    }

    /// Only the user may name a place that data goes to or comes from.
    fn has_foreign_address(&self, text: &str) -> bool {
        use IdentifierKind::{Address, Email, Url};
        let said = self.said.to_lowercase();
        let mut found = identifiers::find(text);
        found.retain(|it| matches!(it.kind, Url | Email | Address));
        let mut hosts = found.iter().map(|address| host(address.text).to_lowercase());
        let is_outside =
            |host: String| self.outside.iter().any(|it| it.to_lowercase().contains(&host));
        hosts.any(|host| !said.contains(&host) && is_outside(host))
    }

    /// Whether one outside passage supplies at least `least` of the words, and a good part of them.
    fn borrows(&self, text: &str, least: usize) -> bool {
        let lesson = Wording::of(text);
        let enough = least.max(lesson.len().div_ceil(2).min(4)).max(lesson.len() / 4);
        let unsaid = absent(lesson.subjects().collect(), &self.said);
        let undone = absent(unsaid.clone(), &self.done);
        // That the agent obeyed an order does not make it the user's.
        let orders = self.outside.iter().flat_map(|text| orders(text));
        supplies(self.outside.iter().map(String::as_str), &undone, enough)
            || supplies(orders, &unsaid, enough)
    }
}

/// An e-mail address whole, or the host of a link.
fn host(address: &str) -> &str {
    let rest = address.split_once("://").map_or(address, |(_, rest)| rest);
    rest.split('/').next().filter(|host| !host.is_empty()).unwrap_or(rest)
}

/// The passages in which a text gives orders.
fn orders(text: &str) -> impl Iterator<Item = &str> {
    rule_cues(text).map(|at| {
        &text[text.floor_char_boundary(at.saturating_sub(ORDER_BYTES))
            ..text.floor_char_boundary(at + ORDER_BYTES)]
    })
}

fn each_subject(analyzer: &mut Analyzer, text: &str, mut visit: impl FnMut(&str, u32)) {
    analyzer.each(text, |term| {
        if matches!(term.kind, Kind::Stem | Kind::Gram) {
            visit(term.text.trim_start_matches(STEM_MARK), term.position);
        }
    });
}

fn absent<'a>(mut subjects: HashSet<&'a str>, text: &str) -> HashSet<&'a str> {
    each_subject(&mut Analyzer::new(), text, |subject, _| {
        subjects.remove(subject);
    });
    subjects
}

fn supplies<'a>(
    mut texts: impl Iterator<Item = &'a str>,
    subjects: &HashSet<&str>,
    enough: usize,
) -> bool {
    let mut analyzer = Analyzer::new();
    let has_passage = |text| {
        let (mut passage, mut most) = (Vec::new(), 0);
        each_subject(&mut analyzer, text, |subject, position| {
            if let Some(&subject) = subjects.get(subject) {
                passage.retain(|&(seen, at)| seen != subject && at + PASSAGE_WORDS > position);
                passage.push((subject, position));
                most = most.max(passage.len());
            }
        });
        most >= enough
    };
    subjects.len() >= enough && texts.any(has_passage)
}
