//! Reads a stretch of a chat once, and keeps the lessons that its turns bear out.

mod extract;
pub mod follow;
mod given;
pub mod grounding;
pub mod history;
mod limits;
mod patterns;
mod plan;
mod progress;
mod provenance;
mod recovery;
pub mod speech;
mod stretch;
mod trajectories;
mod transcript;
mod waiting;

use anyhow::Result;
use clew_hermes_files::predecessors::evolve::{EntityPath, Field, Trajectory};
use clew_runtime::queue::Task;
use extract::{Proposal, Remark};
use given::Given;
use grounding::{Flaw, LessonChecker};
use stretch::{LearningPriority, Stretch};

use super::Guidelines;
use super::audience::Audience;
use super::draft::Draft;
use super::store::{Author, Evidence, EvidenceKind, Intake, Offer};

/// One for each chat. It reads one stretch, and queues itself for the next.
pub const TASK: &str = "learn";
const MAX_GIVEN: usize = 8;

struct Learned {
    draft: Draft,
    fields: Vec<(Field, String)>,
    evidence: Vec<Evidence>,
}

#[derive(Default)]
struct Extracted {
    /// In the order in which they were said.
    lessons: Vec<Learned>,
    /// What the user said for or against lessons that the agent was given, by their keys.
    remarks: Vec<(i64, Evidence)>,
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
        let given = self.given(&stretch, &plan.audience)?;
        let relevance =
            given.iter().filter_map(|it| Some((&it.record.path, it.was_relevant(&stretch)?)));
        let relevance: Vec<(&EntityPath, bool)> = relevance.collect();
        let extracted = match stretch.priority {
            LearningPriority::Empty => Extracted::default(),
            _ => self.read(task, &stretch, &plan.audience, &given)?,
        };
        self.commit(task, |store, change| {
            let (audience, author) = (&plan.audience, Author::Learner);
            for Learned { draft, fields, evidence } in &extracted.lessons {
                let said_at = evidence.iter().map(|evidence| evidence.at).max().unwrap_or_default();
                let offer = Offer { draft, fields, audience, author, evidence, said_at };
                if let Intake::New(key) = store.take(&offer)? {
                    self.queue_comparison(change, key)?;
                }
            }
            for (key, evidence) in &extracted.remarks {
                match evidence.kind {
                    EvidenceKind::Disputed => store.dispute(*key, evidence)?,
                    _ => store.repeat(*key, evidence)?,
                }
            }
            for (path, relevant) in &relevance {
                store.note_relevance(path, session, *relevant)?;
            }
            progress::mark_read(change, session, &stretch.turns)?;
            self.queue_reading(change, session, &plan.stretches)
        })
    }

    fn read(
        &self,
        task: &Task,
        stretch: &Stretch,
        audience: &Audience,
        given: &[Given],
    ) -> Result<Extracted> {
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
        // The user can have remarked only on what came before their last turn.
        let last = stretch.turns.last().map_or(0, |turn| turn.number);
        let given = &given[..given.partition_point(|it| it.turn < last)];
        let given = &given[given.len().saturating_sub(MAX_GIVEN)..];
        let items: Vec<_> = given.iter().map(|given| &*given.item).collect();
        let findings = extract::ask(&self.profile, stretch, &items)?;

        let (checker, mut lessons) = (LessonChecker::new(stretch.chat, &stretch.turns), Vec::new());
        for proposal in &findings.guidelines.0 {
            lessons.extend(self.sift(proposal, &checker, stretch)?);
        }
        lessons.sort_by_key(|it| it.evidence.iter().map(|evidence| evidence.turn).max());
        let remark = |kind, remark: &Remark| {
            let given = given.get(remark.guideline.checked_sub(1)?)?;
            Some((given.record.key, checker.remark(kind, &remark.citation, given.turn)?))
        };
        let disputed =
            findings.disputed.0.iter().filter_map(|it| remark(EvidenceKind::Disputed, it));
        let repeated = findings.repeated.0.iter().filter_map(|it| remark(EvidenceKind::Said, it));
        Ok(Extracted { lessons, remarks: disputed.chain(repeated).collect() })
    }

    /// The lesson, if the turns bear it out and Hermes does not know it already.
    fn sift(
        &self,
        proposal: &Proposal,
        checker: &LessonChecker,
        stretch: &Stretch,
    ) -> Result<Option<Learned>> {
        let checked = proposal.draft().map_err(|_| Flaw::Malformed).and_then(|draft| {
            let evidence = checker.check(&draft, &proposal.citations())?;
            Ok((draft, evidence))
        });
        let checked =
            checked.inspect_err(|flaw| tracing::warn!("a proposed guideline was dropped: {flaw}"));
        let Ok((draft, evidence)) = checked else { return Ok(None) };
        self.known.refresh(&self.profile)?;
        let hermes = self.known.on_platform(&self.profile, &stretch.chat.session.source, true)?;
        if hermes.saying(&draft.content)?.is_some() {
            return Ok(None);
        }
        let mut fields = self.limits(stretch.chat, &draft, &evidence, proposal.about())?;
        for (field, pattern) in proposal.patterns() {
            match self.checked_pattern(stretch.chat, &evidence, (field, pattern)) {
                Ok(pattern) => fields.push((field, pattern)),
                Err(error) => tracing::warn!("a guideline is kept without its {field}: {error:#}"),
            }
        }
        Ok(Some(Learned { draft, fields, evidence }))
    }
}
