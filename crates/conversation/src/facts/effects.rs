//! What a call is about to do, in forms that a user's pattern can be matched against.

use clew_text::{cut, secrets};
use regex::Regex;

use super::files::{self, Touch};
use super::shell::{Joint, Script, Step, Word};
use super::{operands, programs};
use crate::ToolCall;

/// Stands for an argument that is prose or a script, and not part of the command.
const TEXT: &str = "\"\"";
const MAX_PIPELINE_CHARS: usize = 1000;
const SUMMARY_CHARS: usize = 120;
const TEXT_OPTIONS: [&str; 6] = ["-m", "-am", "--message", "--title", "--body", "--grep"];

/// The commands that a call runs and the files that it writes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Effects {
    /// In the order in which they run.
    pub commands: Vec<SimpleCommand>,
    /// Changed, created or deleted, by a tool or by one of the commands.
    pub files: Vec<String>,
}

/// One command of a line, without its quotes, quoted text and here-documents.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SimpleCommand {
    /// With the assignments, wrappers such as `sudo`, and redirections.
    pub written: String,
    /// From the program's name on, without the options before a subcommand: `git commit -a`.
    pub plain: String,
    /// The plain form, and the same for the commands that its output is piped through.
    pipeline: String,
    /// Where it runs. Empty if the line does not say.
    pub folder: String,
    /// It asks for help or a dry run, and does nothing.
    pub only_asks: bool,
}

impl Effects {
    pub fn of(call: &ToolCall) -> Self {
        let (steps, touched) = match Script::of(call) {
            Some(Script { steps, .. }) => {
                let touched = steps.iter().flat_map(operands::touched).collect();
                (steps, touched)
            }
            None => (Vec::new(), files::touched_by(call)),
        };
        let written = touched.into_iter().filter(|(_, touch)| *touch != Touch::Read);
        let mut commands: Vec<_> = steps.iter().map(SimpleCommand::of).collect();
        for at in (1..commands.len()).rev().filter(|at| steps[at - 1].joint == Joint::Pipe) {
            let rest = cut::clip(&commands[at].pipeline, MAX_PIPELINE_CHARS).into_owned();
            commands[at - 1].pipeline.extend([" | ", &rest]);
        }
        Self { commands, files: written.map(|(path, _)| path.replace('\\', "/")).collect() }
    }
}

impl SimpleCommand {
    fn of(step: &Step) -> Self {
        let arguments = arguments(step);
        let program = step.words.first().map(shown);
        let outputs = step.outputs.iter().flat_map(|file| [">", shown(file)]);
        let written = step.wrappers.iter().map(shown).chain(program).chain(arguments.clone());
        let plain = [step.program()].into_iter().chain(arguments.skip(leading_options(step)));
        let plain = plain.collect::<Vec<_>>().join(" ");
        Self {
            written: written.chain(outputs).collect::<Vec<_>>().join(" "),
            pipeline: plain.clone(),
            plain,
            folder: step.folder.to_string(),
            only_asks: step.has(&["--help", "--dry-run"]),
        }
    }

    /// Only a pattern that spells out a pipe, as `curl .*\| sh` does, reaches past one.
    pub fn matches(&self, pattern: &Regex) -> bool {
        pattern.is_match(&self.plain)
            || self.written != self.plain && pattern.is_match(&self.written)
            || pattern.as_str().contains(r"\|") && pattern.is_match(&self.pipeline)
    }

    /// Short, and without secrets.
    pub fn summary(&self) -> String {
        cut::clip(&secrets::mask(&self.plain.replace(TEXT, "…")), SUMMARY_CHARS).into_owned()
    }
}

/// Whether a word is the name of a well-known program that builds, tests or installs.
pub fn is_dev_tool(word: &str) -> bool {
    programs::ecosystem(word).is_some() || programs::is("runs tasks", word)
}

fn shown(word: &Word) -> &str {
    if word.text.is_empty() || word.text.contains(char::is_whitespace) { TEXT } else { &word.text }
}

fn arguments(step: &Step) -> impl Iterator<Item = &str> + Clone {
    let prints = matches!(step.program(), "echo" | "printf");
    let sought = step.operands(&[]).first().copied().filter(|_| step.is("searches"));
    step.words.windows(2).map(move |pair| {
        let is_message = TEXT_OPTIONS.contains(&&*pair[0].text) && !step.is("interprets");
        let is_sought = sought.is_some_and(|word| std::ptr::eq(word, &pair[1]));
        if prints || is_message || is_sought { TEXT } else { shown(&pair[1]) }
    })
}

/// How many words stand before the subcommand, as `-C dir` does in `git -C dir commit`.
fn leading_options(step: &Step) -> usize {
    let has_subcommands =
        step.program() == "git" || step.is("names things") || step.is("runs tasks");
    let verb = step.subcommands().first().copied().filter(|_| has_subcommands);
    let is_verb = |word: &Word| verb.is_some_and(|verb| std::ptr::eq(verb, word));
    step.arguments().iter().position(is_verb).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn of(line: &str) -> Effects {
        let arguments = json!({"command": line});
        Effects::of(&ToolCall { name: "terminal".into(), arguments, ..ToolCall::default() })
    }

    #[test]
    fn a_line_gives_each_command_without_its_text() {
        let line = "cd app && CI=1 sudo /usr/bin/git -C lib commit -m 'drop it' | tee log; \
                    echo rm -rf; grep -n stash notes\ncat <<END > out.txt\ngit push\nEND";

        let Effects { commands, files } = of(line);

        let plain: Vec<_> = commands.iter().map(|it| it.plain.replace(TEXT, "_")).collect();
        let expected =
            ["cd app", "git commit -m _", "tee log", "echo _ _", "grep -n _ notes", "cat"];
        assert_eq!(plain, expected);
        assert_eq!(commands[1].written, r#"CI=1 sudo /usr/bin/git -C lib commit -m """#);
        assert_eq!(files, ["app/log", "app/out.txt"]);
    }
}
