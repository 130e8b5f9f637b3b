//! Runs a text encoder from an ONNX graph.

use std::path::Path;
use std::sync::Arc;

use rten::{DataType, Dimension, Model, ModelOptions, NodeId, RunOptions, ValueType};
use rten_tensor::prelude::*;
use rten_tensor::{NdTensor, Tensor};
use tokenizers::Result;

use super::encoder::unreadable;
use super::threads::Thread;
use crate::Error;

/// rten cannot list a model's nodes, but numbers them from 0, and a layer has only hundreds.
const INSPECTED_NODES: u32 = 1 << 14;

pub(super) struct Graph {
    model: Model,
    inputs: Vec<(NodeId, Input)>,
    output: NodeId,
}

#[derive(Clone, Copy)]
enum Input {
    Tokens,
    Constant(i32),
}

impl Graph {
    pub fn load(path: &Path) -> crate::Result<Self> {
        let model = ModelOptions::with_all_ops().prepack_weights(true).load_file(path);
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
        Ok(Self { model, inputs, output })
    }

    /// The output's rows, and their width.
    pub fn run(&self, tokens: &[u32], thread: &Thread) -> Result<(Vec<f32>, usize)> {
        let inputs = self.inputs.iter().map(|&(node, input)| {
            let values = tokens.iter().map(|&token| match input {
                Input::Tokens => token.cast_signed(),
                Input::Constant(value) => value,
            });
            (node, NdTensor::from_data([1, tokens.len()], values.collect::<Vec<_>>()).into())
        });
        let options = RunOptions::default().with_thread_pool(Some(Arc::clone(thread)));
        let [states] = self.model.run_n(inputs.collect(), [self.output], Some(options))?;
        let states = Tensor::<f32>::try_from(states)?;
        let width = states.shape().last().copied().filter(|&width| width > 0);
        Ok((states.to_vec(), width.ok_or("its output is empty")?))
    }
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
