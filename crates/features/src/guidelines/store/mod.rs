//! What the files cannot hold: evidence, history, and the lessons that are not in force.
//!
//! A change is first committed here, marked as unsettled, and only then carried out on the files.
//! After a kill the next engine carries it out again, which changes nothing if it was done.

mod amend;
mod evidence;
mod files;
mod intake;
mod lifecycle;
pub mod location;
mod uses;

use anyhow::{Context, Result};
use clew_hermes_files::predecessors::evolve::{Entity, EntityPath, Store};
use clew_runtime::store::{Schema, moment};
use evidence::HistoryEvent;
pub use evidence::{Evidence, EvidenceKind, HistoryEntry, Tally};
pub use intake::{Author, Intake, Offer};
use jiff::Timestamp;
use rusqlite::{Connection, Params, Row};
pub use uses::{TrackRecord, Use, Weight};

use super::audience::named_scope;

pub static SCHEMA: Schema = Schema {
    component: "guidelines",
    migrations: &[
        include_str!("schema-1.sql"),
        include_str!("schema-2.sql"),
        include_str!("schema-3.sql"),
        include_str!("schema-4.sql"),
    ],
};

clew_runtime::choice! {
    /// Only an active guideline has a file.
    pub enum Standing {
        Active = "active",
        /// Learned, and about to be compared with its neighbours.
        Incoming = "incoming",
        /// Waits for the owner's approval.
        Pending = "pending",
        Merged = "merged",
        Superseded = "superseded",
        Retired = "retired",
        Forgotten = "forgotten",
    }
}

impl Standing {
    /// In force, or on its way there.
    pub fn is_live(self) -> bool {
        matches!(self, Self::Active | Self::Incoming | Self::Pending)
    }

    pub fn is_rejected(self) -> bool {
        matches!(self, Self::Retired | Self::Forgotten)
    }
}

#[derive(Clone, Debug)]
pub struct Record {
    pub key: i64,
    pub path: EntityPath,
    pub entity: Entity,
    pub standing: Standing,
    /// What took its place, or will once it is approved.
    pub successor: Option<i64>,
    pub said_at: Timestamp,
    pub created_at: Timestamp,
    pub changed_at: Timestamp,
}

impl Record {
    fn read(row: &Row) -> Result<Self> {
        Ok(Self {
            key: row.get("key")?,
            path: row.get::<_, String>("path")?.into(),
            entity: Entity::parse(&row.get::<_, String>("markdown")?),
            standing: word(row, "status")?,
            successor: row.get("successor")?,
            said_at: moment(row.get("said_at")?),
            created_at: moment(row.get("created_at")?),
            changed_at: moment(row.get("changed_at")?),
        })
    }

    pub fn was_rejected_after(&self, lesson: &Self) -> bool {
        self.standing.is_rejected() && self.changed_at >= lesson.said_at
    }

    /// Whether it may be merged with, or replaced by, such a lesson.
    pub fn is_peer_of(&self, path: &EntityPath, entity: &Entity) -> bool {
        let scopes = named_scope(&self.entity).zip(named_scope(entity));
        path.bucket().holds(&self.path) && scopes.is_none_or(|(own, other)| own == other)
    }
}

/// The records of one store, within one transaction.
pub struct GuidelineStore<'a> {
    pub db: &'a Connection,
    pub files: &'a Store,
    /// Sets this store's rows apart from those of a store that the profile used before.
    pub name: &'a str,
}

impl GuidelineStore<'_> {
    /// Oldest first.
    pub fn all(&self) -> Result<Vec<Record>> {
        self.rows(
            "SELECT * FROM guidelines WHERE store = ? ORDER BY key",
            [self.name],
            Record::read,
        )
    }

    pub fn find(&self, key: i64) -> Result<Option<Record>> {
        let query = "SELECT * FROM guidelines WHERE store = ? AND key = ?";
        Ok(self.rows(query, (self.name, key), Record::read)?.pop())
    }

    pub fn at_path(&self, path: &EntityPath) -> Result<Option<Record>> {
        let query = "SELECT * FROM guidelines WHERE store = ? AND path = ?";
        Ok(self.rows(query, (self.name, path.as_str()), Record::read)?.pop())
    }

    pub fn get(&self, key: i64) -> Result<Record> {
        self.find(key)?.context("the guideline was erased meanwhile")
    }

    /// How many there are of each standing but [`Standing::Active`], for which the files count.
    pub fn counts(&self) -> Result<Vec<(Standing, u32)>> {
        let query = "SELECT status, count(*) FROM guidelines
                     WHERE store = ? AND status <> 'active' GROUP BY status";
        self.rows(query, [self.name], |row| Ok((word(row, "status")?, row.get(1)?)))
    }

    fn rows<T>(
        &self,
        query: &str,
        values: impl Params,
        read: impl FnMut(&Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.db.prepare_cached(query)?.query_and_then(values, read)?.collect()
    }

    fn run(&self, statement: &str, values: impl Params) -> Result<usize> {
        Ok(self.db.prepare_cached(statement)?.execute(values)?)
    }

    fn insert(
        &self,
        path: &EntityPath,
        entity: &Entity,
        standing: Standing,
        said_at: Timestamp,
    ) -> Result<i64> {
        self.run(
            "INSERT INTO guidelines (store, path, markdown, status, settled, said_at, created_at, changed_at)
             VALUES (?1, ?2, ?3, ?4, 1, ?5, ?6, ?6)",
            (self.name, path.as_str(), entity.to_markdown(), standing.as_str(), said_at.as_millisecond(), now()),
        )?;
        Ok(self.db.last_insert_rowid())
    }
}

/// A column that holds one of an enum's words.
fn word<T: serde::de::DeserializeOwned>(row: &Row, column: &str) -> Result<T> {
    Ok(serde_json::from_value(row.get::<_, String>(column)?.into())?)
}

fn now() -> i64 {
    Timestamp::now().as_millisecond()
}
