//! The trajectory files that this profile has written, and may therefore erase.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clew_hermes_files::home::Home;
use clew_hermes_files::predecessors::evolve::Trajectory;
use clew_runtime::PLUGIN;
use clew_text::secrets;
use rusqlite::Connection;

use crate::guidelines::Guidelines;
use crate::guidelines::store::location;

pub struct Trajectories<'a> {
    pub db: &'a Connection,
    pub home: &'a Home,
}

impl Trajectories<'_> {
    pub fn note(&self, session: &str, Trajectory(path): &Trajectory) -> Result<()> {
        let file = location::stored_path(self.home, path);
        let insert = "INSERT OR IGNORE INTO guideline_trajectories VALUES (?, ?)";
        self.db.execute(insert, (session, &file))?;
        let insert = "INSERT OR REPLACE INTO guideline_writers VALUES (?, ?, ?)";
        self.db.execute(insert, (session, file, self.home.root().to_string_lossy()))?;
        Ok(())
    }

    /// Erases all of a chat's stretches but those that consist of these turns.
    pub fn keep_only(&self, session: &str, turns: &HashSet<u64>) -> Result<()> {
        let query = "SELECT file, writer FROM guideline_writers WHERE session = ?";
        let mut rows = self.db.prepare_cached(query)?;
        let rows = rows.query_map([session], |row| row.try_into())?;
        for (file, writer) in rows.collect::<Result<Vec<(String, String)>, _>>()? {
            let path = self.home.root().join(&file);
            let is_own = Path::new(&file).is_relative() || !self.is_other_profile(writer.as_ref());
            if is_own {
                Trajectory(path.clone()).retain(|key| turns.contains(&key))?;
            }
            // A folder that is missing may come back, and its file is erased then.
            if turns.is_empty() && (!is_own || path.parent().is_some_and(Path::is_dir)) {
                self.drop_row(session, &file)?;
            }
        }
        Ok(())
    }

    /// Converts a row of 0.1.0, whose path may lead into the profile that this one was copied from.
    fn convert(&self, session: &str, file: &str, store_root: &Path) -> Result<()> {
        self.drop_row(session, file)?;
        let Some(path) = self.own_copy(file).or_else(|| self.own_outside(file, store_root)) else {
            return Ok(());
        };
        let trajectory = Trajectory(path);
        trajectory.mask_again()?;
        self.note(session, &trajectory)
    }

    /// The longest end of the path that names a file in this profile.
    fn own_copy(&self, file: &str) -> Option<PathBuf> {
        // The profile may have come from another system.
        let file = file.replace('\\', "/");
        let ends = file.match_indices('/').map(|(at, _)| self.home.root().join(&file[at + 1..]));
        ends.into_iter().find(|path| path.is_file() && self.home.relative(path).is_some())
    }

    fn own_outside(&self, file: &str, store_root: &Path) -> Option<PathBuf> {
        let path = Path::new(file);
        let is_anothers = || path.ancestors().any(|folder| self.is_other_profile(folder));
        let is_own = path.starts_with(store_root)
            || self.home.relative(path).is_some()
            || path.is_absolute() && !is_anothers();
        is_own.then(|| path.to_owned())
    }

    /// False for the place that this profile was moved from.
    fn is_other_profile(&self, root: &Path) -> bool {
        Home::new(root).plugin_data_dir(PLUGIN).join("clew.db").exists()
            && self.home.relative(root).is_none()
    }

    fn drop_row(&self, session: &str, file: &str) -> Result<()> {
        let delete = "DELETE FROM guideline_trajectories WHERE session = ? AND file = ?";
        Ok(self.db.execute(delete, (session, file)).map(drop)?)
    }
}

impl Guidelines {
    pub(super) fn trajectories<'a>(&'a self, db: &'a Connection) -> Trajectories<'a> {
        Trajectories { db, home: self.profile.home() }
    }

    /// Makes the paths that 0.1.0 stored relative, and masks their text as it would be masked today.
    /// SQL alone cannot, so this is no step of the schema.
    pub(super) fn convert_trajectories(&self) -> Result<()> {
        let store = self.profile.store();
        let old: Vec<(String, String)> = store.read(|db| {
            let query = "SELECT session, file FROM guideline_trajectories
                         EXCEPT SELECT session, file FROM guideline_writers";
            let mut rows = db.prepare_cached(query)?;
            Ok(rows.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?)
        })?;
        for (session, file) in old {
            let converted = store.write(|change| {
                mask_quotes_again(change, &session)?;
                self.trajectories(change).convert(&session, &file, self.files().root())
            });
            // The row stays as it is, for the next engine.
            if let Err(error) = converted {
                self.profile.faults().report("upgrading trajectories", &error);
            }
        }
        Ok(())
    }
}

fn mask_quotes_again(db: &Connection, session: &str) -> Result<()> {
    let query = "SELECT rowid, quote FROM guideline_evidence WHERE session = ? AND quote NOT NULL";
    let mut quotes = db.prepare_cached(query)?;
    let quotes = quotes.query_map([session], |row| row.try_into())?;
    for (row, quote) in quotes.collect::<Result<Vec<(i64, String)>, _>>()? {
        let update = "UPDATE guideline_evidence SET quote = ? WHERE rowid = ?";
        db.execute(update, (secrets::mask(&quote), row))?;
    }
    Ok(())
}
