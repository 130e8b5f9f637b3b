//! Stores as each release wrote them, which every later one must open whole.
//! A release that adds a migration adds a dump here; the old dumps never change.

use anyhow::Result;
use clew_runtime::fixtures::Scratch;
use rusqlite::Connection;

use crate::cli::chat;
use crate::engine::Engine;

/// Written by the demo's conversation.
const DUMPS: [&str; 1] = [include_str!("store-0.1.0.sql")];

fn restore(dump: &str, scratch: &Scratch) -> Connection {
    let store = Connection::open(scratch.write("plugin-data/clew/clew.db", "")).unwrap();
    store.pragma_update(None, "foreign_keys", false).unwrap();
    store.execute_batch(dump).unwrap();
    store
}

fn row_counts(store: &Connection) -> Result<Vec<(String, i64)>> {
    let mut tables = store.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'")?;
    let count = |name: rusqlite::Result<String>| {
        let name = name?;
        let rows =
            store.query_row(&format!("SELECT count(*) FROM {name}"), [], |row| row.get(0))?;
        Ok((name, rows))
    };
    tables.query_map([], |row| row.get(0))?.map(count).collect()
}

#[test]
fn every_released_store_opens_with_all_its_rows() {
    for dump in DUMPS {
        let scratch = Scratch::new();
        let before = row_counts(&restore(dump, &scratch)).unwrap();

        let engine = Engine::new(scratch.profile.clone());
        let after = engine.profile.store().read(row_counts).unwrap();

        assert!(before.iter().all(|table| after.contains(table)), "{before:?} became {after:?}");
        let status = chat::query(&engine, &chat::split("status")).unwrap();
        let features = status["features"].as_array().unwrap();
        assert!(features.iter().all(|feature| feature["state"] == "on"), "{status:#}");
        for command in ["guidelines list --all", "skills stats"] {
            chat::query(&engine, &chat::split(command)).unwrap();
        }
    }
}

#[test]
fn released_migrations_are_not_edited() {
    let tables = |store: &Connection| -> Result<Vec<String>> {
        let mut all =
            store.prepare("SELECT sql FROM sqlite_schema WHERE sql NOT NULL ORDER BY name")?;
        Ok(all.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
    };
    let (fresh, upgraded) = (Scratch::new(), Scratch::new());
    restore(DUMPS[0], &upgraded);

    let [fresh, upgraded] = [fresh, upgraded]
        .map(|scratch| Engine::new(scratch.profile.clone()).profile.store().read(tables).unwrap());

    assert_eq!(upgraded, fresh);
}
