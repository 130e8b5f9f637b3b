//! Compares a lesson with its neighbours: a duplicate merges, and of two rivals the newer stays.

mod candidates;
pub mod likeness;
mod rivals;
pub mod tidy;
mod verdicts;

use anyhow::Result;
use clew_hermes_files::predecessors::evolve::Entity;
use clew_runtime::gate::GateError;
use clew_runtime::queue::{NewTask, Task};
use jiff::Timestamp;
use likeness::{Comparer, Likeness, bare};
use rusqlite::Transaction;
use verdicts::Relation;

use super::conditions::{are_for_other_projects, is_enforced};
use super::store::{GuidelineStore, Record, Standing};
use super::wording::Wording;
use super::{Guidelines, NAME};

pub const TASK: &str = "compare";
/// Above any learning, so that the next stretch finds this one's lessons in place.
const PRIORITY: i64 = 3;
const MAX_NEIGHBOURS: usize = 6;

struct Neighbour {
    entity: Entity,
    /// `None` for a sentence from Hermes' memory or skills.
    record: Option<Record>,
    /// `Different` until the model has been asked, unless the words are the same.
    relation: Relation,
}

impl Guidelines {
    pub(super) fn queue_comparison(&self, change: &Transaction, key: i64) -> Result<()> {
        let key = &key.to_string();
        let task =
            NewTask { feature: NAME, kind: TASK, key, priority: PRIORITY, ..NewTask::default() };
        self.profile.queue().push_in(change, &task)
    }

    pub(super) fn compare(&self, task: &Task) -> Result<()> {
        let key: i64 = task.key.parse()?;
        let records = self.change(|store, _| store.all())?;
        let Some(lesson) = records.iter().find(|it| it.key == key && it.standing.is_live()) else {
            return Ok(());
        };
        let evidence = self.read_store(|store| store.evidence(key))?;
        let mut neighbours = self.neighbours(lesson, &records, !evidence.is_empty())?;
        let said_in = evidence.iter().filter_map(|it| self.project_of(&it.session_id).transpose());
        let context = rivals::Context {
            said_in: said_in.collect::<Result<_>>()?,
            today: self.day(Timestamp::now()),
        };
        let review = self.settings().review;
        let Err(error) = self.judge(lesson, &mut neighbours) else {
            return self
                .commit(task, |store, _| apply(store, lesson, &neighbours, review, &context));
        };
        // The lesson serves until a retry succeeds, unless it may be one that the user rejected.
        let waits = error.downcast_ref().and_then(GateError::wait).is_some();
        let rejected =
            neighbours.iter().flat_map(|it| &it.record).any(|it| it.standing.is_rejected());
        if !waits && !rejected {
            self.change(|store, _| store.admit(key, review))?;
        }
        Err(error)
    }

    /// Closest first. Only a lesson that was learned may turn out to recur from another project.
    fn neighbours(
        &self,
        lesson: &Record,
        records: &[Record],
        is_learned: bool,
    ) -> Result<Vec<Neighbour>> {
        if is_enforced(&lesson.entity) {
            return Ok(Vec::new());
        }
        let is_incoming = lesson.standing == Standing::Incoming;
        let counts = |peer: &&Record| match peer.standing {
            Standing::Active | Standing::Pending => peer.key != lesson.key,
            Standing::Incoming => peer.key < lesson.key,
            Standing::Forgotten | Standing::Retired => {
                is_incoming && peer.was_rejected_after(lesson)
            }
            Standing::Merged | Standing::Superseded => false,
        };
        let peers =
            records.iter().filter(|it| counts(it) && it.is_peer_of(&lesson.path, &lesson.entity));
        let peers = peers.filter(|it| {
            is_learned && it.standing.is_live()
                || !are_for_other_projects(&it.entity, &lesson.entity)
        });
        let mut others: Vec<_> = peers.map(|it| (it.entity.clone(), Some(it.clone()))).collect();
        if is_incoming {
            let hermes = self.known.on_platform(&self.profile, "", true)?;
            let sentences = hermes.candidates(&lesson.entity.content)?;
            others.extend(sentences.iter().map(|sentence| (bare(sentence), None)));
        }
        if others.is_empty() {
            return Ok(Vec::new());
        }

        let (embedder, snapshot) = (self.profile.embedder(), self.index.snapshot()?);
        let comparer = Comparer { embedder: embedder.as_deref(), snapshot: snapshot.as_deref() };
        let own = comparer.read(&lesson.entity)?;
        let objected_to = self.read_store(|store| store.disputed_by(lesson.key))?;
        let mut close = Vec::new();
        for (entity, record) in others {
            let is_disputed = record.as_ref().is_some_and(|it| objected_to.contains(&it.key));
            let closeness = match own.likeness(&comparer.read(&entity)?) {
                Likeness::Same => {
                    return Ok(vec![Neighbour { entity, record, relation: Relation::Same }]);
                }
                Likeness::Close(closeness) => closeness,
                // "Use yarn" is unlike "use pnpm", but it was said in objection to it.
                Likeness::Apart if is_disputed => f32::MAX,
                Likeness::Apart => continue,
            };
            close.push((closeness, Neighbour { entity, record, relation: Relation::Different }));
        }
        close.sort_by(|a, b| b.0.total_cmp(&a.0));
        Ok(close.into_iter().take(MAX_NEIGHBOURS).map(|(_, neighbour)| neighbour).collect())
    }

    fn judge(&self, lesson: &Record, neighbours: &mut [Neighbour]) -> Result<()> {
        if neighbours.iter().all(|neighbour| neighbour.relation == Relation::Same) {
            return Ok(());
        }
        let others: Vec<_> = neighbours.iter().map(|neighbour| &neighbour.entity).collect();
        let relations = verdicts::ask(&self.profile, &lesson.entity, &others)?;
        // Small models call "do X" and "do not X" the same, and also "port 80" and "port 443".
        let own = Wording::of(&lesson.entity.content);
        for (other, relation) in neighbours.iter_mut().zip(relations) {
            if relation != Relation::Same || !own.excludes(&Wording::of(&other.entity.content)) {
                other.relation = relation;
            }
        }
        Ok(())
    }
}

fn apply(
    store: &GuidelineStore,
    lesson: &Record,
    near: &[Neighbour],
    review: bool,
    context: &rivals::Context,
) -> Result<()> {
    // A verdict is void for a lesson that was edited or removed while the model thought.
    let unchanged = |then: &Record| -> Result<Option<Record>> {
        let now = store.find(then.key)?;
        Ok(now.filter(|now| now.entity == then.entity && now.standing == then.standing))
    };
    let Some(mut lesson) = unchanged(lesson)? else {
        return store.find(lesson.key)?.map_or(Ok(()), |edited| store.admit(edited.key, review));
    };
    let related = |wanted| near.iter().filter(move |it| it.relation == wanted);

    let is_senior = |lesson: &Record, twin: &Record| {
        lesson.standing == Standing::Active
            && !is_enforced(&twin.entity)
            && (twin.standing != Standing::Active || lesson.key < twin.key)
    };

    if let Some(twin) = related(Relation::Same).next() {
        match twin.record.as_ref().map(unchanged).transpose()? {
            None => store.leave_to_hermes(&lesson)?,
            Some(Some(twin)) if is_senior(&lesson, &twin) => store.merge(&twin, &lesson)?,
            Some(Some(twin)) => {
                store.merge(&lesson, &twin)?;
                lesson = twin;
            }
            Some(None) => {}
        }
    }
    store.admit(lesson.key, review)?;

    let mut rivals = Vec::new();
    for rival in related(Relation::Conflict).flat_map(|neighbour| &neighbour.record) {
        rivals.extend(unchanged(rival)?.filter(|rival| rival.standing.is_live()));
    }
    let lesson = store.get(lesson.key)?;
    if lesson.standing.is_live() {
        rivals::settle(store, &lesson, &rivals, context)
    } else {
        Ok(())
    }
}
