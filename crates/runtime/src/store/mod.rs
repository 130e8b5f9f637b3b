//! `clew.db`, which holds everything that cannot be rebuilt.

mod recovery;
mod schema;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};
use clew_hermes_files::{failpoint, private};
use jiff::Timestamp;
use rusqlite::{Connection, OpenFlags, Transaction, TransactionBehavior};
pub use schema::{NewerStore, Schema};

use crate::guard;
use crate::locks::Locks;

const BUSY_TIMEOUT: Duration = Duration::from_secs(5);

static RUNTIME: Schema = Schema {
    component: "runtime",
    migrations: &[
        include_str!("runtime-1.sql"),
        include_str!("runtime-2.sql"),
        include_str!("runtime-3.sql"),
        include_str!("runtime-4.sql"),
    ],
};

/// Opens on first use. Each call gets a connection of its own, so a reader never waits.
pub struct Store {
    path: PathBuf,
    locks: Locks,
    read_only: bool,
    pool: Mutex<Pool>,
}

struct Pool {
    schemas: Vec<&'static Schema>,
    idle: Vec<Open>,
}

struct Open {
    connection: Connection,
    /// What it was opened for. When either changes, the connection is of no more use.
    schemas: usize,
    file: Option<u64>,
}

impl Store {
    pub(crate) fn new(path: PathBuf, locks: Locks, read_only: bool) -> Self {
        Self::of(&RUNTIME, path, locks, read_only)
    }

    /// One that holds only these tables.
    pub(crate) fn of(
        schema: &'static Schema,
        path: PathBuf,
        locks: Locks,
        read_only: bool,
    ) -> Self {
        let pool = Mutex::new(Pool { schemas: vec![schema], idle: Vec::new() });
        Self { path, locks, read_only, pool }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Adds a feature's tables. They are created or migrated on the next use of the store.
    pub fn register(&self, schema: &'static Schema) {
        let mut pool = guard(&self.pool);
        if pool.schemas.iter().all(|known| known.component != schema.component) {
            pool.schemas.push(schema);
        }
    }

    pub fn read<T>(&self, query: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        self.with_connection(|connection| query(connection))
    }

    /// Runs one transaction, which an error rolls back.
    /// Every other writer waits meanwhile, so `change` must be short and must not call `write`.
    pub fn write<T>(&self, change: impl FnOnce(&Transaction) -> Result<T>) -> Result<T> {
        self.with_connection(|connection| {
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let value = change(&transaction)?;
            failpoint::step()?;
            transaction.commit()?;
            Ok(value)
        })
    }

    /// Empties the write-ahead log, in which erased text would otherwise stay.
    pub fn purge_log(&self) -> Result<()> {
        if !self.path.with_extension("db-wal").metadata().is_ok_and(|log| log.len() > 0) {
            return Ok(());
        }
        self.read(|db| Ok(db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()))?))
    }

    fn with_connection<T>(&self, work: impl FnOnce(&mut Connection) -> Result<T>) -> Result<T> {
        let mut open = self.check_out()?;
        let result = work(&mut open.connection);
        match &result {
            Err(error) if recovery::is_damage(error) => {
                drop(open);
                self.set_aside_if_damaged()?;
            }
            _ => guard(&self.pool).idle.push(open),
        }
        result
    }

    fn check_out(&self) -> Result<Open> {
        let file = file_identity(&self.path);
        let schemas = {
            let mut pool = guard(&self.pool);
            let count = pool.schemas.len();
            pool.idle.retain(|open| open.schemas == count && open.file == file);
            if let Some(open) = pool.idle.pop() {
                return Ok(open);
            }
            pool.schemas.clone()
        };
        let connection = match self.connect(&schemas) {
            Err(error) if recovery::is_damage(&error) && self.set_aside_if_damaged()? => {
                self.connect(&schemas)
            }
            connected => connected.map_err(recovery::with_likely_fix),
        };
        let connection =
            connection.with_context(|| format!("cannot open {}", self.path.display()))?;
        Ok(Open { connection, schemas: schemas.len(), file: file_identity(&self.path) })
    }

    fn connect(&self, schemas: &[&Schema]) -> Result<Connection> {
        if self.read_only {
            return self.connect_read_only(schemas);
        }
        // SQLite does not wait for its busy timeout when two processes switch to WAL at once.
        let _opening = self.locks.exclusive("store")?;
        // Closing a second descriptor would cancel this process's locks on an open store.
        if !self.path.exists() {
            private::append(&self.path)?;
        }
        let mut connection = Connection::open(&self.path)?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        let current = schema::is_current(&connection, schemas)?;
        connection.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON",
        )?;
        if !current {
            schema::migrate(&mut connection, schemas)?;
        }
        Ok(connection)
    }

    /// A store that is missing or not yet migrated is read through a copy in memory.
    fn connect_read_only(&self, schemas: &[&Schema]) -> Result<Connection> {
        static COPIES: AtomicUsize = AtomicUsize::new(0);
        let name = format!("file:/copy-{}?vfs=memdb", COPIES.fetch_add(1, Ordering::Relaxed));
        let mut copy = Connection::open(&name)?;
        if self.path.exists() {
            let connection = open_read_only(&self.path)?;
            if schema::is_current(&connection, schemas)? {
                return Ok(connection);
            }
            connection.pragma_update(None, "query_only", false)?;
            connection.execute("VACUUM INTO ?", [&name])?;
        }
        schema::migrate(&mut copy, schemas)?;
        Ok(copy)
    }
}

fn open_read_only(path: &Path) -> rusqlite::Result<Connection> {
    // On closing, a writable connection folds an old log into the file, and a read-only one leaves
    // a new log behind.
    let access = match path.with_extension("db-wal").exists() {
        true => OpenFlags::SQLITE_OPEN_READ_ONLY,
        false => OpenFlags::SQLITE_OPEN_READ_WRITE,
    };
    let connection = Connection::open_with_flags(path, access | OpenFlags::SQLITE_OPEN_URI)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.pragma_update(None, "query_only", true)?;
    Ok(connection)
}

/// Changes when the file is replaced, which Windows does not allow while it is open.
fn file_identity(path: &Path) -> Option<u64> {
    #[cfg(unix)]
    return path.metadata().ok().map(|metadata| std::os::unix::fs::MetadataExt::ino(&metadata));
    #[cfg(not(unix))]
    path.exists().then_some(0)
}

/// A time as the store keeps it: milliseconds since 1970.
pub fn moment(milliseconds: i64) -> Timestamp {
    Timestamp::from_millisecond(milliseconds).unwrap_or_default()
}
