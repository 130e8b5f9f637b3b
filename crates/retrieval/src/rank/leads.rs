//! The dictionaries that are worth asking for a pattern.

use super::query::Shape;
use super::{Pattern, View};
use crate::index::{Locations, Segment};

/// One shape of a pattern, and what the vocabulary says of it.
pub(super) struct Lead<'a> {
    pub shape: &'a Shape,
    locations: Locations,
}

impl View<'_> {
    pub(super) fn leads<'p>(&self, pattern: &'p Pattern) -> impl Iterator<Item = Lead<'p>> {
        pattern.0.iter().map(|shape| {
            let locations = match (&self.vocabulary, shape) {
                (Some(vocabulary), Shape::Term(term)) => vocabulary.locations([term.as_str()]),
                (Some(vocabulary), Shape::Phrase(terms)) => {
                    vocabulary.locations(terms.iter().map(|(_, term)| term.as_str()))
                }
                _ => Locations::ANYWHERE,
            };
            Lead { shape, locations }
        })
    }

    /// `None` unless the vocabulary speaks for the segment.
    pub(super) fn number_of(&self, segment: &Segment) -> Option<usize> {
        self.vocabulary.as_ref()?.number_of(segment.content.id)
    }
}

impl Lead<'_> {
    /// `segment` is its [number](View::number_of).
    pub fn may_be_in(&self, segment: Option<usize>, field: usize) -> bool {
        segment.is_none_or(|segment| self.locations.include(segment, field))
    }
}
