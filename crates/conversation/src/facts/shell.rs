//! Just enough of shell syntax to tell what a command line does.

use std::sync::LazyLock;

use regex::Regex;

use crate::ToolCall;

const SHELL_TOOLS: [&str; 6] =
    ["terminal", "bash", "shell", "sh", "run_command", "execute_command"];

/// Programs that only look, or only prepare the next step.
const INSPECTING: [&str; 31] = [
    "cd", "source", ".", "export", "echo", "printf", "ls", "cat", "head", "tail", "less", "grep",
    "rg", "find", "wc", "sort", "uniq", "cut", "awk", "sed", "jq", "pwd", "which", "tree", "stat",
    "file", "xargs", "sleep", "true", "tee", "mkdir",
];
const INSPECTING_GIT: [&str; 6] = ["status", "diff", "log", "show", "branch", "blame"];

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    clew_text::pattern(
        r#"(?xs) [0-9]?>&[0-9-] | [0-9&]?>>? | <<-? | && | \|\| | [|;\n]
        | (?: "(?:[^"\\]|\\.)*" | '[^']*' | \\[^\n] | [^\s"'\\|;&<>()] )+"#,
    )
});

/// A command line, as its simple commands.
pub struct Script<'a> {
    pub line: &'a str,
    pub steps: Vec<Step<'a>>,
    /// A pipe hides the exit status of all but its last command.
    pub piped: bool,
}

#[derive(Default)]
pub struct Step<'a> {
    /// The program and its arguments, unquoted.
    pub words: Vec<&'a str>,
    /// The files that its output is redirected to.
    pub outputs: Vec<&'a str>,
}

impl<'a> Script<'a> {
    pub fn of(call: &'a ToolCall) -> Option<Self> {
        let line = call.argument("command").or(call.argument("cmd"));
        line.filter(|_| SHELL_TOOLS.contains(&&*call.name)).map(Self::parse)
    }

    fn parse(line: &'a str) -> Self {
        let mut script = Self { line, steps: Vec::new(), piped: false };
        let (mut step, mut here_document, mut at) = (Step::default(), None, 0);
        let next = |at: &mut usize| {
            TOKEN.find_at(line, *at).inspect(|token| *at = token.end()).map(|token| token.as_str())
        };
        while let Some(token) = next(&mut at) {
            match token {
                "\n" if line[..at].ends_with("\\\n") => {}
                "\n" | ";" | "&&" | "||" | "|" => {
                    script.piped |= token == "|";
                    script.steps.push(std::mem::take(&mut step));
                    if let Some(end) = here_document.take_if(|_| token == "\n") {
                        let end = format!("\n{end}\n");
                        at = line[at..]
                            .find(&end)
                            .map_or(line.len(), |found| at + found + end.len());
                    }
                }
                "<<" | "<<-" => here_document = next(&mut at).map(unquote),
                _ if token.len() <= 4 && token.contains(">&") => {}
                _ if token.len() <= 3 && token.ends_with('>') => {
                    step.outputs.extend(next(&mut at).map(unquote));
                }
                _ if step.words.is_empty() && (token == "sudo" || token.contains('=')) => {}
                word => step.words.push(unquote(word)),
            }
        }
        script.steps.push(step);
        script.steps.retain(|step| !step.words.is_empty());
        script
    }

    /// The steps that do something.
    pub fn work(&self) -> impl Iterator<Item = &Step<'a>> {
        self.steps.iter().filter(|step| !step.only_inspects())
    }
}

impl<'a> Step<'a> {
    pub fn program(&self) -> &'a str {
        self.words.first().and_then(|path| path.rsplit('/').next()).unwrap_or_default()
    }

    /// The arguments that are not options.
    pub fn operands(&self) -> impl Iterator<Item = &'a str> {
        self.words.iter().skip(1).copied().filter(|word| !word.starts_with('-'))
    }

    pub fn edits_in_place(&self) -> bool {
        self.program() == "sed" && self.words.iter().any(|word| word.starts_with("-i"))
    }

    fn only_inspects(&self) -> bool {
        match self.program() {
            "git" => self.operands().next().is_some_and(|verb| INSPECTING_GIT.contains(&verb)),
            program => INSPECTING.contains(&program) && !self.edits_in_place(),
        }
    }
}

fn unquote(word: &str) -> &str {
    word.trim_matches(['"', '\''])
}
