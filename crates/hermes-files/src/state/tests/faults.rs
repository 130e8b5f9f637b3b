use std::fs;

use rusqlite::Connection;

use super::{Layout, sample};
use crate::state::{Problem, StateDb};

#[test]
fn a_missing_database_is_named_and_not_created() {
    let home = tempfile::tempdir().unwrap();
    let error = StateDb::new(home.path().join("state.db")).sessions().unwrap_err();

    assert!(error.is_no_history());
    assert!(error.to_string().contains("state.db does not exist. Chat with Hermes once"));
    assert_eq!(fs::read_dir(home.path()).unwrap().count(), 0);
}

#[test]
fn an_empty_damaged_or_foreign_file_is_named_and_left_as_it_is() {
    let (home, db) = sample(Layout::V19);
    db.add_turn("s", &"word ".repeat(9000), "ok").unwrap();
    let state = db.state();
    drop(db);
    let whole = fs::read(state.path()).unwrap();
    let other = home.path().join("other.db");
    Connection::open(&other).unwrap().execute_batch("CREATE TABLE t (x)").unwrap();

    for (bytes, expected) in [
        (&[][..], "holds no chats yet"),
        (&[b'x'; 5000], "is damaged"),
        (&whole[..whole.len() / 2], "is damaged"),
        (&fs::read(other).unwrap(), "is not a Hermes session database"),
    ] {
        fs::write(state.path(), bytes).unwrap();
        let error = state.check().unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
        assert_eq!(fs::read(state.path()).unwrap(), bytes);
    }
}

#[test]
fn a_locked_database_is_named_and_readable_again_afterwards() {
    let (_home, db) = sample(Layout::V19);
    db.connection().execute_batch("PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE").unwrap();
    assert_eq!(db.state().check().unwrap_err().problem, Problem::Locked);

    db.connection().execute_batch("COMMIT").unwrap();
    assert_eq!(db.state().check().unwrap().journal_mode, "delete");
}

#[test]
fn reading_leaves_a_live_log_alone_and_no_lock_behind() {
    let (home, db) = sample(Layout::V22);
    db.add_turn("s", "hi", "hello").unwrap();
    let files =
        || ["state.db", "state.db-wal"].map(|name| fs::read(home.path().join(name)).unwrap());
    let before = files();

    assert!(db.state().check().unwrap().has_title_source);
    assert_eq!(files(), before);
    db.connection().execute_batch("PRAGMA journal_mode = DELETE; VACUUM").unwrap();
}

#[test]
fn a_layout_with_only_the_oldest_columns_reads() {
    let home = tempfile::tempdir().unwrap();
    let state = StateDb::new(home.path().join("state.db"));
    let tables = "CREATE TABLE sessions (id, source, started_at);
        CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id, role, content, timestamp);
        INSERT INTO sessions VALUES ('s', 'cli', 1);
        INSERT INTO messages VALUES (1, 's', 'user', 'hi', 2);";
    Connection::open(state.path()).unwrap().execute_batch(tables).unwrap();

    assert_eq!(state.conversation("s").unwrap().unwrap().turns[0].request, "hi");
    assert_eq!(state.changes(&Default::default(), &Default::default()).unwrap().changed.len(), 1);
}
