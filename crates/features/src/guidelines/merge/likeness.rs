//! How alike two lessons are, short of asking the model.

use std::sync::Arc;

use anyhow::Result;
use clew_hermes_files::predecessors::evolve::Entity;
use clew_retrieval::{Embedder, Priority, Snapshot, similarity};
use xxhash_rust::xxh3::xxh3_64;

use crate::guidelines::literal::{essence, same_words};
use crate::guidelines::recall::index::line;
use crate::guidelines::wording::Wording;

/// From this cosine, or this overlap of words, two lessons may repeat or contradict each other.
const CLOSE_IN_MEANING: f32 = 0.6;
const CLOSE_IN_WORDS: f32 = 0.45;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Likeness {
    /// The same words: merged without the model.
    Same,
    /// The model decides. A higher number is closer.
    Close(f32),
    Apart,
}

/// How two guidelines that hold these texts would be treated.
pub fn likeness(one: &str, other: &str, embedder: Option<&Embedder>) -> Result<Likeness> {
    let comparer = Comparer { embedder, snapshot: None };
    Ok(comparer.read(&bare(one))?.likeness(&comparer.read(&bare(other))?))
}

/// A lesson that is only a sentence.
pub fn bare(content: &str) -> Entity {
    let mut entity = Entity::default();
    content.clone_into(&mut entity.content);
    entity
}

pub struct Comparer<'a> {
    pub embedder: Option<&'a Embedder>,
    /// Has the vectors of the lessons in force.
    pub snapshot: Option<&'a Snapshot>,
}

pub struct Reading {
    entity: Entity,
    content: Wording,
    line: Wording,
    vector: Option<Arc<[f32]>>,
}

impl Comparer<'_> {
    pub fn read(&self, entity: &Entity) -> Result<Reading> {
        let text = line(entity);
        let (content, line) = (Wording::of(&entity.content), Wording::of(&text));
        Ok(Reading { entity: entity.clone(), content, line, vector: self.vector(&text)? })
    }

    fn vector(&self, text: &str) -> Result<Option<Arc<[f32]>>> {
        let Some(embedder) = self.embedder.filter(|embedder| embedder.can_read(text)) else {
            return Ok(None);
        };
        match self.snapshot.map(|snapshot| snapshot.vector(embedder, text)).transpose()?.flatten() {
            Some(stored) => Ok(Some(stored)),
            None => Ok(embedder.embed_passages(&[text], Priority::Background)?.pop()),
        }
    }
}

impl Reading {
    /// Numbers that alike lessons tend to share: their text, their words, and the signs of each
    /// eight parts of their vectors.
    pub fn keys(&self) -> impl Iterator<Item = u64> {
        let words = self.line.subjects().map(|word| xxh3_64(word.as_bytes()));
        let bands = self.vector.iter().flat_map(|vector| vector.chunks(8).zip(0..));
        let signs =
            bands.map(|(band, at)| band.iter().fold(at, |key, x| key << 1 | u64::from(*x > 0.0)));
        words.chain(signs).chain([xxh3_64(essence(&self.entity.content).as_bytes())])
    }

    pub fn likeness(&self, other: &Self) -> Likeness {
        let overlap = self.content.overlap(&other.content).max(self.line.overlap(&other.line));
        let cosine =
            self.vector.as_ref().zip(other.vector.as_ref()).map_or(0.0, |(a, b)| similarity(a, b));
        // Texts without a word in common may still have the same words: "Do it."
        let may_be_same = overlap >= CLOSE_IN_WORDS || self.content.len() == 0;
        if may_be_same && same_words(&self.entity, &other.entity) {
            Likeness::Same
        } else if cosine >= CLOSE_IN_MEANING || overlap >= CLOSE_IN_WORDS {
            Likeness::Close(cosine + overlap)
        } else {
            Likeness::Apart
        }
    }
}
