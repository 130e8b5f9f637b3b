//! The rules that stand and the work that is open, after all that was taken back or done.

use std::collections::HashSet;
use std::sync::LazyLock;

use clew_text::phrases::tokens;
use clew_text::{cut, prose, terms};
use serde::{Deserialize, Serialize};

use super::{Cue, Intent, Sentence, sentences, typed};
use crate::Turn;
use crate::topics::key_words;

const MAX_CHARS: usize = 500;
/// Only so many of the latest rules or tasks can still be taken back, which keeps reading linear.
const MAX_REVISED: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rule {
    pub text: String,
    /// It says outright that it holds beyond this turn, as "never" and "from now on" do.
    pub firm: bool,
}

/// The sentences of a request that lay down how to work.
pub fn rules(request: &str) -> Vec<Rule> {
    Commitments::of_request(request).rules().collect()
}

/// The sentences of a request that put something off for later.
pub fn reminders(request: &str) -> Vec<String> {
    Commitments::of_request(request).open_work().map(str::to_owned).collect()
}

/// Reads a chat turn by turn.
#[derive(Debug, Default)]
pub struct Commitments {
    items: Vec<Item>,
    /// The item that the user's last sentence made, which "scratch that" would mean.
    last_said: Option<usize>,
}

#[derive(Debug)]
struct Item {
    text: String,
    words: HashSet<String>,
    /// A rule, or open work.
    intent: Intent,
    stands: bool,
}

impl Commitments {
    fn of_request(request: &str) -> Self {
        let mut commitments = Self::default();
        commitments.hear(&typed(request));
        commitments
    }

    /// Starts from what an earlier chat left standing.
    pub fn inherit(rules: &[Rule], open_work: &[String]) -> Self {
        let rules = rules.iter().map(|rule| (&rule.text, Intent::Rule { firm: rule.firm }));
        let all = rules.chain(open_work.iter().map(|work| (work, Intent::OpenWork)));
        Self { items: all.map(|(text, intent)| Item::new(text, intent)).collect(), last_said: None }
    }

    pub fn read(&mut self, turn: &Turn) {
        self.hear(&turn.typed());
        if self.latest().any(|item| item.intent == Intent::OpenWork) {
            sentences(&turn.answer).for_each(|sentence| self.close_if_done(&sentence));
        }
    }

    /// Takes up the work that the agent says is left. Only its last answer is worth that.
    pub fn read_leftovers(&mut self, answer: &str) {
        let own = prose::lines(answer).filter(|(_, is_quoted)| !is_quoted);
        let left =
            own.flat_map(|(line, _)| sentences(line)).filter(|it| it.intent == Intent::OpenWork);
        left.for_each(|sentence| self.add(sentence.text, Intent::OpenWork));
    }

    pub fn rules(&self) -> impl Iterator<Item = Rule> {
        self.items.iter().filter(|item| item.stands).filter_map(|item| match item.intent {
            Intent::Rule { firm } => Some(Rule { text: item.text.clone(), firm }),
            _ => None,
        })
    }

    pub fn open_work(&self) -> impl Iterator<Item = &str> {
        let open = self.items.iter().filter(|item| item.stands && item.intent == Intent::OpenWork);
        open.map(|item| &*item.text)
    }

    /// The rules that the user took back.
    pub fn retracted(&self) -> impl Iterator<Item = &str> {
        let gone = self.items.iter().filter(|item| !item.stands && item.intent != Intent::OpenWork);
        gone.map(|item| &*item.text)
    }

    fn hear(&mut self, typed: &str) {
        let all: Vec<_> = sentences(typed).collect();
        for (at, sentence) in all.iter().enumerate() {
            let (before, count) = (at.checked_sub(1).map(|before| &all[before]), self.items.len());
            match sentence.intent {
                Intent::Rule { .. } | Intent::OpenWork => self.take_up(sentence, before),
                Intent::Retraction => self.retract(sentence, all.get(at + 1)),
                Intent::Permission => self.lift(sentence),
                Intent::OneOff | Intent::Other => self.close_if_done(sentence),
            }
            if self.items.len() > count {
                self.last_said = Some(count);
            } else if self.last_said.is_some() && !subject(sentence.text).is_empty() {
                self.last_said = None;
            }
        }
    }

    /// "Never write to it" needs the sentence before it.
    fn take_up(&mut self, sentence: &Sentence, before: Option<&Sentence>) {
        let context = before.filter(|before| before.intent == Intent::Other && !before.is_question);
        match context.filter(|_| sentence.has(Cue::PointsBack)) {
            Some(before) => {
                self.add(&format!("{} {}", before.text, sentence.text), sentence.intent)
            }
            None => self.add(sentence.text, sentence.intent),
        }
    }

    fn add(&mut self, text: &str, intent: Intent) {
        let item = Item::new(&cut::clip(text, MAX_CHARS), intent);
        // "Don't do that" lays down nothing that a later reader could follow.
        let says_something = !terms::content_words(text).is_empty();
        let is_known = self.latest().any(|known| known.text == item.text);
        self.items.extend((says_something && !is_known).then_some(item));
    }

    /// Drops what the sentence names. "That" and "the rule" need not name much.
    fn retract(&mut self, sentence: &Sentence, next: Option<&Sentence>) {
        let mut named = subject(sentence.text);
        if let Some(next) = next.filter(|next| next.intent == Intent::Permission) {
            named.extend(subject(next.text));
        }
        let is_named = |item: &Item| item.shares(&named) * 2 > item.words.len().min(named.len());
        let (takes_back, names_rule) = (sentence.has(Cue::TakeBack), sentence.has(Cue::Rules));
        let is_touched = |item: &Item| (takes_back || names_rule) && item.shares(&named) > 0;
        if self.latest().any(is_named) {
            self.drop_where(is_named);
        } else if self.latest().filter(|item| is_touched(item)).count() == 1 {
            self.drop_where(is_touched);
        } else if let Some(last) = self.last_said.filter(|_| takes_back || names_rule) {
            self.items[last].stands = false;
        }
    }

    /// "You can push now" does not lift "never push to main": it must name most of the rule.
    fn lift(&mut self, permission: &Sentence) {
        let named = subject(permission.text);
        let forbids =
            |item: &Item| sentences(&item.text).any(|it| it.is_rule() && it.has(Cue::Negation));
        self.drop_where(|item| item.is_covered_by(&named) && forbids(item));
    }

    fn close_if_done(&mut self, sentence: &Sentence) {
        if sentence.reports_done() {
            let named = subject(sentence.text);
            self.drop_where(|item| item.intent == Intent::OpenWork && item.is_covered_by(&named));
        }
    }

    fn latest(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().rev().take(MAX_REVISED).filter(|item| item.stands)
    }

    fn drop_where(&mut self, is_meant: impl Fn(&Item) -> bool) {
        for item in self.items.iter_mut().rev().take(MAX_REVISED) {
            item.stands &= !is_meant(item);
        }
    }
}

impl Item {
    fn new(text: &str, intent: Intent) -> Self {
        // Of "leave the docs for later, fix the build", only the docs are open.
        let is_put_off = |clause: &&str| Cue::Later.is_in(&tokens(clause));
        let clauses = text.split([',', '，']).filter(|_| intent == Intent::OpenWork);
        let put_off: HashSet<_> = clauses.filter(is_put_off).flat_map(subject).collect();
        let words = if put_off.is_empty() { subject(text) } else { put_off };
        Self { text: text.to_owned(), words, intent, stands: true }
    }

    fn shares(&self, words: &HashSet<String>) -> usize {
        self.words.intersection(words).count()
    }

    fn is_covered_by(&self, words: &HashSet<String>) -> bool {
        self.shares(words) * 2 > self.words.len()
    }
}

/// The key words of a sentence, less those that only say what kind of sentence it is.
fn subject(sentence: &str) -> HashSet<String> {
    static CUE_WORDS: LazyLock<HashSet<String>> = LazyLock::new(|| {
        use Cue::{Duty, Habit, Lasting, Later, Permission, Retraction, Rules, TakeBack};
        let kinds = [Duty, Habit, Lasting, Later, Permission, Retraction, Rules, TakeBack];
        let lines = kinds.into_iter().flat_map(Cue::lines).filter(|line| !line.starts_with('!'));
        lines.flat_map(roots).collect()
    });
    &roots(&cut::clip(sentence, MAX_CHARS)) - &CUE_WORDS
}

/// The first letters of each key word, which its other forms share in most languages.
fn roots(text: &str) -> HashSet<String> {
    const LETTERS: usize = 5;
    let root = |word: &str| terms::stem(&terms::fold(word)).chars().take(LETTERS).collect();
    key_words(text).into_iter().map(|word| root(&text[word.range])).collect()
}
