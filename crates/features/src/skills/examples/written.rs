//! The examples that the user's model wrote, kept by the digest of each skill's text.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use clew_text::language::Language;
use rusqlite::Connection;

#[derive(Debug, Default, PartialEq)]
pub(in crate::skills) struct Written {
    /// The number of rows and the newest of them, which any change alters.
    version: (i64, i64),
    by_digest: HashMap<i64, Row>,
}

#[derive(Debug, PartialEq)]
struct Row {
    /// ISO 639-3 codes, with spaces between.
    languages: String,
    /// One on each line. None, if the model's reply was of no use.
    requests: String,
}

impl Written {
    /// `known`, if nothing has been written since.
    pub fn load(db: &Connection, known: &Arc<Self>) -> Result<Arc<Self>> {
        let version = "SELECT count(*), coalesce(max(id), 0) FROM skill_examples";
        let version = db.query_row(version, [], |row| row.try_into())?;
        if version == known.version {
            return Ok(Arc::clone(known));
        }
        let mut rows = db.prepare("SELECT digest, languages, requests FROM skill_examples")?;
        let rows = rows.query_map([], |row| {
            Ok((row.get(0)?, Row { languages: row.get(1)?, requests: row.get(2)? }))
        })?;
        Ok(Arc::new(Self { version, by_digest: rows.collect::<Result<_, _>>()? }))
    }

    pub fn save(
        db: &Connection,
        digest: i64,
        languages: &[Language],
        requests: &[String],
    ) -> Result<()> {
        let languages: Vec<_> = languages.iter().map(Language::code).collect();
        let save =
            "INSERT OR REPLACE INTO skill_examples (digest, languages, requests) VALUES (?, ?, ?)";
        Ok(db.execute(save, (digest, languages.join(" "), requests.join("\n"))).map(drop)?)
    }

    pub fn requests(&self, digest: i64) -> &str {
        self.by_digest.get(&digest).map_or("", |row| &row.requests)
    }

    pub fn was_asked_for(&self, digest: i64, language: Language) -> bool {
        self.by_digest.get(&digest).is_some_and(|row| row.languages.contains(language.code()))
    }
}
