//! The reference page of the commands.

use std::fmt::Write;

use clap::{Arg, Command, CommandFactory};

use super::NOTICE;
use crate::cli::grammar::TerminalArgs;

const INTRODUCTION: &str = "Every command and flag, as `--help` gives them. \
    [Commands](commands.md) explains how they run in a terminal, in a chat and in a script.";

pub fn page() -> String {
    let mut page = format!("<!-- {NOTICE} -->\n\n# Command reference\n\n{INTRODUCTION}\n");
    let mut clew = TerminalArgs::command().disable_help_subcommand(true);
    clew.build();
    describe(&mut clew, true, &mut page);
    page
}

fn describe(command: &mut Command, is_root: bool, page: &mut String) {
    let usage = command.render_usage().to_string().replace("Usage:", "");
    let usage = Vec::from_iter(usage.lines().map(str::trim)).join("\n");
    let name = command.get_bin_name().unwrap_or(command.get_name());
    let about = command.get_about().unwrap();
    writeln!(page, "\n## {name}\n\n{about}.\n\n```text\n{usage}\n```").unwrap();

    let is_listed =
        |it: &&Arg| !it.is_hide_set() && it.get_id() != "help" && (is_root || !it.is_global_set());
    let rows: String = command.get_arguments().filter(is_listed).filter_map(row).collect();
    if !rows.is_empty() {
        write!(page, "\n| Argument | Meaning |\n|---|---|\n{rows}").unwrap();
    }
    for inner in command.get_subcommands_mut().filter(|it| !it.is_hide_set()) {
        describe(inner, false, page);
    }
}

fn row(argument: &Arg) -> Option<String> {
    let short = argument.get_short().map(|letter| format!("`-{letter}`, ")).unwrap_or_default();
    let mut meaning = argument.get_help()?.to_string();
    let choices = argument.get_possible_values();
    let defaults = argument.get_default_values().iter().map(|it| it.to_string_lossy());
    let details = [
        ("one of", Vec::from_iter(choices.iter().map(|it| it.get_name())).join(", ")),
        ("default", Vec::from_iter(defaults).join(", ")),
    ];
    for (label, values) in details.iter().filter(|_| argument.get_action().takes_values()) {
        meaning.extend((!values.is_empty()).then(|| format!(" [{label}: {values}]")));
    }
    Some(format!("| {short}`{argument}` | {} |\n", meaning.replace('|', "\\|")))
}
