//! The file that a search is limited to.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use clew_conversation::ToolCall;
use clew_retrieval::Pattern;
use clew_text::cut;

use super::turns;

pub struct FileFilter {
    /// Absolute, or the end of a path.
    path: PathBuf,
    name: String,
}

impl FileFilter {
    /// `folder` is where the caller is, for a path that begins with `..`.
    pub fn new(text: &str, folder: Option<&Path>) -> Result<Self> {
        let text = text.trim();
        let path = resolve(text, folder.filter(|_| text.starts_with("..")));
        let name = path.file_name().and_then(|name| name.to_str()).map(str::to_owned);
        let name = name.filter(|name| name.contains(char::is_alphanumeric)).with_context(|| {
            let text = cut::clip(text, 60);
            format!("{text:?} names no file: give a path or its end, such as src/main.rs")
        })?;
        Ok(Self { path, name })
    }

    /// Every call that touches the file holds this.
    pub fn pattern(&self) -> Pattern {
        Pattern::phrase(&self.name)
    }

    pub fn is_named_in(&self, call: &ToolCall) -> bool {
        turns::calls_text(std::slice::from_ref(call)).contains(&self.name)
    }

    /// Whether this is the file that a chat in `folder` calls `written`.
    pub fn is(&self, written: &str, folder: Option<&str>) -> bool {
        let other = resolve(written, folder.map(Path::new));
        other.ends_with(&self.path) || other.is_relative() && self.path.ends_with(&other)
    }
}

/// Without `~`, `.` and `..`. The file may be long gone, so no file system is asked.
pub fn resolve(text: &str, folder: Option<&Path>) -> PathBuf {
    let text = text.replace('\\', "/");
    let whole = match (Path::new(&text).strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => folder.unwrap_or(Path::new("")).join(&text),
    };
    let mut path = PathBuf::new();
    for part in whole.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => _ = path.pop(),
            part => path.push(part),
        }
    }
    path
}
