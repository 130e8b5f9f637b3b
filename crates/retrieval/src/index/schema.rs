//! How a document is laid out in tantivy.

use tantivy::TantivyDocument;
use tantivy::schema::{
    FAST, Field, INDEXED, IndexRecordOption, STORED, TextFieldIndexing, TextOptions,
};

use super::document::{Document, Layout, identity};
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
