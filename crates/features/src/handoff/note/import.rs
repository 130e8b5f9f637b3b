//! Reads a note that exists only as text: one from Clew 0.1.0 or Session Relay, one that the user
//! replaced, or one whose carryover was erased.

use clew_conversation::speech::{Intent, sentences};

use super::entry::{Entry, OpenError, Rule};
use super::layout::{HEADING, OMITTED};
use super::{Carryover, Section, sections_of};

/// Text under no known heading counts as summary.
pub fn import(note: &str) -> Carryover {
    let (mut carryover, mut section) = (Carryover::default(), Section::Summary);
    for line in sections_of(note).lines().map(str::trim).filter(|line| !line.starts_with(OMITTED)) {
        if let Some(name) = line.strip_prefix(HEADING) {
            let is_named = |section: &Section| section.is_headed(name);
            section = Section::BY_PRIORITY.into_iter().find(is_named).unwrap_or(Section::Summary);
            continue;
        }
        let [bullet, separator] = section.punctuation();
        let texts = line.strip_prefix(bullet).unwrap_or(line).split(separator);
        for text in texts.filter(|text| !text.is_empty()) {
            carryover.add(section, entry(section, text));
        }
    }
    carryover
}

fn entry(section: Section, text: &str) -> Entry {
    match section {
        Section::Rules => {
            // A rule that no cue explains was put there by hand.
            let firm = !sentences(text).any(|it| it.intent == Intent::Rule { firm: false });
            Entry::Rule(Rule { text: text.into(), firm })
        }
        Section::Task => match text.split_once(": ") {
            Some(("The work began with", request)) => Entry::FirstRequest(request.into()),
            Some(("Goal", goal)) => Entry::Goal(goal.into()),
            Some(("Request", request)) => Entry::Request(request.into()),
            _ => Entry::text(text),
        },
        Section::Errors => Entry::Error(error(text)),
        Section::Changed => match text.strip_suffix(" (deleted)") {
            Some(path) => Entry::DeletedFile(path.into()),
            None => Entry::changed_file(text.split(" (defines ").next().unwrap_or(text), &[]),
        },
        _ => Entry::text(text),
    }
}

fn error(text: &str) -> OpenError {
    let Some((call, message)) = text.split_once(" → ") else {
        return OpenError::Other(text.into());
    };
    let message = message.into();
    match call.strip_prefix("$ ") {
        Some(command) => OpenError::Command { command: command.replace("&lt;", "<"), message },
        None => OpenError::Tool { call: call.into(), message },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzz_note() {
        let note = "<clew-handoff>\n## The user's standing rules, oldest first\n- Never push.\n\
                    ## Current task\n- Request: tag it\n## Errors not seen fixed\n- $ make → no rule\n\
                    ## Files changed\n- a.rs (defines b)\n- c.rs (deleted)\n</clew-handoff>";
        clew_hermes_files::fuzz::text(&[note], |note| {
            let Carryover { changed_files, decisions, .. } = import(note);

            assert!(changed_files.iter().chain(&decisions).all(|text| note.contains(text)));
        });
    }
}
