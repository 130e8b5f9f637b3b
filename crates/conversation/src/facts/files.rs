//! Files read, changed and deleted.

use std::collections::HashMap;
use std::sync::LazyLock;

use clew_text::pattern;
use regex::Regex;

use super::shell::Script;
use crate::{Outcome, ToolCall};

const PATH_ARGUMENTS: [&str; 4] = ["path", "file_path", "filename", "file"];
const NEW_TEXT_ARGUMENTS: [&str; 5] = ["content", "file_text", "new_string", "new_str", "patch"];
const CHANGING_WORDS: [&str; 7] =
    ["write", "patch", "edit", "create", "replace", "insert", "append"];
const MAX_DEFINITIONS: usize = 8;

static PATCH_HEADER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^\*\*\* (Update|Add|Delete) File: (.+)$"));
static DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?mx) ^[+\t\x20]* (?:(?:pub|export|async)\x20)*
        (?:def|fn|func|function|class|struct|enum|trait|interface)\x20([[:word:]]+)",
    )
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Touch {
    Read,
    Changed,
    Deleted,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    pub path: String,
    /// Reading a file does not undo having changed it.
    pub touch: Touch,
    /// The first few functions and types that the changes defined.
    pub definitions: Vec<String>,
}

/// Files by their last path component, each with the time it was last touched.
#[derive(Default)]
pub struct Files {
    by_name: HashMap<String, Vec<(usize, File)>>,
    clock: usize,
}

impl Files {
    /// Returns whether the call was one that works on files.
    pub fn note_call(&mut self, call: &ToolCall) -> bool {
        let verbs = || call.argument("command").unwrap_or(&call.name).split('_');
        let touch = if verbs().any(|word| CHANGING_WORDS.contains(&word)) {
            Touch::Changed
        } else if verbs().any(|word| word == "read" || word == "view") {
            Touch::Read
        } else {
            return false;
        };
        let new_text = NEW_TEXT_ARGUMENTS.iter().find_map(|name| call.argument(name));
        let patch = call.argument("patch").unwrap_or_default();
        let mut touched: Vec<_> = PATCH_HEADER
            .captures_iter(patch)
            .map(|header| header.extract().1)
            .map(|[verb, path]| (path, if verb == "Delete" { Touch::Deleted } else { touch }))
            .collect();
        if touched.is_empty() && !call.name.starts_with("skill") {
            let path = PATH_ARGUMENTS.iter().find_map(|name| call.argument(name));
            touched.extend(path.map(|path| (path, touch)));
        }
        for &(path, touch) in touched.iter().filter(|_| call.outcome != Outcome::Failed) {
            self.note(path, touch, new_text.filter(|_| touched.len() == 1).unwrap_or_default());
        }
        !touched.is_empty()
    }

    pub fn note_script(&mut self, script: &Script) {
        let mut folder = "";
        for step in &script.steps {
            let operands: Vec<_> = step.operands().collect();
            let (read, changed, deleted): (&[_], &[_], &[_]) = match (step.program(), &operands[..])
            {
                ("cd", [target]) => {
                    folder = target;
                    continue;
                }
                ("cat" | "less", paths) => (paths, &[], &[]),
                ("tee" | "touch", paths) => (&[], paths, &[]),
                ("sed", [_, paths @ ..]) if step.edits_in_place() => (&[], paths, &[]),
                ("cp", [_, _]) => (&[], &operands[1..], &[]),
                ("mv", [_, _]) => (&[], &operands[1..], &operands[..1]),
                ("rm", paths) => (&[], &[], paths),
                _ => (&[], &[], &[]),
            };
            for (paths, touch) in [
                (read, Touch::Read),
                (changed, Touch::Changed),
                (&step.outputs[..], Touch::Changed),
                (deleted, Touch::Deleted),
            ] {
                for path in paths.iter().filter(|path| is_plain_path(path)) {
                    self.note(&within(folder, path), touch, "");
                }
            }
        }
    }

    fn note(&mut self, path: &str, touch: Touch, new_text: &str) {
        let path = path.trim();
        let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
        let namesakes = self.by_name.entry(name.to_owned()).or_default();
        let known = namesakes.iter().position(|(_, file)| same_file(&file.path, path));
        let mut file = known.map_or_else(
            || File { path: path.to_owned(), touch, definitions: Vec::new() },
            |index| namesakes.swap_remove(index).1,
        );
        if path.len() > file.path.len() {
            path.clone_into(&mut file.path);
        }
        if touch != Touch::Read {
            file.touch = touch;
        }
        for found in DEFINITION.captures_iter(new_text) {
            let name = found[1].to_owned();
            if file.definitions.len() < MAX_DEFINITIONS && !file.definitions.contains(&name) {
                file.definitions.push(name);
            }
        }
        self.clock += 1;
        namesakes.push((self.clock, file));
    }

    pub fn into_list(self) -> Vec<File> {
        let mut files: Vec<_> = self.by_name.into_values().flatten().collect();
        files.sort_unstable_by_key(|(time, _)| *time);
        files.into_iter().map(|(_, file)| file).collect()
    }
}

/// Whether one is the other written from the home or from a folder within.
fn same_file(a: &str, b: &str) -> bool {
    let completes = |full: &str, short: &str| {
        let inner = short.trim_start_matches("~/").trim_start_matches("./");
        full.starts_with(['/', '~'])
            && full.strip_suffix(inner).is_some_and(|start| start.ends_with('/'))
    };
    a == b || completes(a, b) || completes(b, a)
}

fn is_plain_path(word: &str) -> bool {
    !word.is_empty()
        && !word.starts_with("/dev/")
        && !word.contains(['*', '?', '$', '{', '`', '\n'])
}

fn within(folder: &str, path: &str) -> String {
    if folder.is_empty() || path.starts_with(['/', '~']) {
        return path.to_owned();
    }
    format!("{}/{}", folder.trim_end_matches('/'), path.trim_start_matches("./"))
}
