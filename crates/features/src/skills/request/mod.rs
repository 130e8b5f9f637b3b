//! A message, read for what it asks.

mod cues;
mod glossary;
mod mentions;
mod negation;

use std::collections::HashSet;
use std::ops::Range;

use clew_conversation::speech;
use clew_text::cut::head_and_tail;
use clew_text::phrases::{Token, tokens};
use clew_text::terms::{Kind, Term, stem, terms};
pub(super) use cues::{Cue, Manner};
pub(super) use glossary::english_words;
pub(super) use mentions::Mentions;
use negation::Negation;

/// A longer message is read by its two ends.
const MAX_CHARS: usize = 4_000;
const MAX_WORDS: usize = 96;

/// Something that the message says about its subject.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Word {
    pub text: String,
    pub stem: String,
    pub kind: Kind,
}

pub(super) struct Request {
    pub text: String,
    /// What is embedded.
    pub gist: String,
    pub manner: Manner,
    /// Not in English.
    pub foreign: bool,
    /// Each once, without function words, pleasantries and what is negated.
    pub words: Vec<Word>,
    tokens: Vec<Token>,
    negations: Vec<Negation>,
    glosses: Vec<(Range<usize>, &'static str)>,
}

impl Request {
    /// What is typed in a message that has not passed through a turn.
    pub fn of_message(message: &str) -> Self {
        Self::read(&speech::typed(&clew_text::secrets::mask(message)))
    }

    pub fn read(typed: &str) -> Self {
        let text = head_and_tail(typed.trim(), MAX_CHARS).into_owned();
        let tokens = tokens(&text);
        let foreign = glossary::is_foreign(&text, &tokens);
        let mut request = Self {
            gist: speech::gist(typed),
            manner: Manner::of(&tokens),
            negations: negation::find(&text, &tokens, foreign),
            glosses: if foreign { glossary::find(&tokens) } else { Vec::new() },
            words: Vec::new(),
            foreign,
            tokens,
            text,
        };
        let fillers = speech::Cue::SmallTalk.marks(&request.tokens);
        let mut found = request.terms_without(|at| fillers[at] || request.is_negated(at));
        found.retain(|term| !term.stop && term.kind != Kind::Stem);
        // One character says little, unless it is all there is.
        if found.iter().any(|term| term.kind == Kind::Gram) {
            found.retain(|term| term.kind != Kind::Character);
        }
        found.dedup_by(|a, b| (a.kind, &a.range) == (b.kind, &b.range));
        request.words = distinct(found.into_iter().map(|term| Word::new(term.text, term.kind)));
        request
    }

    /// Takes no evidence from the words of a name that comes up all the time, such as the project's.
    pub fn ignore(&mut self, name: &str) {
        let parts: Vec<_> = terms(name).into_iter().map(|term| term.text).collect();
        self.words.retain(|word| !parts.contains(&word.text));
    }

    /// The same subject, taken as something that the user has asked for.
    pub fn into_task(self) -> Self {
        Self { manner: Manner { requests: true, ..Manner::default() }, ..self }
    }

    /// The text of every term that is not negated, function words included.
    pub fn vocabulary(&self) -> HashSet<String> {
        self.terms_without(|at| self.is_negated(at)).into_iter().map(|term| term.text).collect()
    }

    /// About how many words it spends on its subject.
    pub fn length(&self) -> f32 {
        self.words.iter().map(Word::length).sum()
    }

    /// "Keep going", and nothing more.
    pub fn only_proceeds(&self) -> bool {
        let (proceeds, fillers) =
            (speech::Cue::Proceed.marks(&self.tokens), speech::Cue::SmallTalk.marks(&self.tokens));
        let is_empty = |at: usize| proceeds[at] || fillers[at] || self.tokens[at].stop;
        proceeds.contains(&true)
            && (0..self.tokens.len())
                .all(|at| is_empty(at) && Cue::Not.at(&self.tokens, at).is_none())
    }

    /// What an English reader can make of it: the glossary's words, and those in Latin letters.
    pub fn glossed(&self) -> Vec<Word> {
        let glosses = self.glosses.iter().filter(|(words, _)| !self.is_negated(words.start));
        let english = glosses.map(|(_, english)| Word::new((*english).to_owned(), Kind::Word));
        distinct(english.chain(self.words.iter().filter(|word| word.text.is_ascii()).cloned()))
    }

    /// What [`Self::glossed`] would leave of this English request, had it been in another language.
    pub fn as_if_glossed(&self) -> Vec<Word> {
        let is_name = |at: usize, token: &Token| {
            let written = &self.text[token.range.clone()];
            let skipped = usize::from(self.tokens[at].opens_clause);
            written.chars().skip(skipped).any(|letter| !letter.is_lowercase())
        };
        let names = self.tokens.iter().enumerate().filter(|(at, token)| is_name(*at, token));
        let names: HashSet<_> = names.map(|(_, token)| &token.text).collect();
        let survives = |word: &&Word| {
            word.kind != Kind::Word || names.contains(&word.text) || glossary::gives(&word.text)
        };
        self.words.iter().filter(survives).cloned().collect()
    }

    fn is_negated(&self, at: usize) -> bool {
        self.negations[at] != Negation::None
    }

    fn terms_without(&self, is_left_out: impl Fn(usize) -> bool) -> Vec<Term> {
        let mut found = terms(&self.text);
        found.retain(|term| {
            let first = self.tokens.partition_point(|token| token.range.end <= term.range.start);
            let within = |at: &usize| self.tokens[*at].range.start < term.range.end;
            !(first..self.tokens.len()).take_while(within).any(&is_left_out)
        });
        found
    }
}

impl Word {
    pub fn new(text: String, kind: Kind) -> Self {
        let inflects = matches!(kind, Kind::Word | Kind::Part);
        Self { stem: if inflects { stem(&text) } else { text.clone() }, text, kind }
    }

    /// Whether the other is this word, in the singular or the plural.
    pub fn is(&self, other: &str) -> bool {
        self.numbers().any(|form| form == other)
    }

    /// The word, and the word with or without a final `s`.
    pub fn numbers(&self) -> impl Iterator<Item = String> {
        let other = match self.text.strip_suffix('s') {
            _ if !self.text.is_ascii() || self.text.len() < 3 => None,
            Some(singular) => Some(singular.to_owned()).filter(|singular| singular.len() > 2),
            None => Some(format!("{}s", self.text)),
        };
        std::iter::once(self.text.clone()).chain(other)
    }

    /// Pairs of characters overlap, and a compound's parts are counted already.
    pub fn length(&self) -> f32 {
        match self.kind {
            Kind::Gram | Kind::Character => 0.5,
            Kind::Whole | Kind::Part => 0.0,
            _ => 1.0,
        }
    }
}

/// Of too many words, the first and the last are kept: a request often follows a long paste.
fn distinct(words: impl Iterator<Item = Word>) -> Vec<Word> {
    let mut seen = HashSet::new();
    let mut words: Vec<_> = words.filter(|word| seen.insert(word.stem.clone())).collect();
    let head = MAX_WORDS * 2 / 3;
    if let Some(surplus) = words.len().checked_sub(MAX_WORDS) {
        words.drain(head..head + surplus);
    }
    words
}
