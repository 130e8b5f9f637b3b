//! Summaries already paid for: a folder for each chat, removed when that chat changes.

use std::io::{self, ErrorKind};
use std::path::PathBuf;

use clew_hermes_files::private;
use xxhash_rust::xxh3::xxh3_64;

/// Without a folder it keeps nothing.
#[derive(Clone)]
pub struct Cache(pub Option<PathBuf>);

impl Cache {
    pub fn get(&self, session: &str, digest: u64) -> Option<String> {
        std::fs::read_to_string(self.file(session, digest)?).ok().filter(|text| !text.is_empty())
    }

    pub fn put(&self, session: &str, digest: u64, summary: &str) -> anyhow::Result<()> {
        Ok(self.file(session, digest).map_or(Ok(()), |file| private::write(&file, summary))?)
    }

    pub fn forget(&self, session: &str) -> io::Result<()> {
        remove(self.folder(session))
    }

    pub fn clear(&self) -> io::Result<()> {
        remove(self.0.clone())
    }

    fn folder(&self, session: &str) -> Option<PathBuf> {
        Some(self.0.as_ref()?.join(format!("{:016x}", xxh3_64(session.as_bytes()))))
    }

    fn file(&self, session: &str, digest: u64) -> Option<PathBuf> {
        Some(self.folder(session)?.join(format!("{digest:016x}.txt")))
    }
}

fn remove(folder: Option<PathBuf>) -> io::Result<()> {
    match folder.map(std::fs::remove_dir_all) {
        Some(Err(error)) if error.kind() != ErrorKind::NotFound => Err(error),
        _ => Ok(()),
    }
}
