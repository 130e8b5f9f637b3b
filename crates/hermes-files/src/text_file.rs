//! Reading a file that a person edits.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// The file's text, in whatever encoding it was saved.
pub fn read(path: &Path, max_bytes: usize) -> io::Result<String> {
    read_bytes(path, max_bytes).map(|bytes| clew_text::decode::decode(&bytes))
}

pub fn read_if_present(path: &Path, max_bytes: usize) -> io::Result<Option<String>> {
    if_present(read(path, max_bytes))
}

/// One of Hermes' JSON files. One that is missing or cannot be read is null.
pub(crate) fn read_json(path: &Path) -> serde_json::Value {
    const MAX_BYTES: usize = 64 << 20;
    let parsed = read(path, MAX_BYTES).and_then(|text| Ok(serde_json::from_str(&text)?));
    if_present(parsed)
        .inspect_err(|error| tracing::warn!("cannot read {}: {error}", path.display()))
        .unwrap_or_default()
        .unwrap_or_default()
}

/// `None` in place of "not found".
pub fn if_present<T>(read: io::Result<T>) -> io::Result<Option<T>> {
    match read {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

pub(crate) fn read_bytes(path: &Path, max_bytes: usize) -> io::Result<Vec<u8>> {
    // Opening a named pipe would wait for ever.
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(max_bytes as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > max_bytes {
        let cause = format!("it is larger than {} KiB", max_bytes >> 10);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, cause));
    }
    Ok(bytes)
}
