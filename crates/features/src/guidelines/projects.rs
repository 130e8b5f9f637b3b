//! The project of a chat, also where Hermes stores no folder for it.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clew_hermes_files::project;
use clew_history::{ProfileExt, or_no_history};
use clew_runtime::{Chat, guard};
use rusqlite::OptionalExtension;

use super::Guidelines;

const MAX_ANCESTORS: usize = 5;

impl Guidelines {
    /// Tells where a chat's agent works. The TUI and the desktop app store only a folder that the
    /// user chose. Any other may be an accident of their start, so only a repository counts.
    pub fn note_folder(&self, chat: &Chat, folder: &Path) {
        let is_local = chat.is_foreground() && chat.origin.is_local();
        let project = is_local.then(|| project::around(folder)).flatten();
        if let Some(repository) = project.filter(|it| it.join(".git").exists()) {
            guard(&self.repositories).put(chat.session.clone(), repository);
        }
    }

    /// Keeps what [`Self::note_folder`] was told, for whichever engine learns from the chat.
    pub(super) fn store_folder(&self, session: &str) -> Result<()> {
        let Some(repository) = guard(&self.repositories).peek(session).cloned() else {
            return Ok(());
        };
        let is_stored = or_no_history(self.profile.history().session(session))?
            .is_none_or(|it| it.cwd.is_some());
        if is_stored || self.stored_folder(session)?.as_ref() == Some(&repository) {
            return Ok(());
        }
        let upsert = "INSERT INTO guideline_sessions (session, project) VALUES (?1, ?2)
                      ON CONFLICT DO UPDATE SET project = ?2";
        self.profile.store().write(|db| {
            Ok(db.execute(upsert, (session, repository.to_string_lossy())).map(drop)?)
        })
    }

    fn stored_folder(&self, session: &str) -> Result<Option<PathBuf>> {
        let query = "SELECT project FROM guideline_sessions WHERE session = ? AND project NOT NULL";
        self.profile.store().read(|db| {
            Ok(db
                .query_row(query, [session], |row| row.get::<_, String>(0))
                .optional()?
                .map(PathBuf::from))
        })
    }

    /// A subagent works in its parent's.
    pub(super) fn project_of(&self, session: &str) -> Result<Option<PathBuf>> {
        let history = self.profile.history().with_excluded();
        let mut next = Some(session.to_owned()).filter(|id| !id.is_empty());
        for _ in 0..MAX_ANCESTORS {
            let Some(id) = next else { break };
            let session = or_no_history(history.session(&id))?.unwrap_or_default();
            if session.cwd.is_some() || session.chat_id.is_some() {
                return Ok(project::of(&session));
            }
            let noted = guard(&self.repositories).peek(&id).cloned();
            // Advice goes on without a store that cannot be read, which `status` reports.
            let stored =
                || self.stored_folder(&id).inspect_err(|error| tracing::warn!("{error:#}")).ok()?;
            if let Some(repository) = noted.or_else(stored) {
                return Ok(Some(repository));
            }
            next = session.parent;
        }
        Ok(None)
    }
}
