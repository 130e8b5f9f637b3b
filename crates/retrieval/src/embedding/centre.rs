//! Keeps a cosine's meaning the same from model to model.
//!
//! Some models, such as E5, put all texts into a narrow cone, where even unrelated ones score 0.7
//! and would pass every threshold. Taking away the cone's centre brings them back to about 0.

use super::encoder::unit;
use super::similarity;
use crate::Result;

/// One a line. Changing them changes the vectors, so they are part of a centred model's id.
pub(super) const UNRELATED_TEXTS: &str = include_str!("unrelated.txt");
const NARROW_FROM_COSINE: f32 = 0.25;

/// What all of a model's vectors have in common; zero if that is too little to matter.
pub(super) struct Centre(Vec<f32>);

impl Centre {
    /// Needs only two of the vectors unless the cone is narrow.
    pub fn of(mut unrelated: impl Iterator<Item = Result<Vec<f32>>>) -> Result<Self> {
        let mut vectors = unrelated.by_ref().take(2).collect::<Result<Vec<_>>>()?;
        let mut centre = vec![0.0; vectors[0].len()];
        if similarity(&vectors[0], &vectors[1]) >= NARROW_FROM_COSINE {
            vectors.extend(unrelated.collect::<Result<Vec<_>>>()?);
            for vector in &vectors {
                centre
                    .iter_mut()
                    .zip(vector)
                    .for_each(|(sum, it)| *sum += it / vectors.len() as f32);
            }
        }
        Ok(Self(centre))
    }

    pub fn dimensions(&self) -> usize {
        self.0.len()
    }

    pub fn is_zero(&self) -> bool {
        self.0.iter().all(|value| *value == 0.0)
    }

    pub fn remove_from(&self, vector: Vec<f32>) -> Vec<f32> {
        if self.is_zero() {
            return vector;
        }
        unit(vector.iter().zip(&self.0).map(|(value, centre)| value - centre).collect())
            .unwrap_or(vector)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Vectors that share the first dimension to the given degree, and nothing else.
    fn cone(shared: f32) -> impl Iterator<Item = Vec<f32>> {
        (1..40).map(move |own| {
            let mut vector = vec![0.0; 40];
            (vector[0], vector[own]) = (shared, 1.0);
            unit(vector).unwrap()
        })
    }

    #[test]
    fn unrelated_texts_in_a_narrow_cone_come_to_score_nothing() {
        let centre = Centre::of(cone(2.0).take(24).map(Ok)).unwrap();
        let new: Vec<_> = cone(2.0).skip(24).map(|vector| centre.remove_from(vector)).collect();
        assert!(similarity(&new[0], &new[1]).abs() < 0.05);
    }

    #[test]
    fn a_wide_cone_is_left_alone() {
        assert!(Centre::of(cone(0.3).map(Ok)).unwrap().is_zero());
    }
}
