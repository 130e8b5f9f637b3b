//! `clew guidelines`.

use clap::{ArgGroup, Args, Subcommand};
use clew_features::guidelines::Standing;

pub const EXAMPLES: &str = "\
Examples:
  clew guidelines list                       the lessons in force
  clew guidelines recall run the tests       what a message would be given
  clew guidelines add 'Use pnpm.' --trigger 'installing packages'
  clew guidelines show use-pnpm              its evidence and history
  clew guidelines forget use-pnpm
  clew guidelines learn --days 30            mine recent chats; shows the cost first";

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
        context: ContextArgs,
    },
    /// Change a guideline's text
    #[command(group(ArgGroup::new("change").required(true).multiple(true).args(["content", "trigger", "rationale"])))]
    Edit {
        id: String,
        /// What to do
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        content: Option<String>,
        /// Refuse the change unless its `changed_at` is still this
        #[arg(long, hide = true, value_name = "TIME")]
        expect: Option<jiff::Timestamp>,
        #[command(flatten)]
        context: ContextArgs,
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
    Learn {
        /// Only this chat: its id, the start of it, or its title
        session: Option<String>,
        /// This agent's chats instead of Hermes'
        #[arg(long, value_name = "KIND", value_parser = super::sources::kind(), conflicts_with = "session")]
        source: Option<clew_conversation::Agent>,
        /// Only chats that were active in so many days
        #[arg(long, value_name = "N")]
        days: Option<u16>,
        /// At most so many chats, those with corrections first
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
        #[command(flatten)]
        consent: ConsentArgs,
    },
    /// Have the model merge duplicates and settle contradictions; shows the cost first
    Tidy(ConsentArgs),
}

#[derive(Args)]
pub struct ContextArgs {
    /// The kind of task in which it applies
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub trigger: Option<String>,
    /// Why
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub rationale: Option<String>,
}

#[derive(Args)]
pub struct ConsentArgs {
    /// Go ahead without asking
    #[arg(long, short)]
    pub yes: bool,
    /// Only show the cost
    #[arg(long, conflicts_with = "yes")]
    pub dry_run: bool,
}

fn standing(word: &str) -> Result<Standing, serde_json::Error> {
    serde_json::from_value(word.trim().to_lowercase().into())
}
