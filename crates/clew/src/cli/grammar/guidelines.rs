//! `clew guidelines`.

use clap::{ArgGroup, Args, Subcommand};
use clew_features::guidelines::Standing;

pub const EXAMPLES: &str = "\
Examples:
  clew guidelines list                       those in force
  clew guidelines recall run the tests       what a message would be given
  clew guidelines add 'Use pnpm.' --trigger 'installing packages'
  clew guidelines add 'Never force-push.' --on-command 'git push.* --force' --enforce block
  clew guidelines edit use-pnpm --project . --expires friday
  clew guidelines show use-pnpm              its evidence and history
  clew guidelines forget use-pnpm
  clew guidelines learn --days 30            mine recent chats; shows the cost first";

#[derive(Subcommand)]
pub enum Action {
    /// Show the guidelines that a message would be given
    Recall {
        /// The message
        #[arg(required_unless_present = "batch", conflicts_with = "batch")]
        text: Vec<String>,
        /// The most to show [default: the prefetch_limit setting]
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
        /// As in a chat in this folder [default: the current one]
        #[arg(long, value_name = "FOLDER")]
        project: Option<std::path::PathBuf>,
        /// Answer each {"query": …} line of stdin with a line of JSON
        #[arg(long)]
        batch: bool,
    },
    /// List the guidelines in force
    List {
        /// Those of another status: pending, incoming, merged, superseded, retired or forgotten
        #[arg(long, value_delimiter = ',', value_parser = super::choice::<Standing>)]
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
        #[command(flatten)]
        conditions: Box<ConditionArgs>,
    },
    /// Change a guideline; an empty value removes a field
    #[command(group(ArgGroup::new("change").required(true).multiple(true).args(["content", "trigger", "rationale", "kind", "on_command", "on_file", "enforce", "project", "expires"])))]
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
        #[command(flatten)]
        conditions: Box<ConditionArgs>,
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
    /// Put a forgotten, retired, merged or superseded guideline, or a quiet one, back into force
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
pub struct ConditionArgs {
    /// When it is given: habit, task, action, or auto to tell from its words
    #[arg(long)]
    pub kind: Option<String>,
    /// Give it before a shell command that matches this regular expression
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    pub on_command: Option<String>,
    /// Give it before a file is written whose path matches this regular expression
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    pub on_file: Option<String>,
    /// What a matching call gets: remind (held once), ask (you decide) or block
    #[arg(long, value_name = "HOW")]
    pub enforce: Option<String>,
    /// The only project in which it holds: a folder such as `.`, or a folder's name
    #[arg(long, value_name = "FOLDER")]
    pub project: Option<String>,
    /// The last day on which it holds, such as 2027-03-31 or friday
    #[arg(long, value_name = "DAY")]
    pub expires: Option<String>,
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
