//! Where the chats work that Hermes stores no folder for.
//!
//! The TUI and the desktop app store only a folder that the user chose. The adapter reports the real
//! one with each turn, and [`History`](crate::History) shows it as if Hermes had stored it.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::Result;
use clew_conversation::Session;
use clew_hermes_files::project;
use clew_runtime::store::Store;
use clew_runtime::{Chat, Profile, guard};
use lru::LruCache;
use rusqlite::OptionalExtension;

use crate::{Exclusions, ProfileExt, or_no_history};

const MAX_NOTED: NonZero<usize> = NonZero::new(256).unwrap();

#[derive(Clone)]
pub struct WorkingFolders {
    store: Arc<Store>,
    /// By session, until its turn ends. Nothing is written while the user waits.
    noted: Arc<Mutex<LruCache<String, String>>>,
}

impl WorkingFolders {
    pub(crate) fn of(profile: &Profile) -> Self {
        let noted = || Arc::new(Mutex::new(LruCache::new(MAX_NOTED)));
        profile.extension(|| Self { store: profile.shared_store(), noted: noted() })
    }

    /// A folder may be an accident of how Hermes was started, so it counts only if it lies in a
    /// repository or is excluded.
    pub fn note(profile: &Profile, chat: &Chat, folder: &Path) {
        let cwd = folder.to_string_lossy().into_owned();
        let is_repository = || project::around(folder).is_some_and(|it| it.join(".git").exists());
        let is_excluded = || {
            let session = Session { cwd: Some(cwd.clone()), ..Session::default() };
            Exclusions::of(profile).is_ok_and(|it| it.covers_folder_of(&session))
        };
        if chat.is_foreground() && chat.origin.is_local() && (is_repository() || is_excluded()) {
            guard(&Self::of(profile).noted).put(chat.session.clone(), cwd);
        }
    }

    /// For a chat's first turn, which may begin before Hermes has stored the chat.
    pub fn noted(profile: &Profile, session: &str) -> Option<PathBuf> {
        guard(&Self::of(profile).noted).peek(session).map(PathBuf::from)
    }

    /// Stores what was noted for a chat, unless Hermes or an earlier turn has.
    pub fn save(profile: &Profile, session: &str) -> Result<()> {
        let Self { store, noted } = Self::of(profile);
        let Some(folder) = guard(&noted).pop(session) else { return Ok(()) };
        let stored = or_no_history(profile.history().with_excluded().session(session))?;
        if stored.is_none_or(|it| it.cwd.is_some()) {
            return Ok(());
        }
        let insert = "INSERT OR IGNORE INTO working_folders VALUES (?, ?)";
        store.write(|db| Ok(db.execute(insert, (session, folder)).map(drop)?))
    }

    /// An excluded chat keeps its folder, which may be what excludes it.
    pub fn forget_deleted(profile: &Profile) -> Result<()> {
        let sessions: Vec<String> = profile.store().read(|db| {
            let mut query = db.prepare_cached("SELECT session FROM working_folders")?;
            Ok(query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
        })?;
        let delete = "DELETE FROM working_folders WHERE session = ?";
        for session in or_no_history(profile.history().with_excluded().missing(sessions))? {
            profile.store().write(|db| Ok(db.execute(delete, [session])?))?;
        }
        Ok(())
    }

    pub(crate) fn complete(&self, mut session: Session) -> Session {
        if session.cwd.is_none() && session.chat_id.is_none() && session.is_foreground() {
            let noted = || guard(&self.noted).peek(&session.id).cloned();
            session.cwd = self.stored(&session.id).or_else(noted);
        }
        session
    }

    /// Chats can be read without the store, and `status` reports a broken one.
    fn stored(&self, session: &str) -> Option<String> {
        let query = "SELECT folder FROM working_folders WHERE session = ?";
        let read = self.store.read(|db| {
            Ok(db.prepare_cached(query)?.query_row([session], |row| row.get(0)).optional()?)
        });
        read.inspect_err(|error| tracing::debug!("working folders: {error:#}")).ok()?
    }
}
