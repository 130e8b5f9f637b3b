//! Who owns the profile, and so what each caller may see.

use anyhow::Result;
use clew_conversation::{Origin, Owners, Scope, Session};
use clew_hermes_files::environment::Environment;

use crate::settings::GeneralSettings;
use crate::{Caller, Chat, ChatKind, Profile};

impl Profile {
    /// The accounts in the `owners` setting, or else each platform's sole allow-listed one.
    pub fn owner_accounts(&self) -> Vec<String> {
        let named = self.settings::<GeneralSettings>().owners.clone();
        if named.is_empty() { sole_accounts(&self.sources().environment) } else { named }
    }

    pub fn owners(&self) -> Owners {
        Owners::new(self.owner_accounts())
    }

    /// Whose a stored session is.
    pub fn scope_of(&self, session: &Session) -> Result<Scope> {
        Ok(self.state().scope_of(session, &self.owners())?)
    }

    /// Settles who is calling. What Hermes did not pass comes from the stored session, and a
    /// caller that stays unknown sees nothing.
    pub fn chat(&self, caller: &Caller) -> Chat {
        let stored = |id: &Option<String>| self.stored_session(id.as_deref()?);
        let passed =
            caller.platform.clone().filter(|platform| !platform.is_empty()).map(|platform| {
                Origin {
                    platform,
                    user_id: caller.user_id.clone(),
                    chat_id: caller.chat_id.clone(),
                    chat_type: caller.chat_type.clone(),
                }
            });
        let owners = self.owners();
        let origin = match passed {
            Some(origin) if origin.chat_type.is_some() || origin.is_local() => origin,
            passed => completed(passed, stored(&caller.session).map(|session| session.origin())),
        };
        let kind = match origin.platform.as_str() {
            _ if caller.background_review => ChatKind::Review,
            "curator" => ChatKind::Review,
            "cron" => ChatKind::Cron,
            "subagent" => ChatKind::Subagent,
            _ => ChatKind::Foreground,
        };
        let inherited =
            |session: Option<Session>| session.and_then(|session| self.scope_of(&session).ok());
        let scope = match kind {
            // Hermes passes only a job's first target, and not whether that is a direct message.
            ChatKind::Cron => inherited(stored(&caller.session))
                .or_else(|| caller.delivery.as_ref().map(|target| owners.scope_of(target))),
            ChatKind::Subagent => {
                inherited(stored(&caller.parent_session).or_else(|| stored(&caller.session)))
            }
            _ => Some(owners.scope_of(&origin)),
        };
        Chat {
            session: caller.session.clone().unwrap_or_default(),
            session_key: caller.session_key.clone(),
            origin,
            scope: scope.unwrap_or(Scope::Nobody),
            kind,
        }
    }

    fn stored_session(&self, id: &str) -> Option<Session> {
        self.state()
            .session(id)
            .inspect_err(|error| tracing::info!("cannot look up a caller: {error}"))
            .ok()?
    }
}

/// A shared thread's row keeps its first speaker, so a speaker that Hermes passed wins.
fn completed(passed: Option<Origin>, stored: Option<Origin>) -> Origin {
    match (passed, stored) {
        (Some(passed), Some(stored)) if passed.platform == stored.platform => Origin {
            user_id: passed.user_id.or(stored.user_id),
            chat_type: stored
                .chat_type
                .filter(|_| passed.chat_id.is_none() || passed.chat_id == stored.chat_id),
            chat_id: passed.chat_id.or(stored.chat_id),
            platform: passed.platform,
        },
        (Some(origin), _) | (None, Some(origin)) => origin,
        (None, None) => Origin::new("unknown"),
    }
}

fn sole_accounts(environment: &Environment) -> Vec<String> {
    let sole = |(variable, accounts): (&str, &str)| {
        let platform = match variable.strip_suffix("_ALLOWED_USERS")?.to_lowercase() {
            name if name == "gateway" || name.ends_with("_group") => return None,
            name if name == "qq" => "qqbot".to_owned(),
            name => name,
        };
        let accounts: Vec<_> =
            accounts.split(',').map(str::trim).filter(|account| !account.is_empty()).collect();
        (accounts.len() == 1 && accounts[0] != "*").then(|| format!("{platform}:{}", accounts[0]))
    };
    let mut accounts: Vec<_> = environment.iter().filter_map(sole).collect();
    accounts.sort();
    accounts
}

#[cfg(test)]
mod tests {
    use clew_hermes_files::state::fixture::{Fixture, Layout};
    use serde_json::json;

    use super::*;
    use crate::fixtures::Scratch;

    fn speaker(platform: &str, user: &str, chat_type: &str) -> Caller {
        Caller {
            platform: Some(platform.into()),
            user_id: Some(user.into()),
            chat_id: Some("chat".into()),
            chat_type: Some(chat_type.into()),
            ..Caller::default()
        }
    }

    #[test]
    fn only_a_sole_allow_listed_account_is_the_owner_and_only_in_private() {
        let scratch = Scratch::new();
        scratch.write(
            ".env",
            "TELEGRAM_ALLOWED_USERS=7\nDISCORD_ALLOWED_USERS=7,8\nSLACK_ALLOWED_USERS=*\n",
        );
        let is_owner = |caller| scratch.profile.chat(&caller).scope.is_owner();

        assert!(is_owner(speaker("telegram", "7", "dm")));
        assert!(!is_owner(speaker("telegram", "7", "group")));
        assert!(!is_owner(speaker("discord", "7", "dm")));
        assert!(!is_owner(speaker("slack", "*", "dm")));

        scratch.set("owners", ["discord:7"]);
        assert!(is_owner(speaker("discord", "7", "dm")));
        assert!(!is_owner(speaker("telegram", "7", "dm")));
    }

    #[test]
    fn a_caller_that_cannot_be_placed_sees_nothing() {
        let scratch = Scratch::new();
        let orphan = Caller {
            platform: Some("subagent".into()),
            parent_session: Some("gone".into()),
            ..Caller::default()
        };

        assert_eq!(scratch.profile.chat(&orphan).scope, Scope::Nobody);
        assert_eq!(scratch.profile.chat(&Caller::default()).scope, Scope::Nobody);
    }

    #[test]
    fn a_running_cron_job_sees_what_all_its_targets_see() {
        let scratch = Scratch::new();
        scratch.set("owners", ["telegram:7"]);
        let history = Fixture::create(scratch.profile.home().state_db(), Layout::V19).unwrap();
        let (id, chat_type) = (Some("7".to_owned()), Some("dm".into()));
        let direct = Session {
            user_id: id.clone(),
            chat_id: id,
            chat_type,
            ..Session::new("dm", "telegram")
        };
        history.add_session(&direct).unwrap();

        for (job, first, targets, expected) in [
            ("mine", "7", "telegram:7", "owner"),
            ("group", "-5", "telegram:-5", "group:telegram:-5"),
            ("both", "-5", "telegram:-5,telegram:-6", "nobody"),
        ] {
            scratch.write("cron/jobs.json", json!([{"id": job, "deliver": targets}]).to_string());
            let run = Session::new(format!("cron_{job}_20260101_000000"), "cron");
            history.add_session(&run).unwrap();
            let caller = Caller {
                session: Some(run.id),
                platform: Some(run.source),
                delivery: Some(Origin { chat_id: Some(first.into()), ..Origin::new("telegram") }),
                ..Caller::default()
            };

            assert_eq!(scratch.profile.chat(&caller).scope.to_string(), expected);
        }
    }
}
