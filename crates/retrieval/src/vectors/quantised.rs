//! Vectors at one byte a dimension, which moves a cosine by about 0.001.

const SCALE_BYTES: usize = size_of::<f32>();

pub(super) fn size(dimensions: usize) -> usize {
    SCALE_BYTES + dimensions
}

/// Appends the vector's bytes, after the factor that takes them back to unit length.
pub(super) fn write(vector: &[f32], output: &mut Vec<u8>) {
    let (steps, scale) = quantise(vector, i8::MAX.into());
    output.extend(scale.to_le_bytes());
    output.extend(steps.into_iter().map(|step| (step as i8).cast_unsigned()));
}

/// Appends bytes that stand for no vector.
pub(super) fn write_blank(dimensions: usize, output: &mut Vec<u8>) {
    output.extend(f32::NAN.to_le_bytes());
    output.resize(output.len() + dimensions, 0);
}

/// The unit vector that the bytes stand for.
pub(super) fn read(stored: &[u8]) -> Option<Vec<f32>> {
    let (scale, steps) = split(stored);
    scale
        .is_finite()
        .then(|| steps.iter().map(|step| f32::from(step.cast_signed()) * scale).collect())
}

/// A vector to compare with many stored ones.
pub(super) struct Probe {
    steps: Vec<i16>,
    scale: f32,
}

impl Probe {
    pub fn new(vector: &[f32]) -> Self {
        // Finer than the stored vectors, yet 4,096 dimensions still sum within 32 bits.
        let (steps, scale) = quantise(vector, 4095.0);
        Self { steps, scale }
    }

    /// Not a number if the stored bytes are blank, or damaged beyond use.
    #[inline]
    pub fn cosine(&self, stored: &[u8]) -> f32 {
        let (scale, steps) = split(stored);
        let cosine = dot(&self.steps, steps) as f32 * scale * self.scale;
        if cosine.abs() < 1.01 { cosine } else { f32::NAN }
    }
}

fn quantise(vector: &[f32], most: f32) -> (Vec<i16>, f32) {
    let largest = vector.iter().fold(f32::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
    let steps: Vec<_> =
        vector.iter().map(|value| (value / largest * most).round() as i16).collect();
    let length = steps.iter().map(|&step| f32::from(step).powi(2)).sum::<f32>().sqrt();
    (steps, length.max(1.0).recip())
}

#[inline]
fn split(stored: &[u8]) -> (f32, &[u8]) {
    let split = stored.split_first_chunk::<SCALE_BYTES>();
    split.map_or((f32::NAN, &[]), |(scale, steps)| (f32::from_le_bytes(*scale), steps))
}

#[inline]
fn dot(probe: &[i16], stored: &[u8]) -> i32 {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        // SAFETY: the processor has just been found to support AVX2.
        #[expect(unsafe_code)]
        return unsafe { dot_avx2(probe, stored) };
    }
    dot_portable(probe, stored)
}

/// The compiler turns this loop into the widest instructions that its caller may use.
#[inline(always)]
fn dot_portable(probe: &[i16], stored: &[u8]) -> i32 {
    let products =
        probe.iter().zip(stored).map(|(&a, b)| i32::from(a) * i32::from(b.cast_signed()));
    products.fold(0, i32::wrapping_add)
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn dot_avx2(probe: &[i16], stored: &[u8]) -> i32 {
    dot_portable(probe, stored)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::similarity;

    fn unit(vector: Vec<f32>) -> Vec<f32> {
        let length = similarity(&vector, &vector).sqrt();
        vector.into_iter().map(|value| value / length).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(32) })]

        #[test]
        fn a_cosine_survives_quantising(pairs in prop::collection::vec((-1f32..1.0, -1f32..1.0), 300..400)) {
            let (left, right): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
            let (left, right, mut stored) = (unit(left), unit(right), Vec::new());
            write(&left, &mut stored);

            prop_assert!((Probe::new(&right).cosine(&stored) - similarity(&left, &right)).abs() < 0.002);
            prop_assert!(similarity(&read(&stored).unwrap(), &left) > 0.9999);
        }
    }
}
