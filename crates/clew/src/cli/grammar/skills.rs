//! `clew skills`.

use clap::{Args, Subcommand};

#[derive(Subcommand)]
pub enum Action {
    /// Show which skills a request would get
    #[command(after_help = "Examples:\n  \
        clew skills route \"merge these PDFs\"\n  \
        clew skills route --explain \"why is this PDF so large?\"\n  \
        echo '{\"query\": \"merge these PDFs\"}' | clew skills route --batch")]
    Route {
        /// The request, as you would type it
        #[arg(required_unless_present = "batch", conflicts_with = "batch")]
        text: Vec<String>,
        /// Show why each skill was or was not chosen
        #[arg(long)]
        explain: bool,
        /// Answer each {"query": …} line of standard input with one line of JSON
        #[arg(long)]
        batch: bool,
        #[command(flatten)]
        platform: Platform,
    },
    /// List the skills on offer, and those that are withheld or unreadable
    List(Platform),
    /// Find skills that are duplicates, unused, vague or broken; changes nothing
    Audit {
        /// How many skills of each kind to show; the JSON has all
        #[arg(long, default_value_t = 15, value_name = "N")]
        limit: usize,
        #[command(flatten)]
        platform: Platform,
    },
    /// Analyse the audit of past decisions, and show what was learned
    Stats {
        /// How many of the latest decisions to include
        #[arg(long, default_value_t = 20, value_name = "N")]
        limit: usize,
    },
    /// Forget what was learned from the skills that the agent loaded or ignored
    Reset {
        /// Delete the audit of past decisions too
        #[arg(long)]
        audit: bool,
    },
}

#[derive(Args)]
pub struct Platform {
    /// As on this platform, such as telegram [default: the one you are on]
    #[arg(long, value_name = "NAME")]
    pub platform: Option<String>,
}

impl Action {
    /// Only plain routing is: the rest shows paths and other people's activity.
    pub fn is_for_everyone(&self) -> bool {
        matches!(self, Self::Route { explain: false, platform: Platform { platform: None }, .. })
    }
}
