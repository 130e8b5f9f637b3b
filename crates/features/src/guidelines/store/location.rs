//! Which folder the `dir` setting means, and which records belong to it.

use std::collections::BTreeSet;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use anyhow::Result;
use clew_hermes_files::home::{Home, resolve_links};
use clew_hermes_files::predecessors::evolve::{self, EntityPath, Store};
use clew_hermes_files::skills::expand_path;
use clew_runtime::Profile;
use rusqlite::Connection;

use super::GuidelineStore;

/// The folder that a value of the setting names.
pub fn files_at(profile: &Profile, dir: &str) -> Store {
    Store::new(match dir {
        "" => evolve::default_root(profile.home()),
        dir => expand_path(dir, profile.home(), &profile.sources().environment),
    })
}

/// The name under which that folder's records are kept, however the folder is spelt.
pub fn name_of(db: &Connection, profile: &Profile, dir: &str) -> Result<String> {
    if db.prepare_cached("SELECT 1 FROM guidelines WHERE store = ?")?.exists([dir])? {
        return Ok(dir.to_owned());
    }
    let root_of = |dir: &str| resolve_links(files_at(profile, dir).root());
    let root = root_of(dir);
    let known = names(db)?.into_iter().find(|name| root_of(name) == root);
    let portable = || profile.home().relative(&root).filter(|it| !dir.is_empty() && !it.is_empty());
    Ok(known.or_else(portable).unwrap_or_else(|| dir.to_owned()))
}

/// Relative to the profile if it is inside, and with `/` on every platform.
pub fn stored_path(home: &Home, path: &Path) -> String {
    home.relative(path).unwrap_or_else(|| path.to_string_lossy().replace(MAIN_SEPARATOR, "/"))
}

/// Of every folder that the profile has used, oldest first.
fn names(db: &Connection) -> Result<Vec<String>> {
    let mut names =
        db.prepare_cached("SELECT store FROM guidelines GROUP BY 1 ORDER BY min(key)")?;
    Ok(names.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
}

/// If the folder is another profile's, of which this one holds a copy: the copy's place in it.
pub fn unused_copy(home: &Home, files: &Store) -> Option<String> {
    let root = Some(files.root()).filter(|root| home.relative(root).is_none())?;
    let other = root.ancestors().map(Home::new).find(|other| other.config_file().exists())?;
    let below = other.relative(root)?;
    let copy = Store::new(home.root().join(&below));
    (home.relative(copy.root()).is_some() && !copy.list().files.is_empty()).then_some(below)
}

/// The folders in which guideline files were last seen.
pub struct Folders {
    count: usize,
    /// Perhaps only unmounted, so their guidelines are not taken for deleted.
    pub missing: Vec<PathBuf>,
}

impl Folders {
    pub fn are_all_missing(&self) -> bool {
        self.count > 0 && self.missing.len() == self.count
    }

    /// The missing folder that keeps this file from being written or removed. Made anew, it would
    /// look as if its other files had been deleted.
    pub(super) fn blocking(&self, file: &Path) -> Option<&PathBuf> {
        self.missing.iter().find(|folder| self.are_all_missing() || file.starts_with(folder))
    }
}

impl GuidelineStore<'_> {
    pub fn folders(&self) -> Result<Folders> {
        let files = self.last_seen()?;
        let all: BTreeSet<_> = files.iter().filter_map(|file| file.parent()).collect();
        let missing = all.iter().filter(|folder| !folder.is_dir()).map(PathBuf::from).collect();
        Ok(Folders { count: all.len(), missing })
    }

    /// A folder without records takes over those of a missing one, if it has most of their files.
    pub fn follow_move(&self, profile: &Profile) -> Result<()> {
        let names = names(self.db)?;
        if names.iter().any(|name| name == self.name) {
            return Ok(());
        }
        for name in &names {
            let there = GuidelineStore { name, files: &files_at(profile, name), ..*self };
            let here = GuidelineStore { name, ..*self }.last_seen()?;
            let arrived = here.iter().filter(|file| file.exists()).count();
            if 2 * arrived > here.len() && there.folders()?.are_all_missing() {
                self.run("UPDATE guidelines SET store = ? WHERE store = ?", (self.name, name))?;
                return self.move_trajectories(profile.home(), there.files.root());
            }
        }
        Ok(())
    }

    fn move_trajectories(&self, home: &Home, from: &Path) -> Result<()> {
        let update =
            "UPDATE OR REPLACE guideline_trajectories SET file = ?2 || substr(file, length(?1) + 1)
                      WHERE substr(file, 1, length(?1)) = ?1 AND ?1 <> ''";
        let [from, to] = [from, self.files.root()].map(|root| match stored_path(home, root) {
            profile if profile.is_empty() => profile,
            folder => folder.trim_end_matches('/').to_owned() + "/",
        });
        self.run(update, (from, to)).map(drop)
    }

    fn last_seen(&self) -> Result<Vec<PathBuf>> {
        let query = "SELECT path FROM guidelines WHERE store = ? AND stamp NOT NULL";
        self.rows(query, [self.name], |row| {
            Ok(self.files.file(&EntityPath::from(row.get::<_, String>(0)?)))
        })
    }
}
