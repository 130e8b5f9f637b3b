//! What a message's words say about each skill.

use anyhow::Result;
use clew_retrieval::{Clause, DocId, Pattern, Query, Scores, Snapshot, View};
use clew_text::terms::{Kind, STEM_MARK};

use crate::skills::catalog::label;
use crate::skills::request::Word;

/// Name, tags, description, listed uses, body, examples. The body holds the uses once more.
const WHOLE_SKILL: [f32; 6] = [4.0, 3.0, 3.0, 1.5, 1.0, 2.0];
const HEAD: [f32; 6] = [4.0, 3.0, 3.0, 0.0, 0.0, 0.0];
const ALL_BUT_BODY: [f32; 6] = [1.0, 1.0, 1.0, 1.0, 0.0, 1.0];
const EXAMPLES: [f32; 6] = [0.0, 0.0, 0.0, 0.0, 0.0, 1.0];
const SATURATION: f32 = 2.0;
/// What another form of a word counts for.
const STEM_WEIGHT: f32 = 0.8;

/// BM25, in units of one word that only this skill holds, and holds often.
pub(super) struct WordMatch<'a> {
    pub words: Vec<Word>,
    view: View<'a>,
    whole: Scores<DocId>,
    head: Scores<DocId>,
    in_examples: Scores<DocId>,
    unit: f32,
    /// How much the message says, in words that no skill holds.
    pub said: f32,
}

impl<'a> WordMatch<'a> {
    pub fn new(snapshot: &'a Snapshot, words: Vec<Word>) -> Result<Self> {
        let view = snapshot.view(|it| it == label::WORDS);
        let clauses = words.iter().map(clause).collect();
        let field_weights = WHOLE_SKILL.into();
        let mut query = Query { clauses, field_weights, k1: SATURATION, ..Query::default() };
        let all = view.words(&query)?;
        query.field_weights = HEAD.into();
        let head = view.words(&query)?.documents;
        query.field_weights = EXAMPLES.into();
        let in_examples = view.words(&query)?.coverage;
        let rarest = view.rarity(&Pattern::raw(""));
        let mean_length = words.iter().map(Word::length).sum::<f32>() / words.len().max(1) as f32;
        let (unit, said) =
            (unit_rarity(rarest) * (SATURATION + 1.0), all.rarity / rarest * mean_length);
        Ok(Self { words, view, whole: all.documents, head, in_examples, unit, said })
    }

    pub fn whole(&self, skill: DocId) -> f32 {
        self.whole.get(skill).map_or(0.0, |score| score / self.unit)
    }

    pub fn head(&self, skill: DocId) -> f32 {
        self.head.get(skill).map_or(0.0, |score| score / self.unit)
    }

    /// The share of the message that the skill's examples hold. Rare words count for more.
    pub fn in_examples(&self, skill: DocId) -> f32 {
        self.in_examples.get(skill).unwrap_or(0.0)
    }

    /// For each skill, how many of the words it holds in any form, outside its body.
    pub fn shared_words(&self, skills: &[DocId]) -> Vec<usize> {
        let mut counts = vec![0; skills.len()];
        for word in &self.words {
            let holders = |(form, _): &(Pattern, _)| self.view.holding(form, &ALL_BUT_BODY);
            let holders: Vec<_> = clause(word).any_of.iter().map(holders).collect();
            for (count, skill) in counts.iter_mut().zip(skills) {
                *count += usize::from(holders.iter().any(|it| it.has(*skill)));
            }
        }
        counts
    }

    /// For each skill, whether it holds one of the words as written, and not only its stem.
    pub fn holds_exactly(&self, skills: &[DocId]) -> Vec<bool> {
        let mut holds = vec![false; skills.len()];
        for form in self.words.iter().flat_map(Word::numbers) {
            if !holds.contains(&false) {
                break;
            }
            let holders = self.view.holding(&Pattern::raw(&form), &[]);
            holds.iter_mut().zip(skills).for_each(|(holds, skill)| *holds |= holders.has(*skill));
        }
        holds
    }
}

/// The words that some skill holds.
pub(super) fn known(snapshot: &Snapshot, mut words: Vec<Word>) -> Vec<Word> {
    let view = snapshot.view(|it| it == label::WORDS);
    words.retain(|word| clause(word).any_of.iter().any(|(it, _)| view.occurs(it)));
    words
}

/// The rarity that counts as 1. Among a handful of skills BM25 finds no word rare, so there a word
/// that one skill holds keeps the share of the `rarest` that it has among eight.
fn unit_rarity(rarest: f32) -> f32 {
    const SHARE_AMONG_EIGHT: f32 = 0.62;
    let held_by_one = rarest - 3_f32.ln();
    rarest.min(held_by_one / SHARE_AMONG_EIGHT)
}

fn is_acronym(word: &str) -> bool {
    word.ends_with('u') || !word.contains(['a', 'e', 'i', 'o', 'u', 'y'])
}

fn clause(word: &Word) -> Clause {
    if !matches!(word.kind, Kind::Word | Kind::Part) {
        return Pattern::raw(&word.text).into();
    }
    // The word as written also has the stem, and so counts 1.
    let stem = Pattern::raw(&format!("{STEM_MARK}{}", word.stem));
    let mut any_of = vec![(Pattern::raw(&word.text), 1.0 - STEM_WEIGHT), (stem, STEM_WEIGHT)];
    // The stemmer does not relate "PDFs" to "PDF".
    let others = word.numbers().skip(1).filter(|_| is_acronym(word.text.trim_end_matches('s')));
    any_of.extend(others.map(|other| (Pattern::raw(&other), 1.0)));

    Clause { weight: 1.0, any_of }
}
