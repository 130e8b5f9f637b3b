//! `clew guidelines`.

mod background;
mod text;

use anyhow::Result;
use clap::{ArgGroup, Args, Subcommand};
use clew_features::guidelines::{Draft, Edit, Guideline, Outcome, Standing};
use clew_runtime::Feature;
use clew_text::secrets;
use serde_json::json;

use super::{Invocation, Output, Surface};

const EXAMPLES: &str = "\
Examples:
  clew guidelines list                       the lessons in force
  clew guidelines recall run the tests       what a message would be given
  clew guidelines add 'Use pnpm.' --trigger 'installing packages'
  clew guidelines show use-pnpm              its evidence and history
  clew guidelines forget use-pnpm
  clew guidelines learn --days 30            mine recent chats; shows the cost first";

#[derive(Subcommand)]
pub enum Command {
    /// See, change and learn the lessons that Clew recalls
    #[command(after_help = EXAMPLES)]
    Guidelines {
        #[command(subcommand)]
        action: Option<Action>,
    },
}

#[derive(Subcommand)]
pub enum Action {
    /// Show the guidelines that a message would be given
    Recall {
        #[arg(required_unless_present = "batch", conflicts_with = "batch")]
        text: Vec<String>,
        /// The most to show [default: the prefetch_limit setting]
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
        /// Answer each {"query": …} line of stdin with a line of JSON
        #[arg(long)]
        batch: bool,
    },
    /// List the guidelines in force
    List {
        /// Those of another status: pending, incoming, merged, superseded, retired or forgotten
        #[arg(long, value_delimiter = ',', value_parser = standing)]
        status: Vec<Standing>,
        /// Those of every status
        #[arg(long, conflicts_with = "status")]
        all: bool,
    },
    /// Show a guideline with its evidence and history
    Show { id: String },
    /// Add a guideline
    Add {
        /// What to do, in a sentence or two
        #[arg(required = true)]
        content: Vec<String>,
        #[command(flatten)]
        notes: Notes,
    },
    /// Change a guideline's text
    #[command(group(ArgGroup::new("change").required(true).multiple(true).args(["content", "trigger", "rationale"])))]
    Edit {
        id: String,
        /// What to do
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        content: Option<String>,
        #[command(flatten)]
        notes: Notes,
    },
    /// Put a guideline from the review queue into force
    Approve { id: String },
    /// Stop recalling a guideline, or reject a pending one
    Forget {
        id: String,
        /// Also delete its text and evidence, so that it cannot be restored
        #[arg(long)]
        erase: bool,
    },
    /// Put a forgotten, retired, merged or superseded guideline back into force
    Restore { id: String },
    /// Learn from the chats that have not been read; shows the cost first
    Learn(background::Learn),
    /// Have the model merge duplicates and settle contradictions; shows the cost first
    Tidy(background::Consent),
}

#[derive(Args)]
pub struct Notes {
    /// The kind of task in which it applies
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    trigger: Option<String>,
    /// Why
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    rationale: Option<String>,
}

fn standing(word: &str) -> Result<Standing, serde_json::Error> {
    serde_json::from_value(word.trim().to_lowercase().into())
}

impl Command {
    pub fn run(self, invocation: &Invocation) -> Result<Output> {
        let Self::Guidelines { action } = self;
        let (guidelines, chat) = (&invocation.engine.features.guidelines, &invocation.chat);
        match action.unwrap_or(Action::List { status: Vec::new(), all: false }) {
            Action::Recall { text, limit, batch } => {
                recall(invocation, &text.join(" "), limit, batch)
            }
            Action::List { mut status, all } => {
                status.extend((status.is_empty() && !all).then_some(Standing::Active));
                let catalogue = guidelines.list(chat, &status)?;
                Ok(Output::new(&catalogue, text::catalogue(&catalogue, &status)))
            }
            Action::Show { id } => {
                let details = guidelines.show(chat, &id)?;
                let shown = text::details(&details, invocation.profile().now().time_zone());
                Ok(Output::new(json!({"guidelines": [details]}), shown))
            }
            Action::Add { content, notes } => {
                let (trigger, rationale) =
                    (notes.trigger.unwrap_or_default(), notes.rationale.unwrap_or_default());
                let (outcome, added) = guidelines
                    .add(chat, &Draft { content: content.join(" "), trigger, rationale })?;
                let mut output = changed(
                    if outcome == Outcome::Merged { "Known already:" } else { "Added" },
                    &added,
                );
                output.json["outcome"] = json!(outcome);
                Ok(output)
            }
            Action::Edit { id, content, notes: Notes { trigger, rationale } } => Ok(changed(
                "Changed",
                &guidelines.edit(chat, &id, &Edit { content, trigger, rationale })?,
            )),
            Action::Approve { id } => Ok(changed("Approved", &guidelines.approve(chat, &id)?)),
            Action::Forget { id, erase } => Ok(changed(
                if erase { "Erased" } else { "Forgot" },
                &guidelines.forget(chat, &id, erase)?,
            )),
            Action::Restore { id } => Ok(changed("Restored", &guidelines.restore(chat, &id)?)),
            Action::Learn(learn) => learn.run(invocation),
            Action::Tidy(consent) => background::tidy(invocation, &consent),
        }
    }

    /// The feature keeps each caller to their own lessons, and the rest to the owner.
    pub fn is_for_everyone(&self) -> bool {
        true
    }
}

fn recall(
    invocation: &Invocation,
    text: &str,
    limit: Option<usize>,
    batch: bool,
) -> Result<Output> {
    let guidelines = &invocation.engine.features.guidelines;
    prepare(invocation)?;
    let answer = |text: &str| -> Result<Output> {
        let recalled = guidelines.recall(&invocation.chat, &secrets::mask(text), limit)?;
        Ok(Output::new(json!({"guidelines": recalled}), text::recalled(&recalled)))
    };
    if batch { invocation.batch(|query| Ok(answer(query)?.json)) } else { answer(text) }
}

/// For a command that recalls. Inside Hermes the engine keeps the index level by itself.
pub fn prepare(invocation: &Invocation) -> Result<()> {
    if invocation.surface == Surface::Terminal { index(invocation) } else { Ok(()) }
}

/// Catches up with the files behind a spinner, unless guidelines are off.
pub fn index(invocation: &Invocation) -> Result<()> {
    let guidelines = &invocation.engine.features.guidelines;
    let _progress = invocation.progress("Indexing guidelines");
    if guidelines.enabled() { guidelines.index() } else { Ok(()) }
}

fn changed(verb: &str, guideline: &Guideline) -> Output {
    Output::new(json!({"guidelines": [guideline]}), format!("{verb} {}", text::entry(guideline)))
}
