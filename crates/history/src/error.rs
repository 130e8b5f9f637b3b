//! Why a source cannot be read.

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The cause, in the source's own words and with its fix.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The source is absent or has stored no chat yet, which is no fault on a new profile.
    #[error(transparent)]
    NoHistory(anyhow::Error),
    #[error(transparent)]
    Unreadable(anyhow::Error),
}

impl Error {
    pub fn is_no_history(&self) -> bool {
        matches!(self, Self::NoHistory(_))
    }
}

/// Reads a source without chats as an empty one. Every other fault stays an error.
pub fn or_no_history<T: Default>(read: Result<T>) -> Result<T> {
    match read {
        Err(Error::NoHistory(_)) => Ok(T::default()),
        read => read,
    }
}
