//! `learn` and `tidy`, which spend model calls and so say first how many.

use std::collections::HashSet;
use std::io::{self, IsTerminal};

use anyhow::Result;
use clap::Args;
use clew_features::guidelines::{Guideline, Selection, Standing};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::text;
use crate::cli::style::count;
use crate::cli::{Invocation, Output, Surface, terminal, work};
use crate::setup::confirm;

#[derive(Args)]
pub struct Consent {
    /// Go ahead without asking
    #[arg(long, short)]
    yes: bool,
    /// Only show the cost
    #[arg(long, conflicts_with = "yes")]
    dry_run: bool,
}

#[derive(Args)]
pub struct Learn {
    /// Only this chat: its id, the start of it, or its title
    session: Option<String>,
    /// Only chats that were active in so many days
    #[arg(long, value_name = "N")]
    days: Option<u16>,
    /// At most so many chats, those with corrections first
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    consent: Consent,
}

/// Work that is planned and not yet queued.
struct Proposal<'a> {
    calls: usize,
    estimate: Value,
    /// The cost, or that there is nothing to do.
    text: String,
    start: &'a dyn Fn() -> Result<()>,
}

impl Learn {
    pub fn run(self, invocation: &Invocation) -> Result<Output> {
        let guidelines = &invocation.engine.features.guidelines;
        let session = self.session.map(|name| invocation.session(Some(&name))).transpose()?;
        let active_since = self
            .days
            .map(|days| Timestamp::now() - SignedDuration::from_hours(24 * i64::from(days)));
        let selection = Selection {
            session: session.map(|session| session.id),
            active_since,
            limit: self.limit,
        };
        let estimate = {
            let _progress = invocation.progress("Reading the history");
            guidelines.plan_learning(&invocation.chat, &selection)?
        };
        let budget = match estimate.days {
            Some(0 | 1) => String::new(),
            Some(days) => format!(" The daily budget spreads that over {days} days or more."),
            None => " The daily budget allows no call.".to_owned(),
        };
        let text = match estimate.calls {
            0 => "There is nothing new to learn from.".to_owned(),
            calls => format!(
                "Learning from {} takes {} and about {} tokens, plus a small call for each lesson that resembles another.{budget}",
                count(estimate.sessions, "chat"),
                count(calls, "model call"),
                estimate.tokens,
            ),
        };
        let start = &|| guidelines.start_learning(&estimate);
        Proposal { calls: estimate.calls, estimate: json!(estimate), text, start }
            .run(invocation, &self.consent)
    }
}

pub fn tidy(invocation: &Invocation, consent: &Consent) -> Result<Output> {
    let guidelines = &invocation.engine.features.guidelines;
    let tidying = guidelines.plan_tidying(&invocation.chat)?;
    let calls = tidying.guidelines();
    let text = match calls {
        0 => "No guideline resembles another.".to_owned(),
        _ => format!(
            "Comparing the guidelines that resemble an older one takes at most {}.",
            count(calls, "small model call")
        ),
    };
    let start = &|| guidelines.start_tidying(&tidying);
    Proposal { calls, estimate: json!({"calls": calls}), text, start }.run(invocation, consent)
}

impl Proposal<'_> {
    fn run(self, invocation: &Invocation, consent: &Consent) -> Result<Output> {
        let answer = |started: bool, changed: &[Guideline]| json!({"estimate": self.estimate, "started": started, "guidelines": changed});
        let at_terminal = invocation.surface == Surface::Terminal;
        if self.calls == 0 || consent.dry_run {
            return Ok(Output::new(answer(false, &[]), &self.text));
        }
        if !(consent.yes || at_terminal && io::stdin().is_terminal()) {
            return Ok(Output::new(
                answer(false, &[]),
                format!("{}\nAdd --yes to go ahead.", self.text),
            ));
        }
        if !at_terminal {
            (self.start)()?;
            return Ok(Output::new(
                answer(true, &[]),
                format!("{}\nIt runs in the background.", self.text),
            ));
        }
        terminal::say(&self.text);
        if !(consent.yes || confirm("Go ahead?")?) {
            return Ok(Output::new(answer(false, &[]), "Nothing was changed."));
        }

        let all = || {
            invocation
                .engine
                .features
                .guidelines
                .list(&invocation.chat, &[])
                .map(|it| it.guidelines)
        };
        let before: HashSet<_> =
            all()?.into_iter().map(|it| (it.path, it.status.as_str())).collect();
        (self.start)()?;
        let worked = work::run_queue(invocation, Vec::new())?;
        let mut changed = all()?;
        // A new lesson that merged at once is no news.
        let existed: HashSet<_> = before.iter().map(|(path, _)| path).collect();
        changed.retain(|it| {
            !before.contains(&(it.path.clone(), it.status.as_str()))
                && (it.status != Standing::Merged || existed.contains(&it.path))
        });
        let summary =
            format!("{} new or changed. {}", count(changed.len(), "guideline"), worked.text);
        let lines: Vec<_> = changed.iter().map(text::entry).chain([summary]).collect();
        let mut json = answer(true, &changed);
        json["tasks"] = worked.json;
        Ok(Output::new(json, lines.join("\n")).failing_if(worked.failed))
    }
}
