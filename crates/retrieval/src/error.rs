use std::io;
use std::path::{Path, PathBuf};

/// The result of everything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a model or an index could not be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(
        "\"{0}\" is not an embedding model: give a hub name such as \"owner/model\", \
         or a folder that starts with / or ~"
    )]
    ModelName(String),

    #[error("cannot download {model}: {reason}")]
    Download { model: String, reason: String },

    #[error("cannot use the embedding model at {}: {reason}", path.display())]
    Model { path: PathBuf, reason: String },

    #[error("the index is damaged and will be rebuilt: {0}")]
    Damaged(String),

    #[error("cannot use {}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
}

impl Error {
    pub(crate) fn file(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::File { path: path.to_owned(), cause }
    }

    pub(crate) fn model(path: &Path, reason: impl ToString) -> Self {
        Self::Model { path: path.to_owned(), reason: reason.to_string() }
    }
}
