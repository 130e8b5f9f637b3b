//! Versions and migrations, kept for each component on its own.

use anyhow::{Context, Result};
use rusqlite::{Connection, OptionalExtension, TransactionBehavior};

/// The tables of one component.
pub struct Schema {
    pub component: &'static str,
    /// SQL scripts, oldest first. A released script never changes: append another.
    pub migrations: &'static [&'static str],
}

#[derive(Debug, thiserror::Error)]
#[error(
    "a newer Clew wrote it ({component} format {found}; this one reads up to {known}), so upgrade Clew"
)]
pub struct NewerStore {
    component: &'static str,
    found: usize,
    known: usize,
}

pub(super) fn is_current(connection: &Connection, schemas: &[&Schema]) -> Result<bool> {
    if !connection.table_exists(None::<&str>, "schema_versions")? {
        return Ok(false);
    }
    // Every schema is looked at, so that a newer one is refused before an older one is migrated.
    schemas
        .iter()
        .try_fold(true, |current, schema| Ok(pending(connection, schema)?.is_empty() && current))
}

pub(super) fn migrate(connection: &mut Connection, schemas: &[&Schema]) -> Result<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    transaction.execute_batch(
        "CREATE TABLE IF NOT EXISTS schema_versions (component TEXT PRIMARY KEY, version INTEGER NOT NULL) STRICT",
    )?;
    for schema in schemas {
        for script in pending(&transaction, schema)? {
            transaction
                .execute_batch(script)
                .with_context(|| format!("cannot migrate {}", schema.component))?;
        }
        transaction.execute(
            "INSERT OR REPLACE INTO schema_versions VALUES (?, ?)",
            (schema.component, u32::try_from(schema.migrations.len())?),
        )?;
    }
    Ok(transaction.commit()?)
}

fn pending(connection: &Connection, schema: &Schema) -> Result<&'static [&'static str]> {
    let version: Option<u32> = connection
        .query_row(
            "SELECT version FROM schema_versions WHERE component = ?",
            [schema.component],
            |row| row.get(0),
        )
        .optional()?;
    let found = version.unwrap_or(0) as usize;
    let newer = NewerStore { component: schema.component, found, known: schema.migrations.len() };
    Ok(schema.migrations.get(found..).ok_or(newer)?)
}
