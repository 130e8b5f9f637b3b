//! One repository's folder in the Hugging Face cache, shared with every other tool that uses it.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::{ModelFiles, Repository, is_plain_name};

pub(super) struct Cache<'a> {
    pub folder: PathBuf,
    repository: &'a Repository,
}

impl<'a> Cache<'a> {
    pub fn new(root: &Path, repository: &'a Repository) -> Self {
        let folder = root.join(format!("models--{}", repository.name.replace('/', "--")));
        Self { folder, repository }
    }

    pub fn locate(&self) -> Option<ModelFiles> {
        let named = fs::read_to_string(self.reference()).ok();
        let commit = named.as_deref().map_or(&*self.repository.revision, str::trim);
        is_plain_name(commit).then(|| self.locate_at(commit))?
    }

    pub fn locate_at(&self, commit: &str) -> Option<ModelFiles> {
        ModelFiles::find(&self.repository.name, &self.snapshot(commit))
    }

    pub fn snapshot(&self, commit: &str) -> PathBuf {
        self.folder.join("snapshots").join(commit)
    }

    /// A file to download into, which vanishes unless it is kept.
    pub fn draft(&self) -> io::Result<NamedTempFile> {
        let blobs = self.folder.join("blobs");
        fs::create_dir_all(&blobs)?;
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        builder.suffix(".incomplete").tempfile_in(blobs)
    }

    pub fn keep(
        &self,
        draft: NamedTempFile,
        blob: &str,
        commit: &str,
        file: &str,
    ) -> io::Result<()> {
        let target = self.snapshot(commit).join(file);
        let folder = target.parent().unwrap_or(&self.folder);
        fs::create_dir_all(folder)?;
        draft.as_file().sync_all()?;

        let to_root = "../".repeat(2 + file.matches('/').count());
        let link = tempfile::Builder::new()
            .make_in(folder, |path| symlink(&Path::new(&to_root).join("blobs").join(blob), path));
        match link {
            Ok(link) => {
                draft.persist(self.folder.join("blobs").join(blob))?;
                link.persist(target)?;
            }
            // Without symbolic links, the standard layout keeps the file in the snapshot itself.
            Err(_) => drop(draft.persist(target)?),
        }
        Ok(())
    }

    /// Records which commit a branch or tag stands for.
    pub fn remember(&self, commit: &str) -> io::Result<()> {
        if commit == self.repository.revision {
            return Ok(());
        }
        fs::create_dir_all(self.folder.join("refs"))?;
        fs::write(self.reference(), commit)
    }

    fn reference(&self) -> PathBuf {
        self.folder.join("refs").join(&self.repository.revision)
    }
}

#[cfg(unix)]
fn symlink(original: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(original, link)
}

#[cfg(not(unix))]
fn symlink(_original: &Path, _link: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
