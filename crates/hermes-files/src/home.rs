//! Where a Hermes profile keeps things.

use std::path::{Path, PathBuf};

/// The folder of one Hermes profile.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Home(PathBuf);

impl Home {
    pub fn new(root: impl Into<PathBuf>) -> Self {
        let root = root.into();
        Self(std::path::absolute(&root).unwrap_or(root))
    }

    /// The home that Hermes uses when `HERMES_HOME` is not set.
    pub fn platform_default() -> Option<Self> {
        if cfg!(windows)
            && let Some(local) = std::env::var_os("LOCALAPPDATA")
        {
            return Some(Self::new(Path::new(&local).join("hermes")));
        }
        std::env::home_dir().map(|user| Self::new(user.join(".hermes")))
    }

    pub fn root(&self) -> &Path {
        &self.0
    }

    pub fn config_file(&self) -> PathBuf {
        self.0.join("config.yaml")
    }

    pub fn state_db(&self) -> PathBuf {
        self.0.join("state.db")
    }

    /// A plugin's source. Reinstalling the plugin erases it.
    pub fn plugin_dir(&self, plugin: &str) -> PathBuf {
        self.0.join("plugins").join(plugin)
    }

    pub fn plugin_data_dir(&self, plugin: &str) -> PathBuf {
        self.0.join("plugin-data").join(plugin)
    }

    /// The name that `hermes -p` takes for this home.
    pub fn profile_name(&self) -> &str {
        self.profiles_dir()
            .and(self.0.file_name())
            .and_then(|name| name.to_str())
            .unwrap_or("default")
    }

    /// The home of the `default` profile, which holds all the others.
    pub fn default_profile(&self) -> Self {
        self.profiles_dir().and_then(Path::parent).map_or_else(|| self.clone(), Self::new)
    }

    /// Another profile of the same installation, if it exists.
    pub fn sibling(&self, name: &str) -> Option<Self> {
        self.profiles().into_iter().find(|home| home.profile_name().eq_ignore_ascii_case(name))
    }

    /// Every profile of this installation, `default` first.
    pub fn profiles(&self) -> Vec<Self> {
        let default = self.default_profile();
        let entries = std::fs::read_dir(default.0.join("profiles")).into_iter().flatten().flatten();
        // Hermes 0.22 notes deleted profiles there, since a running process may bring a folder back.
        let deleted = default.0.join("profiles/.deleted");
        let is_live = |entry: &std::fs::DirEntry| {
            let name = entry.file_name();
            !name.as_encoded_bytes().starts_with(b".") && !deleted.join(name).exists()
        };
        let mut named: Vec<_> =
            entries.filter(is_live).map(|entry| entry.path()).filter(|it| it.is_dir()).collect();
        named.sort();
        std::iter::once(default).chain(named.into_iter().map(Self)).collect()
    }

    /// The path below this profile, with `/` on every platform. `None` if it leads elsewhere, be
    /// it through a link or into one of the profiles that the default one holds.
    pub fn relative(&self, path: &Path) -> Option<String> {
        let path = resolve_links(path);
        let below = path.strip_prefix(resolve_links(&self.0)).ok()?;
        let below = Some(below).filter(|below| !below.starts_with("profiles"))?;
        Some(below.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
    }

    fn profiles_dir(&self) -> Option<&Path> {
        self.0.parent().filter(|parent| parent.ends_with("profiles"))
    }
}

/// The canonical form of a path, whose end need not exist.
pub fn resolve_links(path: &Path) -> PathBuf {
    let resolve = |start: &Path| {
        let mut resolved = start.canonicalize().ok()?;
        resolved.extend(path.strip_prefix(start).ok()?);
        Some(resolved)
    };
    path.ancestors().find_map(resolve).unwrap_or_else(|| path.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deleted_profiles_and_the_folder_that_notes_them_are_no_profiles() {
        let root = tempfile::tempdir().unwrap();
        for name in ["work/SOUL.md", "old/logs", ".deleted/old"] {
            crate::private::write(&root.path().join("profiles").join(name), "").unwrap();
        }

        let profiles = Home::new(root.path()).profiles();

        assert_eq!(Vec::from_iter(profiles.iter().map(Home::profile_name)), ["default", "work"]);
    }

    #[cfg(unix)]
    #[test]
    fn only_a_profiles_own_files_are_relative_to_it() {
        let [root, elsewhere] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        std::os::unix::fs::symlink(&elsewhere, root.path().join("linked")).unwrap();
        let relative = |path| Home::new(root.path()).relative(&root.path().join(path));

        assert_eq!(relative("./notes/new.md").as_deref(), Some("notes/new.md"));
        assert_eq!(["linked/new.md", "profiles/work/a", "../a"].map(relative), [None, None, None]);
    }

    #[test]
    fn a_named_profile_finds_its_siblings_and_nothing_else() {
        let root = tempfile::tempdir().unwrap();
        std::fs::create_dir_all(root.path().join("profiles/work")).unwrap();
        let work = Home::new(root.path().join("profiles/work"));

        assert_eq!(work.profile_name(), "work");
        assert_eq!(work.sibling("default"), Some(Home::new(root.path())));
        assert_eq!(work.default_profile().sibling("Work"), Some(work.clone()));
        assert_eq!(work.sibling(".."), None);
    }
}
