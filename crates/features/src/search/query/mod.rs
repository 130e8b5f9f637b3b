//! A query as typed, turned into what the index is asked.

#[cfg(test)]
mod fuzz;
mod syntax;
mod time;
mod words;

use std::ops::Range;

use clew_retrieval::{Clause, Embedder, Pattern, Query, View};
use clew_text::excerpt::Wanted;
use clew_text::terms::{Kind, fold, terms};
use clew_text::{dates, secrets};
use jiff::ZonedDateTime;
use syntax::{Atom, Syntax};
pub use time::Times;
use words::{Concept, ConceptParser};

use super::{Correction, Order, Part, Request};

/// The rest of a longer query is passed over, with a note.
pub const MAX_QUERY_BYTES: usize = 4000;
const MOST_OPERANDS: usize = 32;

/// BM25's parameters, below the usual ones: chats repeat their words, and long ones are not worse.
const K1: f32 = 1.0;
const B: f32 = 0.6;
/// The weight of two words standing side by side as they do in the query.
const NEIGHBOURS: f32 = 0.25;
const MOST_NEIGHBOURS: usize = 6;

pub struct Plan {
    pub words: Query,
    /// The text to compare by meaning.
    pub chunk: String,
    pub times: Times,
    /// There is no query, and the chats that pass the filters are listed.
    pub is_only_filters: bool,
    /// It names a time, and nothing else of substance.
    is_only_a_time: bool,
    /// A chat must hold one pattern of each of these.
    pub required: Vec<Vec<Pattern>>,
    pub excluded: Vec<Pattern>,
    /// The query has words besides the required ones, like a question that quotes something from
    /// memory. It is still worth answering if no chat holds those.
    pub may_loosen: bool,
    /// A chat without its words is no answer: it has operators.
    pub is_literal: bool,
    /// How much its words say, from 0 to 1. "What did we discuss yesterday" is all in its date.
    pub substance: f32,
    /// How much its vector says, from 0 to 1. That of one word says little.
    pub expressiveness: f32,
    /// A concept for each of the first clauses, not yet weighed by its rarity.
    pub wanted: Wanted,
    pub corrections: Vec<Correction>,
}

impl Plan {
    pub fn new(
        request: &Request,
        view: &View,
        embedder: Option<&Embedder>,
        now: &ZonedDateTime,
    ) -> Self {
        let syntax = parse(request);
        let text = syntax.whole_words();
        let mentions = dates::find(&text, now);
        let certain = mentions.iter().filter(|mention| mention.certain);
        let dates: Vec<_> = certain.map(|mention| mention.range.clone()).collect();
        let ConceptParser { mut concepts, corrections, .. } =
            ConceptParser::read(view, embedder, &text, &dates);
        let is_only_a_time = !dates.is_empty()
            && !syntax.has_operators
            && concepts.iter().all(Concept::is_incidental);
        // In order of time, all that counts is whether a chat holds the words that matter.
        let is_by_relevance = request.order == Order::Relevance;
        concepts.retain(|concept| is_by_relevance || dates.is_empty() || !concept.is_incidental());

        let mut wanted = Wanted::default();
        let mut clauses: Vec<_> = concepts.into_iter().map(|it| clause(it, &mut wanted)).collect();
        let operands = syntax.wanted.iter().filter(|atom| !matches!(atom, Atom::Word(_)));
        for atom in operands.take(MOST_OPERANDS) {
            let prefixes =
                if let Atom::Prefix(start) = atom { vec![fold(start)] } else { Vec::new() };
            wanted.add(1.0, Vec::new(), prefixes);
            clauses.push(pattern(atom).into());
        }
        let heaviest = clauses.iter().map(|clause| clause.weight).fold(0.0, f32::max);
        let expressiveness = ((clauses.len() + 1) as f32 / 4.0).min(1.0);
        if is_by_relevance {
            clauses.extend(neighbours(&text, &dates));
        }

        let weight = |part| if request.searches(part) { Part::weight(part) } else { 0.0 };
        let patterns = |atoms: &[Atom]| atoms.iter().take(MOST_OPERANDS).map(pattern).collect();
        Self {
            words: Query { clauses, field_weights: Part::ALL.map(weight).to_vec(), k1: K1, b: B },
            times: Times::new(&text, mentions),
            is_only_filters: request.query.trim().is_empty() && request.has_filter(),
            is_only_a_time,
            required: syntax.required.iter().take(MOST_OPERANDS).map(|it| patterns(it)).collect(),
            excluded: patterns(&syntax.excluded),
            may_loosen: syntax.wanted.len() > syntax.required.iter().map(Vec::len).sum(),
            is_literal: syntax.has_operators,
            substance: if dates.is_empty() { 1.0 } else { heaviest.min(1.0) },
            expressiveness,
            chunk: text,
            wanted,
            corrections,
        }
    }

    /// What [`Self::chunk`] will be, or nothing if the request is not to be compared by meaning.
    pub fn text_to_embed(request: &Request) -> String {
        if request.searches_all_prose() { parse(request).whole_words() } else { String::new() }
    }

    /// Whether it asks for the chats themselves, rather than for something in them.
    pub fn is_list(&self) -> bool {
        self.is_only_filters || self.is_only_a_time
    }
}

fn parse(request: &Request) -> Syntax {
    let typed = &request.query[..request.query.floor_char_boundary(MAX_QUERY_BYTES)];
    // A pasted key is masked in the index, and must not come back in a correction.
    Syntax::parse(&secrets::mask(typed))
}

/// Also notes the concept for the excerpts.
fn clause(Concept { weight, spellings }: Concept, wanted: &mut Wanted) -> Clause {
    let any_of: Vec<_> = spellings.iter().map(|term| (Pattern::raw(term), 1.0)).collect();
    wanted.add(weight, spellings, Vec::new());
    Clause { weight, any_of }
}

fn neighbours(text: &str, dates: &[Range<usize>]) -> Vec<Clause> {
    let mut words = terms(text);
    let is_in_a_date = |at: &usize| dates.iter().any(|date| date.contains(at));
    words.retain(|term| term.kind == Kind::Word && !term.stop && !is_in_a_date(&term.range.start));
    words.dedup_by_key(|word| word.position);
    let pairs = words.windows(2).filter(|pair| pair[0].position + 1 == pair[1].position);
    let phrases = pairs.map(|pair| Pattern::phrase(&text[pair[0].range.start..pair[1].range.end]));
    phrases.take(MOST_NEIGHBOURS).map(|it| Clause { weight: NEIGHBOURS, ..it.into() }).collect()
}

fn pattern(atom: &Atom) -> Pattern {
    match atom {
        Atom::Phrase(text) => Pattern::phrase(text),
        Atom::Prefix(start) => Pattern::prefix(start),
        Atom::Word(text) => match &terms(text)[..] {
            [_, stem] if stem.kind == Kind::Stem => Pattern::term(stem),
            _ => Pattern::phrase(text),
        },
    }
}
