//! Whose a stored session is, when it has no sender of its own.

use std::collections::HashMap;
use std::path::Path;

use clew_conversation::{Account, Lineage, Origin, Owners, Scope, Session, SessionKind};
use serde_json::Value;

use super::{Result, StateDb};
use crate::environment::Environment;
use crate::home::Home;
use crate::{admission, text_file};

/// Bounds the walk up a chain of parents, which a damaged table could make circular.
const MAX_ANCESTORS: usize = 64;

/// Resolves scopes, and remembers those of cron jobs.
pub struct Scopes<'a> {
    state: &'a StateDb,
    owners: &'a Owners,
    jobs: Option<HashMap<String, Scope>>,
}

impl<'a> Scopes<'a> {
    pub(super) fn new(state: &'a StateDb, owners: &'a Owners) -> Self {
        Self { state, owners, jobs: None }
    }

    pub fn of(&mut self, session: &Session) -> Result<Scope> {
        let mut ancestor = None;
        for _ in 0..MAX_ANCESTORS {
            let session = ancestor.as_ref().unwrap_or(session);
            if let Some(job) = session.cron_job() {
                return self.of_job(job);
            }
            let own = match session.kind() {
                SessionKind::Subagent | SessionKind::Cron => Scope::Nobody,
                _ => self.of_origin(&session.origin(), &session.id)?,
            };
            // A messenger chat that compaction split off may lack its sender, or its chat.
            let inherits = own == Scope::Nobody
                || session.lineage == Some(Lineage::Continuation)
                    && !session.origin().is_local()
                    && session.chat_id.is_none();
            let parent = session.parent.as_deref().filter(|_| inherits);
            match parent.map(|id| self.state.session(id)).transpose()?.flatten() {
                Some(parent) => ancestor = Some(parent),
                None => return Ok(own),
            }
        }
        Ok(Scope::Nobody)
    }

    /// Whose the messages from an origin are. A public thread belongs to its channel.
    pub fn of_origin(&self, origin: &Origin, session: &str) -> Result<Scope> {
        Ok(match self.owners.scope_of(origin) {
            Scope::Group { platform, chat_id } => {
                let channel = self.state.channel_of(origin, session)?;
                Scope::Group { platform, chat_id: channel.unwrap_or(chat_id) }
            }
            Scope::Person { platform, user_id } if self.is_owner(&platform, &user_id) => {
                Scope::Owner
            }
            scope => scope,
        })
    }

    fn is_owner(&self, platform: &str, user_id: &str) -> bool {
        let aliases = admission::aliases(&self.home(), &Account::new(platform, user_id));
        aliases.iter().any(|alias| self.owners.has(alias))
    }

    fn home(&self) -> Home {
        Home::new(self.state.path().parent().unwrap_or(Path::new(".")))
    }

    fn of_job(&mut self, job: &str) -> Result<Scope> {
        if self.jobs.is_none() {
            self.jobs = Some(self.read_jobs()?);
        }
        Ok(self.jobs.as_ref().and_then(|jobs| jobs.get(job)).cloned().unwrap_or(Scope::Nobody))
    }

    fn read_jobs(&self) -> Result<HashMap<String, Scope>> {
        let home = self.home();
        // Without a readable job list, cron runs are nobody's: only the owner sees them.
        let file = text_file::read_json(&home.root().join("cron/jobs.json"));
        let jobs = file.get("jobs").unwrap_or(&file).as_array().into_iter().flatten();
        let environment = Environment::load(&home);
        jobs.filter_map(|job| Some((job["id"].as_str()?.to_owned(), job)))
            .map(|(id, job)| Ok((id, self.audience(job, &environment)?)))
            .collect()
    }

    /// The one scope that all of a job's output goes to.
    fn audience(&self, job: &Value, environment: &Environment) -> Result<Scope> {
        let origin = job["origin"]["platform"].as_str().zip(id_text(&job["origin"]["chat_id"]));
        let targets: Vec<&str> = match &job["deliver"] {
            Value::Array(targets) => targets.iter().filter_map(Value::as_str).collect(),
            other => other.as_str().unwrap_or("local").split(',').collect(),
        };
        let mut scopes = Vec::new();
        for target in targets {
            let mut parts = target.trim().splitn(2, ':');
            let (platform, chat) = (parts.next().unwrap_or_default().to_lowercase(), parts.next());
            let home_chat = environment.get(&format!("{}_HOME_CHANNEL", platform.to_uppercase()));
            scopes.push(match (&*platform, &origin, chat.or(home_chat)) {
                // Whoever made a job can ask for its output, even if it is only saved.
                ("local" | "origin", Some((platform, chat)), _) => self.of_chat(platform, chat)?,
                ("local", None, _) => Scope::Owner,
                (platform, _, Some(chat)) => self.of_chat(platform, without_thread(chat))?,
                (platform, Some((from, chat)), None) if platform == *from => {
                    self.of_chat(platform, chat)?
                }
                _ => Scope::Nobody,
            });
        }
        scopes.dedup();
        Ok(<[Scope; 1]>::try_from(scopes).map_or(Scope::Nobody, |[scope]| scope))
    }

    fn of_chat(&self, platform: &str, chat_id: &str) -> Result<Scope> {
        let known = self.state.read(|reader| reader.session_in_chat(platform, chat_id))?;
        let unknown = || Origin { chat_id: Some(chat_id.to_owned()), ..Origin::new(platform) };
        self.of_origin(&known.map_or_else(unknown, |session| session.origin()), "")
    }
}

/// Targets are `chat` or `chat:thread`, but a Matrix room has a colon of its own.
fn without_thread(target: &str) -> &str {
    match target.rsplit_once(':') {
        Some((chat, thread)) if !thread.contains(char::is_alphabetic) => chat,
        _ => target,
    }
}

fn id_text(id: &Value) -> Option<String> {
    id.as_str().map(str::to_owned).or_else(|| Some(id.as_i64()?.to_string()))
}
