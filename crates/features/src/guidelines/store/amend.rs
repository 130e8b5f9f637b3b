//! What a lesson takes over from another wording of it, so that a merge loses nothing.

use anyhow::Result;
use clew_hermes_files::predecessors::evolve::{Entity, Field};

use super::{GuidelineStore, HistoryEvent, Record};
use crate::guidelines::conditions::{Conditions, is_enforced, overridden};
use crate::guidelines::literal::essence;

const MAX_TRIGGER_CHARS: usize = 300;

impl GuidelineStore<'_> {
    /// `is_typed` if the user wrote the other wording, whose fields then count in full.
    pub(super) fn absorb(&self, keeper: &Record, other: &Entity, is_typed: bool) -> Result<()> {
        let own = &keeper.entity;
        if is_enforced(own) && !is_typed {
            return Ok(());
        }
        let mut changes = widened(own, other);
        for field in [Field::Trigger, Field::OnCommand, Field::OnFile, Field::Rationale] {
            let value = match (field, field.of(own), field.of(other)) {
                (_, _, "") => continue,
                (_, "", new) => new.to_owned(),
                _ if !is_typed => continue,
                (Field::Trigger, old, new) if !essence(old).contains(&essence(new)) => {
                    let both = format!("{old}; {new}");
                    if both.chars().count() <= MAX_TRIGGER_CHARS { both } else { new.to_owned() }
                }
                (Field::OnCommand | Field::OnFile, old, new) if !old.contains(new) => {
                    format!("{old}|{new}")
                }
                _ => continue,
            };
            changes.push((field, value));
        }
        self.amend(keeper, changes)
    }

    /// Lets a lesson for one project, or for some days, stand in for a wider one that it contradicts.
    pub fn make_exception(&self, narrow: &Record, wide: &Record) -> Result<()> {
        let narrow = self.get(narrow.key)?;
        let mut ids: Vec<_> =
            overridden(&narrow.entity).filter(|id| *id != wide.path.stem()).collect();
        ids.push(wide.path.stem());
        self.amend(&narrow, vec![(Field::Overrides, ids.join(", "))])
    }

    /// Unlike an edit, this is no new word from the user on the lesson.
    pub(super) fn amend(&self, record: &Record, mut changes: Vec<(Field, String)>) -> Result<()> {
        changes.retain(|(field, value)| field.of(&record.entity) != value);
        if changes.is_empty() {
            return Ok(());
        }
        self.replace_text(record, &self.edit_file(record, &changes)?)?;
        let fields: Vec<_> = changes.iter().map(|(field, _)| field.name()).collect();
        self.note(record.key, HistoryEvent::Amended, Some(&fields.join(", ")))
    }
}

/// A lesson holds wherever and as long as either wording does. Two projects make it general.
fn widened(own: &Entity, other: &Entity) -> Vec<(Field, String)> {
    let (own, other) = (Conditions::of(own), Conditions::of(other));
    let mut changes = Vec::new();
    if own.project.is_some_and(|own| other.project.is_none_or(|other| !own.is_same(&other))) {
        changes.push((Field::Project, String::new()));
    }
    if own.expires.is_some_and(|own| other.expires.is_none_or(|other| other > own)) {
        changes
            .push((Field::Expires, other.expires.map(|day| day.to_string()).unwrap_or_default()));
    }
    changes
}
