//! `clew` in a terminal: its own commands, its output and its exit status.

mod console;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use clap::{CommandFactory, Parser};
use clew_hermes_files::home::Home;
use clew_runtime::Profile;
use clew_text::secrets;
pub use console::Stdio;
use serde_json::json;
use tracing::level_filters::LevelFilter;

use super::grammar::{Command, TerminalArgs, TerminalCommand, UsageError};
use super::mcp;
use super::render::{self, View, style};
use super::run::{self, Invocation};
use crate::engine::Engine;
use crate::logging;
use crate::serve::{self, LaunchedHost};
use crate::setup::permissions;

pub fn main() -> ExitCode {
    let args = TerminalArgs::parse();
    let as_json = args.json;
    match execute(args) {
        Ok(status) => status,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            let message = secrets::mask(&format!("{error:#}")).into_owned();
            console::print_to_stderr(&format!("{} {message}", style::bad("error:")));
            if as_json {
                // If stdout is closed, the message on stderr is enough.
                _ = writeln!(io::stdout(), "{}", json!({"error": message}));
            }
            ExitCode::from(if error.is::<UsageError>() { 2 } else { 1 })
        }
    }
}

fn execute(TerminalArgs { home, json, command }: TerminalArgs) -> Result<ExitCode> {
    let from_hermes = std::env::var_os("HERMES_HOME").filter(|path| !path.is_empty());
    let home =
        home.or(from_hermes.map(PathBuf::from)).map(Home::new).or_else(Home::platform_default);
    let home = home.context("There is no home folder to look in. Pass --home DIR.")?;
    let is_served = matches!(command, TerminalCommand::Serve);
    logging::start(if is_served { LevelFilter::WARN } else { LevelFilter::ERROR });
    let inspect = || View::terminal(&Profile::inspect(home.clone()));
    let (response, view) = match command {
        TerminalCommand::Serve => {
            serve::run(home);
            return Ok(ExitCode::SUCCESS);
        }
        TerminalCommand::Mcp => {
            ensure_exists(&home)?;
            mcp::run(home)?;
            return Ok(ExitCode::SUCCESS);
        }
        TerminalCommand::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut TerminalArgs::command(), "clew", &mut script);
            io::stdout().write_all(&script)?;
            return Ok(ExitCode::SUCCESS);
        }
        TerminalCommand::Setup(args) => (run::setup::install(&Stdio, &home, &args)?, inspect()),
        TerminalCommand::Uninstall(args) => {
            (run::setup::uninstall(&Stdio, &home, &args)?, inspect())
        }
        TerminalCommand::Anywhere(command) => {
            // The first source makes the folder, on a machine without Hermes.
            if !matches!(command, Command::Sources { .. }) {
                ensure_exists(&home)?;
            }
            let host = Arc::new(LaunchedHost::new(home.clone()));
            let engine = Engine::new(Profile::new(home, host));
            prepare(&engine, &command);
            let response = run::run(&Invocation::local(&engine, &Stdio), command)?;
            (response, View::terminal(&engine.profile))
        }
    };
    if json {
        let json = render::json(&response);
        if !json.is_null() {
            writeln!(io::stdout(), "{json}")?;
        }
    } else {
        let text = render::text(&response, &view);
        let text = style::for_terminal(text.trim_end());
        let is_paged = matches!(response, run::Response::Show(_)) && console::page(&text)?;
        if !is_paged && !text.is_empty() {
            writeln!(anstream::stdout(), "{text}")?;
        }
    }
    Ok(ExitCode::from(u8::from(response.failed())))
}

fn ensure_exists(home: &Home) -> Result<()> {
    ensure!(
        home.root().is_dir(),
        "There is no Hermes profile at {}. Pass --home DIR, or run `clew setup`. \
         Without Hermes, start with `clew sources add`.",
        home.root().display()
    );
    Ok(())
}

fn prepare(engine: &Engine, command: &Command) {
    if !matches!(command, Command::Doctor { .. }) {
        permissions::make_private_after_restore(engine);
    }
    let shows_findings =
        matches!(command, Command::Doctor { .. } | Command::Status | Command::Config(_));
    if !shows_findings && let Some(finding) = engine.profile.sources().config_finding() {
        console::print_to_stderr(&secrets::mask(&render::finding(&finding)));
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
