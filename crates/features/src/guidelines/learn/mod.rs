//! Reads a stretch of a chat once, and keeps the lessons that its turns bear out.

mod extract;
pub mod follow;
pub mod grounding;
pub mod history;
mod plan;
mod progress;
mod provenance;
mod recovery;
pub mod speech;
mod stretch;
mod trajectories;
mod transcript;

use std::collections::HashMap;

use anyhow::Result;
use clew_conversation::Frame;
use clew_hermes_files::predecessors::evolve::Trajectory;
use clew_runtime::queue::Task;
use extract::Findings;
use grounding::{Flaw, LessonChecker};
use stretch::{LearningPriority, Stretch};

use super::Guidelines;
use super::audience::{self, Audience};
use super::draft::Draft;
use super::recall::list;
use super::store::{Author, Evidence, Intake, Offer, Standing};

/// One for each chat. It reads one stretch, and queues itself for the next.
pub const TASK: &str = "learn";
const MAX_GIVEN: usize = 8;

/// A lesson that the agent had before it from some turn on.
struct Given<'a> {
    key: i64,
    item: &'a str,
    turn: usize,
}

#[derive(Default)]
struct Extracted {
    lessons: Vec<(Draft, Vec<Evidence>)>,
    objections: Vec<(i64, Evidence)>,
}

impl Guidelines {
    pub(super) fn learn(&self, task: &Task) -> Result<()> {
        let session = &task.key;
        let Some(conversation) = self.conversation(session)? else { return Ok(()) };
        let mut plan = self.plan(&conversation, false)?;
        let due = plan.stretches.iter().filter(|(wait, _)| wait.is_zero()).count();
        if due == 0 {
            return task.commit(|change| self.queue_reading(change, session, &plan.stretches));
        }
        // A retry takes the next stretch, so that one which the model cannot read blocks no other.
        let (_, stretch) = plan.stretches.remove(task.attempts as usize % due);
        let extracted = match stretch.priority {
            LearningPriority::Empty => Extracted::default(),
            _ => self.read(task, &stretch, &plan.audience)?,
        };
        self.commit(task, |store, change| {
            let (audience, author) = (&plan.audience, Author::Learner);
            for (draft, evidence) in &extracted.lessons {
                let said_at = evidence.iter().map(|evidence| evidence.at).max().unwrap_or_default();
                let offer = Offer { draft, audience, author, evidence, said_at };
                if let Intake::New(key) = store.take(&offer)? {
                    self.queue_comparison(change, key)?;
                }
            }
            for (key, evidence) in &extracted.objections {
                store.dispute(*key, evidence)?;
            }
            progress::mark_read(change, session, &stretch.turns)?;
            self.queue_reading(change, session, &plan.stretches)
        })
    }

    fn read(&self, task: &Task, stretch: &Stretch, audience: &Audience) -> Result<Extracted> {
        let session = &stretch.chat.session;
        if let Some(bucket) = audience.home()
            && !self.read_store(|store| store.folders())?.are_all_missing()
        {
            let trajectory = Trajectory::new(&self.files(), bucket, &session.id);
            let keys: Vec<_> = stretch.turns.iter().map(|turn| turn.key).collect();
            task.write(|change| self.trajectories(change).note(&session.id, &trajectory))?;
            let messages = transcript::trajectory(&stretch.turns);
            // The store's lock also keeps two engines from rewriting the file at once.
            task.write(|_| Ok(trajectory.record(&session.id, &keys, &messages)?))?;
        }
        let given = self.given(stretch, audience)?;
        let items: Vec<_> = given.iter().map(|given| given.item).collect();
        let findings = extract::ask(&self.profile, stretch, &items)?;

        let mut extracted =
            sift(&findings, &LessonChecker::new(stretch.chat, &stretch.turns), &given);
        if !extracted.lessons.is_empty() {
            self.known.refresh(&self.profile)?;
            let hermes = self.known.on_platform(&self.profile, &session.source, true)?;
            for lesson in std::mem::take(&mut extracted.lessons) {
                if hermes.saying(&lesson.0.content)?.is_none() {
                    extracted.lessons.push(lesson);
                }
            }
        }
        Ok(extracted)
    }

    /// The latest lessons that were recalled before the stretch's last turn and are still in force.
    fn given<'a>(&self, stretch: &Stretch<'a>, audience: &Audience) -> Result<Vec<Given<'a>>> {
        let last = stretch.turns.last().map_or(0, |turn| turn.number);
        let mut recalled = Vec::new();
        for turn in stretch.chat.turns.iter().filter(|turn| turn.number < last) {
            let lists = turn.injected.iter().filter(|it| it.frame == Frame::Guidelines);
            let items = lists.flat_map(|injection| list::items(&injection.body));
            recalled.extend(items.map(|item| (item, turn.number)));
        }
        if recalled.is_empty() {
            return Ok(Vec::new());
        }
        let mut records = self.change(|store, _| store.all())?;
        records.retain(|it| it.standing == Standing::Active);
        records.retain(|it| audience.is_given(&audience::label(&it.path, &it.entity)));
        let mut keys: HashMap<_, _> =
            records.iter().map(|record| (list::item(&record.entity), record.key)).collect();
        let in_force = |(item, turn)| Some(Given { key: keys.remove(item)?, item, turn });
        let mut given: Vec<_> = recalled.into_iter().filter_map(in_force).collect();
        Ok(given.split_off(given.len().saturating_sub(MAX_GIVEN)))
    }
}

/// Keeps what the turns bear out, in the order in which it was said.
fn sift(findings: &Findings, checker: &LessonChecker, given: &[Given]) -> Extracted {
    let lessons = findings.guidelines.0.iter().filter_map(|proposal| {
        let checked = proposal.draft().map_err(|_| Flaw::Malformed).and_then(|draft| {
            let evidence = checker.check(&draft, &proposal.citations())?;
            Ok((draft, evidence))
        });
        checked.inspect_err(|flaw| tracing::warn!("a proposed guideline was dropped: {flaw}")).ok()
    });
    let mut lessons: Vec<_> = lessons.collect();
    lessons.sort_by_key(|(_, evidence)| evidence.iter().map(|evidence| evidence.turn).max());
    let objections = findings.disputed.0.iter().filter_map(|dispute| {
        let given = given.get(dispute.guideline.checked_sub(1)?)?;
        Some((given.key, checker.objection(&dispute.citation, given.turn)?))
    });
    Extracted { lessons, objections: objections.collect() }
}
