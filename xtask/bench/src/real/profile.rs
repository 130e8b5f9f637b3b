//! Scratch profiles for the binary to work on.

use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use clew_hermes_files::home::Home;
use clew_retrieval::DEFAULT_MODEL;
use tempfile::TempDir;
use walkdir::WalkDir;

use super::chat::{self, Chat, Chats};
use super::index_cache::IndexCache;
use super::skills::DISGUISE;
use super::{CATALOG, Options, guidelines};
use crate::engine::Clew;
use crate::measure::scratch_folder;
use crate::skill::Skill;
use crate::table::note;

/// The time of every file: before any chat, and the same in each run, so that a kept index fits.
const WRITTEN_AT: Duration = Duration::from_secs(1_600_000_000);

pub struct Profile {
    pub clew: Clew,
    folder: TempDir,
}

impl Profile {
    /// Holds these chats and nothing else.
    pub fn with_chats<'a>(
        options: &Options,
        chats: impl IntoIterator<Item = &'a Chat>,
    ) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let home = Home::new(folder.path());
        chat::store(&home.state_db(), chats)?;
        fs::write(home.config_file(), "timezone: UTC\n")?;
        let clew = Clew::new(&options.binary.path()?, home.root());
        if options.model.name != DEFAULT_MODEL {
            clew.run(&["config", "embedding_model", &options.model.name])?;
        }
        for (key, value) in &options.settings {
            clew.run(&["config", key, value])?;
        }
        Ok(Self { clew, folder })
    }

    pub fn home(&self) -> Home {
        Home::new(self.folder.path())
    }

    /// Holds all chats, skills and lessons, with their vectors.
    pub fn indexed(options: &Options, chats: &Chats) -> Result<Self> {
        let profile = Self::with_chats(options, chats.all())?;
        let home = profile.home();
        for mut skill in options.rows::<Skill>(CATALOG, "skills.jsonl")? {
            skill.name.insert_str(0, if options.no_examples { DISGUISE } else { "" });
            skill.write(&home.root().join("skills").join(&skill.category).join(&skill.name))?;
        }
        guidelines::install(options, &home)?;
        backdate(home.root())?;

        let cache =
            IndexCache::new(&scratch_folder()?.join("real"), &options.binary.path()?, &home)?;
        let is_restored = !options.model.no_cache && cache.restore()?;
        if !is_restored {
            note("Indexing, which takes some minutes once for each build");
        }
        profile.clew.run(&["index"])?;
        if !is_restored {
            cache.save()?;
        }
        Ok(profile)
    }
}

fn backdate(folder: &Path) -> Result<()> {
    for entry in WalkDir::new(folder) {
        let entry = entry?;
        if entry.file_type().is_file() {
            let file = File::options().write(true).open(entry.path())?;
            file.set_modified(SystemTime::UNIX_EPOCH + WRITTEN_AT)?;
        }
    }
    Ok(())
}
