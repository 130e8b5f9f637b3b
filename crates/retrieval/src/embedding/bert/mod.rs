//! Runs a BERT encoder from safetensors, which hold weights but no graph.

mod layers;
#[cfg(test)]
mod tests;
mod weights;

use layers::{Linear, Norm, attention};
use rten_simd::SimdUnaryOp;
use rten_vecmath::Gelu;
use serde::Deserialize;
use tokenizers::Result;
use weights::{Table, Weights};

use crate::ModelFiles;
use crate::model::ARCHITECTURE;

pub(super) struct Bert {
    weights: Weights,
    /// Of words, positions and segments. They stay in the mapped file, of which little is read.
    tables: [Table; 3],
    norm: Norm,
    layers: Vec<Layer>,
    width: usize,
    heads: usize,
}

#[derive(Deserialize)]
struct Config {
    hidden_size: usize,
    intermediate_size: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    layer_norm_eps: f32,
}

struct Layer {
    /// For queries, keys and values.
    projections: [Linear; 3],
    attended: (Linear, Norm),
    widened: Linear,
    narrowed: (Linear, Norm),
}

impl Bert {
    pub fn load(files: &ModelFiles) -> Result<Self> {
        let config = Config::read(files)?;
        let (weights, width) = (Weights::open(&files.weights)?, config.hidden_size);
        let table = |name| weights.table(&format!("embeddings.{name}_embeddings.weight"), width);
        let layers = (0..config.num_hidden_layers).map(|at| Layer::load(&weights, &config, at));
        Ok(Self {
            tables: [table("word")?, table("position")?, table("token_type")?],
            norm: Norm::load(&weights, "embeddings", width, config.layer_norm_eps)?,
            layers: layers.collect::<Result<_>>()?,
            heads: config.num_attention_heads,
            width,
            weights,
        })
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// A row of [`Self::width`] values for each token.
    pub fn run(&self, tokens: &[u32]) -> Result<Vec<f32>> {
        let mut states = vec![0.0; tokens.len() * self.width];
        for (position, state) in states.chunks_exact_mut(self.width).enumerate() {
            let rows = [tokens[position] as usize, position, 0];
            for (table, row) in self.tables.iter().zip(rows) {
                let values = self.weights.row(table, row).ok_or("its tokenizer does not fit it")?;
                state.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
            }
        }
        self.norm.apply(&mut states);
        self.layers.iter().try_fold(states, |states, layer| layer.apply(&states, self))
    }
}

impl Config {
    fn read(files: &ModelFiles) -> Result<Self> {
        let text = std::fs::read(files.folder.join(ARCHITECTURE))
            .map_err(|error| format!("its {ARCHITECTURE} cannot be read ({error})"))?;
        let all: serde_json::Value = serde_json::from_str(&clew_text::decode::decode(&text))?;
        let is_plain = all["model_type"] == "bert"
            && all["hidden_act"] == "gelu"
            && all["position_embedding_type"].as_str().is_none_or(|it| it == "absolute");
        let config = is_plain.then(|| Self::deserialize(&all)).transpose()?;
        let is_sound = |it: &Self| {
            it.hidden_size.min(it.intermediate_size) > 0
                && it.hidden_size.is_multiple_of(it.num_attention_heads)
        };
        Ok(config.filter(is_sound).ok_or("only plain BERT is read from safetensors, not this")?)
    }
}

impl Layer {
    fn load(weights: &Weights, config: &Config, number: usize) -> Result<Self> {
        let (width, inner) = (config.hidden_size, config.intermediate_size);
        let name = |part: &str| format!("encoder.layer.{number}.{part}");
        let projection =
            |part| Linear::load(weights, &name(&format!("attention.self.{part}")), [width; 2]);
        let output = |part: &str, inputs| -> Result<_> {
            let linear = Linear::load(weights, &name(&format!("{part}.dense")), [width, inputs])?;
            Ok((linear, Norm::load(weights, &name(part), width, config.layer_norm_eps)?))
        };
        Ok(Self {
            projections: [projection("query")?, projection("key")?, projection("value")?],
            attended: output("attention.output", width)?,
            widened: Linear::load(weights, &name("intermediate.dense"), [inner, width])?,
            narrowed: output("output", inner)?,
        })
    }

    fn apply(&self, states: &[f32], model: &Bert) -> Result<Vec<f32>> {
        let add_and_norm = |(linear, norm): &(Linear, Norm), input: &[f32], residue: &[f32]| {
            let mut sum = linear.apply(input)?;
            sum.iter_mut().zip(residue).for_each(|(sum, value)| *sum += value);
            norm.apply(&mut sum);
            Result::Ok(sum)
        };
        let [queries, keys, values] = self.projections.each_ref().map(|it| it.apply(states));
        let mixed = attention([&queries?, &keys?, &values?], model.width, model.heads)?;
        let attended = add_and_norm(&self.attended, &mixed, states)?;
        let mut wide = self.widened.apply(&attended)?;
        Gelu {}.map_mut(&mut wide);
        add_and_norm(&self.narrowed, &wide, &attended)
    }
}
