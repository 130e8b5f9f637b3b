//! Files read, changed and deleted.

use std::collections::HashMap;
use std::sync::LazyLock;

use clew_text::pattern;
use regex::Regex;

use super::paths::{self, MAX_PATH_BYTES};
use crate::ToolCall;

const PATH_ARGUMENTS: [&str; 4] = ["path", "file_path", "filename", "file"];
const NEW_TEXT_ARGUMENTS: [&str; 5] = ["content", "file_text", "new_string", "new_str", "patch"];
const CHANGING_WORDS: [&str; 7] =
    ["write", "patch", "edit", "create", "replace", "insert", "append"];
const MAX_DEFINITIONS: usize = 8;
/// Of the files with one name, a path is compared with this many, the last touched.
const MAX_NAMESAKES: usize = 256;

static PATCH_HEADER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^\*\*\* ?(Update|Add|Delete|Move) File: ?(.+)$"));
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

/// The files that a call names, if it is to a tool that works on files.
pub fn touched_by(call: &ToolCall) -> Vec<(String, Touch)> {
    let verbs = || call.argument("command").unwrap_or(&call.name).split('_');
    let touch = if verbs().any(|word| CHANGING_WORDS.contains(&word)) {
        Touch::Changed
    } else if verbs().any(|word| word == "read" || word == "view") {
        Touch::Read
    } else {
        return Vec::new();
    };
    let mut touched = Vec::new();
    for header in PATCH_HEADER.captures_iter(call.argument("patch").unwrap_or_default()) {
        let (_, [verb, path]) = header.extract();
        match (verb, path.split_once("->")) {
            ("Move", Some((from, to))) => touched.extend([(to, touch), (from, Touch::Deleted)]),
            ("Delete", _) => touched.push((path, Touch::Deleted)),
            _ => touched.push((path, touch)),
        }
    }
    if touched.is_empty() && !call.name.starts_with("skill") {
        let path = PATH_ARGUMENTS.iter().find_map(|name| call.argument(name));
        touched.extend(path.map(|path| (path, touch)));
    }
    touched.retain(|(path, _)| (1..=MAX_PATH_BYTES).contains(&path.trim().len()));
    touched.into_iter().map(|(path, touch)| (path.trim().to_owned(), touch)).collect()
}

/// What a call writes into a file.
pub fn new_text(call: &ToolCall) -> &str {
    NEW_TEXT_ARGUMENTS.iter().find_map(|name| call.argument(name)).unwrap_or_default()
}

impl Files {
    pub fn note(&mut self, path: &str, touch: Touch, new_text: &str) {
        let namesakes = self.by_name.entry(paths::name(path).to_owned()).or_default();
        let mut recent = (0..namesakes.len()).rev().take(MAX_NAMESAKES);
        let known = recent.find(|index| paths::same(&namesakes[*index].1.path, path));
        let mut file = known.map_or_else(
            || File { path: path.to_owned(), touch, definitions: Vec::new() },
            |index| namesakes.remove(index).1,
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
