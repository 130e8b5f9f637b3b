//! When each guideline applies and whether it helped, to show beside it.

use std::collections::HashMap;

use anyhow::Result;
use clew_hermes_files::predecessors::evolve::{Entity, EntityPath, Field};
use jiff::Timestamp;
use jiff::civil::Date;
use serde::Serialize;

use super::Guidelines;
use super::conditions::{Conditions, Enforcement, Kind};
use super::store::{TrackRecord, Use};
use super::view::Guideline;

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Annotation {
    pub kind: Kind,
    /// The file states no kind.
    pub kind_inferred: bool,
    /// As the file has them.
    pub on_command: Option<String>,
    pub on_file: Option<String>,
    /// For an action without a pattern: what its trigger names, such as "committing".
    pub actions: Vec<&'static str>,
    pub enforce: Enforcement,
    /// A folder, or the name of one. `None` if it holds in every project.
    pub project: Option<String>,
    /// The last day on which it holds.
    pub expires: Option<Date>,
    pub expired: bool,
    /// The ids of the wider guidelines whose place it takes while it holds.
    pub overrides: Vec<String>,
    /// The fields that are ignored, each with the reason.
    pub problems: Vec<String>,
    pub record: TrackRecord,
}

impl Annotation {
    fn of(entity: &Entity, record: TrackRecord, today: Date) -> Self {
        let conditions = Conditions::of(entity);
        let written = |field: Field| entity.get(field.name()).map(str::to_owned);
        let stand_in = conditions.kind == Kind::Action && conditions.on_command.is_none();
        Self {
            kind: conditions.kind,
            kind_inferred: written(Field::Kind).is_none(),
            on_command: written(Field::OnCommand),
            on_file: written(Field::OnFile),
            actions: conditions
                .activities
                .iter()
                .filter(|_| stand_in)
                .map(|it| it.name())
                .collect(),
            enforce: conditions.enforce,
            project: written(Field::Project),
            expires: conditions.expires,
            expired: conditions.has_expired(today),
            overrides: super::conditions::overridden(entity).map(str::to_owned).collect(),
            problems: conditions.problems,
            record,
        }
    }
}

impl Guidelines {
    /// One for each guideline, by its path. An erased guideline has none.
    pub fn annotate<'a>(
        &self,
        guidelines: impl IntoIterator<Item = &'a Guideline>,
    ) -> Result<HashMap<EntityPath, Annotation>> {
        let today = self.day(Timestamp::now());
        self.read_store(|store| {
            let mut annotations = HashMap::new();
            for Guideline { path, .. } in guidelines {
                if let Some(record) = store.at_path(path)? {
                    let annotation =
                        Annotation::of(&record.entity, store.track_record(path)?.1, today);
                    annotations.insert(record.path, annotation);
                }
            }
            Ok(annotations)
        })
    }

    /// The last times that it was given, the latest first.
    pub fn uses(&self, guideline: &Guideline) -> Result<Vec<Use>> {
        self.read_store(|store| store.uses(&guideline.path))
    }
}
