//! How a document is laid out in tantivy.

use std::cell::RefCell;

use clew_text::terms::{Analyzer, Kind};
use tantivy::TantivyDocument;
use tantivy::schema::{
    FAST, Field, INDEXED, IndexRecordOption, STORED, TextFieldIndexing, TextOptions,
};
use tantivy::tokenizer::{Token, TokenStream, Tokenizer};

use super::document::{Document, Layout, identity};
use crate::stems;
use crate::vectors::passage_key;

pub(super) const TOKENIZER: &str = "terms";
pub(super) const GROUP: &str = "group";
pub(super) const KEY: &str = "key";
pub(super) const LABEL: &str = "label";
pub(super) const AT: &str = "at";
pub(super) const FLAGS: &str = "flags";
pub(super) const DIGEST: &str = "digest";
pub(super) const PASSAGES: &str = "passages";

const MOST_FIELD_BYTES: usize = 1 << 20;
/// About 20 MB when full, which only a large batch makes it. It ends with its writer's thread.
const CACHED_WORDS: usize = 450_000;

pub(super) struct Schema {
    pub tantivy: tantivy::schema::Schema,
    pub texts: Vec<Field>,
    pub identity: Field,
    pub payload: Field,
    group: Field,
    key: Field,
    label: Field,
    at: Field,
    flags: Field,
    digest: Field,
    passages: Field,
}

impl Schema {
    pub fn new(layout: Layout) -> Self {
        let indexing = TextFieldIndexing::default()
            .set_tokenizer(TOKENIZER)
            .set_index_option(IndexRecordOption::WithFreqsAndPositions);
        let text = TextOptions::default().set_indexing_options(indexing);
        let mut builder = tantivy::schema::Schema::builder();
        let add_text = |name| builder.add_text_field(&format!("text_{name}"), text.clone());
        Self {
            texts: layout.fields.iter().map(add_text).collect(),
            identity: builder.add_u64_field("identity", INDEXED),
            payload: builder.add_text_field("payload", STORED),
            group: builder.add_text_field(GROUP, FAST),
            key: builder.add_u64_field(KEY, FAST),
            label: builder.add_text_field(LABEL, FAST),
            at: builder.add_i64_field(AT, FAST),
            flags: builder.add_u64_field(FLAGS, FAST),
            digest: builder.add_u64_field(DIGEST, FAST),
            passages: builder.add_u64_field(PASSAGES, FAST),
            tantivy: builder.build(),
        }
    }

    pub fn convert(&self, document: &Document, digest: u64) -> TantivyDocument {
        let mut converted = TantivyDocument::new();
        converted.add_u64(self.identity, identity(&document.group, document.key));
        converted.add_text(self.group, &document.group);
        converted.add_u64(self.key, document.key);
        converted.add_text(self.label, &document.label);
        converted.add_i64(self.at, document.at);
        converted.add_u64(self.flags, document.flags);
        converted.add_u64(self.digest, digest);
        if !document.payload.is_empty() {
            converted.add_text(self.payload, &document.payload);
        }
        for (&field, text) in self.texts.iter().zip(&document.fields) {
            if !text.is_empty() {
                converted.add_text(field, &text[..text.floor_char_boundary(MOST_FIELD_BYTES)]);
            }
        }
        for key in document.passages.iter().filter_map(|passage| passage_key(passage)) {
            converted.add_u64(self.passages, key);
        }
        converted
    }
}

/// Feeds the analyzer's terms to tantivy, through buffers that are used again for each text.
#[derive(Clone, Default)]
pub(super) struct Terms(Vec<Token>);

pub(super) struct TermStream<'a> {
    tokens: &'a mut [Token],
    read: usize,
}

impl Tokenizer for Terms {
    type TokenStream<'a> = TermStream<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> TermStream<'a> {
        thread_local!(static ANALYZER: RefCell<Analyzer> = Analyzer::remembering(CACHED_WORDS).into());
        let (tokens, mut count) = (&mut self.0, 0);
        ANALYZER.with_borrow_mut(|analyzer| {
            analyzer.each(text, |term| {
                let word = tokens[..count].last().filter(|_| term.kind == Kind::Stem);
                if word.is_some_and(|word| stems::is_implied(term.text, &word.text)) {
                    return;
                }
                if count == tokens.len() {
                    tokens.push(Token::default());
                }
                let token = &mut tokens[count];
                // No phrase is made of the other kinds, and equal positions take the least room.
                let is_in_phrases = matches!(term.kind, Kind::Word | Kind::Part | Kind::Character);
                token.position = if is_in_phrases { term.position as usize } else { 0 };
                term.text.clone_into(&mut token.text);
                count += 1;
            })
        });
        TermStream { tokens: &mut tokens[..count], read: 0 }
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
