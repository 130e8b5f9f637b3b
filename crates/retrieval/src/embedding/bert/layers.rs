//! The arithmetic of a transformer, on matrices with a row for each token.

use std::mem::MaybeUninit;

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_simd::SimdOp;
use rten_tensor::Matrix;
use rten_vecmath::{MinMax, Normalize, NormalizeOptions, Quantize, Softmax, Sum, SumSquareSub};
use tokenizers::Result;

use super::weights::Weights;

/// With more than seven bits, the sums overflow on processors without VNNI.
const LARGEST_WEIGHT: f32 = 63.0;

/// A dense layer. Its weights take one byte each, and its input is rounded to bytes row by row.
pub(super) struct Linear {
    weights: PackedBMatrix<i8>,
    /// What one step of the weights is worth, for each output.
    scales: Vec<f32>,
    bias: Vec<f32>,
    inputs: usize,
}

pub(super) struct Norm {
    scales: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl Linear {
    pub fn load(
        weights: &Weights,
        name: &str,
        shape @ [outputs, inputs]: [usize; 2],
    ) -> Result<Self> {
        let exact = weights.values(&format!("{name}.weight"), &shape)?;
        let (mut steps, mut scales) = (Vec::with_capacity(exact.len()), Vec::new());
        for row in exact.chunks_exact(inputs) {
            let (least, most) = MinMax::new(row).dispatch();
            let scale = most.max(-least).max(f32::MIN_POSITIVE) / LARGEST_WEIGHT;
            let mut bytes = vec![MaybeUninit::uninit(); inputs];
            let rounded = Quantize::new(row, &mut bytes, scale.recip(), 128_u8).dispatch();
            steps.extend(rounded.iter().map(|byte| byte.wrapping_sub(128).cast_signed()));
            scales.push(scale);
        }
        let steps = Matrix::from_data(shape, &steps[..]);
        Ok(Self {
            weights: GemmExecutor::<u8, i8, i32>::new().prepack_b(steps.transposed()),
            bias: weights.values(&format!("{name}.bias"), &[outputs])?,
            scales,
            inputs,
        })
    }

    pub fn apply(&self, input: &[f32]) -> Result<Vec<f32>> {
        let (rows, outputs) = (input.len() / self.inputs, self.bias.len());
        let (mut steps, mut scales, mut zeros) = (Vec::new(), Vec::new(), Vec::new());
        let mut bytes = vec![MaybeUninit::uninit(); self.inputs];
        for row in input.chunks_exact(self.inputs) {
            let (least, most) = MinMax::new(row).dispatch();
            let scale = (most.max(0.0) - least.min(0.0)).max(f32::EPSILON) / 255.0;
            let zero = (-least / scale).round() as u8;
            steps.extend_from_slice(Quantize::new(row, &mut bytes, scale.recip(), zero).dispatch());
            scales.push(scale);
            zeros.push(zero);
        }
        let mut sums = vec![0; rows * outputs];
        GemmExecutor::<u8, i8, i32>::new().gemm(
            &mut sums,
            GemmInputA::Unpacked(Matrix::from_data([rows, self.inputs], &steps[..])),
            GemmInputB::Packed(&self.weights),
            GemmOptions { a_quant: Some(QuantParams { zero_point: &zeros }), ..Default::default() },
        )?;
        let mut output = Vec::with_capacity(sums.len());
        for (row, scale) in sums.chunks_exact(outputs).zip(scales) {
            let columns = row.iter().zip(&self.scales).zip(&self.bias);
            output.extend(columns.map(|((sum, step), bias)| *sum as f32 * scale * step + bias));
        }
        Ok(output)
    }
}

impl Norm {
    pub fn load(weights: &Weights, name: &str, width: usize, epsilon: f32) -> Result<Self> {
        let values = |part| weights.values(&format!("{name}.LayerNorm.{part}"), &[width]);
        Ok(Self { scales: values("weight")?, bias: values("bias")?, epsilon })
    }

    pub fn apply(&self, states: &mut [f32]) {
        for row in states.chunks_exact_mut(self.bias.len()) {
            let mean = Sum::new(row).dispatch() / row.len() as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / row.len() as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.scales),
                element_bias: Some(&self.bias),
                bias: 0.0,
            };
            Normalize::new_mut(row, options).dispatch();
        }
    }
}

/// Mixes the values by how well each token's query fits each token's key, head by head.
pub(super) fn attention(
    [queries, keys, values]: [&[f32]; 3],
    width: usize,
    heads: usize,
) -> Result<Vec<f32>> {
    let (tokens, size) = (queries.len() / width, width / heads);
    let multiply = |output: &mut [f32], left, right, alpha| {
        let (left, right) = (GemmInputA::Unpacked(left), GemmInputB::Unpacked(right));
        let options = GemmOptions { alpha, ..Default::default() };
        GemmExecutor::<f32>::new().gemm(output, left, right, options)
    };
    let (mut output, mut mixed) = (vec![0.0; queries.len()], vec![0.0; tokens * size]);
    let mut shares = vec![0.0; heads * tokens * tokens];
    for (start, shares) in (0..).step_by(size).zip(shares.chunks_exact_mut(tokens * tokens)) {
        let [queries, keys, values] = [queries, keys, values]
            .map(|all| Matrix::from_slice_with_strides([tokens, size], &all[start..], [width, 1]));
        multiply(shares, queries?, keys?.transposed(), (size as f32).sqrt().recip())?;
        shares.chunks_exact_mut(tokens).for_each(|row| _ = Softmax::new_mut(row).dispatch());
        multiply(&mut mixed, Matrix::from_data([tokens; 2], &*shares), values?, 1.0)?;
        for (row, part) in output.chunks_exact_mut(width).zip(mixed.chunks_exact(size)) {
            row[start..start + size].copy_from_slice(part);
        }
    }
    Ok(output)
}
