//! One brief read-only connection, and the columns that it found.

use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;
use rusqlite::types::{FromSql, ValueRef};
use rusqlite::{Connection, OpenFlags, Result, Row, RowIndex};

use super::Problem;

/// How long to wait for a writer. Hermes' own writes take milliseconds.
const TIMEOUT: Duration = Duration::from_millis(if cfg!(test) { 20 } else { 1500 });

#[derive(Debug)]
pub struct Reader {
    pub connection: Connection,
    pub session_columns: Columns,
    pub message_columns: Columns,
}

/// The columns of a table. Hermes adds them without changing its schema number.
#[derive(Debug)]
pub struct Columns(Vec<String>);

impl Reader {
    pub fn open(path: &Path) -> Result<Self, Problem> {
        match path.metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => return Err(Problem::Missing),
            Err(error) => return Err(Problem::Unreadable(error.to_string())),
            Ok(file) if !file.is_file() => return Err(Problem::Foreign("not a file".into())),
            // SQLite deletes the log that it finds beside an empty file.
            Ok(file) if file.len() == 0 => return Err(Problem::Empty),
            Ok(_) => {}
        }
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(path, flags)?;
        connection.busy_timeout(TIMEOUT)?;
        let reader = Self {
            session_columns: Columns::of(&connection, "sessions")?,
            message_columns: Columns::of(&connection, "messages")?,
            connection,
        };
        if reader.session_columns.0.is_empty()
            && reader.value::<i64>("SELECT count(*) FROM sqlite_master")? == 0
        {
            return Err(Problem::Empty);
        }
        reader.session_columns.require("sessions", &["id"])?;
        reader.message_columns.require("messages", &["id", "session_id", "role", "timestamp"])?;
        Ok(reader)
    }

    pub fn value<T: FromSql>(&self, query: &str) -> Result<T> {
        self.connection.query_row(query, [], |row| row.get(0))
    }

    pub fn rows<T>(
        &self,
        query: &str,
        parameters: impl rusqlite::Params,
        read: impl FnMut(&Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.connection.prepare_cached(query)?.query_map(parameters, read)?.collect()
    }
}

impl Columns {
    fn of(connection: &Connection, table: &str) -> Result<Self> {
        let mut columns = connection.prepare(&format!("PRAGMA table_info({table})"))?;
        columns.query_map([], |row| row.get("name"))?.collect::<Result<_>>().map(Self)
    }

    fn require(&self, table: &str, names: &[&str]) -> Result<(), Problem> {
        match names.iter().find(|name| !self.has(name)) {
            Some(name) => Err(Problem::Foreign(format!("it has no {table}.{name}"))),
            None => Ok(()),
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|column| column == name)
    }

    /// The column's name for a query, or `NULL` if this layout lacks it.
    pub fn or_null<'a>(&self, name: &'a str) -> &'a str {
        if self.has(name) { name } else { "NULL" }
    }
}

/// Any value as text. SQLite does not enforce types, and one odd value must not stop the rest.
pub fn text(row: &Row, column: impl RowIndex) -> Result<Option<String>> {
    Ok(match row.get_ref(column)? {
        ValueRef::Null => None,
        ValueRef::Integer(number) => Some(number.to_string()),
        ValueRef::Real(number) => Some(number.to_string()),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => Some(match str::from_utf8(bytes) {
            Ok(valid) => valid.to_owned(),
            Err(_) => String::from_utf8_lossy(bytes).into_owned(),
        }),
    })
}

pub fn flag(row: &Row, column: impl RowIndex) -> Result<Option<bool>> {
    Ok(row.get_ref(column)?.as_i64().ok().map(|number| number != 0))
}

/// Seconds since the epoch. A time that is no number, or out of range, counts as absent.
pub fn time(row: &Row, column: impl RowIndex) -> Result<Option<Timestamp>> {
    let seconds = row.get::<_, f64>(column).ok();
    Ok(seconds.and_then(|seconds| Timestamp::from_microsecond((seconds * 1e6).round() as i64).ok()))
}
