//! Modes and owners.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use clew_hermes_files::home::Home;

const OTHERS: u32 = 0o077;
const EXECUTABLE: u32 = 0o100;

pub fn is_exposed(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.mode() & OTHERS != 0)
}

pub fn close(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(path.metadata()?.mode() & !OTHERS))
}

pub fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.mode() & EXECUTABLE != 0)
}

pub fn make_executable(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(path.metadata()?.mode() | EXECUTABLE))
}

/// False for a file with a second name, which may be one of the system's.
pub fn belongs_to_root(path: &Path) -> bool {
    let file = path.symlink_metadata();
    file.is_ok_and(|it| it.uid() == 0 && (it.is_dir() || it.is_file() && it.nlink() == 1))
}

/// Has an effect only for root, in another user's profile.
pub fn run_as_owner(command: &mut Command, home: &Home) {
    #[expect(unsafe_code)]
    // SAFETY: it takes no arguments and cannot fail.
    let is_root = unsafe { libc::geteuid() } == 0;
    if let Some(owner) =
        super::owners_file(home).metadata().ok().filter(|it| is_root && it.uid() != 0)
    {
        let default = home.default_profile();
        let user = default.root().parent().filter(|_| default.root().ends_with(".hermes"));
        command.uid(owner.uid()).gid(owner.gid()).env("HOME", user.unwrap_or(default.root()));
    }
}
