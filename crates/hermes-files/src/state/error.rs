//! Why the database cannot be read, and what to do about it.

use std::path::PathBuf;

use rusqlite::ErrorCode;

#[derive(Debug, thiserror::Error)]
#[error("{} {problem}. {}", .path.display(), .problem.fix())]
pub struct StateError {
    pub path: PathBuf,
    pub problem: Problem,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Problem {
    #[error("does not exist")]
    Missing,
    #[error("holds no chats yet")]
    Empty,
    #[error("is locked by another process")]
    Locked,
    #[error("is damaged ({0})")]
    Damaged(String),
    #[error("is not a Hermes session database ({0})")]
    Foreign(String),
    #[error("cannot be read ({0})")]
    Unreadable(String),
}

impl StateError {
    /// Hermes has simply not stored a chat yet, which is no fault on a new profile.
    pub fn is_no_history(&self) -> bool {
        matches!(self.problem, Problem::Missing | Problem::Empty)
    }
}

/// Reads a profile without chats as an empty one. Every other fault stays an error.
pub fn or_no_history<T: Default>(read: Result<T, StateError>) -> Result<T, StateError> {
    match read {
        Err(error) if error.is_no_history() => Ok(T::default()),
        read => read,
    }
}

impl Problem {
    pub fn fix(&self) -> &'static str {
        match self {
            Self::Missing | Self::Empty => {
                "Chat with Hermes once, or pass --home if your profile is elsewhere."
            }
            Self::Locked => "Try again in a moment; if it stays locked, restart Hermes.",
            Self::Damaged(_) => "Run `hermes sessions repair`, or restore it from a backup.",
            Self::Foreign(_) => "Check that --home or HERMES_HOME names a Hermes profile.",
            Self::Unreadable(_) => {
                "Check the permissions of the file and of its folder, and that the disk has free space."
            }
        }
    }
}

impl From<rusqlite::Error> for Problem {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => Self::Locked,
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
                Self::Damaged(error.to_string())
            }
            _ => Self::Unreadable(error.to_string()),
        }
    }
}
