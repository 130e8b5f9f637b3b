//! The log goes to stderr, which the adapter passes on to Hermes' own log.

use std::io::{self, Write};

use clew_text::{inert, secrets};
use tracing::level_filters::LevelFilter;

/// `CLEW_LOG` names another level than `default`.
pub fn start(default: LevelFilter) {
    let level = std::env::var("CLEW_LOG").ok().and_then(|level| level.parse().ok());
    tracing_subscriber::fmt()
        .with_max_level(level.unwrap_or(default))
        .without_time()
        .with_writer(|| Masked)
        .init();
}

/// Gets each record in one piece.
struct Masked;

impl Write for Masked {
    fn write(&mut self, record: &[u8]) -> io::Result<usize> {
        let text = String::from_utf8_lossy(record);
        io::stderr().write_all(inert::for_terminal(&secrets::mask(&text)).as_bytes())?;
        Ok(record.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stderr().flush()
    }
}
