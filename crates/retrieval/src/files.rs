//! Files that only their user can read.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use memmap2::Mmap;

pub fn create_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    builder.recursive(true);
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    let missing: Vec<_> = path.ancestors().take_while(|folder| !folder.exists()).collect();
    builder.create(path)?;
    missing.into_iter().rev().for_each(give_to_owner_of_folder);
    Ok(())
}

/// Makes a folder of an open index again. The index, and the folder of all indexes, may be deleted at
/// any time. If more is missing, what held them was moved or deleted, and must not come back.
pub fn restore_folder(path: &Path) -> io::Result<()> {
    let is_gone = |holder: &Path| !holder.as_os_str().is_empty() && !holder.exists();
    if path.ancestors().nth(3).is_some_and(is_gone) {
        return Err(io::ErrorKind::NotFound.into());
    }
    create_folder(path)
}

/// Opens a file for reading and writing, and creates it if it is missing.
pub fn open_or_create(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    options.create(true).read(true).write(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let is_new = !path.exists();
    let file = options.open(path)?;
    if is_new {
        give_to_owner_of_folder(path);
    }
    Ok(file)
}

/// What root makes in a user's folder stays usable for that user. For anyone else this fails, and
/// the file is theirs as it should be.
#[cfg_attr(not(unix), expect(unused_variables))]
fn give_to_owner_of_folder(path: &Path) {
    #[cfg(unix)]
    if let Some(Ok(folder)) = path.parent().map(Path::metadata) {
        use std::os::unix::fs::{MetadataExt, lchown};
        _ = lchown(path, Some(folder.uid()), Some(folder.gid()));
    }
}

/// Replaces a file in one step. Only the holder of the folder's lock may call this, which lets
/// the draft have a fixed name: a crash then leaves nothing that piles up.
pub fn replace(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let draft = path.with_extension("draft");
    let mut file = io::BufWriter::new(open_or_create(&draft)?);
    file.get_ref().set_len(0)?;
    write(&mut file)?;
    drop(file.into_inner()?);
    std::fs::rename(draft, path)
}

#[expect(unsafe_code)]
pub fn map(file: &File) -> io::Result<Mmap> {
    // SAFETY: bytes once written to an index file are never changed or cut off by this crate, and
    // a file's length is checked again before its mapping serves another query. A model's file is
    // only ever replaced by another.
    unsafe { Mmap::map(file) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deleted_indexes_are_restored_but_not_what_held_them() {
        let scratch = tempfile::tempdir().unwrap();
        restore_folder(&scratch.path().join("index/search/words")).unwrap();
        assert!(restore_folder(&scratch.path().join("moved/index/search/words")).is_err());
        assert!(!scratch.path().join("moved").exists());
    }
}
