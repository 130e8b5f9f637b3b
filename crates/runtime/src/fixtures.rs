//! A scratch profile and a scripted Hermes, for tests and benchmarks.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use clew_hermes_files::home::Home;
use clew_hermes_files::{config, failpoint, private};
use clew_retrieval::Embedder;
use rusqlite::{Connection, ErrorCode};
use serde::Serialize;
use serde_json::Value;
use tempfile::TempDir;

use crate::host::{HostError, ModelReply, ModelRequest, SwapOutcome, TitleSwap};
use crate::{Feature, Host, Profile, guard, settings};

/// A profile in a temporary folder. It works by words alone until it is given an embedder.
pub struct Scratch {
    pub profile: Arc<Profile>,
    pub host: Arc<ScriptedHost>,
    _folder: TempDir,
}

impl Default for Scratch {
    fn default() -> Self {
        Self::new()
    }
}

impl Scratch {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().expect("a temporary folder can be made");
        let home = Home::new(folder.path());
        let host = Arc::new(ScriptedHost { state_db: home.state_db(), ..ScriptedHost::default() });
        let profile = Profile::new(home, host.clone());
        profile.embedding.fix(None);
        Self { profile, host, _folder: folder }
    }

    pub fn with_embedder(embedder: Arc<Embedder>) -> Self {
        let scratch = Self::new();
        scratch.profile.embedding.fix(Some(embedder));
        scratch
    }

    /// The same profile as a second process, or this one after a restart, would see it.
    pub fn another_engine(&self) -> Arc<Profile> {
        let profile = Profile::new(self.profile.home().clone(), self.host.clone());
        profile.embedding.fix(self.profile.embedder());
        profile
    }

    /// Sets one of Clew's settings by its dotted key.
    pub fn set(&self, key: &str, value: impl Serialize) {
        let path: Vec<_> = settings::ROOT.into_iter().chain(key.split('.')).collect();
        config::set(self.profile.home(), &path, &serde_json::json!(value))
            .expect("the scratch config can be written");
        self.profile.settings.forget();
    }

    /// Writes a file under the home, and returns its path.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.profile.home().root().join(path);
        private::write(&path, content).expect("the scratch home can be written");
        self.profile.settings.forget();
        path
    }

    /// Runs the feature's due tasks as an engine would, and returns each outcome.
    /// It stops at the first failure of the queue itself.
    pub fn run_tasks(&self, feature: &dyn Feature) -> Vec<anyhow::Result<()>> {
        let mut outcomes = Vec::new();
        let mut run_all = || -> anyhow::Result<()> {
            while let Some(task) = self.profile.queue().claim(&[feature.name()])? {
                let outcome = feature.run_task(&task);
                task.settle(&outcome)?;
                outcomes.push(outcome);
            }
            Ok(())
        };
        let broken = run_all().err();
        outcomes.extend(broken.map(Err));
        outcomes
    }
}

type Script = Arc<dyn Fn(&ModelRequest) -> Result<String, HostError> + Send + Sync>;

/// Answers model calls from a script, and writes titles to the scratch `state.db`.
#[derive(Default)]
pub struct ScriptedHost {
    state_db: PathBuf,
    script: Mutex<Option<Script>>,
    requests: Mutex<Vec<ModelRequest>>,
    skills: Mutex<Option<Value>>,
    notices: Mutex<Vec<String>>,
    hides_notices: Mutex<bool>,
    /// `None` on a surface that takes no injected messages.
    injected: Mutex<Option<Vec<String>>>,
}

impl ScriptedHost {
    /// Answers every model call with this text.
    pub fn reply(&self, text: impl Into<String>) {
        let text = text.into();
        self.answer_with(move |_| Ok(text.clone()));
    }

    pub fn answer_with(
        &self,
        script: impl Fn(&ModelRequest) -> Result<String, HostError> + Send + Sync + 'static,
    ) {
        *guard(&self.script) = Some(Arc::new(script));
    }

    pub fn requests(&self) -> Vec<ModelRequest> {
        guard(&self.requests).clone()
    }

    pub fn offer_skills(&self, skills: Value) {
        *guard(&self.skills) = Some(skills);
    }

    /// Behaves like the interactive CLI from now on.
    pub fn accept_injection(&self) {
        guard(&self.injected).get_or_insert_default();
    }

    pub fn injected(&self) -> Vec<String> {
        guard(&self.injected).clone().unwrap_or_default()
    }

    /// Behaves like the TUI from now on, which cannot show a notice.
    pub fn hide_notices(&self) {
        *guard(&self.hides_notices) = true;
    }

    pub fn notices(&self) -> Vec<String> {
        guard(&self.notices).clone()
    }

    fn swap(&self, swap: &TitleSwap) -> rusqlite::Result<usize> {
        let connection = Connection::open(&self.state_db)?;
        if connection.column_exists(None, "sessions", "title_source")? {
            let update = "UPDATE sessions SET title = ?, title_source = ? WHERE id = ? AND title IS ? AND title_source IS ?";
            let source = swap.title.as_ref().map(|_| swap.source.as_str());
            return connection.execute(
                update,
                (&swap.title, source, &swap.session, &swap.expected, &swap.expected_source),
            );
        }
        let update = "UPDATE sessions SET title = ? WHERE id = ? AND title IS ?";
        connection.execute(update, (&swap.title, &swap.session, &swap.expected))
    }
}

impl Host for ScriptedHost {
    fn complete(&self, request: &ModelRequest) -> Result<ModelReply, HostError> {
        guard(&self.requests).push(request.clone());
        let script = guard(&self.script).clone().ok_or_else(unscripted)?;
        Ok(ModelReply { text: script(request)?, ..ModelReply::default() })
    }

    fn swap_title(&self, swap: &TitleSwap) -> Result<SwapOutcome, HostError> {
        still_running()?;
        match self.swap(swap) {
            Ok(0) => Ok(SwapOutcome::Stale),
            Ok(_) => still_running().map(|()| SwapOutcome::Written),
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::ConstraintViolation) => {
                Ok(SwapOutcome::Taken)
            }
            Err(error) => Err(HostError::Failed { status: None, message: error.to_string() }),
        }
    }

    fn skills(&self, _: &str) -> Result<Value, HostError> {
        guard(&self.skills).clone().ok_or_else(unscripted)
    }

    fn inject(&self, _: &str, messages: &[String]) -> Result<bool, HostError> {
        still_running()?;
        Ok(guard(&self.injected)
            .as_mut()
            .map(|injected| injected.extend_from_slice(messages))
            .is_some())
    }

    fn notify(&self, _: &str, text: &str) -> Result<bool, HostError> {
        let is_shown = !*guard(&self.hides_notices);
        guard(&self.notices).extend(is_shown.then(|| text.to_owned()));
        Ok(is_shown)
    }
}

/// Hermes can be killed before it does what it was asked, or before it answers.
fn still_running() -> Result<(), HostError> {
    failpoint::step().map_err(|_| HostError::Unavailable("it was killed".into()))
}

fn unscripted() -> HostError {
    HostError::Unavailable("nothing is scripted".into())
}
