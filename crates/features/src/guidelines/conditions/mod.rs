//! When, where and how long a lesson applies, as its front matter says or its words imply.

mod infer;
mod project;

use anyhow::{Context, Result, anyhow, bail, ensure};
use clew_conversation::facts::{Activity, SimpleCommand};
use clew_hermes_files::predecessors::evolve::{Entity, Field};
use clew_text::{cut, dates, secrets};
use jiff::civil::Date;
pub use project::Project;
use regex::{Regex, RegexBuilder};

const MAX_PATTERN_BYTES: usize = 1 << 20;

clew_runtime::choice! {
    /// The moment at which a guideline is given.
    #[non_exhaustive]
    pub enum Kind {
        /// Once in a chat, whatever its subject.
        Habit = "habit",
        /// When its kind of task begins.
        Task = "task",
        /// Before a tool call.
        Action = "action",
    }
}

clew_runtime::choice! {
    /// What happens to a call that an action guideline matches.
    #[non_exhaustive]
    pub enum Enforcement {
        /// It is held once, unless the model has the guideline in view.
        Remind = "remind",
        /// The user is asked each time.
        Ask = "ask",
        /// It never runs.
        Block = "block",
    }
}

#[derive(Clone, Debug)]
pub struct Conditions {
    pub kind: Kind,
    pub on_command: Option<Regex>,
    pub on_file: Option<Regex>,
    /// What the trigger names. Their commands stand in for a missing `on_command`.
    pub activities: Vec<Activity>,
    pub enforce: Enforcement,
    pub project: Option<Project>,
    /// The last day on which it holds.
    pub expires: Option<Date>,
    /// The fields that are ignored, each with the reason.
    pub problems: Vec<String>,
}

impl Conditions {
    pub fn of(entity: &Entity) -> Self {
        let mut fields = Fields { entity, problems: Vec::new() };
        let on_command = fields.read(Field::OnCommand, pattern);
        let on_file = fields.read(Field::OnFile, pattern);
        let is_stated = on_command.is_some() || on_file.is_some();
        let activities = if on_file.is_some() && on_command.is_none() {
            vec![]
        } else {
            infer::activities(entity)
        };
        let on_file = on_file.or_else(|| infer::file(entity).filter(|_| !is_stated));
        let has_pattern = is_stated || on_file.is_some() || !activities.is_empty();
        let kind = fields.read(Field::Kind, kind).unwrap_or_else(|| match has_pattern {
            true => Kind::Action,
            false if infer::is_habit(entity) => Kind::Habit,
            false => Kind::Task,
        });
        let enforce = fields.read(Field::Enforce, enforcement).unwrap_or(Enforcement::Remind);
        let expires = fields.read(Field::Expires, day);
        let project = fields.read(Field::Project, |text| Ok(Project::new(text)));
        let mut problems = fields.problems;
        if !has_pattern && (kind == Kind::Action || enforce != Enforcement::Remind) {
            problems.push("it holds no call, since it has no `on_command` or `on_file`".into());
        } else if kind != Kind::Action && enforce != Enforcement::Remind {
            problems.push("`enforce` is ignored, since its kind is not `action`".into());
        }
        Self { kind, on_command, on_file, activities, enforce, project, expires, problems }
    }

    pub fn has_expired(&self, today: Date) -> bool {
        self.expires.is_some_and(|last_day| last_day < today)
    }

    pub fn matches(&self, command: &SimpleCommand) -> bool {
        match &self.on_command {
            Some(pattern) => command.matches(pattern),
            None => self.activities.iter().any(|activity| command.matches(activity.pattern())),
        }
    }
}

/// Whether the user has set it to ask or block. Only they change or end such a lesson.
pub fn is_enforced(entity: &Entity) -> bool {
    enforcement(Field::Enforce.of(entity)).is_ok_and(|it| it != Enforcement::Remind)
}

pub fn are_for_other_projects(one: &Entity, other: &Entity) -> bool {
    let project = |entity: &Entity| entity.get(Field::Project.name()).map(Project::new);
    project(one).zip(project(other)).is_some_and(|(one, other)| !one.is_same(&other))
}

/// The ids of the wider lessons whose place it takes while and where it holds.
pub fn overridden(entity: &Entity) -> impl Iterator<Item = &str> {
    Field::Overrides.of(entity).split(',').map(str::trim).filter(|id| !id.is_empty())
}

/// A value that the user typed, as it is written to the file. An empty one removes the field.
pub fn normalised(field: Field, text: &str, today: Date) -> Result<String> {
    let is = |word: &str| text.eq_ignore_ascii_case(word);
    let value = match field {
        _ if text.is_empty() => Ok(String::new()),
        Field::Kind if is("auto") => Ok(String::new()),
        Field::Expires if is("never") => Ok(String::new()),
        Field::Kind => kind(text).map(|it| it.as_str().to_owned()),
        Field::Enforce => enforcement(text).map(|it| it.as_str().to_owned()),
        Field::OnCommand | Field::OnFile => pattern(&secrets::mask(text)).map(|_| text.to_owned()),
        Field::Project => Project::typed(text),
        Field::Expires => day(text)
            .or_else(|error| dates::deadline(&format!("until {text}"), today).ok_or(error))
            .map(|it| it.to_string()),
        _ => Ok(text.to_owned()),
    };
    value.map_err(|error| anyhow!("{field} cannot be {:?}: {error}", cut::clip(text, 80)))
}

struct Fields<'a> {
    entity: &'a Entity,
    problems: Vec<String>,
}

impl Fields<'_> {
    fn read<T>(&mut self, field: Field, parse: impl Fn(&str) -> Result<T>) -> Option<T> {
        let note = |error| self.problems.push(format!("`{field}` is ignored: {error}"));
        parse(self.entity.get(field.name())?).map_err(note).ok()
    }
}

pub fn pattern(text: &str) -> Result<Regex> {
    ensure!(!text.contains(secrets::MASK), "it looks like a secret; match less of the command");
    // Between double quotes, YAML reads `\b` as a backspace and `\s` as a mistake.
    let unquoted = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let source = unquoted.unwrap_or(text).replace('\u{8}', r"\b");
    RegexBuilder::new(&source).size_limit(MAX_PATTERN_BYTES).build().map_err(|error| {
        let error = error.to_string();
        let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
        anyhow!(r"{cause}; write a regular expression, such as `git push\b` or `\.sql$`")
    })
}

fn kind(text: &str) -> Result<Kind> {
    serde_json::from_value(first_word(text).into()).ok().context("write habit, task or action")
}

fn enforcement(text: &str) -> Result<Enforcement> {
    serde_json::from_value(first_word(text).into()).ok().context("write remind, ask or block")
}

fn day(text: &str) -> Result<Date> {
    match first_word(text).split('t').next().map(str::parse) {
        Some(Ok(day)) => Ok(day),
        _ => bail!("write the last day on which it holds, as in 2027-03-31"),
    }
}

/// A comment may follow it.
fn first_word(text: &str) -> String {
    text.split_whitespace().next().unwrap_or_default().to_lowercase()
}
