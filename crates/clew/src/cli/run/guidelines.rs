//! `clew guidelines`.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Result, ensure};
use clew_conversation::speech;
use clew_features::guidelines::{
    Annotation, Catalogue, Details, Draft, Estimate, Guideline, Selection, Standing, Use,
};
use clew_hermes_files::predecessors::evolve::Field;
use clew_hermes_files::project;
use clew_text::secrets;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use super::work::{self, WorkReport};
use super::{Invocation, Notice, Response, indexing};
use crate::cli::grammar::guidelines::{Action, ConditionArgs, ConsentArgs, ContextArgs};

/// A guideline or its details, with when it applies and whether it helped.
#[derive(Serialize)]
pub struct Annotated<T = Guideline> {
    #[serde(flatten)]
    pub base: T,
    /// `None` once it is erased.
    #[serde(flatten)]
    pub annotation: Option<Annotation>,
    /// Only in `show`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uses: Option<Vec<Use>>,
}

#[derive(Serialize)]
pub struct Listing {
    pub guidelines: Vec<Annotated>,
    pub counts: BTreeMap<&'static str, usize>,
    pub problems: Vec<String>,
}

pub enum Change {
    Added,
    Edited,
    Approved,
    Forgotten,
    Erased,
    Restored,
}

/// A run of `learn` or `tidy`. Both spend model calls, so they state the cost before they start.
#[derive(Serialize)]
pub struct ModelJob {
    pub estimate: Cost,
    pub started: bool,
    /// Those that the job added, or whose status it changed.
    pub guidelines: Vec<Annotated>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tasks: Option<WorkReport>,
    #[serde(skip)]
    pub state: JobState,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Cost {
    Learning(Estimate),
    Tidying { calls: usize },
}

#[derive(PartialEq, Eq)]
pub enum JobState {
    /// A dry run, or there is nothing to do.
    Estimated,
    NeedsConsent,
    Declined,
    Started,
}

pub fn run(invocation: &Invocation, action: Option<Action>) -> Result<Response> {
    let (guidelines, chat) = (&invocation.features().guidelines, &invocation.chat);
    let changed = |change, it| -> Result<_> {
        let guidelines = annotated(invocation, vec![it])?;
        Ok(Response::GuidelineChanged { guidelines, outcome: None, change })
    };
    Ok(match action.unwrap_or(Action::List { status: Vec::new(), all: false }) {
        Action::Recall { text, limit, project, batch } => {
            indexing::before_recall(invocation)?;
            let folder = project
                .filter(|_| chat.scope.is_owner())
                .or_else(|| invocation.in_terminal().then(|| ".".into()));
            let project =
                folder.map(|it| std::path::absolute(it).ok().and_then(|it| project::around(&it)));
            invocation.answer(&text.join(" "), batch, |text| {
                let text = &secrets::mask(text);
                let mut guidelines = match &project {
                    Some(project) => guidelines.recall_in(chat, project.as_deref(), text, limit)?,
                    None => guidelines.recall(chat, text, limit)?,
                };
                let (hints, typed) = (invocation.engine.hints(), speech::typed(text));
                guidelines.retain(|it| !hints.is_wrong("guideline", &it.id, &typed));
                Ok(Response::Recalled { guidelines })
            })?
        }
        Action::List { status: mut statuses, all } => {
            statuses.extend((statuses.is_empty() && !all).then_some(Standing::Active));
            let Catalogue { guidelines, counts, problems } = guidelines.list(chat, &statuses)?;
            let listing =
                Listing { guidelines: annotated(invocation, guidelines)?, counts, problems };
            Response::Guidelines { listing, statuses }
        }
        Action::Show { id } => {
            let base: Details = guidelines.show(chat, &id)?;
            let annotation = guidelines.annotate([&base.guideline])?.into_values().next();
            let uses = Some(guidelines.uses(&base.guideline)?);
            Response::GuidelineDetails {
                guidelines: [Box::new(Annotated { base, annotation, uses })],
            }
        }
        Action::Add { content, context, conditions } => {
            let draft = Draft {
                content: content.join(" "),
                trigger: context.trigger.unwrap_or_default(),
                rationale: context.rationale.unwrap_or_default(),
            };
            let (outcome, added) = guidelines.add_with(chat, &draft, &fields([], *conditions))?;
            Response::GuidelineChanged {
                guidelines: annotated(invocation, vec![added])?,
                outcome: Some(outcome),
                change: Change::Added,
            }
        }
        Action::Edit {
            id,
            content,
            expect,
            context: ContextArgs { trigger, rationale },
            conditions,
        } => {
            let _editing = ensure_unchanged(invocation, &id, expect)?;
            let texts = [
                (Field::Content, content),
                (Field::Trigger, trigger),
                (Field::Rationale, rationale),
            ];
            changed(
                Change::Edited,
                guidelines.edit_fields(chat, &id, &fields(texts, *conditions))?,
            )?
        }
        Action::Approve { id } => changed(Change::Approved, guidelines.approve(chat, &id)?)?,
        Action::Forget { id, erase } => {
            let change = if erase { Change::Erased } else { Change::Forgotten };
            changed(change, guidelines.forget(chat, &id, erase)?)?
        }
        Action::Restore { id } => changed(Change::Restored, guidelines.restore(chat, &id)?)?,
        Action::Learn { session, source, days, limit, consent } => {
            let session = session.map(|name| invocation.session(Some(&name))).transpose()?;
            let ago =
                |days: u16| Timestamp::now() - SignedDuration::from_hours(24 * i64::from(days));
            let selection =
                Selection { session: session.map(|it| it.id), active_since: days.map(ago), limit };
            let progress = invocation.progress("Reading the history");
            let estimate = guidelines.plan_learning_from(source, chat, &selection)?;
            drop(progress);
            let cost = Cost::Learning(estimate.clone());
            run_job(invocation, cost, &consent, || guidelines.start_learning(&estimate))?
        }
        Action::Tidy(consent) => {
            let tidying = guidelines.plan_tidying(chat)?;
            let cost = Cost::Tidying { calls: tidying.guidelines() };
            run_job(invocation, cost, &consent, || guidelines.start_tidying(&tidying))?
        }
    })
}

/// Keeps other edits out for as long as the result is held.
fn ensure_unchanged(
    invocation: &Invocation,
    id: &str,
    expected: Option<Timestamp>,
) -> Result<impl Sized + use<>> {
    let lock = invocation.profile().lock("guideline-edit")?;
    if let Some(expected) = expected {
        let now = invocation.features().guidelines.show(&invocation.chat, id)?.guideline;
        ensure!(
            now.changed_at == expected,
            "Not saved: the guideline was changed elsewhere meanwhile. Check it, and save again."
        );
    }
    Ok(lock)
}

/// Those that the user gave.
fn fields(
    texts: impl IntoIterator<Item = (Field, Option<String>)>,
    conditions: ConditionArgs,
) -> Vec<(Field, String)> {
    let ConditionArgs { kind, on_command, on_file, enforce, project, expires } = conditions;
    let conditions = [
        (Field::Kind, kind),
        (Field::OnCommand, on_command),
        (Field::OnFile, on_file),
        (Field::Enforce, enforce),
        (Field::Project, project),
        (Field::Expires, expires),
    ];
    texts.into_iter().chain(conditions).filter_map(|(field, value)| Some((field, value?))).collect()
}

fn annotated(invocation: &Invocation, guidelines: Vec<Guideline>) -> Result<Vec<Annotated>> {
    let mut annotations = invocation.features().guidelines.annotate(&guidelines)?;
    let each = guidelines.into_iter().map(|base| Annotated {
        annotation: annotations.remove(&base.path),
        base,
        uses: None,
    });
    Ok(each.collect())
}

/// Queues the job if the user agrees. In a terminal it then runs the queue, as no engine may be up.
fn run_job(
    invocation: &Invocation,
    estimate: Cost,
    consent: &ConsentArgs,
    queue: impl FnOnce() -> Result<()>,
) -> Result<Response> {
    let state = ask_consent(invocation, &estimate, consent)?;
    let started = state == JobState::Started;
    let mut job = ModelJob { estimate, started, guidelines: Vec::new(), tasks: None, state };
    if started && invocation.in_terminal() {
        let list = || invocation.features().guidelines.list(&invocation.chat, &[]);
        let before = list()?.guidelines;
        queue()?;
        job.tasks = Some(work::run_queue(invocation, Vec::new())?);
        job.guidelines = annotated(invocation, changed_since(&before, list()?.guidelines))?;
    } else if started {
        queue()?;
    }
    Ok(Response::GuidelineJob(job))
}

fn ask_consent(invocation: &Invocation, cost: &Cost, consent: &ConsentArgs) -> Result<JobState> {
    let (Cost::Learning(Estimate { calls, .. }) | Cost::Tidying { calls }) = cost;
    Ok(match invocation.console {
        _ if *calls == 0 || consent.dry_run => JobState::Estimated,
        Some(console) if consent.yes || console.is_interactive() => {
            console.notify(Notice::Cost(cost));
            let agreed = consent.yes || console.confirm("Go ahead?")?;
            if agreed { JobState::Started } else { JobState::Declined }
        }
        None if consent.yes => JobState::Started,
        _ => JobState::NeedsConsent,
    })
}

/// Leaves out a new guideline that was merged into another at once.
fn changed_since(before: &[Guideline], mut now: Vec<Guideline>) -> Vec<Guideline> {
    let unchanged: HashSet<_> = before.iter().map(|it| (&it.path, it.status.as_str())).collect();
    let existed: HashSet<_> = before.iter().map(|it| &it.path).collect();
    now.retain(|it| {
        !unchanged.contains(&(&it.path, it.status.as_str()))
            && (it.status != Standing::Merged || existed.contains(&it.path))
    });
    now
}
