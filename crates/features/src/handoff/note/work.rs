//! The sections that come from tool calls: files, commands, errors and to-dos.

use std::collections::HashSet;

use clew_conversation::facts::{self, Command, Facts, File, Touch};
use clew_conversation::speech::Commitments;
use clew_conversation::{Outcome, ToolCall, Turn};
use clew_text::{cut, terms};
use serde_json::json;

use super::entry::{Entry, OpenError};
use super::{Carryover, Item, Outline, Section, recency};

const COMMAND_CHARS: usize = 130;
/// What was defined in the files last touched is worth more than an older file's name.
const RECENT_FILES: usize = 3;
const TODO_CHARS: usize = 240;
const ACTION_CHARS: usize = 300;
/// Left out of a command. The arrow would look like the one before its result.
const NOISE: [&str; 3] = ["2>&1", "\\\n", " → "];
/// Two wordings of a to-do that share this much of their words are one.
const SAME_TODO: f32 = 0.7;

/// Adds what the turns did, and what is still open from the note before them.
pub fn add(outline: &mut Outline, turns: &[&Turn], earlier: &Carryover, commitments: &Commitments) {
    let replayed = replay_errors(earlier);
    let facts = Facts::of([&replayed].into_iter().chain(turns.iter().copied()));
    let is_replayed = |command: &&Command| {
        command.outcome == Outcome::Failed
            && replayed.calls.iter().any(|call| call.argument("command") == Some(&command.line))
    };

    add_files(outline, &facts.files, earlier);
    outline.add(Section::Todos, ranked_in_order(todos(&facts, commitments)));
    outline.add(Section::Errors, ranked_by_recency(errors(&facts, turns, earlier)));
    outline.add(Section::Actions, ranked_by_recency(actions(&facts)));
    let worked = facts.commands.iter().filter(|command| !command.inspects && !is_replayed(command));
    let worked: Vec<_> = worked.collect();
    let mut commands = ranked_by_recency(worked.iter().copied().map(describe_command).collect());
    for (item, command) in commands.iter_mut().zip(&worked) {
        item.rank += f32::from(u8::from(command.verifies));
    }
    // Variants of a command that only differ in their options say little more than its last run.
    let mut seen = HashSet::new();
    for (item, command) in commands.iter_mut().zip(worked).rev() {
        let start: Vec<_> = shorten(&command.line)
            .split(' ')
            .take_while(|it| !it.starts_with(['-', '|']))
            .take(3)
            .map(str::to_owned)
            .collect();
        item.rank -= 2.0 * f32::from(u8::from(!seen.insert(start)));
    }
    outline.add(Section::Commands, commands);
    outline.add(Section::Identifiers, ranked_in_order(identifiers(outline, turns, earlier)));
}

/// What one turn changed and ran, with each command's end.
pub fn tool_facts(turn: &Turn) -> Vec<String> {
    let facts = Facts::of([turn]);
    let changed = facts.files.iter().filter(|file| file.touch == Touch::Changed);
    let changed = changed.map(|file| Entry::changed_file(&file.path, &file.definitions));
    let ran = facts.commands.iter().filter(|command| !command.inspects).map(describe_command);
    let entries = changed.chain(actions(&facts)).chain(ran);
    entries.map(|entry| entry.line().into_owned()).collect()
}

/// The turn's last call, and how it ended.
pub fn last_step(turn: &Turn) -> Option<String> {
    let call = turn.calls.last()?;
    let facts = Facts::of([&Turn { calls: vec![call.clone()], ..Turn::default() }]);
    if let Some(command) = facts.commands.first() {
        return Some(describe_command(command).line().into_owned());
    }
    let file = facts.files.first().map_or("", |file| &file.path);
    let outcome = match call.outcome {
        Outcome::Unanswered => "not completed".to_owned(),
        _ => facts::error_line(call).map_or("ok".into(), |error| format!("failed: {error}")),
    };
    Some(format!("{} {file} → {outcome}", call.name))
}

fn add_files(outline: &mut Outline, files: &[File], earlier: &Carryover) {
    let touched: HashSet<_> =
        files.iter().filter(|file| file.touch != Touch::Read).map(|file| &*file.path).collect();
    let carried = earlier.changed_files.iter().filter(|path| !touched.contains(path.as_str()));
    outline
        .add(Section::Changed, carried.map(|path| Item::new(Entry::changed_file(path, &[]), -1.0)));

    let (mut changed, mut read) = (Vec::new(), Vec::new());
    for (index, file) in files.iter().enumerate() {
        let (path, rank) = (&file.path, recency(index, files.len()));
        match file.touch {
            Touch::Read => read.push(Item::text(path, rank)),
            Touch::Deleted => changed.push(Item::new(Entry::DeletedFile(path.clone()), rank - 1.0)),
            Touch::Changed => {
                let is_recent = index + RECENT_FILES >= files.len();
                let named = if is_recent { &file.definitions[..] } else { &[] };
                let item = Item::new(Entry::changed_file(path, named), rank);
                changed.push(item.or_longer(Entry::changed_file(path, &file.definitions)));
            }
        }
    }
    outline.add(Section::Changed, changed);
    outline.add(Section::Read, read);
}

/// The earlier note's failed commands as a turn, so that a later success clears them like any other.
fn replay_errors(earlier: &Carryover) -> Turn {
    let calls = earlier.errors.iter().filter_map(|error| {
        let OpenError::Command { command, message } = error else { return None };
        Some(ToolCall {
            name: "terminal".into(),
            arguments: json!({"command": command}),
            output: message.clone(),
            outcome: Outcome::Failed,
            ..ToolCall::default()
        })
    });
    Turn { calls: calls.collect(), ..Turn::default() }
}

fn errors(facts: &Facts, turns: &[&Turn], earlier: &Carryover) -> Vec<Entry> {
    let calls = turns.iter().flat_map(|turn| &turn.calls);
    let succeeded: HashSet<_> =
        calls.filter(|call| call.outcome == Outcome::Succeeded).map(|call| &*call.name).collect();
    let carried = earlier.errors.iter().filter(|error| match error {
        // Replayed, so `facts` has it if it is still open.
        OpenError::Command { .. } => false,
        OpenError::Tool { call, .. } => !succeeded.contains(call.split(' ').next().unwrap_or(call)),
        OpenError::Other(_) => true,
    });
    let open = facts.errors.iter().map(|error| {
        let (call, message) = (shorten(&error.source), error.message.clone());
        match facts.commands.iter().any(|command| command.line == error.source) {
            true => OpenError::Command { command: call, message },
            false => OpenError::Tool { call, message },
        }
    });
    carried.cloned().chain(open).map(Entry::Error).collect()
}

/// The agent's task list, what the user put off, and what the earlier note left open. An item that
/// the list has taken up is left to the list, which knows whether it is done.
fn todos(facts: &Facts, commitments: &Commitments) -> Vec<Entry> {
    let listed: Vec<_> = facts.todos.iter().map(|todo| stems(&todo.text)).collect();
    let unlisted = commitments.open_work().map(str::to_owned).filter(|text| {
        let words = stems(text);
        !listed.iter().any(|item| {
            let shared = item.intersection(&words).count() as f32;
            shared >= SAME_TODO * item.len().max(words.len()).max(1) as f32
                || item.len() > 1 && item.is_subset(&words)
        })
    });
    let open = facts.todos.iter().filter(|todo| todo.open).map(|todo| todo.text.clone());
    open.chain(unlisted).map(|text| Entry::text(&cut::clip(&text, TODO_CHARS))).collect()
}

fn stems(text: &str) -> HashSet<String> {
    terms::content_stems(text).collect()
}

/// A run of calls to one tool states what they have in common only once.
fn actions(facts: &Facts) -> Vec<Entry> {
    let mut lines = Vec::new();
    for run in facts.actions.chunk_by(|a, b| a.tool == b.tool) {
        let is_common = |detail: &&String| run.iter().all(|action| action.details.contains(detail));
        let common: Vec<_> = run[0].details.iter().filter(is_common).collect();
        for (index, action) in run.iter().enumerate() {
            let is_newest = index + 1 == run.len();
            let details =
                action.details.iter().filter(|detail| is_newest || !common.contains(detail));
            let line = details.fold(action.tool.clone(), |line, detail| line + " " + detail);
            lines.push(Entry::text(&cut::clip(&line, ACTION_CHARS)));
        }
    }
    lines
}

fn describe_command(command: &Command) -> Entry {
    let status = match (command.outcome, command.exit_code) {
        // Denied, skipped or interrupted.
        (Outcome::Unanswered, _) => "not completed".to_owned(),
        (Outcome::Succeeded, _) => "ok".to_owned(),
        (Outcome::Failed, Some(code)) if code != 0 => format!("failed, exit {code}"),
        (Outcome::Failed, _) => "failed".to_owned(),
    };
    let text =
        format!("$ {} → {status}: {}", shorten(&command.line), cut::clip(&command.ending, 100));
    Entry::text(text.trim_end_matches([':', ' ']))
}

/// A long command loses the steps that only set it up, and then its end.
fn shorten(command: &str) -> String {
    let mut command = command.trim();
    while command.chars().count() > COMMAND_CHARS / 2
        && ["cd ", "source ", "export "].iter().any(|setup| command.starts_with(setup))
        && let Some((_, rest)) = command.split_once(" && ")
    {
        command = rest;
    }
    let plain = NOISE.iter().fold(command.to_owned(), |line, noise| line.replace(noise, " "));
    cut::clip(&cut::one_line(&plain), COMMAND_CHARS).into_owned()
}

/// The identifiers that the file sections do not list already.
fn identifiers(outline: &Outline, turns: &[&Turn], earlier: &Carryover) -> Vec<Entry> {
    let paths: Vec<_> =
        outline.lines(Section::Changed).chain(outline.lines(Section::Read)).collect();
    let mut found = facts::identifiers(turns.iter().copied());
    found.truncate(60);
    found.retain(|name| !paths.iter().any(|path| path.ends_with(name)));
    found.iter().chain(&earlier.identifiers).map(|name| Entry::text(name)).collect()
}

fn ranked_by_recency(entries: Vec<Entry>) -> Vec<Item> {
    let count = entries.len();
    entries.into_iter().enumerate().map(|(at, it)| Item::new(it, recency(at, count))).collect()
}

fn ranked_in_order(entries: Vec<Entry>) -> Vec<Item> {
    let count = entries.len();
    entries.into_iter().enumerate().map(|(at, it)| Item::new(it, -recency(at, count))).collect()
}
