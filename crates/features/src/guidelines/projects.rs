//! The project of a chat.

use std::path::PathBuf;

use anyhow::Result;
use clew_hermes_files::project;
use clew_history::{ProfileExt, WorkingFolders, or_no_history};

use super::Guidelines;

const MAX_ANCESTORS: usize = 5;

impl Guidelines {
    /// A subagent works in its parent's.
    pub(super) fn project_of(&self, session: &str) -> Result<Option<PathBuf>> {
        let history = self.profile.history().with_excluded();
        let mut next = Some(session.to_owned()).filter(|id| !id.is_empty());
        for _ in 0..MAX_ANCESTORS {
            let Some(id) = next else { break };
            let Some(session) = or_no_history(history.session(&id))? else {
                return Ok(
                    WorkingFolders::noted(&self.profile, &id).and_then(|it| project::around(&it))
                );
            };
            if session.cwd.is_some() || session.chat_id.is_some() {
                return Ok(project::of(&session));
            }
            next = session.parent;
        }
        Ok(None)
    }
}
