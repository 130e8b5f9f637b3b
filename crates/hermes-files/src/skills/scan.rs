//! Finding `SKILL.md` files without reading them.

use std::collections::HashSet;
use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::UNIX_EPOCH;

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::environment::Environment;
use crate::home::Home;

const FILE_NAME: &str = "SKILL.md";
const MAX_DEPTH: usize = 12;
/// Folders that Hermes never enters.
const EXCLUDED: &str = ".git .github .hub .archive .curator_backups .locks .venv venv \
    node_modules site-packages __pycache__ .tox .nox .pytest_cache .mypy_cache .ruff_cache";
/// Inside a skill, these hold its own material.
const SUPPORT: [&str; 4] = ["references", "templates", "assets", "scripts"];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SkillFile {
    pub path: PathBuf,
    /// The first folder below the root, unless that is the skill's own.
    pub category: String,
    /// Changes when the file does.
    pub stamp: u64,
}

impl SkillFile {
    pub fn at(path: PathBuf, category: String) -> Result<Self, Unreadable> {
        match path.metadata() {
            Ok(metadata) => Ok(Self { stamp: stamp(&metadata), path, category }),
            Err(error) => Err(Unreadable::new(path, &error)),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Unreadable {
    pub path: String,
    pub cause: String,
}

impl Unreadable {
    pub fn new(path: impl AsRef<Path>, error: &io::Error) -> Self {
        Self { path: path.as_ref().display().to_string(), cause: error.to_string() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scan {
    /// In Hermes' order: of two skills with one name, the first counts.
    pub files: Vec<SkillFile>,
    pub unreadable: Vec<Unreadable>,
}

/// The profile's own folder of skills, and then those that its config names.
pub fn roots(home: &Home, config: &Config, environment: &Environment) -> Vec<PathBuf> {
    let named = ["create_dir", "external_dirs"].map(|key| config.list(&["skills", key])).concat();
    let named = named.iter().map(|written| expand_path(written, home, environment));
    let named = named.filter_map(|root| root.canonicalize().ok());
    std::iter::once(home.root().join("skills")).chain(named).collect()
}

/// A path as written in a setting: with `~` or `$NAME`, or relative to the profile.
pub fn expand_path(written: &str, home: &Home, environment: &Environment) -> PathBuf {
    static BARE: LazyLock<Regex> = LazyLock::new(|| clew_text::pattern(r"\$(\w+)"));
    let mut expanded = written.to_owned();
    if written.contains('$') {
        expanded = environment.expand(&BARE.replace_all(written, "$${$1}"));
    }
    match Path::new(&expanded).strip_prefix("~").ok().zip(std::env::home_dir()) {
        Some((rest, user)) => user.join(rest),
        None => home.root().join(expanded),
    }
}

/// Follows symbolic links, each to a given folder only once. A missing root is empty.
pub fn scan(roots: &[PathBuf]) -> Scan {
    let mut walk = Walk::default();
    for root in roots {
        if root.is_dir() && walk.is_first_visit(root) {
            let first = walk.found.files.len();
            walk.enter(root, "", 0);
            walk.found.files[first..].sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        }
    }
    walk.found
}

#[derive(Default)]
struct Walk {
    found: Scan,
    visited: HashSet<PathBuf>,
}

impl Walk {
    fn enter(&mut self, folder: &Path, category: &str, depth: usize) {
        let listed = folder.read_dir().and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let mut entries = match listed {
            Ok(entries) => entries,
            Err(error) => return self.found.unreadable.push(Unreadable::new(folder, &error)),
        };
        entries.sort_by_cached_key(std::fs::DirEntry::file_name);
        let is_skill = entries.iter().any(|entry| entry.file_name() == FILE_NAME);
        for entry in entries {
            let (path, name) = (entry.path(), entry.file_name());
            let name = name.to_string_lossy();
            if name == FILE_NAME {
                self.add(path, if depth > 1 { category } else { "" });
            } else if !is_skill && name.eq_ignore_ascii_case(FILE_NAME) {
                self.add_miscased(folder, &path, if depth > 1 { category } else { "" });
            } else if depth < MAX_DEPTH
                && !EXCLUDED.split(' ').any(|excluded| excluded == name)
                && !(is_skill && SUPPORT.contains(&&*name))
                && entry.file_type().is_ok_and(|kind| {
                    kind.is_dir() || kind.is_symlink() && self.should_follow(folder, &path)
                })
            {
                self.enter(&path, if depth == 0 { &name } else { category }, depth + 1);
            }
        }
    }

    fn add(&mut self, path: PathBuf, category: &str) {
        match SkillFile::at(path, category.to_owned()) {
            Ok(file) if file.path.to_str().is_some() => self.found.files.push(file),
            Ok(file) => self.refuse(&file.path, "its path is not valid Unicode"),
            Err(unreadable) => self.found.unreadable.push(unreadable),
        }
    }

    /// Hermes can load `skill.md` only where the file system ignores letter case.
    fn add_miscased(&mut self, folder: &Path, path: &Path, category: &str) {
        if folder.join(FILE_NAME).exists() {
            self.add(path.to_owned(), category);
        } else {
            self.refuse(path, "Hermes finds it only under the name SKILL.md");
        }
    }

    fn refuse(&mut self, path: &Path, cause: &str) {
        self.found.unreadable.push(Unreadable::new(path, &io::Error::other(cause)));
    }

    fn should_follow(&mut self, folder: &Path, link: &Path) -> bool {
        let resolved = link.canonicalize().ok().zip(folder.canonicalize().ok());
        resolved.is_some_and(|(target, folder)| {
            target.is_dir() && !folder.starts_with(&target) && self.visited.insert(target)
        })
    }

    fn is_first_visit(&mut self, root: &Path) -> bool {
        root.canonicalize().is_ok_and(|root| self.visited.insert(root))
    }
}

fn stamp(metadata: &Metadata) -> u64 {
    let modified = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    let nanoseconds = modified.unwrap_or_default().as_nanos();
    // A copy can keep the old modification time, and new permissions leave it alone.
    #[cfg(unix)]
    let nanoseconds = {
        use std::os::unix::fs::MetadataExt;
        nanoseconds ^ ((metadata.ctime() as u128) << 96) ^ ((metadata.ctime_nsec() as u128) << 64)
    };
    xxhash_rust::xxh3::xxh3_64_with_seed(&nanoseconds.to_le_bytes(), metadata.len())
}
