//! `clew` in a terminal: its own commands, its output and its exit status.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use clap::{CommandFactory, Parser, Subcommand};
use clew_hermes_files::home::Home;
use clew_runtime::{Chat, Profile};
use clew_text::secrets;
use tracing::level_filters::LevelFilter;

use super::{Command, Invocation, Output, Surface, Usage, style};
use crate::engine::Engine;
use crate::serve::{self, LaunchedHost};
use crate::{logging, setup};

const EXAMPLES: &str = "\
Examples:
  clew setup                           install into Hermes
  clew search dentist last week        find a past chat
  clew skills route 'merge these PDFs' see which skill a request would get
  clew guidelines list                 see what Clew has learned
  clew config handoff.mode auto        change a setting

In a chat, the same commands follow /clew.";

/// Keeps long work in Hermes Agent findable and continuous
#[derive(Parser)]
#[command(name = "clew", version, after_help = EXAMPLES, arg_required_else_help = true)]
struct Arguments {
    /// The Hermes profile [default: $HERMES_HOME, then ~/.hermes]
    #[arg(long, global = true, value_name = "DIR")]
    home: Option<PathBuf>,
    /// Answer in JSON
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: TerminalCommand,
}

#[derive(Subcommand)]
enum TerminalCommand {
    /// Install Clew into Hermes, or bring it up to date
    Setup(setup::Install),
    #[command(flatten)]
    Anywhere(Command),
    /// Remove Clew from Hermes, and keep your data
    #[command(after_help = "Example:\n  clew uninstall --yes --all-profiles")]
    Uninstall(setup::Uninstall),
    /// Print completions for a shell
    #[command(
        after_help = "Example:\n  clew completions bash > ~/.local/share/bash-completion/completions/clew"
    )]
    Completions { shell: clap_complete::Shell },
    /// Answer the plugin on stdin and stdout
    #[command(hide = true)]
    Serve,
}

pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let as_json = arguments.json;
    let shown = arguments.run().and_then(|output| {
        show(&output, as_json)?;
        Ok(output.failed)
    });
    match shown {
        Ok(failed) => ExitCode::from(u8::from(failed)),
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            let message = secrets::mask(&format!("{error:#}")).into_owned();
            say(&format!("{} {message}", style::bad("error:")));
            if as_json {
                // The error is on stderr already, should stdout be closed.
                _ = show(&Output::new(serde_json::json!({"error": message}), ""), true);
            }
            ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
        }
    }
}

impl Arguments {
    fn run(self) -> Result<Output> {
        let from_hermes = std::env::var_os("HERMES_HOME").filter(|path| !path.is_empty());
        let home = self
            .home
            .or(from_hermes.map(PathBuf::from))
            .map(Home::new)
            .or_else(Home::platform_default);
        let home = home.context("There is no home folder to look in. Pass --home DIR.")?;
        let is_served = matches!(self.command, TerminalCommand::Serve);
        logging::start(if is_served { LevelFilter::WARN } else { LevelFilter::ERROR });
        match self.command {
            TerminalCommand::Serve => {
                serve::run(home);
                Ok(Output::default())
            }
            TerminalCommand::Setup(install) => install.run(&home),
            TerminalCommand::Uninstall(uninstall) => uninstall.run(&home),
            TerminalCommand::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "clew", &mut script);
                io::stdout().write_all(&script)?;
                Ok(Output::default())
            }
            TerminalCommand::Anywhere(command) => {
                let root = home.root();
                ensure!(
                    root.is_dir(),
                    "There is no Hermes profile at {}. Pass --home DIR, or run `clew setup`.",
                    root.display()
                );
                let host = Arc::new(LaunchedHost::new(home.clone()));
                command.run(&invocation(&Engine::new(Profile::new(home, host))))
            }
        }
    }
}

/// The owner, at the terminal.
pub fn invocation(engine: &Engine) -> Invocation<'_> {
    Invocation { engine, chat: Chat::local(""), surface: Surface::Terminal }
}

/// A line for the person at the terminal that is no part of the result.
pub fn say(line: &str) {
    anstream::eprintln!("{}", style::for_terminal(line));
}

fn show(output: &Output, as_json: bool) -> io::Result<()> {
    match as_json {
        true if !output.json.is_null() => writeln!(io::stdout(), "{}", output.json),
        false if !output.text.is_empty() => {
            writeln!(anstream::stdout(), "{}", style::for_terminal(output.text.trim_end()))
        }
        _ => Ok(()),
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_grammar_is_consistent() {
        Arguments::command().debug_assert();
    }
}
