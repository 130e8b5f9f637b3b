//! tantivy's files on disk: private, and quick to commit.
//!
//! Syncing the many small files of a commit would take longer than all its other work. So only
//! large files are synced, and small ones have their checksum tested whenever they are loaded.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tantivy::Directory;
use tantivy::directory::error::{DeleteError, LockError, OpenReadError, OpenWriteError};
use tantivy::directory::{
    AntiCallToken, DirectoryLock, FileHandle, Lock, MmapDirectory, TerminatingWrite, WatchCallback,
    WatchHandle, WritePtr,
};

use crate::files;

pub(super) const SYNCED_FROM_BYTES: u64 = 2 << 20;

#[derive(Debug, Clone)]
pub(super) struct Folder(pub PathBuf);

impl Folder {
    fn read<T>(
        &self,
        name: &Path,
        read: impl FnOnce(&Path) -> io::Result<T>,
    ) -> Result<T, OpenReadError> {
        let path = self.0.join(name);
        read(&path).map_err(|error| match error.kind() {
            ErrorKind::NotFound => OpenReadError::FileDoesNotExist(path),
            _ => OpenReadError::wrap_io_error(error, path),
        })
    }
}

impl Directory for Folder {
    fn get_file_handle(&self, name: &Path) -> Result<Arc<dyn FileHandle>, OpenReadError> {
        // A new one each time: it would go on serving its mapping of a file that has been replaced.
        let mapper = self.read(name, |_| MmapDirectory::open(&self.0).map_err(io::Error::other))?;
        mapper.get_file_handle(name)
    }

    fn delete(&self, name: &Path) -> Result<(), DeleteError> {
        let filepath = self.0.join(name);
        fs::remove_file(&filepath).map_err(|error| match error.kind() {
            ErrorKind::NotFound => DeleteError::FileDoesNotExist(filepath),
            _ => DeleteError::IoError { io_error: Arc::new(error), filepath },
        })
    }

    fn exists(&self, name: &Path) -> Result<bool, OpenReadError> {
        self.read(name, Path::try_exists)
    }

    fn open_write(&self, name: &Path) -> Result<WritePtr, OpenWriteError> {
        let path = self.0.join(name);
        // A killed writer may have left a file of this name, which no commit refers to.
        let created = files::open_or_create(&path).and_then(|file| file.set_len(0).map(|()| file));
        let file = created.map_err(|error| OpenWriteError::wrap_io_error(error, path))?;
        Ok(BufWriter::with_capacity(1 << 16, Box::new(Output(file))))
    }

    fn atomic_read(&self, name: &Path) -> Result<Vec<u8>, OpenReadError> {
        self.read(name, |path| fs::read(path))
    }

    fn atomic_write(&self, name: &Path, data: &[u8]) -> io::Result<()> {
        files::replace(&self.0.join(name), |file| file.write_all(data))
    }

    fn sync_directory(&self) -> io::Result<()> {
        Ok(())
    }

    /// The system releases these locks when their process dies.
    fn acquire_lock(&self, lock: &Lock) -> Result<DirectoryLock, LockError> {
        let file = files::restore_folder(&self.0)
            .and_then(|()| files::open_or_create(&self.0.join(&lock.filepath)))
            .map_err(LockError::wrap_io_error)?;
        match file.try_lock() {
            Ok(()) => Ok(Box::new(Locked(file)).into()),
            Err(TryLockError::WouldBlock) => Err(LockError::LockBusy),
            Err(TryLockError::Error(error)) => Err(LockError::wrap_io_error(error)),
        }
    }

    fn watch(&self, _: WatchCallback) -> tantivy::Result<WatchHandle> {
        Ok(WatchHandle::empty())
    }
}

struct Locked(File);

impl Drop for Locked {
    /// Closing would not do: a child process that is just being started shares the open file.
    fn drop(&mut self) {
        if let Err(error) = self.0.unlock() {
            tracing::warn!("cannot unlock an index: {error}");
        }
    }
}

struct Output(File);

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl TerminatingWrite for Output {
    fn terminate_ref(&mut self, _: AntiCallToken) -> io::Result<()> {
        if self.0.metadata()?.len() < SYNCED_FROM_BYTES { Ok(()) } else { self.0.sync_data() }
    }
}
