//! Which words of a shell command are files, and what happens to them.

use super::files::Touch;
use super::paths::{self, MAX_PATH_BYTES};
use super::shell::{Step, Word};

const TARGET_OPTIONS: [&str; 2] = ["-t", "--target-directory"];

/// The files that a step names and touches, as seen from where the line started.
pub fn touched(step: &Step) -> Vec<(String, Touch)> {
    let all = |words: &[&Word], touch| -> Vec<_> {
        words.iter().filter_map(|word| Some((word.literal()?.to_owned(), touch))).collect()
    };
    let mut folder = step.folder.to_string();
    let named = match step.program() {
        _ if step.has(&["--help", "--dry-run"]) => Vec::new(),
        "cat" | "less" => all(&step.operands(&[]), Touch::Read),
        "tee" => all(&step.operands(&[]), Touch::Changed),
        "touch" => all(&step.operands(&["-t", "-d", "-r", "--date"]), Touch::Changed),
        "truncate" => all(&step.operands(&["-s", "-r", "--size"]), Touch::Changed),
        "rm" | "unlink" => all(&step.operands(&[]), Touch::Deleted),
        "sed" | "gsed" | "perl" | "ruby" if step.edits_in_place() => {
            all(&edited(step), Touch::Changed)
        }
        "cp" | "ln" => copied(step, step.operands(&["-t", "-S"]), false),
        "install" if !step.has(&["-d"]) => {
            copied(step, step.operands(&["-t", "-m", "-o", "-g"]), false)
        }
        "mv" => copied(step, step.operands(&["-t", "-S"]), true),
        "curl" => all(&Vec::from_iter(&step.value(&["-o", "--output"])), Touch::Changed),
        "wget" => all(&Vec::from_iter(&step.value(&["-O"])), Touch::Changed),
        "git" => {
            if let Some(within) = step.value(&["-C"]) {
                folder =
                    within.literal().and_then(|to| paths::join(&folder, to)).unwrap_or_default();
            }
            match step.subcommands().split_first().map(|(verb, rest)| (&*verb.text, rest)) {
                Some(("mv", rest)) => copied(step, rest.to_vec(), true),
                Some(("rm", rest)) if !step.has(&["--cached"]) => all(rest, Touch::Deleted),
                _ => Vec::new(),
            }
        }
        _ => Vec::new(),
    };
    let outputs = all(&Vec::from_iter(&step.outputs), Touch::Changed);
    let named = named.into_iter().map(|file| (&*folder, file));
    let files = named.chain(outputs.into_iter().map(|file| (&*step.folder, file)));
    let files = files.filter(|(_, (path, _))| is_file(path));
    files.filter_map(|(folder, (path, touch))| Some((paths::join(folder, &path)?, touch))).collect()
}

fn is_file(path: &str) -> bool {
    let is_device = ["/dev/", "/proc/", "/sys/"].iter().any(|start| path.starts_with(start));
    // Git and others expand a quoted glob themselves.
    let is_pattern = path.contains(['*', '?']);
    !is_device
        && !is_pattern
        && !matches!(path.trim_end_matches('/'), "" | "-" | "." | ".." | "~" | "nul" | "NUL")
}

/// The files of `sed -i` or `perl -i`: what follows the options, the backup suffix and the script.
fn edited(step: &Step) -> Vec<&Word> {
    let is_sed = step.program().ends_with("sed");
    let (mut files, mut has_script) = (Vec::new(), false);
    let mut words = step.arguments().iter().peekable();
    while let Some(word) = words.next() {
        let Some(option) = word.text.strip_prefix('-') else {
            files.push(word);
            continue;
        };
        let letters =
            option.trim_start_matches(['n', 'p', 'l', 'a', 'w', 'r', 's', 'u', 'z', '0', '7']);
        match if is_sed { letters.trim_start_matches('E') } else { letters } {
            "e" | "E" | "f" | "-expression" | "-file" => has_script = words.next().is_some(),
            // BSD's suffix is a word of its own; GNU's is attached. No script looks like one.
            "i" if is_sed => _ = words.next_if(|next| is_suffix(&next.text)),
            "I" if !is_sed => _ = words.next(),
            attached => {
                has_script |=
                    ["e", "-expression=", "-file="].iter().any(|it| attached.starts_with(it))
            }
        }
    }
    files.split_off(files.len().min(usize::from(!has_script)))
}

fn is_suffix(word: &str) -> bool {
    matches!(word, "" | "bak" | "orig")
        || word.starts_with(['.', '~', '_']) && !word.contains('/') && word.len() <= 8
}

/// What `cp` or `mv` does with these operands.
fn copied(step: &Step, mut sources: Vec<&Word>, moves: bool) -> Vec<(String, Touch)> {
    let option = step.value(&TARGET_OPTIONS);
    let target = option.as_ref().or_else(|| sources.pop());
    let Some(target) = target.filter(|it| it.text.len() <= MAX_PATH_BYTES) else {
        return Vec::new();
    };
    let into_folder = |source: &Word| {
        // Short of asking the file system: a file does not usually lose its extension.
        let has_extension =
            |word: &Word| paths::name(&word.text).rfind('.').is_some_and(|at| at > 0);
        option.is_some()
            || sources.len() > 1
            || source.expands
            || matches!(paths::name(&target.text), "" | "." | ".." | "~")
            || has_extension(source)
                && !paths::name(&target.text).contains('.')
                && !is_renamed(source, target)
    };
    let mut touched = Vec::new();
    for source in &sources {
        let name = source.literal().map(|path| paths::name(path.trim_end_matches('/')));
        let copy = match (target.literal(), into_folder(source)) {
            (Some(folder), true) => name
                .filter(|name| is_file(name))
                .map(|name| format!("{}/{name}", folder.trim_end_matches('/'))),
            (file, _) => file.map(str::to_owned),
        };
        touched.extend(copy.map(|path| (path, Touch::Changed)));
        let moved = source.literal().filter(|_| moves);
        touched.extend(moved.map(|path| (path.to_owned(), Touch::Deleted)));
    }
    touched
}

/// Whether the target is the source without its extension, as in `mv Makefile.new Makefile`.
fn is_renamed(source: &Word, target: &Word) -> bool {
    paths::name(&source.text).starts_with(paths::name(&target.text))
}
