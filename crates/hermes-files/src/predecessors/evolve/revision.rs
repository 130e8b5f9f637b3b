//! Changes to a lesson's file, which may be the user's own work: none loses a byte of it unasked.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use clew_text::decode::{decode, revise};
use clew_text::{inert, secrets};

use super::layout::{MAX_FILE_BYTES, remove_file};
use super::unmask::unmask;
use super::{Entity, EntityPath, Field, Store, StoreError};
use crate::{failpoint, private, text_file};

impl Store {
    /// Changes these fields of the file, be it in force or set aside, and returns it as
    /// [`Self::read`] would. Without a file, it returns `recorded` with the changes.
    pub fn edit(
        &self,
        path: &EntityPath,
        recorded: &Entity,
        changes: &[(Field, String)],
    ) -> io::Result<Entity> {
        let file = [self.file(path), self.aside(path)].into_iter().find(|file| file.exists());
        let name = file.clone().unwrap_or_else(|| self.file(path));
        let refuse = |cause| io::Error::other(format!("cannot edit {}: {cause}", name.display()));
        let saved = match &file {
            Some(file) => text_file::read_bytes(file, MAX_FILE_BYTES)
                .map_err(|error| refuse(error.to_string()))?,
            None => recorded.to_markdown().into_bytes(),
        };
        let edited = changes
            .iter()
            .try_fold(saved.clone(), |saved, (field, value)| with_field(&saved, *field, value))
            .map_err(|cause| refuse(format!("{cause}; change the file by hand")))?;
        if let Some(file) = file.filter(|_| edited != saved) {
            private::write(&file, &edited)?;
        }
        Ok(Entity::parse(&secrets::mask(&text_of(&edited))))
    }

    /// Takes a lesson out of force. A file that holds more than `recorded` does, such as a comment
    /// or a secret, stays under a hidden name.
    pub fn set_aside(&self, path: &EntityPath, recorded: &Entity) -> io::Result<()> {
        let file = self.file(path);
        let is_as_recorded = !file.is_symlink()
            && text_file::read_bytes(&file, MAX_FILE_BYTES)
                .is_ok_and(|saved| saved == recorded.to_markdown().as_bytes());
        if is_as_recorded { self.remove(path) } else { rename(&file, &self.aside(path)) }
    }

    /// Puts a lesson in force: the file that is there or was set aside, or else `recorded`.
    pub fn put_back(&self, path: &EntityPath, recorded: &Entity) -> io::Result<()> {
        if self.file(path).symlink_metadata().is_err() {
            rename(&self.aside(path), &self.file(path))?;
        }
        match self.read(path) {
            Ok(_) => Ok(()),
            Err(StoreError::Empty(_)) => self.write(path, recorded),
            Err(_) if !self.file(path).exists() => self.write(path, recorded),
            Err(error) => Err(io::Error::other(error.to_string())),
        }
    }

    pub fn rename_set_aside(&self, from: &EntityPath, to: &EntityPath) -> io::Result<()> {
        rename(&self.aside(from), &self.aside(to))
    }

    pub fn discard_set_aside(&self, path: &EntityPath) -> io::Result<()> {
        remove_file(&self.aside(path))
    }

    /// Whether a file has this name, in force or set aside.
    pub fn is_taken(&self, path: &EntityPath) -> bool {
        [self.file(path), self.aside(path)].iter().any(|file| file.symlink_metadata().is_ok())
    }

    /// In the same folder, where a relative link still leads to its target.
    fn aside(&self, path: &EntityPath) -> PathBuf {
        let file = self.file(path);
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        file.with_file_name(format!(".{name}.aside"))
    }
}

fn text_of(saved: &[u8]) -> String {
    inert::for_terminal(&decode(saved)).into_owned()
}

fn with_field(saved: &[u8], field: Field, typed: &str) -> Result<Vec<u8>, String> {
    let before = text_of(saved);
    let (written, shown) = (Entity::parse(&before), Entity::parse(&secrets::mask(&before)));
    let (value, hidden) = unmask(typed, field.of(&shown), field.of(&written))
        .ok_or_else(|| format!("it is unclear which value each {} stands for", secrets::MASK))?;
    let after = field
        .set_in(&before, &value)
        .ok_or_else(|| format!("the new {field} would be read as another part of it"))?;
    let (was_shown, is_shown) = (secrets::mask(&before), secrets::mask(&after));
    if hidden.iter().any(|value| is_shown.contains(value) && !was_shown.contains(value)) {
        return Err(format!("in the new {field}, a secret would no longer be masked"));
    }
    let edited = revise(saved, &before, &after).filter(|edited| text_of(edited) == after);
    match edited.ok_or("its encoding lacks one of the new characters")? {
        edited if edited.len() > MAX_FILE_BYTES => Err("it would grow too large".into()),
        edited => Ok(edited),
    }
}

/// Succeeds if there is nothing to rename.
fn rename(from: &Path, to: &Path) -> io::Result<()> {
    match from.symlink_metadata() {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(());
        }
        _ => failpoint::step()?,
    }
    private::create_dir(to.parent().unwrap_or(to))?;
    fs::rename(from, to).map_err(|error| {
        io::Error::new(error.kind(), format!("cannot move {}: {error}", from.display()))
    })
}

#[cfg(test)]
mod tests;
