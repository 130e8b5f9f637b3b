//! Hermes' own memory files, which it puts into the system prompt of every chat.

use std::io;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::config::Config;
use crate::home::Home;
use crate::text_file;

/// Hermes keeps them to a few thousand characters.
const MAX_FILE_BYTES: usize = 1 << 20;

/// Each file with the key under `memory` that switches it off.
const FILES: [(&str, &str); 2] =
    [("MEMORY.md", "memory_enabled"), ("USER.md", "user_profile_enabled")];

/// The memory files that Hermes uses, whether or not they exist yet.
pub fn files(home: &Home, config: &Config) -> Vec<PathBuf> {
    let is_on = |switch| config.get(&["memory", switch]) != Some(&Value::Bool(false));
    let used = FILES.into_iter().filter(|(_, switch)| is_on(*switch));
    used.map(|(name, _)| home.root().join("memories").join(name)).collect()
}

/// The entries of one file, which lines holding only `§` separate.
pub fn entries(file: &Path) -> io::Result<Vec<String>> {
    let text = text_file::read_if_present(file, MAX_FILE_BYTES)?.unwrap_or_default();
    let lines: Vec<_> = text.lines().map(str::trim).collect();
    let entries = lines.split(|line| *line == "§").map(|entry| entry.join("\n").trim().to_owned());
    Ok(entries.filter(|entry| !entry.is_empty()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::private;

    #[test]
    fn entries_come_from_the_files_that_are_switched_on() {
        let root = tempfile::tempdir().unwrap();
        let home = Home::new(root.path());
        private::write(&home.config_file(), "memory: {user_profile_enabled: false}").unwrap();
        let [file] = &files(&home, &Config::load(&home).unwrap())[..] else { panic!("one file") };
        assert!(entries(file).unwrap().is_empty());

        private::write(file, "Cites § 12.\r\n§\r\nUses pnpm.\r\n").unwrap();

        assert_eq!(entries(file).unwrap(), ["Cites § 12.", "Uses pnpm."]);
    }
}
