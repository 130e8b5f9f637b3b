//! Hermes' own list of the skills on a platform, kept for the processes that start later.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use anyhow::{Context, Result};
use clew_hermes_files::config::Config;
use clew_hermes_files::private;
use clew_hermes_files::skills::{SkillFile, Toolbox};
use clew_runtime::Profile;
use clew_text::secrets::mask;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// One for each platform and working folder.
const MAX_KEPT: usize = 32;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Listing {
    pub skills: Vec<Listed>,
    pub roots: Vec<PathBuf>,
    #[serde(flatten)]
    pub toolbox: Toolbox,
    /// The files that were there to be listed and were not, with their stamps.
    omitted: HashSet<(PathBuf, u64)>,
    /// A digest of the settings under which they were left out.
    settings: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Listed {
    pub name: String,
    /// `None` for a skill that a plugin provides.
    pub path: Option<PathBuf>,
    pub description: String,
    pub category: Option<String>,
}

impl Listing {
    /// `files` were found just before. Hermes knows the tools only once a request has been made.
    pub fn ask(
        profile: &Profile,
        platform: &str,
        files: &[SkillFile],
        earlier: Option<&Self>,
    ) -> Result<Self> {
        let settings = digest(&profile.sources().config);
        let answer = profile.host().skills(platform)?;
        let mut listing: Self =
            serde_json::from_value(answer).context("Hermes' list of skills is malformed")?;
        listing.adopt_paths(files);
        let listed: HashSet<_> =
            listing.skills.iter().filter_map(|skill| skill.path.as_ref()).collect();
        // A Hermes that gives no paths does not say which files it left out.
        let gives_paths = !listing.roots.is_empty();
        let omitted = files.iter().filter(|file| gives_paths && !listed.contains(&file.path));
        listing.omitted = omitted.map(|file| (file.path.clone(), file.stamp)).collect();
        listing.settings = settings;
        if let Some(earlier) = earlier.filter(|_| listing.toolbox.tools.is_none()) {
            listing.toolbox = earlier.toolbox.clone();
        }
        for skill in &mut listing.skills {
            let needed = if skill.path.is_some() { "" } else { &skill.description };
            skill.description = mask(needed).into_owned();
        }
        Ok(listing)
    }

    /// Hermes may have reached a file through another link.
    fn adopt_paths(&mut self, files: &[SkillFile]) {
        let known: HashSet<_> = files.iter().map(|file| &file.path).collect();
        let paths = self.skills.iter_mut().filter_map(|skill| skill.path.as_mut());
        let mut unknown = paths.filter(|path| !known.contains(&**path)).peekable();
        if unknown.peek().is_none() {
            return;
        }
        let real =
            files.iter().filter_map(|file| Some((file.path.canonicalize().ok()?, &file.path)));
        let real: HashMap<_, _> = real.collect();
        for path in unknown {
            if let Some(ours) = path.canonicalize().ok().and_then(|path| real.get(&path)) {
                path.clone_from(ours);
            }
        }
    }

    /// The files that Hermes left out, unless the settings have changed since.
    pub fn omitted(&self, config: &Config) -> Option<&HashSet<(PathBuf, u64)>> {
        (self.settings == digest(config)).then_some(&self.omitted)
    }

    /// One that cannot be read is simply asked for again.
    pub fn load(profile: &Profile, platform: &str) -> Option<Self> {
        serde_json::from_slice(&std::fs::read(path(profile, platform)).ok()?).ok()
    }

    pub fn save(&self, profile: &Profile, platform: &str) -> Result<()> {
        private::write(&path(profile, platform), serde_json::to_vec(self)?)?;
        let mut kept: Vec<_> = folder(profile).read_dir()?.flatten().collect();
        kept.sort_by_cached_key(|file| file.metadata().and_then(|it| it.modified()).ok());
        let surplus = kept.len().saturating_sub(MAX_KEPT);
        Ok(kept[..surplus].iter().try_for_each(|file| std::fs::remove_file(file.path()))?)
    }
}

fn folder(profile: &Profile) -> PathBuf {
    profile.index_dir("skill-lists")
}

/// A project's skills belong to the folder that Hermes runs in. A list holds whole paths, which
/// are wrong for a copy of the profile.
fn path(profile: &Profile, platform: &str) -> PathBuf {
    let working = std::env::current_dir().unwrap_or_default();
    let key = format!("{platform}\n{}\n{}", working.display(), profile.home().root().display());
    folder(profile).join(format!("{:016x}.json", xxh3_64(key.as_bytes())))
}

fn digest(config: &Config) -> u64 {
    config.get(&["skills"]).map_or(0, |settings| xxh3_64(settings.to_string().as_bytes()))
}
