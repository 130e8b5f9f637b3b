//! Adding, listing and removing sources.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clew_agent_files::Folder;
use clew_conversation::Agent;
use clew_hermes_files::project;
use rusqlite::Connection;
use serde::Serialize;

use super::follow::{StoredSource, source_id};
use super::read::LISTED;
use super::{Outside, related};

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SourceStatus {
    pub kind: Agent,
    /// The followed folder, or the export that was added last.
    pub path: PathBuf,
    /// Chats stay when their files go.
    pub keep: bool,
    /// The followed folder is not there now.
    pub missing: bool,
    pub sessions: u32,
    /// Records of a kind that this version does not know.
    pub unknown_records: u32,
    pub damaged_records: u32,
    pub problems: Vec<FileProblem>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FileProblem {
    pub path: PathBuf,
    pub problem: String,
}

/// An agent's usual folder, which holds chats and is not followed.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FoundSource {
    pub kind: Agent,
    pub path: PathBuf,
}

impl Outside {
    pub fn found(&self) -> Result<Vec<FoundSource>> {
        let added = self.query(StoredSource::all)?;
        let found = Agent::ALL.iter().filter_map(|&agent| {
            let folder = Folder::open(agent, &Folder::usual_path(agent)?).ok()?;
            let is_new =
                !added.iter().any(|it| it.agent == agent && it.path.starts_with(folder.path()));
            (is_new && !folder.list()?.files.is_empty())
                .then(|| FoundSource { kind: agent, path: folder.path().to_owned() })
        });
        Ok(found.collect())
    }

    /// Reads the source, by default the agent's usual folder. Adding one again brings it up to date.
    pub fn add(
        &self,
        agent: Agent,
        path: Option<&Path>,
        keep: bool,
        report: &mut dyn FnMut(),
    ) -> Result<SourceStatus> {
        let path = path.map(Path::to_owned).or_else(|| Folder::usual_path(agent));
        let path = path.with_context(|| format!("Name the path of {agent}'s chats."))?;
        let id = if agent.is_exported() {
            self.import(agent, &resolved(&path)?, report)?;
            self.store.write(|db| source_id(db, agent, Path::new(""), true))?
        } else {
            let folder = Folder::open(agent, &path)?;
            self.store.write(|db| source_id(db, agent, folder.path(), keep))?
        };
        self.refresh(report)?;
        let added = self.query(StoredSource::all)?.into_iter().find(|source| source.id == id);
        self.status(&added.context("The source was just removed. Add it again.")?)
    }

    pub fn list(&self) -> Result<Vec<SourceStatus>> {
        self.query(StoredSource::all)?.iter().map(|source| self.status(source)).collect()
    }

    /// Erases the copy of the agent's source at this path, or of all its sources.
    pub fn remove(&self, agent: Agent, path: Option<&Path>) -> Result<Vec<SourceStatus>> {
        let (name, path) = (agent.name(), path.map(resolved).transpose()?);
        let mut sources = self.query(StoredSource::all)?;
        sources.retain(|source| source.agent == agent);
        if let Some(path) = &path {
            if agent.is_exported() {
                let exports = sources.iter().map(|it| self.query(|db| exports(db, it.id)));
                let exports = exports.collect::<Result<Vec<_>>>()?.concat();
                ensure!(
                    exports.len() <= 1,
                    "{agent}'s exports are kept as one. `clew sources remove {name}` removes them all."
                );
                sources.retain(|_| exports.contains(path));
            } else {
                sources.retain(|it| it.path == *path || it.path == path.join("projects"));
            }
        }
        let place = path.map(|path| format!(" at {}", path.display())).unwrap_or_default();
        ensure!(
            !sources.is_empty(),
            "No {name} source was added{place}. `clew sources list` shows them."
        );
        let removed = sources.iter().map(|source| self.status(source)).collect();
        for source in &sources {
            self.store.write(|db| {
                related::delete(
                    db,
                    "file IN (SELECT id FROM files WHERE source = ?)",
                    [source.id],
                )?;
                Ok(db.execute("DELETE FROM sources WHERE id = ?", [source.id])?)
            })?;
        }
        self.store.read(|db| Ok(db.execute_batch("VACUUM")?))?;
        self.store.purge_log()?;
        removed
    }

    fn status(&self, source: &StoredSource) -> Result<SourceStatus> {
        let (id, listing) = ([source.id], source.listing());
        self.store.read(|db| {
            let counts = format!(
                "SELECT (SELECT count(*) FROM chats JOIN files ON files.id = file WHERE source = ?1 AND {LISTED}), \
                 coalesce(sum(unknown), 0), coalesce(sum(damaged), 0) FROM files WHERE source = ?1"
            );
            let (sessions, unknown_records, damaged_records) = db.query_row(&counts, id, |row| row.try_into())?;
            let faulty = "SELECT path, problem FROM files WHERE source = ? AND problem NOT NULL ORDER BY path";
            let mut faulty = db.prepare(faulty)?;
            let faulty = faulty.query_map(id, |row| Ok((row.get::<_, String>(0)?.into(), row.get(1)?)))?;
            let mut problems = faulty.collect::<Result<Vec<_>, _>>()?;
            problems.extend(listing.iter().flat_map(|listing| listing.unreadable.clone()));
            let latest_export = source.agent.is_exported().then(|| exports(db, source.id)).transpose()?;
            Ok(SourceStatus {
                kind: source.agent,
                path: latest_export.and_then(|mut all| all.pop()).unwrap_or(source.path.clone()),
                keep: source.keep,
                missing: listing.is_none() && !source.agent.is_exported(),
                sessions,
                unknown_records,
                damaged_records,
                problems: problems.into_iter().map(|(path, problem)| FileProblem { path, problem }).collect(),
            })
        })
    }
}

fn exports(db: &Connection, source: i64) -> Result<Vec<PathBuf>> {
    let mut query = db.prepare("SELECT path FROM files WHERE source = ? ORDER BY id")?;
    let paths = query.query_map([source], |row| row.get::<_, String>(0).map(PathBuf::from))?;
    Ok(paths.collect::<Result<_, _>>()?)
}

/// As it is stored, whether or not it still exists.
fn resolved(path: &Path) -> Result<PathBuf> {
    Ok(project::resolved(&std::path::absolute(path)?))
}
