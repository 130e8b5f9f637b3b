//! A set's skills, installed in a scratch profile as files.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use clew_features::skills::{LOCAL, Skills};
use clew_retrieval::Embedder;
use clew_runtime::fixtures::Scratch;
use serde::Deserialize;

use crate::skill::Skill;

#[derive(Clone, Deserialize)]
pub struct Query {
    pub query: String,
    /// Any of them is right. Empty if silence is.
    pub relevant: Vec<String>,
}

pub struct Installed {
    pub scratch: Scratch,
    pub skills: Skills,
}

impl Installed {
    pub fn new<'a>(
        skills: impl IntoIterator<Item = &'a Skill>,
        embedder: &Arc<Embedder>,
    ) -> Result<Self> {
        let scratch = Scratch::with_embedder(Arc::clone(embedder));
        let root = scratch.profile.home().root();
        for (number, skill) in skills.into_iter().enumerate() {
            skill.write(&root.join(format!("skills/{}/{number}", number / 100)))?;
        }
        let skills = Skills::new(Arc::clone(&scratch.profile));
        skills.prepare(LOCAL, Duration::MAX)?;
        Ok(Self { scratch, skills })
    }
}

/// `count` of the items, in an order that depends on `seed` alone.
pub fn sample<T>(items: impl IntoIterator<Item = T>, count: usize, seed: usize) -> Vec<T> {
    let mut keyed: Vec<_> = items.into_iter().zip(0_usize..).collect();
    keyed.sort_by_cached_key(|(_, at)| {
        xxhash_rust::xxh3::xxh3_64_with_seed(&(*at as u64).to_le_bytes(), seed as u64)
    });
    keyed.into_iter().take(count).map(|(item, _)| item).collect()
}
