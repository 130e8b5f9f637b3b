//! Other agents' chats, as a masked copy in `sources/sources.db`.
//!
//! An export is copied once, and a followed folder whenever its files change. Every reading comes
//! from the copy, so it is quick, and works while the folder is away.

mod chats;
mod follow;
mod manage;
mod read;
mod related;
mod row;
#[cfg(test)]
mod tests;

use std::io;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use clew_runtime::Profile;
use clew_runtime::store::{Schema, Store};
pub use manage::{FileProblem, FoundSource, SourceStatus};
use rusqlite::Connection;

use crate::Exclusions;

const FILE: &str = "sources/sources.db";

static SCHEMA: Schema =
    Schema { component: "sources", migrations: &[include_str!("schema-1.sql")] };

/// The sources that the user has added.
#[derive(Clone)]
pub struct Outside {
    store: Arc<Store>,
    exclusions: Arc<io::Result<Exclusions>>,
    is_inspecting: bool,
}

impl Outside {
    /// With the exclusions as they are now.
    pub fn of(profile: &Profile) -> Self {
        #[derive(Clone)]
        struct Shared(Arc<Store>);
        let Shared(store) = profile.extension(|| Shared(profile.store_in(FILE, &SCHEMA).into()));
        let exclusions = Arc::new(Exclusions::of(profile));
        Self { store, exclusions, is_inspecting: profile.is_inspecting() }
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    /// False until the first source is added.
    pub fn exists(&self) -> bool {
        self.store.path().exists()
    }

    pub(crate) fn shared_exclusions(&self) -> Arc<io::Result<Exclusions>> {
        Arc::clone(&self.exclusions)
    }

    fn exclusions(&self) -> Result<&Exclusions> {
        (*self.exclusions).as_ref().map_err(|error| anyhow!("{error}"))
    }

    /// Creates no store for a user who has added no source.
    fn query<T: Default>(&self, query: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        if self.exists() { self.store.read(query) } else { Ok(T::default()) }
    }
}
