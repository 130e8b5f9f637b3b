//! Turns a text into tokens, and runs an encoder on them.
//!
//! Texts are never batched: a quantised model scales its activations over the whole batch, which
//! would make a text's vector depend on its neighbours.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use tokenizers::{Tokenizer, TruncationParams};
use xxhash_rust::xxh3::Xxh3;

use super::bert::Bert;
use super::onnx::Graph;
use super::recipe::Pooling;
use super::threads::{self, Thread};
use crate::{Error, ModelFiles, Result};

const MOST_TOKENS: usize = 128;
/// Far more than the tokens can cover, so that a huge paste is not tokenised in vain.
const MOST_BYTES: usize = MOST_TOKENS * 16;

pub(super) struct Encoder {
    pub fingerprint: u64,
    path: PathBuf,
    tokenizer: Tokenizer,
    model: Model,
}

enum Model {
    Onnx(Box<Graph>),
    Safetensors(Box<Bert>),
}

impl Encoder {
    pub fn load(files: &ModelFiles) -> Result<Self> {
        let path = &files.weights;
        let load = || match path.extension().is_some_and(|it| it == "safetensors") {
            true => Bert::load(files)
                .map(|bert| Model::Safetensors(bert.into()))
                .map_err(|error| unreadable(path, error)),
            false => Graph::load(path).map(|graph| Model::Onnx(graph.into())),
        };
        let (model, (tokenizer, fingerprint)) = threads::both(load, || {
            (load_tokenizer(&files.tokenizer), fingerprint(&[path, &files.tokenizer]))
        });
        let tokenizer = tokenizer.map_err(|error| unreadable(&files.tokenizer, error))?;
        Ok(Self { model: model?, fingerprint: fingerprint?, path: path.clone(), tokenizer })
    }

    pub fn count_tokens(&self, text: &str) -> usize {
        self.tokenizer.encode_fast(text, false).map_or(0, |encoding| encoding.len())
    }

    pub fn vocabulary_size(&self) -> usize {
        self.tokenizer.get_vocab_size(false)
    }

    pub fn encode(&self, text: &str, pooling: Pooling, thread: &Thread) -> Result<Vec<f32>> {
        self.run(text, pooling, thread).map_err(|error| Error::model(&self.path, error))
    }

    fn run(&self, text: &str, pooling: Pooling, thread: &Thread) -> tokenizers::Result<Vec<f32>> {
        let encoding = self.tokenizer.encode_fast(text, true)?;
        let tokens = Some(encoding.get_ids()).filter(|it| !it.is_empty()).ok_or("no tokens")?;
        let (states, width) = match &self.model {
            Model::Onnx(graph) => graph.run(tokens, thread)?,
            Model::Safetensors(bert) => (thread.run(|| bert.run(tokens))?, bert.width()),
        };
        let vector = pooling.apply(&states, width);
        Ok(unit(vector).ok_or("its output is not a usable vector")?)
    }
}

pub(super) fn readable_part(text: &str) -> &str {
    let text = text.trim();
    &text[..text.floor_char_boundary(MOST_BYTES)]
}

fn load_tokenizer(path: &Path) -> tokenizers::Result<Tokenizer> {
    let mut tokenizer = Tokenizer::from_file(path)?;
    let truncation = TruncationParams { max_length: MOST_TOKENS, ..TruncationParams::default() };
    tokenizer.with_padding(None).with_truncation(Some(truncation))?;
    Ok(tokenizer)
}

pub(super) fn unreadable(path: &Path, error: impl std::fmt::Display) -> Error {
    Error::model(path, format!("{error}; fetch it again, or pick another model"))
}

fn fingerprint(paths: &[&Path]) -> Result<u64> {
    let mut hasher = Xxh3::new();
    for path in paths {
        let mut file =
            BufReader::with_capacity(1 << 16, File::open(path).map_err(Error::file(path))?);
        while let chunk @ [_, ..] = file.fill_buf().map_err(Error::file(path))? {
            hasher.update(chunk);
            let length = chunk.len();
            file.consume(length);
        }
    }
    Ok(hasher.digest())
}

pub(super) fn unit(mut vector: Vec<f32>) -> Option<Vec<f32>> {
    let length = super::similarity(&vector, &vector).sqrt();
    vector.iter_mut().for_each(|value| *value /= length);
    length.is_normal().then_some(vector)
}
