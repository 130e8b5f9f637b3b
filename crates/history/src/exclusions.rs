//! The chats that the user keeps out of Clew.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use clew_conversation::Session;
use clew_hermes_files::skills::expand_path;
use clew_hermes_files::{private, project, text_file};
use clew_runtime::Profile;
use xxhash_rust::xxh3::xxh3_64;

/// A file of its own, so that neither a rebuilt index nor a damaged store lets a chat back in.
const FILE: &str = "excluded.txt";

const MAX_FILE_BYTES: usize = 16 << 20;

clew_runtime::settings! {
    #[non_exhaustive]
    pub struct ExcludeSettings in "exclude" {
        /// Chats held in these folders, or below them, are kept out of search, learning and model calls.
        folders: Vec<String> = Vec::new();
        /// The same for projects, each by the name of its repository or folder.
        projects: Vec<String> = Vec::new();
    }
}

#[derive(Clone, Debug, Default)]
pub struct Exclusions {
    sessions: BTreeSet<String>,
    folders: Vec<PathBuf>,
    /// Names of projects' folders, in lower case.
    projects: Vec<String>,
}

impl Exclusions {
    /// The chats that were named one by one, and the `exclude` settings.
    pub fn of(profile: &Profile) -> io::Result<Self> {
        let (settings, sources) = (profile.settings::<ExcludeSettings>(), profile.sources());
        let folder = |written: &String| {
            project::resolved(&expand_path(written, profile.home(), &sources.environment))
        };
        Ok(Self {
            sessions: read(&profile.data_dir().join(FILE))?,
            folders: settings.folders.iter().map(folder).collect(),
            projects: settings.projects.iter().map(|name| name.to_lowercase()).collect(),
        })
    }

    /// Adds these chats to those that are named, or takes them off.
    pub fn set(profile: &Profile, sessions: &[String], is_excluded: bool) -> io::Result<()> {
        let (_alone, file) = (profile.lock("excluded")?, profile.data_dir().join(FILE));
        let mut named = read(&file)?;
        named.retain(|session| !sessions.contains(session));
        named.extend(sessions.iter().filter(|_| is_excluded).cloned());
        private::write(&file, named.iter().flat_map(|id| [id, "\n"]).collect::<String>())
    }

    /// The ids of the chats that were named.
    pub fn sessions(&self) -> &BTreeSet<String> {
        &self.sessions
    }

    /// Whether the settings cover the chat's folder or its project.
    pub(crate) fn covers_folder_of(&self, session: &Session) -> bool {
        let has_rules = !(self.folders.is_empty() && self.projects.is_empty());
        let Some(cwd) = session.cwd.as_deref().filter(|_| has_rules) else { return false };
        let (cwd, project) = (project::resolved(Path::new(cwd)), project::of(session));
        let name = project.as_deref().and_then(Path::file_name);
        let is_within =
            |folder: &PathBuf| project.iter().chain([&cwd]).any(|it| it.starts_with(folder));
        self.folders.iter().any(is_within)
            || name
                .is_some_and(|name| self.projects.contains(&name.to_string_lossy().to_lowercase()))
    }

    /// 0 if nothing is excluded.
    pub(crate) fn digest(&self) -> u64 {
        let is_empty =
            self.sessions.is_empty() && self.folders.is_empty() && self.projects.is_empty();
        if is_empty { 0 } else { xxh3_64(format!("{self:?}").as_bytes()) }
    }
}

fn read(file: &Path) -> io::Result<BTreeSet<String>> {
    let text = text_file::read_if_present(file, MAX_FILE_BYTES).map_err(|error| {
        let file = file.display();
        io::Error::other(format!(
            "cannot tell which chats are excluded: {error}; make {file} readable"
        ))
    })?;
    let ids = text.iter().flat_map(|text| text.lines()).map(str::trim);
    Ok(ids.filter(|id| !id.is_empty()).map(Into::into).collect())
}
