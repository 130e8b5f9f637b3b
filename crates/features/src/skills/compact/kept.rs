//! Each chat's blocks, as plain files: the adapter reads them too, so that they outlast the engine.
//!
//! The path is `skill-blocks/<the session's id in hexadecimal>/<digest of Hermes' list>`.

use std::fs::{self, DirEntry};
use std::io;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clew_hermes_files::predecessors::short_digest;
use clew_hermes_files::private;
use clew_hermes_files::text_file::if_present;
use clew_runtime::Profile;

/// Cron jobs alone can make thousands of sessions. The oldest lost their prompt caches long ago.
const MAX_CHATS: usize = 5_000;
/// Twice this must fit in a file's name.
const MAX_SESSION_BYTES: usize = 127;

pub(super) struct KeptBlocks(PathBuf);

/// A chat has more than one if Hermes has rebuilt its prompt with other skills.
pub(super) struct ChatBlocks(PathBuf);

impl KeptBlocks {
    pub fn new(profile: &Profile) -> Self {
        Self(profile.data_dir().join("skill-blocks"))
    }

    /// `None` for a session that can have none.
    pub fn of(&self, session: &str) -> Option<ChatBlocks> {
        let name: String = session.bytes().map(|byte| format!("{byte:02x}")).collect();
        (1..=MAX_SESSION_BYTES).contains(&session.len()).then(|| ChatBlocks(self.0.join(name)))
    }

    pub fn sessions(&self) -> Result<Vec<String>> {
        Ok(self.folders()?.iter().filter_map(session_of).collect())
    }

    pub fn trim(&self) -> Result<()> {
        let mut folders = self.folders()?;
        let Some(surplus @ 1..) = folders.len().checked_sub(MAX_CHATS) else { return Ok(()) };
        folders.sort_by_cached_key(|folder| folder.metadata().and_then(|it| it.modified()).ok());
        folders[..surplus].iter().try_for_each(|folder| ChatBlocks(folder.path()).remove())
    }

    fn folders(&self) -> Result<Vec<DirEntry>> {
        let entries = self.0.read_dir().and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let entries = if_present(entries).with_context(|| self.0.display().to_string())?;
        Ok(entries.into_iter().flatten().filter(|entry| session_of(entry).is_some()).collect())
    }
}

impl ChatBlocks {
    pub fn exists(&self) -> bool {
        self.0.read_dir().is_ok_and(|mut files| files.next().is_some())
    }

    pub fn read(&self, original: &str) -> Result<Option<String>> {
        let path = self.path(original);
        let bytes = if_present(fs::read(&path)).with_context(|| path.display().to_string())?;
        // A damaged block is made anew.
        Ok(bytes.and_then(|bytes| String::from_utf8(bytes).ok()).filter(|block| !block.is_empty()))
    }

    pub fn write(&self, original: &str, block: &str) -> Result<()> {
        Ok(private::write(&self.path(original), block)?)
    }

    pub fn remove(&self) -> Result<()> {
        let removed = if_present(fs::remove_dir_all(&self.0));
        removed.map(drop).with_context(|| self.0.display().to_string())
    }

    fn path(&self, original: &str) -> PathBuf {
        self.0.join(short_digest(original, 8))
    }
}

fn session_of(folder: &DirEntry) -> Option<String> {
    let name = folder.file_name().into_string().ok()?;
    let byte = |at: usize| u8::from_str_radix(name.get(at..at + 2)?, 16).ok();
    String::from_utf8((0..name.len()).step_by(2).map(byte).collect::<Option<_>>()?).ok()
}
