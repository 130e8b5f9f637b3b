//! The program and the plugin's source, which the program carries inside it.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use anyhow::{Context, Result};
use clew_hermes_files::home::Home;
use clew_hermes_files::{private, text_file, yaml};
use clew_runtime::PLUGIN;
use include_dir::{Dir, File, include_dir};
use jiff::Timestamp;

static SOURCE: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../plugin");

const MAX_MANIFEST_BYTES: usize = 1 << 20;

pub fn program(home: &Home) -> PathBuf {
    home.root().join("bin").join(format!("clew{}", env::consts::EXE_SUFFIX))
}

/// The version of the plugin in this profile, if there is one.
pub fn installed_version(home: &Home) -> Option<String> {
    let manifest =
        text_file::read(&home.plugin_dir(PLUGIN).join("plugin.yaml"), MAX_MANIFEST_BYTES).ok()?;
    let version = yaml::parse(&manifest)
        .ok()
        .and_then(|manifest| Some(manifest["version"].as_str()?.to_owned()));
    Some(version.unwrap_or_else(|| "unknown".into()))
}

/// Writes the plugin's files and returns their names. Those of `earlier` that are no longer needed go.
pub fn install_plugin(home: &Home, earlier: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let folder = home.plugin_dir(PLUGIN);
    let mut names = Vec::new();
    for file in source_files(&SOURCE) {
        let target = folder.join(file.path());
        if !is_intact(home, file) {
            private::write(&target, file.contents())?;
        }
        names.push(file.path().to_owned());
    }
    let is_inside = |name: &&PathBuf| {
        name.components().all(|part| matches!(part, std::path::Component::Normal(_)))
    };
    for outdated in earlier.iter().filter(is_inside).filter(|name| !names.contains(name)) {
        remove(&folder.join(outdated))?;
    }
    Ok(names)
}

/// The plugin's files that are missing, or not as this program carries them.
pub fn altered_files(home: &Home) -> Vec<&'static Path> {
    source_files(&SOURCE).into_iter().filter(|it| !is_intact(home, it)).map(File::path).collect()
}

fn is_intact(home: &Home, file: &File) -> bool {
    fs::read(home.plugin_dir(PLUGIN).join(file.path())).is_ok_and(|it| it == file.contents())
}

fn source_files(folder: &'static Dir) -> Vec<&'static File<'static>> {
    let inner = folder.dirs().filter(|inner| !inner.path().ends_with("__pycache__"));
    folder.files().chain(inner.flat_map(source_files)).collect()
}

/// Copies the running program into the profile. Engines that run the old copy go on undisturbed.
pub fn install_program(home: &Home) -> Result<()> {
    let (running, target) = (env::current_exe()?.canonicalize()?, program(home));
    if target.canonicalize().is_ok_and(|installed| installed == running) {
        return Ok(());
    }
    let folder = target.parent().unwrap_or(home.root());
    private::create_dir(folder)?;
    let copy = || -> io::Result<()> {
        let draft = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
        fs::copy(&running, &draft)?;
        private::copy_owner(folder, &draft)?;
        if cfg!(windows) && target.exists() {
            move_out_of_the_way(&target)?;
        }
        Ok(draft.persist(&target)?)
    };
    copy().with_context(|| format!("cannot copy the program to {}", target.display()))
}

pub fn remove_program(home: &Home) -> Result<()> {
    let program = program(home);
    remove(&program).or_else(|error| move_out_of_the_way(&program).map_err(|_| error))
}

/// Windows lets a running program be renamed within its drive, but not replaced or deleted.
fn move_out_of_the_way(program: &Path) -> io::Result<()> {
    let name = format!("clew-{}.old", Timestamp::now().as_nanosecond());
    let move_to = |place: PathBuf| fs::rename(program, &place).map(|()| place);
    let moved =
        move_to(env::temp_dir().join(&name)).or_else(|_| move_to(program.with_file_name(&name)))?;
    // This fails while it runs.
    _ = fs::remove_file(moved);
    Ok(())
}

/// Where a link would put `clew` on the `PATH`, if it is not there already.
/// Only the user's usual Hermes gets one: any other home may be a scratch folder.
pub fn wanted_link(home: &Home) -> Option<PathBuf> {
    let is_usual = cfg!(unix) && Some(home.default_profile()) == Home::platform_default();
    let link = env::home_dir()?.join(".local/bin/clew");
    (is_usual && which::which("clew").is_err() && link.symlink_metadata().is_err()).then_some(link)
}

pub fn create_link(home: &Home, link: &Path) -> Result<()> {
    fs::create_dir_all(link.parent().unwrap_or(link))?;
    #[cfg(unix)]
    let made = std::os::unix::fs::symlink(program(home), link);
    #[cfg(not(unix))]
    let made = fs::hard_link(program(home), link);
    made.with_context(|| format!("cannot create {}", link.display()))
}

/// Removes a file, a link or a whole folder, if it is there.
pub fn remove(path: &Path) -> Result<()> {
    let removed = match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(error) => Err(error),
    };
    removed.with_context(|| format!("cannot remove {}", path.display()))
}

#[cfg(test)]
mod tests {
    use clew_runtime::fixtures::Scratch;

    use super::*;

    #[test]
    fn a_program_that_is_moved_out_of_the_way_leaves_nothing_behind() {
        let scratch = Scratch::new();
        let program = scratch.write("bin/clew", "");

        move_out_of_the_way(&program).unwrap();

        assert_eq!(fs::read_dir(program.with_file_name("")).unwrap().count(), 0);
    }

    #[test]
    fn an_upgrade_removes_only_the_plugins_own_outdated_files() {
        let scratch = Scratch::new();
        let [outdated, foreign, outside] =
            ["plugins/clew/old.py", "plugins/clew/notes.txt", "SOUL.md"]
                .map(|name| scratch.write(name, ""));

        install_plugin(scratch.profile.home(), &["old.py".into(), "../../SOUL.md".into()]).unwrap();

        assert_eq!([outdated, foreign, outside].map(|file| file.exists()), [false, true, true]);
    }
}
