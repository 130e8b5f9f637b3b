//! What is asked of a search.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clew_conversation::Role;
use clew_text::{cut, dates};
use jiff::{Timestamp, ZonedDateTime};

use super::Part;
use super::found::Reach;

#[derive(Clone, Debug)]
pub struct Request {
    /// If it is empty, the chats that pass a filter are listed.
    pub query: String,
    pub limit: usize,
    pub order: Order,
    /// Whose words are searched. Empty for everything, titles included.
    pub roles: Vec<Role>,
    /// Only turns from this time on.
    pub after: Option<Timestamp>,
    /// Only turns before this time.
    pub before: Option<Timestamp>,
    /// Only chats from this surface or platform. Subagents' chats are found only when named here.
    pub source: Option<String>,
    /// Ranks the turns of this one chat, rather than chats.
    pub within: Option<String>,
    pub excluded_sessions: Vec<String>,
}

/// What may be asked beyond a [`Request`].
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// Only chats of the project with this name or folder.
    pub project: Option<String>,
    /// Only chats that read or changed the file with this path, or with a path that ends so.
    pub file: Option<String>,
    /// How many results to pass over.
    pub offset: usize,
    /// Where the caller works, if not where its chat does. Chats of that project are preferred.
    pub folder: Option<PathBuf>,
    pub(super) reach: Reach,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    #[default]
    Relevance,
    /// The good matches by date, ahead of the weak ones.
    Newest,
    Oldest,
}

impl Options {
    pub(super) fn has_filter(&self) -> bool {
        self.project.is_some() || self.file.is_some()
    }
}

impl Request {
    pub fn new(query: impl Into<String>, limit: usize) -> Self {
        Self {
            query: query.into(),
            limit,
            order: Order::Relevance,
            roles: Vec::new(),
            after: None,
            before: None,
            source: None,
            within: None,
            excluded_sessions: Vec::new(),
        }
    }

    /// Reads a value for `after` or `before`.
    pub fn time_bound(text: &str, now: &ZonedDateTime) -> Result<Timestamp> {
        dates::bound(text, now).with_context(|| {
            let text = cut::clip(text, 60);
            format!("{text:?} is not a time: use a date such as 2026-07-01, an age such as 7d, or \"last week\"")
        })
    }

    pub(super) fn check(&self) -> Result<()> {
        let is_ordered = self.after.zip(self.before).is_none_or(|(after, before)| after < before);
        ensure!(is_ordered, "no time lies in that range: `after` must be earlier than `before`");
        Ok(())
    }

    pub(super) fn has_filter(&self) -> bool {
        self.after.or(self.before).is_some() || self.source.is_some()
    }

    pub(super) fn searches(&self, part: Part) -> bool {
        self.roles.is_empty() || part.role().is_some_and(|role| self.roles.contains(&role))
    }

    /// Vectors stand for request and reply together, so they cannot tell the two apart.
    pub(super) fn searches_all_prose(&self) -> bool {
        self.searches(Part::User) && self.searches(Part::Assistant)
    }
}
