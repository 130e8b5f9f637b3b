//! A set's skills, installed in a scratch profile as files.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use clew_features::skills::{LOCAL, Skills};
use clew_retrieval::Embedder;
use clew_runtime::fixtures::Scratch;
use serde::Deserialize;
use serde_json::json;

#[derive(Clone, Deserialize)]
pub struct Skill {
    pub name: String,
    description: String,
    tags: Vec<String>,
    body: String,
}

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
        for (number, Skill { name, description, tags, body }) in skills.into_iter().enumerate() {
            let header = json!({"name": name, "description": description, "tags": tags});
            let folder =
                scratch.profile.home().root().join(format!("skills/{}/{number}", number / 100));
            std::fs::create_dir_all(&folder)?;
            std::fs::write(folder.join("SKILL.md"), format!("---\n{header}\n---\n{body}"))?;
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
