//! Summaries already paid for: a folder for each chat, removed when that chat changes.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clew_hermes_files::private;
use clew_hermes_files::text_file::if_present;
use xxhash_rust::xxh3::xxh3_64;

/// Without a folder it keeps nothing.
#[derive(Clone)]
pub struct Cache(pub Option<PathBuf>);

impl Cache {
    pub fn get(&self, session: &str, digest: u64) -> Option<String> {
        std::fs::read_to_string(self.file(session, digest)?).ok().filter(|text| !text.is_empty())
    }

    pub fn put(&self, session: &str, digest: u64, summary: &str) -> Result<()> {
        Ok(self.file(session, digest).map_or(Ok(()), |file| private::write(&file, summary))?)
    }

    pub fn forget(&self, session: &str) -> Result<()> {
        remove(self.folder(session))
    }

    pub fn clear(&self) -> Result<()> {
        remove(self.0.clone())
    }

    fn folder(&self, session: &str) -> Option<PathBuf> {
        Some(self.0.as_ref()?.join(format!("{:016x}", xxh3_64(session.as_bytes()))))
    }

    fn file(&self, session: &str, digest: u64) -> Option<PathBuf> {
        Some(self.folder(session)?.join(format!("{digest:016x}.txt")))
    }
}

fn remove(folder: Option<PathBuf>) -> Result<()> {
    let Some(folder) = folder else { return Ok(()) };
    let removed = if_present(std::fs::remove_dir_all(&folder));
    removed.map(drop).with_context(|| format!("cannot remove {}", folder.display()))
}
