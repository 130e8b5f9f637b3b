//! What each release stored, which every later one must open whole. These files never change.

use std::path::Path;

use anyhow::Result;
use clew_features::handoff::{Handoff, NoteOptions};
use clew_hermes_files::state::fixture::{Fixture, Layout};
use clew_runtime::fixtures::Scratch;
use clew_runtime::ledger::Reason;
use include_dir::{Dir, include_dir};
use rusqlite::Connection;

use crate::cli::chat;
use crate::cli::grammar::slash::split;
use crate::engine::Engine;

/// Written by the demo's conversation.
const DUMPS: [&str; 2] =
    [include_str!("store-0.1.0.sql"), include_str!("profile-0.2.0/plugin-data/clew/clew.db.sql")];

/// A file that ends in `.sql` is the dump of a database.
static PROFILE: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/released/profile-0.2.0");

fn restore(dump: &str, scratch: &Scratch) -> Connection {
    restore_to(&scratch.write("plugin-data/clew/clew.db", ""), dump)
}

fn restore_to(file: &Path, dump: &str) -> Connection {
    let store = Connection::open(file).unwrap();
    store.pragma_update(None, "foreign_keys", false).unwrap();
    store.execute_batch(dump).unwrap();
    store
}

fn unpack(folder: &Dir, scratch: &Scratch) {
    folder.dirs().for_each(|folder| unpack(folder, scratch));
    for file in folder.files() {
        let (path, text) = (file.path(), file.contents_utf8().unwrap());
        match path.extension().is_some_and(|ending| ending == "sql") {
            true => drop(restore_to(&scratch.write(path.with_extension(""), ""), text)),
            false => drop(scratch.write(path, text)),
        }
    }
}

fn row_counts(store: &Connection) -> Result<Vec<(String, i64)>> {
    let mut tables = store.prepare(
        "SELECT name FROM sqlite_schema WHERE type = 'table' AND name <> 'schema_versions'",
    )?;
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
        scratch.write("evolve/entities/guideline/.keep", "");

        let engine = Engine::new(scratch.profile.clone());
        let after = engine.profile.store().read(row_counts).unwrap();

        assert!(before.iter().all(|table| after.contains(table)), "{before:?} became {after:?}");
        let status = chat::query(&engine, &split("status")).unwrap();
        let features = status["features"].as_array().unwrap();
        assert!(features.iter().all(|feature| feature["state"] == "on"), "{status:#}");
        for command in ["guidelines list --all", "skills stats"] {
            chat::query(&engine, &split(command)).unwrap();
        }
    }
}

#[test]
fn a_profile_of_0_2_0_keeps_its_sources_guidelines_settings_and_exclusions() {
    let scratch = Scratch::new();
    unpack(&PROFILE, &scratch);
    let engine = Engine::new(scratch.profile.clone());

    for (command, kept) in [
        ("search certificate", "Port 80 was closed"),
        ("guidelines show run-the-tests-with-make-check", "always run the tests with make check"),
        ("guidelines show never-force-push", r#""enforce":"block""#),
        ("guidelines show never-force-push", "2099-12-31"),
        ("config search.recall", r#""value":true"#),
        ("exclude --list", "20261224_140000_90c2e5"),
        ("exclude --list", "clients"),
    ] {
        let answer = chat::query(&engine, &split(command)).unwrap().to_string();
        assert!(answer.contains(kept), "{command}: {answer}");
    }
}

/// An engine of 0.1.0 may run on after an upgrade, and names the columns only of `guidelines`.
#[test]
fn the_tables_of_0_1_0_keep_their_columns() {
    let columns = |store: &Connection| -> Result<Vec<(String, String)>> {
        let mut all = store.prepare(
            "SELECT t.name, group_concat(c.name) FROM sqlite_schema t, pragma_table_info(t.name) c
             WHERE t.name <> 'guidelines' GROUP BY t.name",
        )?;
        Ok(all.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?)
    };
    let scratch = Scratch::new();
    let mut changed = columns(&restore(DUMPS[0], &scratch)).unwrap();
    assert!(changed.len() > 20);

    let present = Engine::new(scratch.profile.clone()).profile.store().read(columns).unwrap();

    changed.retain(|table| !present.contains(table));
    assert_eq!(changed, []);
}

#[test]
fn title_reasons_of_0_1_0_are_stored_as_codes_and_shown_as_before() {
    let reasons = [
        ("key words", Some(Reason::KeyWords)),
        ("first title", Some(Reason::FirstTitle)),
        ("followed the subject", Some(Reason::FollowedSubject)),
        ("rename-now", Some(Reason::RenameNow)),
        ("retitle-all", Some(Reason::RetitleAll)),
        ("undo", Some(Reason::Undo)),
        ("relay", Some(Reason::Relay)),
        ("set by hand", Some(Reason::SetByHand)),
        ("moved from another tool", None),
    ];
    let scratch = Scratch::new();
    let old = restore(DUMPS[0], &scratch);
    let insert =
        "INSERT INTO title_changes (session, source, reason, at) VALUES (?1, 'llm', ?1, 0)";
    for (words, _) in reasons {
        old.execute(insert, [words]).unwrap();
    }

    let engine = Engine::new(scratch.profile.clone());
    for (words, reason) in reasons {
        let change = engine.profile.ledger().history(words).unwrap().remove(0);
        let query = "SELECT reason FROM title_changes WHERE session = ?";
        let stored: String = old.query_row(query, [words], |row| row.get(0)).unwrap();

        assert_eq!(change.reason, words);
        assert!(reason.is_none_or(|reason| change.has_reason(reason)), "{words}");
        assert_eq!(stored, reason.map_or(words, |reason| reason.as_str()));
    }
}

#[test]
fn a_note_that_0_1_0_left_pending_passes_on_its_rules() {
    let scratch = Scratch::new();
    let rules = "## The user's standing rules, oldest first\n- Never push on Fridays.";
    let pending =
        "UPDATE handoff_notes SET text = ?, successor = 'new', prepared_at = 1000 * unixepoch()";
    let note = format!("<clew-handoff>\n{rules}\n</clew-handoff>");
    restore(DUMPS[0], &scratch).execute(pending, [note]).unwrap();
    let state = Fixture::create(scratch.profile.home().state_db(), Layout::V19).unwrap();
    state.add_turn("new", "tag the release", "Tagged.").unwrap();

    let handoff = Handoff::new(scratch.profile.clone());
    let session = state.state().session("new").unwrap().unwrap();
    let draft = handoff.draft(&session, &NoteOptions::without_model()).unwrap();

    assert!(draft.note.contains(rules), "{}", draft.note);
}

#[test]
fn released_migrations_are_not_edited() {
    let tables = |store: &Connection| -> Result<Vec<String>> {
        let mut all =
            store.prepare("SELECT sql FROM sqlite_schema WHERE sql NOT NULL ORDER BY name")?;
        Ok(all.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
    };
    let opened = |scratch: Scratch| {
        Engine::new(scratch.profile.clone()).profile.store().read(tables).unwrap()
    };
    for dump in DUMPS {
        let upgraded = Scratch::new();
        restore(dump, &upgraded);

        assert_eq!(opened(upgraded), opened(Scratch::new()));
    }
}
