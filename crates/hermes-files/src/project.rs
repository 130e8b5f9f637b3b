//! The project that a chat works in, known by its working folder.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use clew_conversation::Session;

/// Git's pointer files hold one path.
const MAX_POINTER_BYTES: u64 = 8 << 10;

/// The repository around a chat's working folder, with all its worktrees as one, or else that
/// folder. A chat in the home folder has no project, and neither has one in a messenger, whose
/// folder is only the gateway's.
pub fn of(session: &Session) -> Option<PathBuf> {
    let folder = session.cwd.as_deref().filter(|_| session.chat_id.is_none())?;
    around(Path::new(folder))
}

/// The project of a chat that would work in this folder.
pub fn around(folder: &Path) -> Option<PathBuf> {
    of_folder(folder, std::env::home_dir().as_deref())
}

fn of_folder(folder: &Path, home: Option<&Path>) -> Option<PathBuf> {
    let (folder, home) = (resolved(folder), home.map(resolved));
    // Many people keep their dotfiles in a repository at home, which makes no project of it.
    let is_too_wide = |folder: &Path| {
        folder.parent().is_none() || home.as_ref().is_some_and(|home| home.starts_with(folder))
    };
    if !folder.is_absolute() || is_too_wide(&folder) {
        return None;
    }
    let checkout = folder.ancestors().take_while(|it| !is_too_wide(it)).find(|it| has_git(it));
    Some(checkout.map_or(folder.clone(), |it| main_checkout(it).unwrap_or_else(|| it.to_owned())))
}

/// Without links, as far as the folder still exists.
pub fn resolved(folder: &Path) -> PathBuf {
    let existing = folder.ancestors().filter(|it| it.is_absolute()).find_map(|ancestor| {
        let gone = folder.strip_prefix(ancestor).ok()?;
        Some(ancestor.canonicalize().ok()?.components().chain(gone.components()).collect())
    });
    existing.unwrap_or_else(|| folder.to_owned())
}

fn has_git(folder: &Path) -> bool {
    folder.join(".git").exists()
}

/// `None` unless this is a linked worktree, whose `.git` file leads to the shared repository.
fn main_checkout(worktree: &Path) -> Option<PathBuf> {
    let own = worktree.join(pointer(&worktree.join(".git"))?.strip_prefix("gitdir:")?.trim());
    let shared = own.join(pointer(&own.join("commondir"))?.trim()).canonicalize().ok()?;
    // A bare repository has no checkout around it.
    Some(if shared.ends_with(".git") { shared.parent()?.to_owned() } else { shared })
}

fn pointer(file: &Path) -> Option<String> {
    // Opening a pipe would block.
    let file = File::open(Some(file).filter(|file| file.is_file())?).ok()?;
    std::io::read_to_string(file.take(MAX_POINTER_BYTES)).ok()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_folder_belongs_to_its_repository_and_a_home_folder_to_none() {
        let scratch = tempfile::tempdir().unwrap();
        let home = scratch.path().canonicalize().unwrap().join("home");
        for (file, content) in [
            (".git/HEAD", ""),
            ("notes/todo.txt", ""),
            ("heron/src/main.rs", ""),
            ("heron/.git/worktrees/fix/commondir", "../..\n"),
            ("heron/vendor/zlib/.git", "gitdir: ../../.git/modules/zlib\n"),
            ("heron-fix/.git", "gitdir: ../heron/.git/worktrees/fix\r\n"),
        ] {
            fs::create_dir_all(home.join(file).parent().unwrap()).unwrap();
            fs::write(home.join(file), content).unwrap();
        }

        for (folder, project) in [
            ("heron", Some("heron")),
            ("heron/src/", Some("heron")),
            ("heron/.worktrees/removed", Some("heron")),
            ("heron-fix", Some("heron")),
            ("heron/vendor/zlib", Some("heron/vendor/zlib")),
            ("notes", Some("notes")),
            ("gone", Some("gone")),
            ("", None),
            ("..", None),
        ] {
            let found = of_folder(&home.join(folder), Some(&home));
            assert_eq!(found, project.map(|name| home.join(name)), "{folder}");
        }
        assert_eq!(of_folder(Path::new("heron"), Some(&home)), None);
    }

    #[test]
    fn a_messenger_chat_has_no_project() {
        let scratch = tempfile::tempdir().unwrap();
        let cwd = scratch.path().to_str().map(str::to_owned);
        let terminal = Session { cwd, ..Session::new("a", "cli") };
        let messenger = Session { chat_id: Some("7".into()), ..terminal.clone() };

        assert_eq!((of(&terminal).is_some(), of(&messenger)), (true, None));
    }
}
