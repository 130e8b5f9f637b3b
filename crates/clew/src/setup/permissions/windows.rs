//! Files take their access from their folder here, so a restore loses nothing.

use std::io;
use std::path::Path;
use std::process::Command;

use clew_hermes_files::home::Home;

pub fn is_exposed(_: &Path) -> bool {
    false
}

pub fn close(_: &Path) -> io::Result<()> {
    Ok(())
}

pub fn is_executable(path: &Path) -> bool {
    path.is_file()
}

pub fn make_executable(_: &Path) -> io::Result<()> {
    Ok(())
}

pub fn belongs_to_root(_: &Path) -> bool {
    false
}

pub fn run_as_owner(_: &mut Command, _: &Home) {}
