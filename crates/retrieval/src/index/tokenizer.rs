//! Which of the analyzer's terms tantivy is given, and at which positions.

use std::cell::RefCell;

use clew_text::terms::{Analyzer, Kind, Term};
use tantivy::tokenizer::{Token, TokenStream, Tokenizer};

use crate::names::{self, Seal};
use crate::stems;

/// Up to 16 MB, which only a large batch touches. It ends with its writer's thread.
const CACHED_WORDS: usize = 500_000;

/// One text's tokens, in buffers that are used again for the next.
#[derive(Clone, Default)]
pub(super) struct Terms {
    tokens: Vec<Token>,
    count: usize,
    /// The first byte and the position of each word.
    words: Vec<(usize, u32)>,
    seals: Vec<(u32, Seal)>,
}

pub(super) struct TermStream<'a> {
    tokens: &'a mut [Token],
    read: usize,
}

impl Terms {
    #[inline]
    fn add(&mut self, term: Term<&str>) {
        let previous = self.tokens[..self.count].last().map_or("", |token| &token.text);
        match term.kind {
            Kind::Word => {
                self.words.push((term.range.start, term.position));
                self.push(term.text, term.position);
            }
            Kind::Part | Kind::Character => self.push(term.text, term.position),
            Kind::Stem if stems::is_implied(term.text, previous) => {}
            Kind::Whole if names::is_sealed(term.text) => {
                let begun = self.words.partition_point(|(start, _)| *start <= term.range.start);
                let first = self.words[..begun].last();
                self.seals.extend(first.map(|(_, position)| (*position, Seal::of(term.text))));
            }
            // No phrase is made of these, and equal positions take the least room.
            Kind::Stem | Kind::Whole | Kind::Gram => self.push(term.text, 0),
        }
    }

    #[inline]
    fn push(&mut self, text: &str, position: u32) {
        if self.count == self.tokens.len() {
            self.tokens.push(Token::default());
        }
        let token = &mut self.tokens[self.count];
        token.position = position as usize;
        text.clone_into(&mut token.text);
        self.count += 1;
    }
}

impl Tokenizer for Terms {
    type TokenStream<'a> = TermStream<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> TermStream<'a> {
        thread_local!(static ANALYZER: RefCell<Analyzer> = Analyzer::remembering(CACHED_WORDS).into());
        self.count = 0;
        self.words.clear();
        ANALYZER.with_borrow_mut(|analyzer| analyzer.each(text, |term| self.add(term)));
        // A term's positions must not decrease.
        let mut seals = std::mem::take(&mut self.seals);
        seals.sort_unstable();
        seals.into_iter().for_each(|(position, seal)| self.push(&seal.term(), position));
        TermStream { tokens: &mut self.tokens[..self.count], read: 0 }
    }
}

impl TokenStream for TermStream<'_> {
    fn advance(&mut self) -> bool {
        self.read += 1;
        self.read <= self.tokens.len()
    }

    fn token(&self) -> &Token {
        &self.tokens[self.read - 1]
    }

    fn token_mut(&mut self) -> &mut Token {
        &mut self.tokens[self.read - 1]
    }
}
