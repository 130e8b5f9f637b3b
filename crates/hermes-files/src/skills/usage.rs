//! Hermes' own record of how each skill is used.

use std::collections::HashMap;
use std::io;

use jiff::Timestamp;
use serde_json::{Map, Value};

use crate::home::Home;
use crate::text_file;

const MAX_FILE_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// By the agent, a slash command or a cron job.
    pub loads: u64,
    pub last_loaded: Option<Timestamp>,
    /// By `hermes curator pin`.
    pub is_pinned: bool,
}

impl Usage {
    /// By the skill's name. A field of the wrong type counts as absent.
    pub fn read_all(home: &Home) -> io::Result<HashMap<String, Self>> {
        let path = home.root().join("skills/.usage.json");
        let Some(text) = text_file::read_if_present(&path, MAX_FILE_BYTES)? else {
            return Ok(HashMap::new());
        };
        let records: Map<String, Value> = serde_json::from_str(&text)
            .map_err(|error| io::Error::other(format!("{}: {error}", path.display())))?;
        Ok(records.into_iter().map(|(name, record)| (name, Self::of(&record))).collect())
    }

    fn of(record: &Value) -> Self {
        let count = |key: &str| record[key].as_u64().unwrap_or(0);
        let time = |key: &str| record[key].as_str()?.parse::<Timestamp>().ok();
        Self {
            loads: count("use_count").max(count("view_count")),
            last_loaded: time("last_used_at").max(time("last_viewed_at")),
            is_pinned: record["pinned"] == true,
        }
    }
}
