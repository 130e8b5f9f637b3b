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
        let mut named: Vec<_> =
            entries.map(|entry| entry.path()).filter(|path| path.is_dir()).collect();
        named.sort();
        std::iter::once(default).chain(named.into_iter().map(Self)).collect()
    }

    fn profiles_dir(&self) -> Option<&Path> {
        self.0.parent().filter(|parent| parent.ends_with("profiles"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
