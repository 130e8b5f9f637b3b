//! The tokens that the compact list of skills took off each day's requests.

use anyhow::Result;
use clew_features::skills::Skills;
use clew_runtime::gate::usage;
use serde::Serialize;

use super::Engine;

#[derive(Serialize)]
pub struct Saved {
    pub day: String,
    pub requests: u32,
    pub tokens: i64,
}

impl Engine {
    /// A request went out with `block` in the place of Hermes' list, `original`.
    pub fn book_saving(&self, original: &str, block: &str) -> Result<()> {
        let add = "INSERT INTO savings VALUES (?, 1, ?) ON CONFLICT
                   DO UPDATE SET requests = requests + 1, tokens = tokens + excluded.tokens";
        let values = (usage::today(&self.profile), Skills::tokens_saved(original, block));
        self.profile.store().write(|db| Ok(db.execute(add, values).map(drop)?))
    }

    /// Those of the last `days` days, today included, oldest first.
    pub fn savings(&self, days: u32) -> Result<Vec<Saved>> {
        let query = "SELECT * FROM savings WHERE day > date(?, -? || ' days') ORDER BY day";
        self.profile.store().read(|db| {
            let mut query = db.prepare(query)?;
            let rows = query.query_map((usage::today(&self.profile), days), |row| {
                let (day, requests, tokens) = row.try_into()?;
                Ok(Saved { day, requests, tokens })
            })?;
            Ok(rows.collect::<Result<_, _>>()?)
        })
    }
}
