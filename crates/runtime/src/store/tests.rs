use std::fs;

use super::*;

static FIRST: Schema =
    Schema { component: "notes", migrations: &["CREATE TABLE notes (text TEXT)"] };
static SECOND: Schema = Schema {
    component: "notes",
    migrations: &[
        "CREATE TABLE notes (text TEXT)",
        "ALTER TABLE notes ADD COLUMN stars INTEGER DEFAULT 3",
    ],
};

fn open(folder: &Path, schema: &'static Schema, read_only: bool) -> Store {
    let store = Store::new(folder.join("clew.db"), Locks::new(folder.join("locks")), read_only);
    store.register(schema);
    store
}

fn add_note(store: &Store) {
    store
        .write(|change| Ok(change.execute("INSERT INTO notes (text) VALUES ('kept')", [])?))
        .unwrap();
}

fn number(store: &Store, query: &str) -> Result<i64> {
    store.read(|connection| Ok(connection.query_row(query, [], |row| row.get(0))?))
}

#[test]
fn an_older_store_is_migrated_with_its_rows() {
    let folder = tempfile::tempdir().unwrap();
    add_note(&open(folder.path(), &FIRST, false));

    assert_eq!(number(&open(folder.path(), &SECOND, false), "SELECT stars FROM notes").unwrap(), 3);
}

#[test]
fn a_newer_store_is_refused_untouched() {
    let folder = tempfile::tempdir().unwrap();
    add_note(&open(folder.path(), &SECOND, false));
    let before = fs::read(folder.path().join("clew.db")).unwrap();

    let error = number(&open(folder.path(), &FIRST, false), "SELECT 1").unwrap_err();

    assert!(error.is::<NewerStore>());
    assert_eq!(fs::read(folder.path().join("clew.db")).unwrap(), before);
}

#[test]
fn a_file_that_is_no_database_is_set_aside_whole() {
    let folder = tempfile::tempdir().unwrap();
    let rubbish = "not a database ".repeat(100);
    fs::write(folder.path().join("clew.db"), &rubbish).unwrap();
    let store = open(folder.path(), &FIRST, false);

    add_note(&store);

    assert_eq!(fs::read_to_string(store.set_aside()[0].join("clew.db")).unwrap(), rubbish);
}

#[test]
fn damage_found_in_use_fails_once_and_moves_every_engine_to_a_fresh_store() {
    let folder = tempfile::tempdir().unwrap();
    add_note(&open(folder.path(), &FIRST, false));
    let mut bytes = fs::read(folder.path().join("clew.db")).unwrap();
    let last_page = bytes.len() - 4096;
    bytes[last_page..].fill(0xFF);
    fs::write(folder.path().join("clew.db"), bytes).unwrap();
    let (finder, bystander) =
        (open(folder.path(), &FIRST, false), open(folder.path(), &FIRST, false));
    number(&bystander, "SELECT 1").unwrap();

    assert!(number(&finder, "SELECT count(*) FROM notes").is_err());
    add_note(&bystander);

    assert_eq!(number(&finder, "SELECT count(*) FROM notes").unwrap(), 1);
    assert_eq!(finder.set_aside().len(), 1);
}

#[test]
fn a_failed_change_is_rolled_back() {
    let folder = tempfile::tempdir().unwrap();
    let store = open(folder.path(), &FIRST, false);

    let failed: Result<()> = store.write(|change| {
        change.execute("INSERT INTO notes VALUES ('lost')", [])?;
        anyhow::bail!("the second step failed")
    });

    assert!(failed.is_err());
    assert_eq!(number(&store, "SELECT count(*) FROM notes").unwrap(), 0);
}

#[test]
fn inspecting_creates_nothing() {
    let folder = tempfile::tempdir().unwrap();

    assert_eq!(
        number(&open(folder.path(), &FIRST, true), "SELECT count(*) FROM notes").unwrap(),
        0
    );
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn an_older_store_is_inspected_with_its_rows_and_stays_as_it_is() {
    let folder = tempfile::tempdir().unwrap();
    add_note(&open(folder.path(), &FIRST, false));
    let files = || {
        let names = ["clew.db", "clew.db-wal", "clew.db-shm"];
        names.map(|name| fs::read(folder.path().join(name)).ok())
    };
    let before = files();

    for schema in [&FIRST, &SECOND] {
        let store = open(folder.path(), schema, true);
        assert_eq!(number(&store, "SELECT count(*) FROM notes").unwrap(), 1);
        assert!(!store.is_damaged().unwrap());
    }

    assert!(files() == before);
}

#[test]
fn a_full_disk_fails_the_write_and_is_not_taken_for_damage() {
    let folder = tempfile::tempdir().unwrap();
    let store = open(folder.path(), &FIRST, false);
    add_note(&store);

    let error = store
        .write(|change| {
            change.pragma_update(None, "max_page_count", 1)?;
            Ok(change.execute("INSERT INTO notes VALUES (zeroblob(100000))", [])?)
        })
        .unwrap_err();

    assert!(error.to_string().contains("disk is full"), "{error}");
    assert_eq!(number(&store, "SELECT count(*) FROM notes").unwrap(), 1);
    assert!(store.set_aside().is_empty());
}

#[test]
fn an_index_that_disagrees_with_its_table_is_damage_too() {
    let folder = tempfile::tempdir().unwrap();
    let indexed = "CREATE INDEX by_text ON notes (text); INSERT INTO notes VALUES ('kept')";
    open(folder.path(), &FIRST, false).write(|change| Ok(change.execute_batch(indexed)?)).unwrap();
    let mut bytes = fs::read(folder.path().join("clew.db")).unwrap();
    let in_index = bytes.windows(4).rposition(|word| word == b"kept").unwrap();
    bytes[in_index] = b'w';
    fs::write(folder.path().join("clew.db"), bytes).unwrap();
    let store = open(folder.path(), &FIRST, false);
    let clear =
        || store.write(|change| Ok(change.execute("DELETE FROM notes WHERE rowid = 1", [])?));

    assert!(clear().is_err());

    assert!(clear().is_ok());
    assert_eq!(store.set_aside().len(), 1);
}
