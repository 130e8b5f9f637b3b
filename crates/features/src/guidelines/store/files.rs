//! Keeps the records and the files level with each other.

use std::collections::HashMap;
use std::io;
use std::path::Path;

use anyhow::{Result, bail};
use clew_hermes_files::predecessors::evolve::{Entity, EntityPath, Field, Stamp, StoreError};
use jiff::Timestamp;

use super::{GuidelineStore, HistoryEvent, Record, Standing, now};

/// What it takes to tell whether a record's file has changed.
struct FileState {
    key: i64,
    active: bool,
    settled: bool,
    stamp: Option<i64>,
    outdated: bool,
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
    pub fn settle(&self) -> Result<Vec<(i64, io::Error)>> {
        let (mut failures, folders) = (Vec::new(), self.folders()?);
        for record in self.unsettled()? {
            let file = self.files.file(&record.path);
            let done = match (folders.blocking(&file), record.standing) {
                (Some(folder), _) => {
                    Err(io::Error::other(format!("{} is missing", folder.display())))
                }
                (None, Standing::Active) => self.files.put_back(&record.path, &record.entity),
                (None, _) => self.files.set_aside(&record.path, &record.entity),
            };
            match done {
                Ok(()) => {
                    // Without a stamp, a file that differs from its record is taken in later.
                    let is_level =
                        || self.files.read(&record.path).is_ok_and(|it| it == record.entity);
                    self.mark_settled(record.key, Stamp::of(&file).filter(|_| is_level()))?
                }
                Err(error) => failures.push((record.key, error)),
            }
        }
        Ok(failures)
    }

    /// Changes the fields in the record's file, if it has one, and then in the record.
    /// After a kill in between, the file counts as edited by hand.
    pub fn edit(&self, record: &Record, changes: &[(Field, String)]) -> Result<()> {
        let entity = self.edit_file(record, changes)?;
        if entity == record.entity {
            return Ok(());
        }
        self.rewrite(record, &entity, Timestamp::now())
    }

    pub(super) fn edit_file(&self, record: &Record, changes: &[(Field, String)]) -> Result<Entity> {
        if let Some(folder) = self.folders()?.blocking(&self.files.file(&record.path)) {
            bail!("{} is missing; `clew doctor` says how to go on", folder.display());
        }
        Ok(self.files.edit(&record.path, &record.entity, changes)?)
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
            if row.as_ref().is_some_and(|row| !row.settled || is_level(row) && !row.outdated) {
                continue;
            }
            match (self.files.read(&path), row) {
                (Ok(entity), Some(row)) if is_level(&row) => self.reread(row.key, &entity)?,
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
        // Nor is one that is missing.
        missing.retain(|record| self.files.file(&record.path).parent().is_some_and(Path::is_dir));
        for record in missing {
            self.set_standing(record.key, Standing::Forgotten)?;
            self.mark_settled(record.key, None)?;
            self.note(record.key, HistoryEvent::Deleted, None)?;
        }
        Ok(())
    }

    fn known(&self) -> Result<HashMap<EntityPath, FileState>> {
        let query = "SELECT path, key, status = 'active', settled, stamp, outdated FROM guidelines WHERE store = ?";
        let known = self.rows(query, [self.name], |row| {
            let (path, key, active, settled, stamp, outdated): (String, _, _, _, _, _) =
                row.try_into()?;
            Ok((path.into(), FileState { key, active, settled, stamp, outdated }))
        });
        known.map(HashMap::from_iter)
    }

    fn adopt(&self, path: &EntityPath, entity: &Entity, stamp: Stamp) -> Result<()> {
        let key = self.insert(path, entity, Standing::Active, written_at(stamp))?;
        self.mark_settled(key, Some(stamp))?;
        self.note(key, HistoryEvent::Found, None)
    }

    /// The file is unchanged, so this is no edit.
    fn reread(&self, key: i64, entity: &Entity) -> Result<()> {
        let update = "UPDATE guidelines SET markdown = ?, outdated = 0 WHERE key = ?";
        self.run(update, (entity.to_markdown(), key)).map(drop)
    }

    /// A file stands at a record's path, and the file is right.
    fn take_file(&self, record: Record, entity: &Entity, stamp: Stamp) -> Result<()> {
        let edited = record.entity != *entity;
        if record.standing != Standing::Active && edited {
            let free = self.free_path(&record.path.bucket(), record.path.stem())?;
            self.files.rename_set_aside(&record.path, &free)?;
            self.rename(&record, &free)?;
            return self.adopt(&record.path, entity, stamp);
        }
        if record.standing != Standing::Active {
            self.files.discard_set_aside(&record.path)?;
            self.restore(&record)?;
        } else if edited {
            self.rewrite(&record, entity, written_at(stamp))?;
        }
        self.mark_settled(record.key, Some(stamp))
    }

    fn rename(&self, record: &Record, path: &EntityPath) -> Result<()> {
        let moved = (path.as_str(), record.path.as_str());
        self.run("UPDATE OR REPLACE guideline_recalls SET path = ? WHERE path = ?", moved)?;
        self.run("UPDATE guideline_uses SET path = ? WHERE path = ?", moved)?;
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
