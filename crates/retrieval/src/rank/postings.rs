//! Finds where a pattern occurs in one field of one segment.

use std::io;

use tantivy::postings::{Postings, SegmentPostings, TermInfo};
use tantivy::schema::IndexRecordOption;
use tantivy::{DocSet, InvertedIndexReader, TERMINATED};

use super::query::{Pattern, Shape};

/// Calls `visit` with documents and counts. A document comes once for each term that matches.
pub(super) fn each_occurrence(
    field: &InvertedIndexReader,
    pattern: &Pattern,
    mut visit: impl FnMut(u32, u32),
) -> io::Result<()> {
    match &pattern.0 {
        Shape::AnyOf(terms) => {
            for term in terms {
                if let Some(term) = field.terms().get(term)? {
                    each_document(field, &term, &mut visit)?;
                }
            }
        }
        Shape::Prefix(prefix) => {
            let mut terms = field.terms().range().ge(prefix).into_stream()?;
            while terms.advance() && terms.key().starts_with(prefix.as_bytes()) {
                each_document(field, terms.value(), &mut visit)?;
            }
        }
        Shape::Phrase(terms) => each_phrase(field, terms, &mut visit)?,
    }
    Ok(())
}

fn each_document(
    field: &InvertedIndexReader,
    term: &TermInfo,
    visit: &mut impl FnMut(u32, u32),
) -> io::Result<()> {
    let mut blocks = field.read_block_postings_from_terminfo(term, IndexRecordOption::WithFreqs)?;
    while !blocks.docs().is_empty() {
        for (&document, &count) in blocks.docs().iter().zip(blocks.freqs()) {
            visit(document, count);
        }
        blocks.advance();
    }
    Ok(())
}

fn each_phrase(
    field: &InvertedIndexReader,
    terms: &[(u32, String)],
    visit: &mut impl FnMut(u32, u32),
) -> io::Result<()> {
    let mut cursors = Vec::new();
    for (offset, term) in terms {
        let Some(term) = field.terms().get(term)? else { return Ok(()) };
        let positions = IndexRecordOption::WithFreqsAndPositions;
        cursors.push((*offset, field.read_postings_from_terminfo(&term, positions)?));
    }
    cursors.sort_by_key(|(_, cursor)| cursor.doc_freq());
    let Some(((offset, rarest), others)) = cursors.split_first_mut() else { return Ok(()) };
    let (mut starts, mut positions) = (Vec::new(), Vec::new());
    while let Some(document) = next_common_document(rarest, others) {
        rarest.positions(&mut starts);
        starts.dedup();
        for (other_offset, other) in others.iter_mut() {
            other.positions(&mut positions);
            starts.retain(|start| {
                let wanted = (start + *other_offset).checked_sub(*offset);
                wanted.is_some_and(|wanted| positions.binary_search(&wanted).is_ok())
            });
        }
        if !starts.is_empty() {
            visit(document, starts.len() as u32);
        }
        rarest.advance();
    }
    Ok(())
}

fn next_common_document(
    rarest: &mut SegmentPostings,
    others: &mut [(u32, SegmentPostings)],
) -> Option<u32> {
    loop {
        let document = Some(rarest.doc()).filter(|&document| document != TERMINATED)?;
        let mut reached = others.iter_mut().map(|(_, other)| other.seek(document.max(other.doc())));
        match reached.find(|&reached| reached > document) {
            Some(later) => rarest.seek(later),
            None => return Some(document),
        };
    }
}
