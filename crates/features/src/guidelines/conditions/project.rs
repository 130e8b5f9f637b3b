//! The project that a lesson is bound to.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clew_hermes_files::project;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Project {
    Folder(PathBuf),
    /// In lower case. It fits any project in a folder of this name.
    Name(String),
}

impl Project {
    pub fn new(written: &str) -> Self {
        let written = written.split(" #").next().unwrap_or(written).trim();
        let folder = expanded(written);
        match folder.has_root() {
            true => Self::Folder(project::around(&folder).unwrap_or(folder)),
            false => Self::Name(written.trim_end_matches(['/', '\\']).to_lowercase()),
        }
    }

    /// What to write for a folder or a name that the user typed.
    pub(super) fn typed(text: &str) -> Result<String> {
        if !text.starts_with(['.', '~']) && !text.contains(['/', '\\']) {
            return Ok(text.to_owned());
        }
        let project = project::around(&std::path::absolute(expanded(text))?)
            .context("a home folder is no project; name the project's own folder")?;
        Ok(project.to_string_lossy().into_owned())
    }

    /// Whether work in that project is work in this one.
    pub fn covers(&self, project: &Path) -> bool {
        match self {
            Self::Folder(folder) => project.starts_with(folder),
            Self::Name(name) => {
                Path::new(&project.to_string_lossy().to_lowercase()).ends_with(name)
            }
        }
    }

    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Folder(folder), name @ Self::Name(_))
            | (name @ Self::Name(_), Self::Folder(folder)) => name.covers(folder),
            _ => self == other,
        }
    }

    /// Whether the text has the name of its folder as a word.
    pub fn is_named_in(&self, text: &str) -> bool {
        text.split_whitespace().any(|word| self.is_called(word))
    }

    pub fn is_called(&self, word: &str) -> bool {
        let path = match self {
            Self::Folder(folder) => folder,
            Self::Name(name) => Path::new(name),
        };
        let word = word.trim_matches(|c: char| !c.is_alphanumeric());
        let word = word.strip_suffix("'s").unwrap_or(word);
        path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(word))
    }
}

fn expanded(path: &str) -> PathBuf {
    match (Path::new(path).strip_prefix("~"), std::env::home_dir()) {
        (Ok(below), Some(home)) => home.join(below),
        _ => path.into(),
    }
}
