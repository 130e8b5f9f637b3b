//! The variables that a profile sees.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use clew_text::pattern;
use regex::{Captures, Regex};

use crate::home::Home;
use crate::text_file;

const MAX_FILE_BYTES: usize = 1 << 20;

// Hermes reads .env with python-dotenv, which unlike a shell allows spaces and backslashes in
// unquoted values.
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    let value = r#"'(?<single>(?:\\'|[^'])*)'|"(?<double>(?:\\"|[^"])*)"|(?<bare>[^'"\s].*)?"#;
    pattern(&format!(
        r"(?m)^[ \t]*(?:export[ \t]+)?(?<name>[^=#\s]+)[ \t]*=[ \t]*(?:{value})[ \t]*(?:#.*)?$"
    ))
});
static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"\s+#.*"));
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\\([\\'"nrt])"#));
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\$\{([^}:]*)(?::-([^}]*))?\}"));

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Environment(BTreeMap<String, String>);

/// What variables may still add to one file. Those that repeat each other double with every line.
pub(crate) struct Room(usize);

impl Default for Room {
    fn default() -> Self {
        Self(MAX_FILE_BYTES)
    }
}

impl Room {
    fn take<'a>(&mut self, value: &'a str) -> Option<&'a str> {
        self.0 = self.0.checked_sub(value.len())?;
        Some(value)
    }
}

impl Environment {
    /// The process's variables, overridden by the profile's `.env` and then the administrator's.
    pub fn load(home: &Home) -> Self {
        let mut environment: Self = std::env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()))
            .collect();
        environment.read(&home.root().join(".env"));
        if let Some(managed) = environment.managed_dir() {
            environment.read(&managed.join(".env"));
        }
        environment
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// Replaces each `${NAME}`. One that is not set stays as written.
    pub fn expand(&self, text: &str) -> String {
        self.expand_within(text, &mut Room::default())
    }

    pub(crate) fn expand_within(&self, text: &str, room: &mut Room) -> String {
        if !text.contains("${") {
            return text.to_owned();
        }
        let value = |found: &Captures| {
            let value = self.get(&found[0][2..found[0].len() - 1]);
            value.and_then(|value| room.take(value)).unwrap_or(&found[0]).to_owned()
        };
        REFERENCE.replace_all(text, value).into_owned()
    }

    /// Where an administrator pins settings for every profile of the machine.
    pub(crate) fn managed_dir(&self) -> Option<PathBuf> {
        let chosen = self.get("HERMES_MANAGED_DIR").map(str::trim).filter(|dir| !dir.is_empty());
        Some(PathBuf::from(chosen.unwrap_or("/etc/hermes"))).filter(|dir| dir.is_dir())
    }

    fn read(&mut self, file: &Path) {
        match text_file::read_if_present(file, MAX_FILE_BYTES) {
            Ok(text) => self.assign(&text.unwrap_or_default()),
            Err(error) => tracing::warn!("cannot read {}: {error}", file.display()),
        }
    }

    fn assign(&mut self, text: &str) {
        if !text.contains('=') {
            return;
        }
        let mut room = Room::default();
        for assignment in ASSIGNMENT.captures_iter(text) {
            let written = unquote(&assignment);
            let value = REFERENCE.replace_all(&written, |found: &Captures| {
                let fallback = found.get(2).map_or("", |fallback| fallback.as_str());
                let value = self.get(&found[1]).unwrap_or(fallback);
                room.take(value).unwrap_or(&found[0]).to_owned()
            });
            self.0.insert(assignment["name"].to_owned(), value.into_owned());
        }
    }
}

fn unquote(assignment: &Captures) -> String {
    if let Some(single) = assignment.name("single") {
        single.as_str().replace(r"\'", "'").replace(r"\\", r"\")
    } else if let Some(double) = assignment.name("double") {
        let unescape = |found: &Captures| match &found[1] {
            "n" => "\n".to_owned(),
            "r" => "\r".to_owned(),
            "t" => "\t".to_owned(),
            literal => literal.to_owned(),
        };
        ESCAPE.replace_all(double.as_str(), unescape).into_owned()
    } else {
        let bare = assignment.name("bare").map_or("", |bare| bare.as_str());
        COMMENT.replace(bare, "").trim_end().to_owned()
    }
}

impl FromIterator<(String, String)> for Environment {
    fn from_iter<I: IntoIterator<Item = (String, String)>>(variables: I) -> Self {
        Self(variables.into_iter().collect())
    }
}

/// Shows names only: the values include keys.
impl std::fmt::Debug for Environment {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_set().entries(self.0.keys()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_profiles_file_reads_as_hermes_reads_it_and_beats_the_shell() {
        let root = tempfile::tempdir().unwrap();
        let lines = [
            "\u{feff}PATH=mine",
            "export USERS = 1, 2 # family",
            r"FOLDER=C:\notes\a#b",
            "BROKEN='never closed",
            r#"QUOTED="a\tb # ${USERS} ${UNSET_NAME:-else} $USERS" # why"#,
            "# HIDDEN=1",
            "EMPTY=",
        ];
        std::fs::write(root.path().join(".env"), lines.join("\r\n")).unwrap();

        let environment = Environment::load(&Home::new(root.path()));

        assert_eq!(environment.get("PATH"), Some("mine"));
        assert_eq!(environment.get("USERS"), Some("1, 2"));
        assert_eq!(environment.get("FOLDER"), Some(r"C:\notes\a#b"));
        assert_eq!(environment.get("QUOTED"), Some("a\tb # 1, 2 else $USERS"));
        assert_eq!(environment.get("EMPTY"), Some(""));
        assert_eq!(environment.get("BROKEN").or(environment.get("HIDDEN")), None);
    }

    #[test]
    fn variables_that_repeat_each_other_stay_bounded() {
        let mut environment = Environment::default();
        environment.assign(&format!("A=x\n{}", "A=${A}${A}\n".repeat(60)));
        assert!(environment.get("A").unwrap().len() <= MAX_FILE_BYTES);
    }
}
