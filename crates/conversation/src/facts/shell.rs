//! Just enough of shell syntax to split a command line into its simple commands.
//!
//! Any text is read in one pass, and none is refused: agents write for bash, zsh and sh alike, and
//! a hand-off note quotes commands cut short. No parser crate promises both: `brush-parser` takes
//! exponential time on unclosed brackets, `rable` overflows the stack on deep nesting, and
//! `tree-sitter-bash` ends a here-document at any line that merely starts with its delimiter.

use std::collections::HashMap;
use std::mem::take;
use std::rc::Rc;
use std::sync::LazyLock;

use clew_text::pattern;
use regex::{Captures, Regex};

use super::{paths, programs};
use crate::ToolCall;

const SHELL_TOOLS: [&str; 6] =
    ["terminal", "bash", "shell", "sh", "run_command", "execute_command"];
const SHELLS: [&str; 4] = ["sh", "bash", "zsh", "dash"];
const KEYWORDS: [&str; 13] =
    ["if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac", "!", "{", "}"];

/// Reading stops at this many commands, or this deep in parentheses.
const MAX_STEPS: usize = 1000;
const MAX_NESTING: usize = 64;
/// How many `sh -c` within each other are opened.
const MAX_SHELLS: usize = 2;
/// Variables and loops may make a line this many times as long.
const MAX_GROWTH: usize = 32;

static VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\$(?:([[:word:]]+)|\{([[:word:]]+)\})"));

/// A command line, as its simple commands in the order in which they run.
pub struct Script<'a> {
    pub line: &'a str,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, Default)]
pub struct Step {
    /// The program and its arguments, without keywords, assignments and wrappers such as `sudo`.
    pub words: Vec<Word>,
    /// Those assignments and wrappers.
    pub wrappers: Vec<Word>,
    /// The files that its output is redirected to.
    pub outputs: Vec<Word>,
    /// Where it runs. Empty if the line does not say.
    pub folder: Rc<str>,
    /// What joins it to the next.
    pub joint: Joint,
    /// It stands in a substitution, such as `$(…)`.
    pub captured: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Word {
    /// Without its quotes.
    pub text: String,
    /// It holds a glob, a substitution or a variable whose value is unknown.
    pub expands: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Joint {
    #[default]
    Then,
    And,
    Or,
    Pipe,
    Background,
}

impl<'a> Script<'a> {
    pub fn of(call: &'a ToolCall) -> Option<Self> {
        let line = call.argument("command").or(call.argument("cmd"));
        // An MCP server's tool has the server's name before its own.
        let is_named = |tool: &&str| {
            call.name.strip_suffix(tool).is_some_and(|rest| rest.is_empty() || rest.ends_with('_'))
        };
        let line = line.filter(|_| SHELL_TOOLS.iter().any(is_named))?;
        let folder = call.argument("workdir").and_then(|folder| paths::join("", folder));
        let mut parser = Parser::new(line, folder.unwrap_or_default().into());
        parser.run();
        Some(Self { line, steps: parser.steps })
    }
}

impl Step {
    pub fn program(&self) -> &str {
        self.words.first().map_or("", |word| paths::name(&word.text))
    }

    pub fn arguments(&self) -> &[Word] {
        self.words.get(1..).unwrap_or_default()
    }

    pub fn has(&self, options: &[&str]) -> bool {
        self.arguments().iter().any(|word| options.contains(&&*word.text))
    }

    /// The arguments that are neither options nor the values of the `valued` ones.
    pub fn operands(&self, valued: &[&str]) -> Vec<&Word> {
        let (mut operands, mut words) = (Vec::new(), self.arguments().iter());
        while let Some(word) = words.next() {
            match &*word.text {
                "--" => operands.extend(&mut words),
                option if valued.contains(&option) => _ = words.next(),
                option if option.starts_with('-') => {}
                _ => operands.push(word),
            }
        }
        operands
    }

    /// The value of the first of these options, given as `-o value` or `-o=value`.
    pub fn value(&self, options: &[&str]) -> Option<Word> {
        self.words.iter().enumerate().find_map(|(at, word)| match word.text.split_once('=') {
            Some((option, value)) if options.contains(&option) => {
                Some(Word { text: value.to_owned(), expands: word.expands })
            }
            _ if options.contains(&&*word.text) => self.words.get(at + 1).cloned(),
            _ => None,
        })
    }

    /// The script of `sh -c`.
    fn inner_script(&self) -> Option<&str> {
        let is_flag = |text: &str| text.starts_with('-') && text.ends_with('c') && text.len() <= 4;
        let flag = self.words.iter().position(|word| is_flag(&word.text))?;
        Some(&self.words.get(flag + 1).filter(|_| SHELLS.contains(&self.program()))?.text)
    }
}

impl Word {
    pub fn literal(&self) -> Option<&str> {
        (!self.expands).then_some(&self.text)
    }

    /// The name and value of `name=value`.
    pub fn assignment(&self) -> Option<(&str, &str)> {
        let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        self.text.split_once('=').filter(|(name, _)| is_name(name))
    }
}

/// What the next word is for, after `>`, `>&`, `<` or `<<`.
enum Redirection {
    Output,
    Descriptor,
    Input,
    HereDocument,
}

/// The state of one shell or subshell.
#[derive(Default)]
struct Frame {
    closer: Option<char>,
    captured: bool,
    folder: Rc<str>,
    step: Step,
    word: Option<Word>,
    in_double_quotes: bool,
    redirection: Option<Redirection>,
}

struct Parser<'a> {
    rest: &'a str,
    frame: Frame,
    outer_frames: Vec<Frame>,
    /// The end marks of the here-documents that begin on the next line.
    here_documents: Vec<String>,
    /// A loop's variable has several values.
    variables: HashMap<String, Vec<String>>,
    /// The bytes that expansion may still produce.
    budget: usize,
    shells: usize,
    steps: Vec<Step>,
}

impl<'a> Parser<'a> {
    fn new(line: &'a str, folder: Rc<str>) -> Self {
        Self {
            rest: line,
            frame: Frame { folder, ..Frame::default() },
            outer_frames: Vec::new(),
            here_documents: Vec::new(),
            variables: HashMap::from([("HOME".to_owned(), vec!["~".to_owned()])]),
            budget: line.len().saturating_mul(MAX_GROWTH),
            shells: 0,
            steps: Vec::new(),
        }
    }

    fn run(&mut self) {
        while self.steps.len() < MAX_STEPS
            && self.outer_frames.len() < MAX_NESTING
            && let Some(c) = self.next()
        {
            match c {
                '"' => {
                    self.frame.in_double_quotes ^= true;
                    self.word();
                }
                '\\' => self.escape(),
                '$' => self.dollar(),
                '`' if self.frame.closer == Some('`') => self.close(),
                '`' => self.substitute('`'),
                _ if self.frame.in_double_quotes => self.word().text.push(c),
                _ => self.unquoted(c),
            }
        }
        while !self.outer_frames.is_empty() {
            self.close();
        }
        self.end_step(Joint::Then);
    }

    fn unquoted(&mut self, c: char) {
        match c {
            ' ' | '\t' | '\r' => self.end_word(),
            '\n' => {
                self.end_step(Joint::Then);
                self.skip_here_documents();
            }
            '#' if self.frame.word.is_none() => {
                self.rest = self.rest.trim_start_matches(|c| c != '\n');
            }
            '\'' => {
                let quoted = self.until("'");
                self.word().text.push_str(quoted);
            }
            ';' => self.end_step(Joint::Then),
            '|' if self.eat("|") => self.end_step(Joint::Or),
            '|' => {
                self.eat("&");
                self.end_step(Joint::Pipe);
            }
            '&' if self.eat("&") => self.end_step(Joint::And),
            '&' if self.rest.starts_with('>') => self.end_word(),
            '&' => self.end_step(Joint::Background),
            '<' | '>' if self.eat("(") => self.substitute(')'),
            '<' | '>' => self.redirect(c),
            // Arithmetic, a function's name, an array.
            '(' if self.eat("(") => _ = self.until("))"),
            '(' if self.eat(")") => self.drop_step(),
            '(' if self.frame.word.is_some() => {
                self.until(")");
                self.word().expands = true;
            }
            '(' => self.open(')', self.frame.captured),
            ')' if self.frame.closer == Some(')') => self.close(),
            // A pattern of `case`.
            ')' => self.drop_step(),
            _ => {
                let word = self.word();
                word.text.push(c);
                word.expands |= matches!(c, '*' | '?' | '[' | '{');
            }
        }
    }

    fn next(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let next = chars.next();
        self.rest = chars.as_str();
        next
    }

    fn eat(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start).map(|rest| self.rest = rest).is_some()
    }

    /// Takes the text up to `end`, or all of it.
    fn until(&mut self, end: &str) -> &'a str {
        let (taken, rest) = self.rest.split_once(end).unwrap_or((self.rest, ""));
        self.rest = rest;
        taken
    }

    fn word(&mut self) -> &mut Word {
        self.frame.word.get_or_insert_default()
    }

    fn escape(&mut self) {
        match self.next() {
            None | Some('\n') => {}
            // A Windows path, or a pattern.
            Some(c) if c.is_alphanumeric() => self.word().text.extend(['\\', c]),
            Some(c) => self.word().text.push(c),
        }
    }

    fn dollar(&mut self) {
        if self.eat("((") {
            self.until("))");
        } else if self.eat("(") {
            return self.substitute(')');
        } else if self.eat("{") {
            let name = self.until("}");
            self.word().text.extend(["${", name, "}"]);
        } else if !self.frame.in_double_quotes && self.eat("'") {
            while let Some(c) = self.next().filter(|c| *c != '\'') {
                if c == '\\' { self.escape() } else { self.word().text.push(c) }
            }
            return;
        } else {
            self.word().text.push('$');
        }
        self.word().expands = true;
    }

    fn redirect(&mut self, direction: char) {
        // The number of a descriptor is no argument.
        self.frame.word.take_if(|word| word.text.parse::<u8>().is_ok());
        self.end_word();
        self.frame.redirection = Some(match direction {
            '>' if self.eat("&") => Redirection::Descriptor,
            '>' => {
                _ = self.eat(">") || self.eat("|");
                Redirection::Output
            }
            _ if self.eat("<<") || self.eat("&") || self.eat(">") => Redirection::Input,
            _ if self.eat("<-") || self.eat("<") => Redirection::HereDocument,
            _ => Redirection::Input,
        });
    }

    fn skip_here_documents(&mut self) {
        for end in take(&mut self.here_documents) {
            while !self.rest.is_empty() && self.until("\n").trim_matches(['\t', '\r']) != end {}
        }
    }

    fn substitute(&mut self, closer: char) {
        let word = self.word();
        word.text.push_str("$()");
        word.expands = true;
        self.open(closer, true);
    }

    fn open(&mut self, closer: char, captured: bool) {
        let folder = self.frame.folder.clone();
        let inner = Frame { closer: Some(closer), captured, folder, ..Frame::default() };
        self.outer_frames.push(std::mem::replace(&mut self.frame, inner));
    }

    fn close(&mut self) {
        self.end_step(Joint::Then);
        self.frame = self.outer_frames.pop().unwrap_or_default();
    }

    fn end_word(&mut self) {
        let Some(word) = self.frame.word.take() else { return };
        let is_first = self.frame.step.words.is_empty();
        match self.frame.redirection.take() {
            Some(Redirection::Descriptor)
                if word.text == "-" || word.text.parse::<u8>().is_ok() => {}
            Some(Redirection::Output | Redirection::Descriptor) => {
                self.frame.step.outputs.push(word)
            }
            Some(Redirection::Input) => {}
            Some(Redirection::HereDocument) => self.here_documents.push(word.text),
            None if is_first && KEYWORDS.contains(&&*word.text) => {}
            None => {
                if is_first && word.text == "[[" {
                    // In there, `>` compares.
                    self.until("]]");
                }
                self.frame.step.words.push(word);
            }
        }
    }

    fn drop_step(&mut self) {
        (self.frame.word, self.frame.step) = Default::default();
    }

    fn end_step(&mut self, joint: Joint) {
        self.end_word();
        self.frame.redirection = None;
        let step = Step { joint, captured: self.frame.captured, ..take(&mut self.frame.step) };
        if !step.words.is_empty() || !step.outputs.is_empty() {
            self.expand(step).into_iter().for_each(|step| self.add(step));
        } else if let Some(last) = self.steps.last_mut().filter(|_| joint != Joint::Then) {
            // The joint follows a group, as in `(a; b) | c`.
            last.joint = joint;
        }
    }

    /// The step with the known variables filled in: once for each round of its loop.
    fn expand(&mut self, step: Step) -> Vec<Step> {
        let words = || step.words.iter().chain(&step.outputs);
        let values = |found: &Captures| {
            self.variables.get(found.get(1).or(found.get(2)).map_or("", |name| name.as_str()))
        };
        let expanding = words().filter(|word| word.expands);
        let used = expanding.flat_map(|word| VARIABLE.captures_iter(&word.text));
        let rounds = used.filter_map(|found| values(&found)).map(Vec::len).max().unwrap_or(0);
        let size: usize = words().map(|word| word.text.len() + 1).sum();
        let left = self.budget.checked_sub(rounds.saturating_mul(size));
        let Some(mut left) = left.filter(|_| rounds > 0) else { return vec![step] };
        let fill = |round: usize| {
            let mut step = step.clone();
            for word in step.words.iter_mut().chain(&mut step.outputs).filter(|word| word.expands) {
                let text = VARIABLE.replace_all(&word.text, |found: &Captures| {
                    let value =
                        values(found).and_then(|values| values.get(round).or(values.last()));
                    let value = value.filter(|value| value.len() <= left);
                    left -= value.map_or(0, String::len);
                    value.map_or(&found[0], |value| value).to_owned()
                });
                if text != word.text {
                    let expands = text.contains(['$', '*', '?', '[', '{']);
                    *word = Word { text: text.into(), expands };
                }
            }
            step
        };
        let steps = (0..rounds).map(fill).collect();
        self.budget = left;
        steps
    }

    fn add(&mut self, mut step: Step) {
        match (step.program(), step.arguments()) {
            ("for", [name, rest @ ..]) => {
                let values = rest.iter().skip(1).filter_map(Word::literal).map(str::to_owned);
                self.variables.insert(name.text.clone(), values.collect());
                return;
            }
            ("case" | "function", _) => return,
            _ => self.assign(&step),
        }
        step.wrappers = programs::unwrap(&mut step.words);
        step.folder = self.frame.folder.clone();
        if let "cd" | "pushd" | "popd" = step.program() {
            let target = step.operands(&[]).first().and_then(|target| target.literal());
            let folder = target.and_then(|target| paths::join(&step.folder, target));
            self.frame.folder = folder.unwrap_or_default().into();
        }
        if let Some(script) = step.inner_script().filter(|_| self.shells < MAX_SHELLS) {
            let mut inner = Parser::new(script, step.folder.clone());
            (inner.shells, inner.budget) = (self.shells + 1, self.budget);
            inner.frame.captured = step.captured;
            inner.run();
            self.budget = inner.budget;
            self.steps.append(&mut inner.steps);
            step.words.clear();
            if let Some(last) = self.steps.last_mut() {
                last.joint = step.joint;
            }
        }
        if !step.words.is_empty() || !step.outputs.is_empty() {
            self.steps.push(step);
        }
    }

    fn assign(&mut self, step: &Step) {
        let words = if step.program() == "export" { step.arguments() } else { &step.words };
        for (word, (name, value)) in words.iter().map_while(|word| Some((word, word.assignment()?)))
        {
            // A value with spaces may become several words.
            let is_known = !word.expands && !value.contains(char::is_whitespace);
            self.variables
                .insert(name.to_owned(), Vec::from_iter(is_known.then(|| value.to_owned())));
        }
    }
}
