//! Hermes' config.yaml: read as Hermes reads it, and changed without disturbing the rest.

mod edit;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use clew_text::decode::{decode, revise};
use serde_json::{Map, Value};
use xxhash_rust::xxh3::xxh3_64;

use crate::environment::{Environment, Room};
use crate::home::Home;
use crate::{private, text_file, yaml};

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("cannot read {}: {cause}; correct the file and try again", path.display())]
    Unreadable { path: PathBuf, cause: String },
    #[error("cannot change {key} in {}: {cause}; the file is untouched, so change it by hand", path.display())]
    Unchangeable { path: PathBuf, key: String, cause: &'static str },
    #[error(transparent)]
    Write(#[from] io::Error),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Config(Value);

impl Config {
    /// The profile's settings under the administrator's, with `${VAR}` expanded.
    /// A missing file is empty.
    pub fn load(home: &Home) -> Result<Self, ConfigError> {
        let environment = Environment::load(home);
        let mut settings = read(&home.config_file())?;
        match environment.managed_dir().map(|dir| read(&dir.join("config.yaml"))) {
            Some(Ok(pinned)) => overlay(&mut settings, pinned),
            Some(Err(error)) => tracing::warn!("{error}"),
            None => {}
        }
        expand(&mut settings, &environment, &mut Room::default());
        Ok(Self(settings))
    }

    /// The profile's own file, with `${VAR}` as it stands. Whatever is written back starts from this.
    pub fn as_written(home: &Home) -> Result<Self, ConfigError> {
        read(&home.config_file()).map(Self)
    }

    /// A key without a value counts as absent.
    pub fn get(&self, path: &[&str]) -> Option<&Value> {
        path.iter().try_fold(&self.0, |value, key| value.get(key)).filter(|value| !value.is_null())
    }

    /// A list of names. A lone name counts as a list of one.
    pub fn list(&self, path: &[&str]) -> Vec<String> {
        // `hermes config set` stores a list as the text that was typed.
        let typed = self.get(path).and_then(Value::as_str).filter(|text| text.starts_with('['));
        let typed = typed.and_then(|text| yaml::parse(text).ok());
        let items = match typed.as_ref().or(self.get(path)) {
            Some(Value::Array(items)) => items.as_slice(),
            other => other.map(std::slice::from_ref).unwrap_or_default(),
        };
        let names = items.iter().filter_map(yaml::text_of).map(|name| name.trim().to_owned());
        names.filter(|name| !name.is_empty()).collect()
    }

    /// A key that begins with a no-break space or the like, as text copied from a web page may.
    /// YAML does not take those for indentation.
    pub fn falsely_indented_key(&self) -> Option<&str> {
        fn find(value: &Value) -> Option<&str> {
            value.as_object()?.iter().find_map(|(key, entry)| {
                let is_false = key.starts_with(|it: char| it.is_whitespace() && !it.is_ascii());
                is_false.then(|| key.trim()).or_else(|| find(entry))
            })
        }
        find(&self.0)
    }
}

impl From<Value> for Config {
    fn from(settings: Value) -> Self {
        Self(settings)
    }
}

/// Sets one value, and creates the file and any parents that it needs.
pub fn set(home: &Home, path: &[&str], value: &Value) -> Result<(), ConfigError> {
    change(home, path, Some(value))
}

/// Removes one value, and the parents that this leaves empty.
pub fn remove(home: &Home, path: &[&str]) -> Result<(), ConfigError> {
    change(home, path, None)
}

/// Fails as [`set`] would, and changes nothing.
pub fn check_set(home: &Home, path: &[&str], value: &Value) -> Result<(), ConfigError> {
    changed(&home.config_file(), path, Some(value)).map(drop)
}

fn change(home: &Home, path: &[&str], value: Option<&Value>) -> Result<(), ConfigError> {
    // Not every file system has locks.
    let _turn =
        lock(home).inspect_err(|error| tracing::debug!("config.yaml is not locked: {error}"));
    let file = home.config_file();
    changed(&file, path, value)?.map_or(Ok(()), |content| Ok(private::write(&file, content)?))
}

/// The file itself is replaced, so writers queue on its folder. Windows locks only files.
fn lock(home: &Home) -> io::Result<File> {
    let lock = if cfg!(windows) {
        let profile = xxh3_64(home.root().as_os_str().as_encoded_bytes());
        private::append(&std::env::temp_dir().join(format!("clew-config-{profile:x}.lock")))?
    } else {
        File::open(home.root())?
    };
    lock.lock().map(|()| lock)
}

/// The file's new content, unless it is as wanted already.
fn changed(
    file: &Path,
    path: &[&str],
    value: Option<&Value>,
) -> Result<Option<Vec<u8>>, ConfigError> {
    let refuse =
        |cause| ConfigError::Unchangeable { path: file.into(), key: path.join("."), cause };
    let saved = text_file::if_present(text_file::read_bytes(file, yaml::MAX_BYTES));
    let saved = saved.map_err(|error| unreadable(file, error))?.unwrap_or_default();
    if str::from_utf8(&saved).is_err() || saved.contains(&0) {
        return Err(refuse("it is not saved as UTF-8"));
    }
    let text = decode(&saved);
    let before = parse(file, &text)?;
    let mut wanted = before.clone();
    match value {
        Some(value) => {
            let slot = path.iter().try_fold(&mut wanted, |parent, key| {
                (parent.is_object() || parent.is_null()).then(|| &mut parent[key])
            });
            *slot.ok_or_else(|| refuse("a key above it holds a value, not further keys"))? =
                value.clone();
        }
        None => _ = prune(&mut wanted, path),
    }
    if wanted == before {
        return Ok(None);
    }
    if is_read_only(file) {
        return Err(refuse("it is read-only"));
    }
    let edited = edit::rewrite(&text, &wanted).and_then(|edited| revise(&saved, &text, &edited));
    edited
        .map(Some)
        .ok_or_else(|| refuse("its anchors or layout would make other settings change too"))
}

/// By its mode, which does not stop root, or by its owner or its mount.
fn is_read_only(file: &Path) -> bool {
    let is_refused = |error: io::Error| {
        matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem)
    };
    file.metadata().is_ok_and(|file| file.permissions().readonly())
        || File::options().write(true).open(file).is_err_and(is_refused)
}

fn read(file: &Path) -> Result<Value, ConfigError> {
    let text = text_file::read_if_present(file, yaml::MAX_BYTES);
    parse(file, &text.map_err(|error| unreadable(file, error))?.unwrap_or_default())
}

fn parse(file: &Path, text: &str) -> Result<Value, ConfigError> {
    match yaml::parse(text).map_err(|error| unreadable(file, error))? {
        Value::Null => Ok(Map::new().into()),
        settings @ Value::Object(_) => Ok(settings),
        _ => Err(unreadable(file, "it does not consist of `key: value` lines")),
    }
}

fn unreadable(file: &Path, cause: impl ToString) -> ConfigError {
    ConfigError::Unreadable { path: file.to_owned(), cause: cause.to_string() }
}

fn prune(value: &mut Value, path: &[&str]) -> bool {
    let (Some(entries), [key, rest @ ..]) = (value.as_object_mut(), path) else { return false };
    let Some(child) = entries.get_mut(*key) else { return false };
    if rest.is_empty() || prune(child, rest) {
        entries.shift_remove(*key);
        return entries.is_empty();
    }
    false
}

fn overlay(base: &mut Value, top: Value) {
    match (base, top) {
        (Value::Object(base), Value::Object(top)) => {
            for (key, value) in top {
                overlay(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (base, top) => *base = top,
    }
}

fn expand(value: &mut Value, environment: &Environment, room: &mut Room) {
    match value {
        Value::String(text) => *text = environment.expand_within(text, room),
        Value::Array(items) => items.iter_mut().for_each(|item| expand(item, environment, room)),
        Value::Object(entries) => {
            entries.values_mut().for_each(|entry| expand(entry, environment, room))
        }
        _ => {}
    }
}
