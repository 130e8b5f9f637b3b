//! Files and folders that only their user can read.
//!
//! That user is the owner of the folder that they are made in, also when root makes them.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

/// Creates the folder and any missing parents.
pub fn create_dir(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    let is_missing = |folder: &&Path| !folder.as_os_str().is_empty() && !folder.is_dir();
    let missing: Vec<_> = path.ancestors().take_while(is_missing).collect();
    builder.recursive(true).create(path).map_err(naming(path))?;
    missing.iter().rev().try_for_each(|it| copy_owner(parent(it), it)).map_err(naming(path))
}

/// Opens the file for appending, and creates it if it is missing.
pub fn append(path: &Path) -> io::Result<File> {
    create_dir(parent(path))?;
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let is_new = !path.exists();
    let file = options.read(true).append(true).create(true).open(path).map_err(naming(path))?;
    if is_new {
        copy_owner(parent(path), path).map_err(naming(path))?;
    }
    Ok(file)
}

/// Gives `path` to the owner of `model`, if this user may. It follows no link at `path`.
#[cfg_attr(not(unix), expect(unused_variables))]
pub fn copy_owner(model: &Path, path: &Path) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::io::ErrorKind::{InvalidInput, PermissionDenied, Unsupported};
        use std::os::unix::fs::{MetadataExt, lchown};
        let model = model.metadata()?;
        match lchown(path, Some(model.uid()), Some(model.gid())) {
            // Only root may give a file away, and not on every file system or in every container.
            Err(error) if matches!(error.kind(), PermissionDenied | Unsupported | InvalidInput) => {
            }
            changed => changed?,
        }
    }
    Ok(())
}

/// Replaces the file in one step, so that a crash leaves the old content or the new.
/// An existing file keeps its owner and permissions, and a symbolic link stays one.
pub fn write(path: &Path, content: impl AsRef<[u8]>) -> io::Result<()> {
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    create_dir(parent(&target))?;
    replace(&target, content.as_ref()).map_err(naming(path))
}

fn replace(target: &Path, content: &[u8]) -> io::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(parent(target))?;
    draft.write_all(content)?;
    copy_owner(if target.exists() { target } else { parent(target) }, draft.path())?;
    if let Ok(existing) = target.metadata() {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.as_file().sync_all()?;
    crate::failpoint::step()?;
    draft.persist(target)?;
    Ok(())
}

fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn naming(path: &Path) -> impl FnOnce(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display()))
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn new_files_and_folders_are_closed_to_others() {
        let root = tempfile::tempdir().unwrap();
        write(&root.path().join("a/written"), "text").unwrap();
        append(&root.path().join("a/appended")).unwrap();

        for name in ["a", "a/written", "a/appended"] {
            assert_eq!(
                root.path().join(name).metadata().unwrap().permissions().mode() & 0o077,
                0,
                "{name}"
            );
        }
    }

    #[test]
    fn writing_through_a_link_keeps_the_link() {
        let root = tempfile::tempdir().unwrap();
        let (real, link) = (root.path().join("real"), root.path().join("link"));
        write(&real, "old").unwrap();
        symlink(&real, &link).unwrap();

        write(&link, "new").unwrap();

        assert!(link.is_symlink());
        assert_eq!(std::fs::read_to_string(real).unwrap(), "new");
    }
}
