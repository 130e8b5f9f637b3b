//! Who may see what.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Account;

/// Where a message comes from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    pub platform: String,
    pub user_id: Option<String>,
    pub chat_id: Option<String>,
    pub chat_type: Option<String>,
}

impl Origin {
    /// Surfaces that only someone with the owner's own login can reach. `acp` is an editor.
    pub const LOCAL: &[&str] = &["cli", "tui", "desktop", "dashboard", "oneshot", "acp"];
    /// Surfaces that name no sender, and give each session a chat id of its own.
    pub const ANONYMOUS: &[&str] = &["api_server", "webui"];

    /// An origin without a sender, such as `cli`.
    pub fn new(platform: impl Into<String>) -> Self {
        Self { platform: platform.into(), ..Self::default() }
    }

    /// Whether this is the terminal, an editor, the desktop app or the dashboard.
    pub fn is_local(&self) -> bool {
        self.is_one_of(Self::LOCAL)
    }

    /// Whether nothing but the platform tells who this is.
    pub fn is_anonymous(&self) -> bool {
        !self.is_local()
            && given(&self.user_id).or(given(&self.chat_type)).is_none()
            && (given(&self.chat_id).is_none() || self.is_one_of(Self::ANONYMOUS))
    }

    /// The sender, if this is a direct message.
    pub fn direct_sender(&self) -> Option<&str> {
        let (user_id, chat_id) = (given(&self.user_id), given(&self.chat_id));
        let is_direct = match given(&self.chat_type) {
            Some(kind) => matches!(&*kind.to_lowercase(), "dm" | "private" | "direct"),
            // A chat that might have other readers counts as a group.
            None => chat_id.is_none() || chat_id == user_id,
        };
        user_id.filter(|_| is_direct)
    }

    /// The chat's id, if the chat is a thread that has an id apart from its channel's.
    pub fn thread(&self) -> Option<&str> {
        given(&self.chat_id).filter(|_| given(&self.chat_type) == Some("thread"))
    }

    /// What a thread had to itself before it was known to be public.
    pub fn thread_scope(&self) -> Option<Scope> {
        let chat_id = self.thread()?.to_owned();
        Some(Scope::Group { platform: self.platform.to_lowercase(), chat_id })
    }

    fn is_one_of(&self, platforms: &[&str]) -> bool {
        platforms.iter().any(|platform| self.platform.eq_ignore_ascii_case(platform))
    }
}

fn given(field: &Option<String>) -> Option<&str> {
    field.as_deref().filter(|value| !value.is_empty())
}

/// Whose a chat, note or lesson is, and equally who is asking.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Scope {
    Owner,
    Person {
        platform: String,
        user_id: String,
    },
    Group {
        platform: String,
        chat_id: String,
    },
    /// Not identified: sees nothing, and only the owner sees what it wrote.
    Nobody,
}

impl Scope {
    pub fn is_owner(&self) -> bool {
        *self == Self::Owner
    }

    pub fn may_see(&self, belongs_to: &Self) -> bool {
        match self {
            Self::Owner => true,
            Self::Nobody => false,
            Self::Person { .. } | Self::Group { .. } => self == belongs_to,
        }
    }
}

/// The stored form: `owner`, `nobody`, `person:<platform>:<id>` or `group:<platform>:<id>`.
impl fmt::Display for Scope {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Owner => out.write_str("owner"),
            Self::Person { platform, user_id } => write!(out, "person:{platform}:{user_id}"),
            Self::Group { platform, chat_id } => write!(out, "group:{platform}:{chat_id}"),
            Self::Nobody => out.write_str("nobody"),
        }
    }
}

impl FromStr for Scope {
    type Err = UnknownScope;

    fn from_str(key: &str) -> Result<Self, UnknownScope> {
        match key.splitn(3, ':').collect::<Vec<_>>()[..] {
            ["owner"] => Ok(Self::Owner),
            ["nobody"] => Ok(Self::Nobody),
            ["person", platform, id] => {
                Ok(Self::Person { platform: platform.into(), user_id: id.into() })
            }
            ["group", platform, id] => {
                Ok(Self::Group { platform: platform.into(), chat_id: id.into() })
            }
            _ => Err(UnknownScope(key.to_owned())),
        }
    }
}

impl From<Scope> for String {
    fn from(scope: Scope) -> Self {
        scope.to_string()
    }
}

impl TryFrom<String> for Scope {
    type Error = UnknownScope;

    fn try_from(key: String) -> Result<Self, UnknownScope> {
        key.parse()
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a scope: use owner, person:<platform>:<id> or group:<platform>:<id>")]
pub struct UnknownScope(String);

/// The accounts and platforms that belong to the owner.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Owners {
    accounts: BTreeSet<Account>,
    /// Their anonymous callers are the owner.
    platforms: BTreeSet<String>,
}

impl Owners {
    /// Takes accounts as `platform:user_id`, and platforms that name no sender by their name alone.
    pub fn new(entries: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut owners = Self::default();
        for entry in entries {
            let entry = entry.as_ref();
            match Account::parse(entry) {
                Some(account) => owners.accounts.insert(account),
                None => owners.platforms.insert(entry.trim().to_lowercase()),
            };
        }
        owners.platforms.remove("");
        owners
    }

    pub fn scope_of(&self, origin: &Origin) -> Scope {
        let platform = origin.platform.to_lowercase();
        if origin.is_local() || origin.is_anonymous() && self.platforms.contains(&platform) {
            return Scope::Owner;
        }
        match (origin.direct_sender(), given(&origin.chat_id)) {
            (Some(user_id), _) if self.has(&Account::new(&platform, user_id)) => Scope::Owner,
            (Some(user_id), _) => Scope::Person { platform, user_id: user_id.into() },
            (None, Some(chat_id)) => Scope::Group { platform, chat_id: chat_id.into() },
            (None, None) => Scope::Nobody,
        }
    }

    pub fn has(&self, account: &Account) -> bool {
        self.accounts.iter().any(|own| own.covers(account))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scope(platform: &str, user: &str, chat: &str, kind: &str) -> Scope {
        Owners::new(["Telegram: 1", "matrix:@me:example.org"]).scope_of(&Origin {
            platform: platform.into(),
            user_id: Some(user.into()),
            chat_id: Some(chat.into()),
            chat_type: Some(kind.into()),
        })
    }

    #[test]
    fn each_origin_gets_its_scope_and_a_key_that_reads_back() {
        for (scope, key) in [
            (scope("cli", "", "", ""), "owner"),
            (scope("telegram", "1", "1", "dm"), "owner"),
            (scope("matrix", "@me:example.org", "!room", "dm"), "owner"),
            (scope("discord", "1", "9", "dm"), "person:discord:1"),
            (scope("matrix", "@you:example.org", "!a", "dm"), "person:matrix:@you:example.org"),
            (scope("telegram", "1", "-5", "group"), "group:telegram:-5"),
            (scope("telegram", "1", "-5", ""), "group:telegram:-5"),
            (scope("telegram", "1", "", "group"), "nobody"),
            (scope("api_server", "", "", ""), "nobody"),
            (scope("", "", "", ""), "nobody"),
        ] {
            assert_eq!(scope.to_string(), key);
            assert_eq!(key.parse(), Ok(scope));
        }
    }

    #[test]
    fn a_bare_platform_covers_only_callers_without_a_name() {
        let owners = Owners::new(["API_server", "telegram", ""]);
        let is_owner = |platform: &str, user: &str, chat: &str, kind: &str| {
            let [user_id, chat_id, chat_type] = [user, chat, kind].map(|it| Some(it.to_owned()));
            owners.scope_of(&Origin { platform: platform.into(), user_id, chat_id, chat_type })
                == Scope::Owner
        };

        assert!(is_owner("api_server", "", "", "") && is_owner("api_server", "", "run-4", ""));
        assert!(!is_owner("api_server", "guest", "", ""));
        assert!(!is_owner("webui", "", "", "") && !is_owner("", "", "", ""));
        assert!(!is_owner("telegram", "2", "2", "dm"));
        assert!(!is_owner("telegram", "", "-5", "channel") && !is_owner("telegram", "", "-5", ""));
    }

    #[test]
    fn only_the_owner_sees_beyond_their_own() {
        let all = [
            scope("telegram", "2", "2", "dm"),
            scope("telegram", "3", "3", "dm"),
            scope("telegram", "2", "2", "group"),
            Scope::Owner,
            Scope::Nobody,
        ];
        let seen_by = |who: &Scope| all.iter().filter(|theirs| who.may_see(theirs)).count();

        assert_eq!(all.each_ref().map(seen_by), [1, 1, 1, 5, 0]);
    }
}
