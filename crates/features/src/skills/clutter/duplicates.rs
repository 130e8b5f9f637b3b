//! Finds skills that say nearly the same, by the cosine of their words weighted by rarity.

use std::collections::{BTreeMap, HashMap};

/// A skill's stems.
pub(super) struct Words {
    /// Of its name and description.
    pub head: Vec<String>,
    pub body: Vec<String>,
}

/// A body with fewer different words says too little to compare.
const LEAST_BODY_WORDS: usize = 12;
/// Two skills are alike if they reach both the likenesses of one pair: of heads, and of bodies.
const ALIKE: [(f32, f32); 3] = [(0.75, 0.0), (0.45, 0.55), (0.15, 0.85)];

/// For each skill, the earlier one that it repeats. That one is never a repeat itself.
pub(super) fn originals(skills: &[Words]) -> Vec<Option<usize>> {
    let mut heads = Field::new(skills.iter().map(|it| &it.head[..]), 1);
    let mut bodies = Field::new(skills.iter().map(|it| &it.body[..]), LEAST_BODY_WORDS);
    let original_of = |skill| {
        let likenesses = heads.likenesses(skill).into_iter().zip(bodies.likenesses(skill));
        let alike = likenesses.enumerate().filter(|(_, (head, body))| {
            ALIKE.iter().any(|least| *head >= least.0 && *body >= least.1)
        });
        let closest = alike.max_by(|(_, a), (_, b)| (a.0 + a.1).total_cmp(&(b.0 + b.1)));
        if closest.is_none() {
            heads.add_original(skill);
            bodies.add_original(skill);
        }
        closest.map(|(original, _)| original)
    };
    (0..skills.len()).map(original_of).collect()
}

struct Field<'a> {
    /// Each skill's words, with weights of length 1.
    vectors: Vec<Vec<(&'a str, f32)>>,
    /// The originals that hold each word.
    postings: HashMap<&'a str, Vec<(usize, f32)>>,
}

impl<'a> Field<'a> {
    fn new(texts: impl Iterator<Item = &'a [String]>, least_words: usize) -> Self {
        let mut holders: HashMap<&str, f32> = HashMap::new();
        let mut counted = Vec::new();
        for words in texts {
            let mut counts: BTreeMap<&str, f32> = BTreeMap::new();
            words.iter().for_each(|word| *counts.entry(word).or_default() += 1.0);
            counts.keys().for_each(|word| *holders.entry(word).or_default() += 1.0);
            counted.push(if counts.len() < least_words { BTreeMap::new() } else { counts });
        }
        // As if among more skills: in a small catalog, a word that two share is still rare.
        let total = counted.len() as f32 + 100.0;
        let vector = |counts: BTreeMap<&'a str, f32>| {
            let weigh = |(word, count): (&'a str, f32)| {
                (word, (1.0 + count.ln()) * (total / holders[word]).ln())
            };
            let weights: Vec<_> = counts.into_iter().map(weigh).collect();
            let length = weights.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt();
            weights.into_iter().map(|(word, weight)| (word, weight / length)).collect()
        };
        Self { vectors: counted.into_iter().map(vector).collect(), postings: HashMap::new() }
    }

    /// To each earlier skill; 0 for those that are no originals.
    fn likenesses(&self, skill: usize) -> Vec<f32> {
        let mut sums = vec![0.0; skill];
        for (word, weight) in &self.vectors[skill] {
            for (other, theirs) in self.postings.get(word).into_iter().flatten() {
                sums[*other] += weight * theirs;
            }
        }
        sums
    }

    fn add_original(&mut self, skill: usize) {
        for &(word, weight) in &self.vectors[skill] {
            self.postings.entry(word).or_default().push((skill, weight));
        }
    }
}
