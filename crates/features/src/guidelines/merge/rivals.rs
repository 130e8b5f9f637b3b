//! Settles a contradiction. Lessons for different projects or days can stand side by side.

use std::path::PathBuf;

use anyhow::Result;
use jiff::civil::Date;

use crate::guidelines::conditions::{Conditions, is_enforced};
use crate::guidelines::store::{GuidelineStore, Record};

/// Where and when a lesson is compared.
pub struct Context {
    /// The projects of the chats that taught it.
    pub said_in: Vec<PathBuf>,
    pub today: Date,
}

pub fn settle(
    store: &GuidelineStore,
    lesson: &Record,
    rivals: &[Record],
    context: &Context,
) -> Result<()> {
    let age = |record: &Record| (record.said_at, record.key);
    let (own, mut replaceable) = (Conditions::of(&lesson.entity), Vec::new());
    for rival in rivals {
        let theirs = Conditions::of(&rival.entity);
        let projects = own.project.as_ref().zip(theirs.project.as_ref());
        if projects.is_some_and(|(own, theirs)| !own.is_same(theirs))
            || [&own, &theirs].iter().any(|it| it.has_expired(context.today))
            || is_enforced(&rival.entity)
        {
            continue;
        }
        let mut pair = [(rival, &theirs), (lesson, &own)];
        pair.sort_by_key(|(record, _)| age(record));
        let [(older, old), (newer, new)] = pair;
        let is_narrower = new.project.is_some() && old.project.is_none()
            || new.expires.is_some() && old.expires.is_none();
        // A general rule ends a project's own only if it was laid down in that project.
        let is_elsewhere =
            old.project.as_ref().filter(|_| new.project.is_none()).is_some_and(|project| {
                newer.key != lesson.key || !context.said_in.iter().any(|it| project.covers(it))
            });
        match (is_narrower, is_elsewhere) {
            (true, _) => store.make_exception(newer, older)?,
            (_, true) => store.make_exception(older, newer)?,
            _ => replaceable.push(rival),
        }
    }
    match replaceable.iter().max_by_key(|rival| age(rival)) {
        Some(newest) if age(newest) > age(lesson) => store.supersede(lesson, newest),
        _ => replaceable.iter().try_for_each(|rival| store.supersede(rival, lesson)),
    }
}
