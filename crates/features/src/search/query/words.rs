//! The things that a query's words ask for, each in all the ways the history may have written it.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use clew_retrieval::{Embedder, Pattern, View};
use clew_text::language::Script;
use clew_text::terms::{
    Forms, Kind, STEM_MARK, Term, Tongue, affixed_forms, is_stop_word, stem, terms,
};

use crate::search::{Correction, Part};

/// A pasted page is searched by its first words alone.
const MOST_IDEAS: usize = 64;
/// Looking through the dictionary is slow, so only this many words of a query get to.
const MOST_LOOK_UPS: usize = 8;
const MOST_CORRECTIONS: usize = 3;

/// The weight of each half of a compound that no chat holds whole.
const HALF: f32 = 0.5;
/// The weight of "discuss" in "what did we discuss", and of a date's words as mere words.
const INCIDENTAL: f32 = 0.25;

/// The weight of a name from code or from an error, where the history holds it whole. Its pieces
/// then share the weight of one word, down to this much each.
const NAME: f32 = 3.0;
const PIECE: f32 = 0.3;

const SHORTEST_COMPOUND_PART: usize = 4;
/// A shorter word that no chat holds is more often just absent than misspelt.
const SHORTEST_TYPO: usize = 5;

/// The stems of words that speak of remembering, not of what is remembered.
static RECALL: LazyLock<HashSet<String>> =
    LazyLock::new(|| terms(include_str!("recall.txt")).iter().map(|it| stem(&it.text)).collect());

/// One thing asked for.
pub struct Concept {
    pub weight: f32,
    /// The terms that stand for it.
    pub spellings: Vec<String>,
}

impl Concept {
    pub fn is_incidental(&self) -> bool {
        self.weight <= INCIDENTAL
    }
}

pub struct ConceptParser<'a> {
    view: &'a View<'a>,
    embedder: Option<&'a Embedder>,
    look_ups: usize,
    pub concepts: Vec<Concept>,
    pub corrections: Vec<Correction>,
}

impl<'a> ConceptParser<'a> {
    /// `dates` are the stretches of the text that name a time.
    pub fn read(
        view: &'a View<'a>,
        embedder: Option<&'a Embedder>,
        text: &str,
        dates: &[Range<usize>],
    ) -> Self {
        let all = terms(text);
        let words = all.iter().filter(|term| term.kind == Kind::Word);
        let tongue = Tongue::of(words.map(|term| term.text.as_str()));
        let mut asked: Vec<_> = all.iter().filter(|term| is_asked(term, &all)).collect();
        if asked.iter().any(|term| !term.stop) {
            asked.retain(|term| !term.stop);
        }
        let mut reader =
            Self { view, embedder, look_ups: 0, concepts: Vec::new(), corrections: Vec::new() };
        let names = reader.names(text, &all);
        let mut seen = HashSet::new();
        let spellings =
            asked.chunk_by(|left, right| (left.kind, &left.range) == (right.kind, &right.range));
        for spellings in spellings.filter(|it| seen.insert(&it[0].text)).take(MOST_IDEAS) {
            let term = spellings[0];
            let in_date =
                dates.iter().any(|date| date.start < term.range.end && term.range.start < date.end);
            let is_incidental = in_date || speaks_of_recall(term);
            let mut concept = Concept {
                weight: if is_incidental {
                    INCIDENTAL
                } else {
                    share_of_name(term, &names, &asked)
                },
                spellings: spellings.iter().map(|term| indexed_as(term)).collect(),
            };
            if term.kind == Kind::Word && !is_incidental && !term.stop {
                let has_parts =
                    all.iter().any(|it| it.kind == Kind::Part && it.position == term.position);
                reader.widen(&mut concept, &term.text, tongue, has_parts);
            }
            reader.concepts.push(concept);
        }
        reader
    }

    /// Where the text has a name with several words in it, such as `parseHeader` or `src/io.rs`,
    /// that the history holds too.
    fn names(&self, text: &str, all: &[Term]) -> Vec<Range<usize>> {
        let is_name = |term: &&Term| {
            let written = &text[term.range.clone()];
            let is_camel = || {
                let mut pairs = written.chars().zip(written.chars().skip(1));
                pairs.any(|(one, next)| one.is_lowercase() && next.is_uppercase())
            };
            match term.kind {
                Kind::Word => is_camel(),
                Kind::Whole => {
                    written.contains(['_', '/', '.', ':'])
                        && written.chars().filter(|it| it.is_alphabetic()).count() > 3
                }
                _ => false,
            }
        };
        let names = all.iter().filter(is_name).take(MOST_LOOK_UPS);
        names.filter(|it| self.occurs(&indexed_as(it))).map(|it| it.range.clone()).collect()
    }

    fn widen(&mut self, concept: &mut Concept, word: &str, tongue: Tongue, has_parts: bool) {
        if self.look_ups == MOST_LOOK_UPS || has_parts || !word.chars().all(char::is_alphabetic) {
            return;
        }
        let (forms, affixed) = (Forms::of(word, tongue), affixed_forms(word));
        let is_absent = concept.spellings.iter().all(|term| !self.occurs(term));
        let may_be_part = tongue.joins_words() && word.len() > SHORTEST_COMPOUND_PART;
        self.look_ups += usize::from(
            is_absent || may_be_part || forms.prefix().is_some() || !affixed.is_empty(),
        );

        let inflected = forms
            .prefix()
            .into_iter()
            .flat_map(|prefix| self.view.words_starting(prefix, |other| forms.includes(other)))
            .chain(affixed.into_iter().filter(|form| self.occurs(form)));
        let prose = Part::ALL.map(|part| f32::from(part.is_prose()));
        let compounds =
            may_be_part.then(|| self.view.compounds_of(word, &prose)).into_iter().flatten();
        let (own_stem, known) = (stem(word), concept.spellings.len());
        concept.spellings.extend(inflected.chain(compounds).filter(|it| stem(it) != own_stem));
        if !is_absent || concept.spellings.len() > known {
            return;
        }
        if let Some(meant) = self.correction(word) {
            concept.spellings.push(stemmed(&meant));
            self.corrections.push(Correction { typed: word.into(), searched: meant });
        } else if tongue.joins_words() {
            let half = |part| Concept { weight: HALF, spellings: vec![stemmed(part)] };
            self.concepts.extend(self.halves(word).into_iter().map(half));
        }
    }

    fn correction(&self, word: &str) -> Option<String> {
        let is_worth_it = word.chars().count() >= SHORTEST_TYPO
            && self.corrections.len() < MOST_CORRECTIONS
            && !self.embedder.is_some_and(|model| model.is_common_word(word));
        let meant = is_worth_it.then(|| self.view.correct(word))??;
        // Another first letter makes another word, as in "lights" and "rights", unless two are swapped.
        let (mut typed, mut near) = (word.chars(), meant.chars());
        let openings = [(typed.next(), near.next()), (typed.next(), near.next())];
        let [(first, meant_first), (second, meant_second)] = openings;
        (first == meant_first || (first, second) == (meant_second, meant_first)).then_some(meant)
    }

    /// The two words that a compound is made of, if the history holds both.
    fn halves<'word>(&self, word: &'word str) -> Vec<&'word str> {
        let cuts = SHORTEST_COMPOUND_PART..=word.len().saturating_sub(SHORTEST_COMPOUND_PART);
        let found =
            cuts.rev().filter_map(|at| word.split_at_checked(at)).find_map(|(first, second)| {
                // The `n` of `Kundennummer` only links; stemming takes a linking `s` away.
                let first = [first, first.trim_end_matches('n')]
                    .into_iter()
                    .find(|it| self.occurs(&stemmed(it)))?;
                self.occurs(&stemmed(second)).then(|| vec![first, second])
            });
        found.unwrap_or_default()
    }

    fn occurs(&self, term: &str) -> bool {
        self.view.occurs(&Pattern::raw(term))
    }
}

/// 1 for an ordinary word.
fn share_of_name(term: &Term, names: &[Range<usize>], asked: &[&Term]) -> f32 {
    let lies_in =
        |name: &Range<usize>, it: &Term| name.start <= it.range.start && it.range.end <= name.end;
    match names.iter().filter(|name| lies_in(name, term)).min_by_key(|name| name.len()) {
        None => 1.0,
        Some(name) if *name == term.range => {
            let is_nested =
                |other: &&Range<usize>| other.start < name.end && name.start < other.end;
            NAME / names.iter().filter(is_nested).count() as f32
        }
        Some(name) => {
            let pieces = asked.iter().filter(|it| lies_in(name, it) && it.range != *name).count();
            (1.0 / pieces as f32).max(PIECE)
        }
    }
}

/// A single character is asked for where it stands alone, or among Han characters, which each
/// mean something. Two of those alone are a word, and only that word is wanted.
fn is_asked(term: &Term, all: &[Term]) -> bool {
    if term.kind != Kind::Character {
        return term.kind != Kind::Stem;
    }
    let is_near =
        |gram: &&Term| gram.position + 2 >= term.position && gram.position <= term.position + 1;
    let mut near = all.iter().filter(|other| other.kind == Kind::Gram).filter(is_near);
    let in_a_pair = near.clone().any(|gram| gram.range.contains(&term.range.start));
    let is_han = term.text.chars().next().and_then(Script::of) == Some(Script::Han);
    let first = near.next();
    let in_a_longer_run =
        first.zip(near.next()).is_some_and(|(left, right)| left.range.end > right.range.start);
    !in_a_pair || is_han && in_a_longer_run
}

/// A pair of characters can straddle two words, so each of the two is judged alone.
fn speaks_of_recall(term: &Term) -> bool {
    let is_idle = |text: &str| is_stop_word(text) || RECALL.contains(text);
    match term.kind {
        Kind::Gram => term.text.chars().all(|it| is_idle(it.encode_utf8(&mut [0; 4]))),
        _ => RECALL.contains(&stem(&term.text)),
    }
}

fn indexed_as(term: &Term) -> String {
    match term.kind {
        Kind::Word | Kind::Part => stemmed(&term.text),
        _ => term.text.clone(),
    }
}

fn stemmed(word: &str) -> String {
    format!("{STEM_MARK}{}", stem(word))
}
