//! Keeps what `clew index` made of a profile, for the next run of the same build on the same files.
//!
//! A run works on a copy, so nothing that it does reaches the next one.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clew_hermes_files::home::Home;
use walkdir::WalkDir;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

/// Enough for comparing a few builds.
const MOST_KEPT: usize = 6;

pub struct IndexCache {
    folder: PathBuf,
    entry: PathBuf,
    /// Clew's own folder in the profile.
    data: PathBuf,
}

impl IndexCache {
    /// The entry is named for the content of the binary, and of the profile's files as they are now.
    pub fn new(folder: &Path, binary: &Path, home: &Home) -> Result<Self> {
        let data = home.plugin_data_dir("clew");
        let mut key = Xxh3::new();
        key.update(&fs::read(binary)?);
        let files = WalkDir::new(home.root()).sort_by_file_name().into_iter();
        for file in files.filter_entry(|file| file.path() != data) {
            let file = file?;
            if file.file_type().is_file() {
                key.update(file.path().strip_prefix(home.root())?.as_os_str().as_encoded_bytes());
                key.update(&xxh3_64(&fs::read(file.path())?).to_le_bytes());
            }
        }
        let entry = folder.join(format!("{:016x}", key.digest()));
        Ok(Self { folder: folder.into(), entry, data })
    }

    /// Whether there was an index to put into the profile.
    pub fn restore(&self) -> Result<bool> {
        let is_kept = self.entry.exists();
        if is_kept {
            copy_folder(&self.entry, &self.data)?;
        }
        Ok(is_kept)
    }

    /// An entry appears whole or not at all. The oldest ones make room.
    pub fn save(&self) -> Result<()> {
        fs::create_dir_all(&self.folder)?;
        let copy = tempfile::tempdir_in(&self.folder)?;
        copy_folder(&self.data, copy.path())?;
        if !self.entry.exists() {
            fs::rename(copy.keep(), &self.entry)?;
        }
        let mut entries = Vec::new();
        for entry in fs::read_dir(&self.folder)? {
            let entry = entry?;
            entries.push((entry.metadata()?.modified()?, entry.path()));
        }
        entries.sort();
        let mut oldest = entries.iter().rev().skip(MOST_KEPT);
        Ok(oldest.try_for_each(|(_, entry)| fs::remove_dir_all(entry))?)
    }
}

fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    for entry in WalkDir::new(from) {
        let entry = entry?;
        let copy = to.join(entry.path().strip_prefix(from)?);
        if entry.file_type().is_dir() {
            fs::create_dir_all(copy)?;
        } else {
            fs::copy(entry.path(), copy)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_index_comes_back_only_for_the_same_build_and_files() {
        let scratch = tempfile::tempdir().unwrap();
        let cache = |profile: &str, build: &str, config: &str| {
            let (home, binary) =
                (Home::new(scratch.path().join(profile)), scratch.path().join("clew"));
            fs::create_dir_all(home.plugin_data_dir("clew")).unwrap();
            fs::write(home.config_file(), config).unwrap();
            fs::write(&binary, build).unwrap();
            IndexCache::new(&scratch.path().join("kept"), &binary, &home).unwrap()
        };
        let first = cache("first", "old build", "a: 1");
        assert!(!first.restore().unwrap());
        fs::write(first.data.join("vectors"), "made once").unwrap();
        first.save().unwrap();

        let same = cache("same", "old build", "a: 1");
        assert!(same.restore().unwrap());
        assert_eq!(fs::read_to_string(same.data.join("vectors")).unwrap(), "made once");
        assert!(!cache("rebuilt", "new build", "a: 1").restore().unwrap());
        assert!(!cache("changed", "old build", "a: 2").restore().unwrap());
    }
}
