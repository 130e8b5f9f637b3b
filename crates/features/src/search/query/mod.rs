//! A query as typed, turned into what the index is asked.

mod syntax;
mod time;
mod words;

use clew_retrieval::{Clause, Pattern, Query, View};
use clew_text::excerpt::Wanted;
use clew_text::terms::{Kind, fold, terms};
use clew_text::{dates, secrets};
use jiff::ZonedDateTime;
use syntax::{Atom, Syntax};
pub use time::Times;
use words::Reader;

use super::{Correction, Part, Request};

/// The rest of a longer query is passed over, with a note.
pub const MAX_QUERY_BYTES: usize = 4000;
const MOST_OPERANDS: usize = 32;

pub struct Plan {
    pub words: Query,
    /// The text to compare by meaning.
    pub gist: String,
    pub times: Times,
    /// A chat must hold one pattern of each of these.
    pub required: Vec<Vec<Pattern>>,
    pub excluded: Vec<Pattern>,
    /// The query was written with operators, so that a chat without its words is no answer.
    pub is_literal: bool,
    /// How much its words say, from 0 to 1. "What did we discuss yesterday" is all in its date.
    pub substance: f32,
    pub wanted: Wanted,
    pub corrections: Vec<Correction>,
}

impl Plan {
    pub fn new(request: &Request, view: &View, now: &ZonedDateTime) -> Self {
        let typed = &request.query[..request.query.floor_char_boundary(MAX_QUERY_BYTES)];
        // A pasted key is masked in the index, and must not come back in a correction.
        let mut syntax = Syntax::parse(&secrets::mask(typed));
        syntax.excluded.truncate(MOST_OPERANDS);
        syntax.required.truncate(MOST_OPERANDS);
        let text = syntax.plain();
        let mentions = dates::find(&text, now);
        let certain: Vec<_> =
            mentions.iter().filter(|it| it.certain).map(|it| it.range.clone()).collect();
        let Reader { ideas, corrections, .. } = Reader::read(view, &text, &certain);

        let (mut clauses, mut wanted) = (Vec::new(), Wanted::default());
        for idea in ideas {
            let any_of: Vec<_> =
                idea.spellings.iter().map(|(term, worth)| (Pattern::raw(term), *worth)).collect();
            let rarity = view.rarity(&any_of[0].0);
            wanted.add(
                idea.weight * rarity,
                idea.spellings.into_iter().map(|(term, _)| term).collect(),
                Vec::new(),
            );
            clauses.push(Clause { weight: idea.weight, any_of });
        }
        for atom in
            syntax.wanted.iter().filter(|atom| !matches!(atom, Atom::Word(_))).take(MOST_OPERANDS)
        {
            if let Atom::Prefix(start) = atom {
                wanted.add(view.rarity(&pattern(atom)), Vec::new(), vec![fold(start)]);
            }
            clauses.push(pattern(atom).into());
        }
        let weight = |part| if request.searches(part) { Part::weight(part) } else { 0.0 };
        Self {
            substance: match certain.is_empty() {
                true => 1.0,
                false => clauses.iter().map(|clause| clause.weight).fold(0.0, f32::max),
            },
            words: Query {
                clauses,
                field_weights: Part::ALL.map(weight).to_vec(),
                ..Query::default()
            },
            times: Times::new(&mentions),
            required: syntax
                .required
                .iter()
                .map(|choice| choice.iter().map(pattern).collect())
                .collect(),
            excluded: syntax.excluded.iter().map(pattern).collect(),
            is_literal: syntax.has_operators,
            gist: text,
            wanted,
            corrections,
        }
    }
}

fn pattern(atom: &Atom) -> Pattern {
    match atom {
        Atom::Phrase(text) => Pattern::phrase(text),
        Atom::Prefix(start) if start.chars().all(|letter| letter < '\u{e00}') => {
            Pattern::prefix(start)
        }
        Atom::Word(text) | Atom::Prefix(text) => match &terms(text)[..] {
            [_, stem] if stem.kind == Kind::Stem => Pattern::term(stem),
            _ => Pattern::phrase(text),
        },
    }
}
