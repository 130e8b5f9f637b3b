//! `clew titles retitle-all`.

use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Args;
use clew_features::titles::{Pass, Plan, Selection};
use serde_json::json;

use super::{change, shown};
use crate::cli::style::{self, count};
use crate::cli::{Invocation, Output, Surface};

/// In a chat, the work goes on in the background after this.
const CHAT_PATIENCE: Duration = Duration::from_secs(20);

/// A messenger shows no more in one message. The JSON has them all.
const CHAT_LINES: usize = 20;

#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// Only list the chats: no model call, no change
    #[arg(long)]
    dry_run: bool,
    /// At most this many chats, newest first; the next run takes the next ones
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Skip chats with fewer messages
    #[arg(long, value_name = "N", default_value_t = 0)]
    min_messages: usize,
}

impl Arguments {
    pub fn run(self, invocation: &Invocation) -> Result<Output> {
        let titles = &invocation.engine.features.titles;
        let in_chat = invocation.surface != Surface::Terminal;
        let selection = Selection { limit: self.limit, min_messages: self.min_messages };
        let progress = invocation.progress("Retitling");
        let plan = titles.plan(selection)?;
        if self.dry_run {
            let chats =
                plan.chats.iter().map(|it| format!("{}  {}", it.session_id, shown(&it.title)));
            let summary = format!("{} would be retitled.", count(plan.chats.len(), "chat"));
            let text = report(chats.collect(), summary, &plan, in_chat);
            return Ok(Output::new(json!({"dry_run": true, "plan": plan}), text));
        }
        progress.set_length(plan.chats.len() as u64);
        let began = Instant::now();
        let pass = titles.retitle(&plan, |done| {
            progress.set_position(done as u64);
            progress.set_message(format!("{done} of {}", plan.chats.len()));
            !in_chat || began.elapsed() < CHAT_PATIENCE
        })?;
        if pass.remaining > 0 && pass.stopped.is_none() {
            titles.retitle_later(selection, &pass)?;
        }
        let failures =
            pass.failed.iter().map(|it| style::bad(format!("{}: {}", it.session_id, it.error)));
        let lines = failures.chain(pass.retitled.iter().map(change)).collect();
        let text = report(lines, summary(&pass), &plan, in_chat);
        let failed = pass.stopped.is_some() || !pass.failed.is_empty();
        Ok(Output::new(json!({"dry_run": false, "plan": plan, "pass": pass}), text)
            .failing_if(failed))
    }
}

fn summary(pass: &Pass) -> String {
    let changed = count(pass.retitled.iter().filter(|it| it.changed).count(), "chat");
    match (&pass.stopped, pass.remaining) {
        (Some(why), left) => {
            format!("{changed} retitled, then {why}. Run it again for the other {left}.")
        }
        (None, 0) => format!("{changed} retitled."),
        (None, left) => format!("{changed} retitled; {left} more follow in the background."),
    }
}

fn report(mut lines: Vec<String>, summary: String, plan: &Plan, in_chat: bool) -> String {
    if in_chat && lines.len() > CHAT_LINES {
        let more = lines.split_off(CHAT_LINES).len();
        lines.push(format!("… and {more} more"));
    }
    lines.push(summary);
    let skipped = [
        (plan.protected, "Titled by you, or of unknown origin"),
        (plan.too_short, "Too short"),
        (plan.already_done, "Done earlier in this pass"),
        (plan.beyond_limit, "Beyond the limit"),
    ];
    let skipped = skipped.into_iter().filter(|(chats, _)| *chats > 0);
    lines.extend(skipped.map(|(chats, why)| style::dim(format!("{why}: {chats}"))));
    lines.join("\n")
}
