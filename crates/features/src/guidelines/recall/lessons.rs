//! The lessons whose conditions are needed before any search: habits, actions, and those with limits.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use clew_hermes_files::predecessors::evolve::{Entity, EntityPath, Stamp, Store};
use clew_retrieval::Snapshot;
use clew_runtime::guard;
use jiff::civil::Date;

use super::index::CONDITIONAL;
use crate::guidelines::audience::{self, Audience};
use crate::guidelines::conditions::{Conditions, Kind, Project, overridden};

type SharedLessons = Arc<[Arc<Lesson>]>;

pub struct Lesson {
    pub path: EntityPath,
    pub entity: Entity,
    pub conditions: Conditions,
    pub stamp: Stamp,
}

/// The files, as the index knows them.
pub struct Lessons {
    pub files: Store,
    pub snapshot: Arc<Snapshot>,
    /// In the order of their paths.
    pub conditional: SharedLessons,
}

/// Reads a file, and compiles its patterns, only when it has changed.
#[derive(Default)]
pub struct LessonCache(Mutex<(Weak<Snapshot>, SharedLessons)>);

impl Lesson {
    /// `None` for a file that is gone or cannot be read, which `status` names.
    pub fn read(files: &Store, path: EntityPath) -> Option<Self> {
        let stamp = Stamp::of(&files.file(&path))?;
        let entity = files.read(&path).inspect_err(|error| tracing::debug!("{error}")).ok()?;
        Some(Self { conditions: Conditions::of(&entity), path, entity, stamp })
    }

    /// As its file is now, so that an index that lags gives nothing edited or deleted.
    pub fn current(self: &Arc<Self>, files: &Store) -> Option<Arc<Self>> {
        match Stamp::of(&files.file(&self.path))? == self.stamp {
            true => Some(self.clone()),
            false => Self::read(files, self.path.clone()).map(Arc::new),
        }
    }

    pub fn is_conditional(&self) -> bool {
        let Conditions { kind, project, expires, .. } = &self.conditions;
        *kind != Kind::Task || project.is_some() || expires.is_some()
    }

    pub fn is_in_force(
        &self,
        audience: &Audience,
        today: Date,
        is_here: impl Fn(&Project) -> bool,
    ) -> bool {
        audience.is_given(&audience::label(&self.path, &self.entity))
            && !self.conditions.has_expired(today)
            && self.conditions.project.as_ref().is_none_or(is_here)
    }

    /// Whether it takes the other's place while and where it is in force.
    pub fn overrides(&self, other: &EntityPath) -> bool {
        overridden(&self.entity).any(|id| id == other.stem()) && self.path.bucket().holds(other)
    }
}

impl LessonCache {
    pub fn get(&self, files: Store, snapshot: Arc<Snapshot>) -> Lessons {
        let (read_for, conditional) = &mut *guard(&self.0);
        if !read_for.ptr_eq(&Arc::downgrade(&snapshot)) {
            let known: HashMap<_, _> =
                conditional.iter().map(|it| (it.path.as_str(), it)).collect();
            let entries = snapshot.entries().filter(|entry| entry.key == CONDITIONAL);
            let lessons = entries.filter_map(|entry| match known.get(entry.group) {
                Some(lesson) => lesson.current(&files),
                None => Lesson::read(&files, entry.group.to_owned().into()).map(Arc::new),
            });
            let mut lessons: Vec<_> = lessons.collect();
            lessons.sort_by(|a, b| a.path.cmp(&b.path));
            (*read_for, *conditional) = (Arc::downgrade(&snapshot), lessons.into());
        }
        Lessons { files, snapshot, conditional: conditional.clone() }
    }
}
