//! Keeps the records and the files level with each other.

use std::collections::HashMap;

use anyhow::Result;
use clew_hermes_files::predecessors::evolve::{Entity, EntityPath, Stamp, StoreError};
use jiff::Timestamp;

use super::{GuidelineStore, HistoryEvent, Record, Standing, now};

/// What it takes to tell whether a record's file has changed.
struct FileState {
    key: i64,
    active: bool,
    settled: bool,
    stamp: Option<i64>,
}

impl GuidelineStore<'_> {
    pub fn unsettled(&self) -> Result<Vec<Record>> {
        self.rows(
            "SELECT * FROM guidelines WHERE store = ? AND NOT settled",
            [self.name],
            Record::read,
        )
    }

    /// Carries out the changes that the files still lack. Those that fail are returned, and stay due.
    pub fn settle(&self) -> Result<Vec<(i64, std::io::Error)>> {
        let mut failures = Vec::new();
        for record in self.unsettled()? {
            let done = match record.standing {
                Standing::Active => self.files.write(&record.path, &record.entity),
                _ => self.files.remove(&record.path),
            };
            match done {
                Ok(()) => {
                    self.mark_settled(record.key, Stamp::of(&self.files.file(&record.path)))?
                }
                Err(error) => failures.push((record.key, error)),
            }
        }
        Ok(failures)
    }

    /// Takes in what was added, edited, renamed or deleted by hand.
    pub fn reconcile(&self) -> Result<()> {
        let listing = self.files.list();
        // A folder that cannot be listed is no proof that its lessons were deleted.
        let complete = listing.problems.is_empty();
        let (mut known, mut strangers) = (self.known()?, Vec::new());
        for (path, stamp) in listing.files {
            let row = known.remove(&path);
            let is_level =
                |row: &FileState| row.active && row.stamp == Some(stamp.digest().cast_signed());
            if row.as_ref().is_some_and(|row| !row.settled || is_level(row)) {
                continue;
            }
            match (self.files.read(&path), row) {
                (Ok(entity), Some(row)) => self.take_file(self.get(row.key)?, &entity, stamp)?,
                (Ok(entity), None) => strangers.push((path, entity, stamp)),
                // An emptied file counts as deleted. `status` names the files that cannot be read.
                (Err(StoreError::Empty(_)), Some(row)) => known.extend([(path, row)]),
                (Err(_), _) => {}
            }
        }
        let missing = known.into_values().filter(|row| complete && row.active && row.settled);
        let mut missing = missing.map(|row| self.get(row.key)).collect::<Result<Vec<_>>>()?;
        strangers.sort_by(|a, b| a.0.cmp(&b.0));
        for (path, entity, stamp) in strangers {
            match missing
                .iter()
                .position(|record| record.entity == entity && path.bucket().holds(&record.path))
            {
                Some(renamed) => self.rename(&missing.swap_remove(renamed), &path)?,
                None => self.adopt(&path, &entity, stamp)?,
            }
        }
        for record in missing {
            self.set_standing(record.key, Standing::Forgotten)?;
            self.mark_settled(record.key, None)?;
            self.note(record.key, HistoryEvent::Deleted, None)?;
        }
        Ok(())
    }

    fn known(&self) -> Result<HashMap<EntityPath, FileState>> {
        let query =
            "SELECT path, key, status = 'active', settled, stamp FROM guidelines WHERE store = ?";
        let known = self.rows(query, [self.name], |row| {
            let (path, key, active, settled, stamp): (String, _, _, _, _) = row.try_into()?;
            Ok((path.into(), FileState { key, active, settled, stamp }))
        });
        known.map(HashMap::from_iter)
    }

    fn adopt(&self, path: &EntityPath, entity: &Entity, stamp: Stamp) -> Result<()> {
        let key = self.insert(path, entity, Standing::Active, written_at(stamp))?;
        self.mark_settled(key, Some(stamp))?;
        self.note(key, HistoryEvent::Found, None)
    }

    /// A file stands at a record's path, and the file is right.
    fn take_file(&self, record: Record, entity: &Entity, stamp: Stamp) -> Result<()> {
        let edited = record.entity != *entity;
        if record.standing != Standing::Active && edited {
            self.rename(&record, &self.free_path(&record.path.bucket(), record.path.stem())?)?;
            return self.adopt(&record.path, entity, stamp);
        }
        if record.standing != Standing::Active {
            self.restore(&record)?;
        } else if edited {
            self.rewrite(&record, entity, written_at(stamp))?;
        }
        self.mark_settled(record.key, Some(stamp))
    }

    fn rename(&self, record: &Record, path: &EntityPath) -> Result<()> {
        let moved = (path.as_str(), record.path.as_str());
        self.run("UPDATE OR REPLACE guideline_recalls SET path = ? WHERE path = ?", moved)?;
        let update = "UPDATE guidelines SET path = ?, changed_at = iif(status = 'active', ?, changed_at) WHERE key = ?";
        self.run(update, (path.as_str(), now(), record.key)).map(drop)
    }

    fn mark_settled(&self, key: i64, stamp: Option<Stamp>) -> Result<()> {
        let stamp = stamp.map(|stamp| stamp.digest().cast_signed());
        self.run("UPDATE guidelines SET settled = 1, stamp = ? WHERE key = ?", (stamp, key))
            .map(drop)
    }
}

/// A file dated in the future would otherwise win against every later correction.
fn written_at(stamp: Stamp) -> Timestamp {
    stamp.modified().unwrap_or(Timestamp::MAX).min(Timestamp::now())
}
