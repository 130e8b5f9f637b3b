//! The sections that come from tool calls: files, commands, errors and to-dos.

use std::collections::HashSet;

use clew_conversation::facts::{self, Command, Facts, File, Touch};
use clew_conversation::speech::Commitments;
use clew_conversation::{Outcome, ToolCall, Turn};
use clew_text::{cut, terms};
use serde_json::json;

use super::{Item, Outline, Section, recency};

const COMMAND_CHARS: usize = 130;
const TODO_CHARS: usize = 240;
const ACTION_CHARS: usize = 300;
const PROMPT: &str = "$ ";
const ARROW: &str = " → ";
const NOISE: [&str; 3] = ["2>&1", "\\\n", ARROW];
/// Two wordings of a to-do that share this much of their words are one.
const SAME_TODO: f32 = 0.7;

/// Adds what the turns did, and what is still open from the note before them.
pub fn add(outline: &mut Outline, turns: &[&Turn], earlier: &Outline, commitments: &Commitments) {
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
    let mut commands = ranked_by_recency(worked.clone().map(describe_command).collect());
    for (item, command) in commands.iter_mut().zip(worked) {
        item.rank += f32::from(u8::from(command.verifies));
    }
    outline.add(Section::Commands, commands);
    outline.add(Section::Identifiers, ranked_in_order(identifiers(outline, turns, earlier)));
}

fn add_files(outline: &mut Outline, files: &[File], earlier: &Outline) {
    let touched: HashSet<_> =
        files.iter().filter(|file| file.touch != Touch::Read).map(|file| &*file.path).collect();
    let untouched =
        earlier.texts(Section::Changed).map(|text| text.split(" (").next().unwrap_or(text));
    let still_there = untouched
        .zip(earlier.texts(Section::Changed))
        .filter(|(_, text)| !text.ends_with("(deleted)"));
    let carried = still_there.filter(|(path, _)| !touched.contains(path));
    outline.add(Section::Changed, carried.map(|(path, _)| Item::new(path, -1.0)));

    let (mut changed, mut read) = (Vec::new(), Vec::new());
    for (index, file) in files.iter().enumerate() {
        let (path, rank) = (&file.path, recency(index, files.len()));
        match file.touch {
            Touch::Read => read.push(Item::new(path, rank)),
            Touch::Deleted => changed.push(Item::new(&format!("{path} (deleted)"), rank - 1.0)),
            Touch::Changed if file.definitions.is_empty() => changed.push(Item::new(path, rank)),
            Touch::Changed => {
                let fuller = format!("{path} (defines {})", file.definitions.join(", "));
                changed.push(Item::new(path, rank).or_fuller(&fuller));
            }
        }
    }
    outline.add(Section::Changed, changed);
    outline.add(Section::Read, read);
}

/// The earlier note's failed commands as a turn, so that a later success clears them like any other.
fn replay_errors(earlier: &Outline) -> Turn {
    let failures = earlier
        .texts(Section::Errors)
        .filter_map(|text| text.strip_prefix(PROMPT)?.split_once(ARROW));
    let calls = failures.map(|(command, message)| ToolCall {
        name: "terminal".into(),
        arguments: json!({"command": command.replace("&lt;", "<")}),
        output: message.into(),
        outcome: Outcome::Failed,
        ..ToolCall::default()
    });
    Turn { calls: calls.collect(), ..Turn::default() }
}

fn errors(facts: &Facts, turns: &[&Turn], earlier: &Outline) -> Vec<String> {
    let has_worked_since = |text: &str| {
        let mut calls = turns.iter().flat_map(|turn| &turn.calls);
        calls.any(|call| {
            call.outcome == Outcome::Succeeded && text.split(' ').next() == Some(&call.name)
        })
    };
    let carried = earlier
        .texts(Section::Errors)
        .filter(|text| !text.starts_with(PROMPT) && !has_worked_since(text));
    let open = facts.errors.iter().map(|error| {
        let is_command = facts.commands.iter().any(|command| command.line == error.source);
        format!(
            "{}{}{ARROW}{}",
            if is_command { PROMPT } else { "" },
            shorten(&error.source),
            error.message
        )
    });
    carried.map(str::to_owned).chain(open).collect()
}

/// The agent's task list, what the user put off, and what the earlier note left open. An item that
/// the list has taken up is left to the list, which knows whether it is done.
fn todos(facts: &Facts, commitments: &Commitments) -> Vec<String> {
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
    open.chain(unlisted).map(|text| cut::clip(&text, TODO_CHARS).into_owned()).collect()
}

fn stems(text: &str) -> HashSet<String> {
    terms::content_words(text).iter().map(|word| terms::stem(word)).collect()
}

/// A run of calls to one tool states what they have in common only once.
fn actions(facts: &Facts) -> Vec<String> {
    let mut lines = Vec::new();
    for run in facts.actions.chunk_by(|a, b| a.tool == b.tool) {
        let is_common = |detail: &&String| run.iter().all(|action| action.details.contains(detail));
        let common: Vec<_> = run[0].details.iter().filter(is_common).collect();
        for (index, action) in run.iter().enumerate() {
            let is_newest = index + 1 == run.len();
            let details =
                action.details.iter().filter(|detail| is_newest || !common.contains(detail));
            let line = details.fold(action.tool.clone(), |line, detail| line + " " + detail);
            lines.push(cut::clip(&line, ACTION_CHARS).into_owned());
        }
    }
    lines
}

fn describe_command(command: &Command) -> String {
    let status = match (command.outcome, command.exit_code) {
        (Outcome::Unanswered, _) => "interrupted".to_owned(),
        (Outcome::Succeeded, _) => "ok".to_owned(),
        (Outcome::Failed, Some(code)) if code != 0 => format!("failed, exit {code}"),
        (Outcome::Failed, _) => "failed".to_owned(),
    };
    let text = format!(
        "{PROMPT}{}{ARROW}{status}: {}",
        shorten(&command.line),
        cut::clip(&command.ending, 100)
    );
    text.trim_end_matches([':', ' ']).to_owned()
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
    cut::clip(
        &cut::one_line(
            &NOISE.iter().fold(command.to_owned(), |line, noise| line.replace(noise, " ")),
        ),
        COMMAND_CHARS,
    )
    .into_owned()
}

/// Those that no file list has already.
fn identifiers(outline: &Outline, turns: &[&Turn], earlier: &Outline) -> Vec<String> {
    let paths: Vec<_> =
        outline.texts(Section::Changed).chain(outline.texts(Section::Read)).collect();
    let mut found = facts::identifiers(turns.iter().copied());
    found.truncate(60);
    found.retain(|name| !paths.iter().any(|path| path.ends_with(name)));
    found.extend(earlier.texts(Section::Identifiers).map(str::to_owned));
    found
}

fn ranked_by_recency(texts: Vec<String>) -> Vec<Item> {
    texts
        .iter()
        .enumerate()
        .map(|(index, text)| Item::new(text, recency(index, texts.len())))
        .collect()
}

fn ranked_in_order(texts: Vec<String>) -> Vec<Item> {
    texts
        .iter()
        .enumerate()
        .map(|(index, text)| Item::new(text, -recency(index, texts.len())))
        .collect()
}
