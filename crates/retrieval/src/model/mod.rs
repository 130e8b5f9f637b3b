//! Where an embedding model comes from: a folder, or the Hugging Face hub and its standard cache.

mod cache;
mod download;
mod hub;
mod pinned;
#[cfg(test)]
mod tests;

use std::fmt;
use std::path::{Path, PathBuf};

pub use download::Progress;
use hub::Hub;
use pinned::Pinned;

use crate::{Error, Result};

/// The model in use unless a setting names another.
pub const DEFAULT_MODEL: &str = pinned::ENGLISH.name;
const DEFAULT_REVISION: &str = pinned::ENGLISH.revision;

const TOKENIZER: &str = "tokenizer.json";
/// Where publishers keep weights, the small and fast kinds first.
const WEIGHTS: [&str; 5] = [
    "onnx/model_quantized.onnx",
    "model_quantized.onnx",
    "onnx/model.onnx",
    "model.onnx",
    "model.safetensors",
];
pub(crate) const CARD: &str = "README.md";
pub(crate) const POOLING: &str = "1_Pooling/config.json";
pub(crate) const PROMPTS: &str = "config_sentence_transformers.json";
pub(crate) const ARCHITECTURE: &str = "config.json";

/// An embedding model as a setting names it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ModelSource(Source);

#[derive(Debug, Clone, PartialEq, Eq)]
enum Source {
    Hub(Repository),
    Folder(PathBuf),
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct Repository {
    name: String,
    revision: String,
}

/// A model on this machine, ready for [`Embedder::load`](crate::Embedder::load).
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ModelFiles {
    pub(crate) name: String,
    pub(crate) folder: PathBuf,
    pub(crate) weights: PathBuf,
    pub(crate) tokenizer: PathBuf,
}

impl ModelSource {
    /// Reads `owner/model`, `owner/model@revision`, or a folder that is absolute or starts with `~`.
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        let source = match expand_home(text) {
            folder if folder.is_absolute() => Some(Source::Folder(folder)),
            _ => Repository::parse(text).map(Source::Hub),
        };
        source.map(Self).ok_or_else(|| Error::ModelName(text.to_owned()))
    }

    /// The value of a setting that names the multilingual model which has been tried with Clew.
    pub fn multilingual_name() -> String {
        format!("{}@{}", pinned::MULTILINGUAL.name, pinned::MULTILINGUAL.revision)
    }

    /// Finds the model on this machine, without using the network.
    pub fn locate(&self) -> Option<ModelFiles> {
        match &self.0 {
            Source::Hub(repository) => Hub::from_environment().cache(repository).locate(),
            Source::Folder(folder) => ModelFiles::find(&self.to_string(), folder),
        }
    }

    /// Fetches whatever is missing or damaged. A sound copy needs no network.
    pub fn download(&self, mut progress: impl FnMut(Progress)) -> Result<ModelFiles> {
        match &self.0 {
            Source::Hub(repository) => {
                download::download(&Hub::from_environment(), repository, &mut progress)
            }
            Source::Folder(folder) => self.locate().ok_or_else(|| {
                let needs = format!("it needs {TOKENIZER} and one of {}", WEIGHTS.join(", "));
                Error::model(folder, needs)
            }),
        }
    }
}

impl Default for ModelSource {
    fn default() -> Self {
        pinned::ENGLISH.source()
    }
}

impl fmt::Display for ModelSource {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Source::Hub(repository) => repository.name.fmt(formatter),
            Source::Folder(folder) => folder.display().fmt(formatter),
        }
    }
}

impl Repository {
    fn parse(text: &str) -> Option<Self> {
        let (name, revision) = match text.split_once('@') {
            Some(named) => named,
            None if text.eq_ignore_ascii_case(DEFAULT_MODEL) => (DEFAULT_MODEL, DEFAULT_REVISION),
            None => (text, "main"),
        };
        let (owner, model) = name.split_once('/')?;
        [owner, model, revision]
            .into_iter()
            .all(is_plain_name)
            .then(|| Self { name: name.to_owned(), revision: revision.to_owned() })
    }

    fn pinned(&self) -> Option<&'static Pinned> {
        pinned::ALL.into_iter().find(|it| it.name == self.name && it.revision == self.revision)
    }
}

impl ModelFiles {
    fn find(name: &str, folder: &Path) -> Option<Self> {
        let existing = |file: &str| Some(folder.join(file)).filter(|path| path.is_file());
        Some(Self {
            name: name.to_owned(),
            folder: folder.to_owned(),
            weights: WEIGHTS.into_iter().find_map(existing)?,
            tokenizer: existing(TOKENIZER)?,
        })
    }

    /// The folder that holds the files.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The file of weights that was chosen.
    pub fn weights(&self) -> &Path {
        &self.weights
    }
}

/// Whether the text is safe both in a URL and as a file name.
fn is_plain_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphanumeric())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
}

fn expand_home(path: &str) -> PathBuf {
    match (Path::new(path).strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => PathBuf::from(path),
    }
}
