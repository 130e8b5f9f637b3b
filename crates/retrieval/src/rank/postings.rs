//! Finds where a shape occurs in one field of one segment.

use std::collections::BTreeMap;
use std::io;

use tantivy::postings::{Postings, SegmentPostings, TermInfo};
use tantivy::schema::IndexRecordOption;
use tantivy::{DocSet, InvertedIndexReader, TERMINATED};

use super::query::Shape;

const WITH_POSITIONS: IndexRecordOption = IndexRecordOption::WithFreqsAndPositions;

/// For each document, the positions at which something starts.
type Places = BTreeMap<u32, Vec<u32>>;

/// Calls `visit` with documents and counts. A document comes once for each term that matches.
pub(super) fn each_occurrence(
    field: &InvertedIndexReader,
    shape: &Shape,
    mut visit: impl FnMut(u32, u32),
) -> io::Result<()> {
    match shape {
        Shape::Term(term) => {
            if let Some(term) = field.terms().get(term)? {
                each_document(field, &term, &mut visit)?;
            }
        }
        Shape::Prefix(prefix) => {
            each_term_starting(field, prefix, |term| each_document(field, term, &mut visit))?
        }
        Shape::Phrase(terms) => {
            each_phrase(field, terms, |document, starts| visit(document, starts.len() as u32))?
        }
        Shape::NameStart { prefix, words, starts } => {
            each_term_starting(field, prefix, |term| each_document(field, term, &mut visit))?;
            let mut places = Places::new();
            each_phrase(field, words, |document, at| _ = places.insert(document, at.to_vec()))?;
            for (offset, start) in starts {
                places = followed(field, &places, *offset, start)?;
            }
            places.into_iter().for_each(|(document, at)| visit(document, at.len() as u32));
        }
    }
    Ok(())
}

fn each_term_starting(
    field: &InvertedIndexReader,
    prefix: &str,
    mut visit: impl FnMut(&TermInfo) -> io::Result<()>,
) -> io::Result<()> {
    let mut terms = field.terms().range().ge(prefix).into_stream()?;
    while terms.advance() && terms.key().starts_with(prefix.as_bytes()) {
        visit(terms.value())?;
    }
    Ok(())
}

/// The places that have, at this distance, a term that begins with `prefix`.
fn followed(
    field: &InvertedIndexReader,
    places: &Places,
    offset: u32,
    prefix: &str,
) -> io::Result<Places> {
    let (mut kept, mut positions) = (Places::new(), Vec::new());
    if places.is_empty() {
        return Ok(kept);
    }
    each_term_starting(field, prefix, |term| {
        let mut cursor = field.read_postings_from_terminfo(term, WITH_POSITIONS)?;
        while let Some((&document, starts)) = places.range(cursor.doc()..).next() {
            if cursor.seek(document) == document {
                cursor.positions(&mut positions);
                for &start in
                    starts.iter().filter(|&it| positions.binary_search(&(it + offset)).is_ok())
                {
                    kept.entry(document).or_default().push(start);
                }
                cursor.advance();
            }
        }
        Ok(())
    })?;
    Ok(kept)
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
    mut visit: impl FnMut(u32, &[u32]),
) -> io::Result<()> {
    let mut cursors = Vec::new();
    for (offset, term) in terms {
        let Some(term) = field.terms().get(term)? else { return Ok(()) };
        cursors.push((*offset, field.read_postings_from_terminfo(&term, WITH_POSITIONS)?));
    }
    cursors.sort_by_key(|(_, cursor)| cursor.doc_freq());
    let Some(((offset, rarest), others)) = cursors.split_first_mut() else { return Ok(()) };
    let (mut starts, mut positions) = (Vec::new(), Vec::new());
    while let Some(document) = next_common_document(rarest, others) {
        rarest.positions(&mut starts);
        starts.dedup();
        starts.retain_mut(|at| at.checked_sub(*offset).map(|start| *at = start).is_some());
        for (offset, other) in others.iter_mut() {
            other.positions(&mut positions);
            starts.retain(|start| positions.binary_search(&(start + *offset)).is_ok());
        }
        if !starts.is_empty() {
            visit(document, &starts);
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
