//! `clew setup` and `clew uninstall`.

use std::path::PathBuf;

use clap::Args;

const EXAMPLES: &str = "\
Examples:
  clew setup                        show the changes, and ask
  clew setup --yes --all-profiles   every profile, unasked
  clew setup --no-embeddings        download nothing";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct InstallArgs {
    /// The hermes program, if it is not on the PATH
    #[arg(long, value_name = "EXE")]
    pub hermes: Option<PathBuf>,
    /// Ask nothing, and accept every offer but the compact list of skills and other agents' chats
    #[arg(long, short)]
    pub yes: bool,
    /// Do not download the embedding model
    #[arg(long)]
    pub no_embeddings: bool,
    /// Leave the plugins that Clew replaces enabled; its matching features stand down
    #[arg(long)]
    pub keep_predecessors: bool,
    /// Set up every profile of this Hermes
    #[arg(long)]
    pub all_profiles: bool,
}

#[derive(Args)]
pub struct UninstallArgs {
    /// Ask nothing
    #[arg(long, short)]
    pub yes: bool,
    /// Also delete Clew's settings, index, title history and pending notes; guideline files stay
    #[arg(long)]
    pub purge: bool,
    /// Remove Clew from every profile of this Hermes
    #[arg(long)]
    pub all_profiles: bool,
}
