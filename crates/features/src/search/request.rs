//! What is asked of a search.

use anyhow::{Context, Result};
use clew_conversation::Role;
use clew_text::{cut, dates};
use jiff::{Timestamp, ZonedDateTime};

use super::Part;

#[derive(Clone, Debug)]
pub struct Request {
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    #[default]
    Relevance,
    /// The good matches by date, ahead of the weak ones.
    Newest,
    Oldest,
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

    pub(super) fn searches(&self, part: Part) -> bool {
        self.roles.is_empty() || part.role().is_some_and(|role| self.roles.contains(&role))
    }

    /// Vectors stand for request and reply together, so they cannot tell the two apart.
    pub(super) fn searches_all_prose(&self) -> bool {
        self.searches(Part::User) && self.searches(Part::Assistant)
    }
}
