//! Keeps the program's imports running in one direction.

use std::fs;
use std::path::{Path, PathBuf};

/// Lowest first. Outside its tests, a layer imports only those before it.
const LAYERS: [&str; 10] = [
    "engine",
    "setup",
    "health",
    "cli/grammar",
    "cli/run",
    "cli/render",
    "cli/chat",
    "cli/mcp",
    "serve",
    "cli/terminal",
];

/// The files of the module at this path, without its tests.
fn source_files(module: &Path) -> Vec<PathBuf> {
    match fs::read_dir(module) {
        _ if module.with_extension("").ends_with("tests") => Vec::new(),
        _ if module.extension().is_some_and(|it| it != "rs") => Vec::new(),
        Ok(entries) => entries.flat_map(|entry| source_files(&entry.unwrap().path())).collect(),
        Err(_) => vec![module.with_extension("rs")],
    }
}

#[test]
fn no_layer_imports_a_higher_one() {
    let root = Path::new(&std::env::var_os("CARGO_MANIFEST_DIR").unwrap()).join("src");
    for (level, layer) in LAYERS.iter().enumerate() {
        let higher: Vec<_> =
            LAYERS[level + 1..].iter().map(|it| it.trim_start_matches("cli/")).collect();
        for file in source_files(&root.join(layer)) {
            let source = fs::read_to_string(&file).unwrap();
            // An inline test module's imports are indented, so this leaves them out.
            for import in source.split("\nuse ").skip(1).filter_map(|rest| rest.split(';').next()) {
                let may_leave_layer = import.starts_with("crate::")
                    || import.starts_with("super::") && layer.starts_with("cli/");
                let mut names = import.split(|it: char| !it.is_alphanumeric() && it != '_');
                let is_upward = may_leave_layer && names.any(|name| higher.contains(&name));
                assert!(!is_upward, "{} imports {import}", file.display());
            }
        }
    }
}
