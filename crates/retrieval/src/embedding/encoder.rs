//! Runs an ONNX text encoder.
//!
//! Texts are never batched: a quantised model scales its activations over the whole batch, which
//! would make a text's vector depend on its neighbours.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rten::{DataType, Dimension, Model, ModelOptions, NodeId, RunOptions, ValueType};
use rten_tensor::prelude::*;
use rten_tensor::{NdTensor, Tensor};
use tokenizers::{Tokenizer, TruncationParams};
use xxhash_rust::xxh3::Xxh3;

use super::recipe::Pooling;
use super::threads::{self, Thread};
use crate::{Error, ModelFiles, Result};

const MOST_TOKENS: usize = 128;
/// Far more than the tokens can cover, so that a huge paste is not tokenised in vain.
const MOST_BYTES: usize = MOST_TOKENS * 16;

/// rten cannot list a model's nodes, but numbers them from 0, and a layer has only hundreds.
const INSPECTED_NODES: u32 = 1 << 14;

pub(super) struct Encoder {
    pub fingerprint: u64,
    path: PathBuf,
    tokenizer: Tokenizer,
    model: Model,
    inputs: Vec<(NodeId, Input)>,
    output: NodeId,
}

#[derive(Clone, Copy)]
enum Input {
    Tokens,
    Constant(i32),
}

impl Encoder {
    pub fn load(files: &ModelFiles) -> Result<Self> {
        let path = &files.weights;
        let (model, (tokenizer, fingerprint)) = threads::both(
            || ModelOptions::with_all_ops().prepack_weights(true).load_file(path),
            || (load_tokenizer(&files.tokenizer), fingerprint(&[path, &files.tokenizer])),
        );
        let tokenizer = tokenizer.map_err(|error| unreadable(&files.tokenizer, error))?;
        let model = model.map_err(|error| unreadable(path, error))?;
        if has_unsigned_weights(&model) {
            let fix = "use model.onnx, or weights quantised as signed integers (QInt8)";
            return Err(Error::model(
                path,
                format!("its unsigned weights would give wrong vectors; {fix}"),
            ));
        }
        let inputs = [
            ("input_ids", Input::Tokens),
            ("attention_mask", Input::Constant(1)),
            ("token_type_ids", Input::Constant(0)),
        ];
        let inputs: Vec<_> = inputs
            .into_iter()
            .filter_map(|(name, input)| Some((model.find_node(name)?, input)))
            .collect();
        let output = model
            .find_node("sentence_embedding")
            .or(model.output_ids().first().copied())
            .filter(|_| inputs.len() == model.input_ids().len())
            .ok_or_else(|| Error::model(path, "it is not a BERT-like text encoder"))?;
        Ok(Self { fingerprint: fingerprint?, path: path.clone(), tokenizer, model, inputs, output })
    }

    pub fn vocabulary_size(&self) -> usize {
        self.tokenizer.get_vocab_size(false)
    }

    pub fn encode(&self, text: &str, pooling: Pooling, thread: &Thread) -> Result<Vec<f32>> {
        self.run(text, pooling, thread).map_err(|error| Error::model(&self.path, error))
    }

    fn run(&self, text: &str, pooling: Pooling, thread: &Thread) -> tokenizers::Result<Vec<f32>> {
        let encoding = self.tokenizer.encode_fast(text, true)?;
        let inputs = self.inputs.iter().map(|&(node, input)| {
            let values = encoding.get_ids().iter().map(|&token| match input {
                Input::Tokens => token.cast_signed(),
                Input::Constant(value) => value,
            });
            (node, NdTensor::from_data([1, encoding.len()], values.collect::<Vec<_>>()).into())
        });
        let options = RunOptions::default().with_thread_pool(Some(Arc::clone(thread)));
        let [states] = self.model.run_n(inputs.collect(), [self.output], Some(options))?;
        let states = Tensor::<f32>::try_from(states)?;
        let width = states.shape().last().copied().filter(|&width| width > 0);
        let vector = pooling.apply(&states.to_vec(), width.ok_or("its output is empty")?);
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

/// rten multiplies wrongly by unsigned weights that have a zero point for each column.
fn has_unsigned_weights(model: &Model) -> bool {
    let mut nodes = (0..INSPECTED_NODES).filter_map(|id| model.node_info(NodeId::from_u32(id)));
    nodes.any(|node| {
        node.dtype() == Some(ValueType::Tensor(DataType::UInt8))
            && node.name().is_some_and(|name| name.ends_with("_zero_point"))
            && matches!(node.shape().as_deref(), Some([Dimension::Fixed(2..)]))
    })
}

fn unreadable(path: &Path, error: impl std::fmt::Display) -> Error {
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
