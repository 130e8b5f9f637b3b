//! A skill of an evaluation set.

use std::path::Path;
use std::{fs, io};

use serde::Deserialize;
use serde_json::json;

#[derive(Clone, Deserialize)]
pub struct Skill {
    pub name: String,
    pub category: String,
    description: String,
    tags: Vec<String>,
    body: String,
}

impl Skill {
    pub fn with_suffix(&self, suffix: &str) -> Self {
        Self { name: format!("{}{suffix}", self.name), ..self.clone() }
    }

    /// Makes `folder` this skill's.
    pub fn write(&self, folder: &Path) -> io::Result<()> {
        let Self { name, description, tags, body, .. } = self;
        let header = json!({"name": name, "description": description, "tags": tags});
        fs::create_dir_all(folder)?;
        fs::write(folder.join("SKILL.md"), format!("---\n{header}\n---\n{body}"))
    }
}
