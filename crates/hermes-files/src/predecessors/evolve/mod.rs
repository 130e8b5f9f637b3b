//! Evolve's store of lessons, which Clew reads and writes in place.

mod edit;
mod entity;
mod journal;
mod layout;
mod revision;
mod unmask;

pub use edit::Field;
pub use entity::Entity;
pub use journal::{Trajectory, TrajectoryMessage, record_recall};
pub use layout::{Bucket, EntityPath, Listing, Stamp, Store, StoreError, default_root, slug};

use std::io;
use std::path::PathBuf;

use serde_json::{Map, Value};

use crate::home::Home;
use crate::text_file;

const MAX_CONFIG_BYTES: usize = 1 << 20;

pub fn config_file(home: &Home) -> PathBuf {
    default_root(home).join("config.json")
}

/// The settings in `config.json`. Evolve takes an empty string for an absent value.
pub fn config(home: &Home) -> io::Result<Map<String, Value>> {
    let text = text_file::read_if_present(&config_file(home), MAX_CONFIG_BYTES)?;
    let Some(text) = text.filter(|text| !text.trim().is_empty()) else { return Ok(Map::new()) };
    let mut values: Map<String, Value> = serde_json::from_str(&text)?;
    values.retain(|_, value| value != "");
    Ok(values)
}
