//! Where the store keeps its files.

use std::fmt;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use clew_text::{inert, secrets};
use jiff::Timestamp;
use walkdir::WalkDir;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Entity;
use crate::home::Home;
use crate::predecessors::short_digest;
use crate::{failpoint, private, text_file};

/// A lesson is a sentence or two; a larger file is something else.
pub(super) const MAX_FILE_BYTES: usize = 64 * 1024;
/// Some exports leave a few; a binary file has many.
const STRAY_NULS: usize = 4;
const ENTITIES: &str = "entities";
const USERS: &str = "users";
const CHATS: &str = "chats";

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("cannot read {}: {source}", path.display())]
    Unreadable { path: PathBuf, source: io::Error },
    #[error("{} is not text", .0.display())]
    NotText(PathBuf),
    #[error("{} has no text below its front matter", .0.display())]
    Empty(PathBuf),
}

/// The store's place unless it is moved. `config.json` and `audit.log` stay here even then.
pub fn default_root(home: &Home) -> PathBuf {
    home.root().join("evolve")
}

/// Lower-case ASCII words joined by hyphens, cut at a word.
pub fn slug(text: &str, max_chars: usize) -> String {
    let lower = text.to_lowercase();
    let words = lower.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut slug = words.collect::<Vec<_>>().join("-");
    if slug.len() > max_chars {
        slug.truncate(slug[..max_chars].rfind('-').unwrap_or(max_chars));
    }
    if slug.is_empty() { "entity".to_owned() } else { slug }
}

/// A part of the store with its own entities and trajectories: the shared one at the root, or
/// that of one user or chat.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Bucket(String);

impl Bucket {
    pub fn shared() -> Self {
        Self::default()
    }

    pub fn user(id: &str) -> Self {
        Self::named(USERS, id)
    }

    pub fn chat(id: &str) -> Self {
        Self::named(CHATS, id)
    }

    fn named(folder: &str, id: &str) -> Self {
        Self(format!("{folder}/{}-{}/", slug(id, 40), short_digest(id, 6)))
    }

    /// The folder below the store's root; empty for the shared bucket.
    pub fn name(&self) -> &str {
        self.0.trim_end_matches('/')
    }

    pub fn holds(&self, path: &EntityPath) -> bool {
        path.bucket_prefix() == self.0
    }

    pub fn guideline(&self, stem: &str) -> EntityPath {
        EntityPath(format!("{}{ENTITIES}/guideline/{stem}.md", self.0))
    }
}

/// An entity's file below the store's root, with `/` on every platform.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize)]
pub struct EntityPath(String);

impl EntityPath {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn bucket(&self) -> Bucket {
        Bucket(self.bucket_prefix().to_owned())
    }

    pub fn stem(&self) -> &str {
        let id = self.audit_id();
        id.rsplit('/').next().unwrap_or(id)
    }

    /// `<type>/<slug>`, as `audit.log` names an entity.
    pub fn audit_id(&self) -> &str {
        let below = &self.0[self.bucket_prefix().len()..];
        let below = below.split_once('/').map_or(below, |(_, rest)| rest);
        below.rsplit_once('.').map_or(below, |(id, _)| id)
    }

    fn bucket_prefix(&self) -> &str {
        let scoped = self.0.starts_with(USERS) || self.0.starts_with(CHATS);
        let second_slash = self.0.match_indices('/').nth(1).filter(|_| scoped);
        second_slash.map_or("", |(at, _)| &self.0[..=at])
    }
}

impl From<String> for EntityPath {
    fn from(path: String) -> Self {
        Self(path)
    }
}

impl fmt::Display for EntityPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// Tells, without reading it, whether a file or folder has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    modified: Option<SystemTime>,
    len: u64,
}

impl Stamp {
    /// `None` if nothing is there.
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        Some(Self { modified: metadata.modified().ok(), len: metadata.len() })
    }

    /// The stamp as a number that can be stored.
    pub fn digest(self) -> u64 {
        let nanoseconds = self.modified().map_or(0, Timestamp::as_nanosecond);
        xxh3_64_with_seed(&nanoseconds.to_le_bytes(), self.len)
    }

    pub fn modified(self) -> Option<Timestamp> {
        self.modified.and_then(|time| time.try_into().ok())
    }
}

#[derive(Debug, Default)]
pub struct Listing {
    pub files: Vec<(EntityPath, Stamp)>,
    /// Every folder in which a new entity could appear, whether or not it exists yet.
    pub folders: Vec<(PathBuf, Option<Stamp>)>,
    pub problems: Vec<StoreError>,
}

impl Listing {
    /// A folder that is not there is empty. One that cannot be reached is a problem.
    fn unless_absent<T>(&mut self, folder: &Path, opened: io::Result<T>) -> Option<T> {
        match opened {
            Ok(opened) => return Some(opened),
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
            Err(source) => {
                self.problems.push(StoreError::Unreadable { path: folder.into(), source })
            }
        }
        None
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Store(PathBuf);

impl Store {
    pub fn new(root: impl Into<PathBuf>) -> Self {
        Self(root.into())
    }

    pub fn root(&self) -> &Path {
        &self.0
    }

    pub fn file(&self, path: &EntityPath) -> PathBuf {
        self.0.join(&path.0)
    }

    /// The entities of every bucket.
    pub fn list(&self) -> Listing {
        let mut listing = Listing::default();
        self.list_bucket(&Bucket::shared(), &mut listing);
        for kind in [USERS, CHATS] {
            let folder = self.0.join(kind);
            listing.folders.push((folder.clone(), Stamp::of(&folder)));
            let entries = listing.unless_absent(&folder, fs::read_dir(&folder));
            for entry in entries.into_iter().flatten().flatten() {
                let bucket = Bucket(format!("{kind}/{}/", entry.file_name().to_string_lossy()));
                self.list_bucket(&bucket, &mut listing);
            }
        }
        listing
    }

    fn list_bucket(&self, bucket: &Bucket, listing: &mut Listing) {
        let top = self.0.join(&bucket.0).join(ENTITIES);
        if !listing.unless_absent(&top, top.metadata()).is_some_and(|found| found.is_dir()) {
            listing.folders.push((top, None));
            return;
        }
        let shown =
            |entry: &walkdir::DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
        for entry in WalkDir::new(&top).follow_links(true).into_iter().filter_entry(shown) {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {
                    listing.folders.push((entry.path().to_owned(), Stamp::of(entry.path())));
                }
                Ok(entry) if is_markdown(entry.path()) => {
                    let below = entry.path().strip_prefix(&self.0).unwrap_or(entry.path());
                    let below = below.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
                    listing
                        .files
                        .extend(Stamp::of(entry.path()).map(|stamp| (EntityPath(below), stamp)));
                }
                Ok(_) => {}
                Err(error) => listing.problems.push(StoreError::Unreadable {
                    path: error.path().unwrap_or(&top).to_owned(),
                    source: error.into(),
                }),
            }
        }
    }

    /// The entity, without control codes and with its secrets masked.
    pub fn read(&self, path: &EntityPath) -> Result<Entity, StoreError> {
        let path = self.file(path);
        let text = text_file::read(&path, MAX_FILE_BYTES)
            .map_err(|source| StoreError::Unreadable { path: path.clone(), source })?;
        if text.matches('\0').count() > STRAY_NULS {
            return Err(StoreError::NotText(path));
        }
        let entity = Entity::parse(&secrets::mask(&inert::for_terminal(&text)));
        if entity.content.is_empty() { Err(StoreError::Empty(path)) } else { Ok(entity) }
    }

    pub fn write(&self, path: &EntityPath, entity: &Entity) -> io::Result<()> {
        private::write(&self.file(path), entity.to_markdown())
    }

    /// Succeeds if the file is already gone.
    pub fn remove(&self, path: &EntityPath) -> io::Result<()> {
        remove_file(&self.file(path))
    }
}

pub(super) fn remove_file(path: &Path) -> io::Result<()> {
    failpoint::step()?;
    text_file::if_present(fs::remove_file(path)).map(drop).map_err(|error| {
        io::Error::new(error.kind(), format!("cannot remove {}: {error}", path.display()))
    })
}

fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slugs_and_buckets_are_named_as_evolve_names_them() {
        assert_eq!(slug("Use `make check`, not pytest!", 60), "use-make-check-not-pytest");
        assert_eq!(slug("one two three", 9), "one-two");
        assert_eq!(slug("使用", 60), "entity");
        assert_eq!(Bucket::user("abc").name(), "users/abc-ba7816bf8f01");
        assert_ne!(Bucket::chat("../a"), Bucket::chat("a"));
    }

    #[test]
    fn a_path_knows_its_bucket_and_its_names() {
        let path = Bucket::chat("abc").guideline("use-v1.2");

        assert_eq!((path.stem(), path.audit_id()), ("use-v1.2", "guideline/use-v1.2"));
        assert!(Bucket::chat("abc").holds(&path) && !Bucket::shared().holds(&path));
        assert_eq!(Bucket::shared().guideline("a").bucket(), Bucket::shared());
    }

    #[test]
    fn every_bucket_is_listed_and_bad_files_are_named() {
        let root = tempfile::tempdir().unwrap();
        let store = Store::new(root.path());
        let mine = Bucket::user("7").guideline("mine");
        store.write(&mine, &Entity::parse("Mine.")).unwrap();
        for (name, bytes) in [
            (
                "deep/er/Windows.MD",
                b"\xEF\xBB\xBF---\r\n\x1b[1mtrigger: x\0\r\n---\r\nTheirs.\r\n".to_vec(),
            ),
            ("huge.md", vec![b'a'; 70_000]),
            ("blank.md", b"---\ntype: guideline\n---\n".to_vec()),
            (".git/hidden.md", b"No.".to_vec()),
            ("notes.txt", b"No.".to_vec()),
        ] {
            private::write(&root.path().join(ENTITIES).join(name), bytes).unwrap();
        }

        let mut files = store.list().files;
        files.sort_by(|a, b| a.0.cmp(&b.0));
        let read: Vec<_> = files.iter().map(|(path, _)| store.read(path)).collect();

        assert!(matches!(&read[..], [
            Err(StoreError::Empty(_)), Ok(windows), Err(StoreError::Unreadable { .. }), Ok(own),
        ] if windows.content == "Theirs." && windows.trigger() == "x" && own.content == "Mine."));
        assert_eq!(files[3].0, mine);
    }

    #[cfg(unix)]
    #[test]
    fn a_folder_that_cannot_be_reached_is_named_and_not_taken_for_empty() {
        let root = tempfile::tempdir().unwrap();
        let store = Store::new(root.path());
        private::write(&root.path().join(CHATS).join(".DS_Store"), "").unwrap();
        assert!(store.list().problems.is_empty());

        for looping in [ENTITIES, USERS] {
            std::os::unix::fs::symlink(looping, root.path().join(looping)).unwrap();
        }
        assert_eq!(store.list().problems.len(), 2);
    }
}
