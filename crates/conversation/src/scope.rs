//! Who may see what.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Surfaces that only someone with the owner's own login can reach.
pub const LOCAL_PLATFORMS: [&str; 4] = ["cli", "tui", "desktop", "dashboard"];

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
    /// An origin without a sender, such as `cli`.
    pub fn new(platform: impl Into<String>) -> Self {
        Self { platform: platform.into(), ..Self::default() }
    }

    /// Whether this is the terminal, the desktop app or the dashboard.
    pub fn is_local(&self) -> bool {
        LOCAL_PLATFORMS.iter().any(|local| self.platform.eq_ignore_ascii_case(local))
    }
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

/// The messenger accounts that belong to the owner.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Owners(BTreeSet<(String, String)>);

impl Owners {
    /// Takes accounts as `platform:user_id`. An entry of another shape matches no one.
    pub fn new(accounts: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let parse = |account: &str| {
            let (platform, user_id) = account.split_once(':')?;
            Some((platform.trim().to_lowercase(), user_id.trim().to_owned()))
        };
        Self(accounts.into_iter().filter_map(|account| parse(account.as_ref())).collect())
    }

    pub fn scope_of(&self, origin: &Origin) -> Scope {
        if origin.is_local() {
            return Scope::Owner;
        }
        let given = |field: &Option<String>| field.clone().filter(|value| !value.is_empty());
        let platform = origin.platform.to_lowercase();
        let (user_id, chat_id) = (given(&origin.user_id), given(&origin.chat_id));
        let direct = match given(&origin.chat_type) {
            Some(kind) => matches!(&*kind.to_lowercase(), "dm" | "private" | "direct"),
            // A chat that might have other readers counts as a group.
            None => chat_id.is_none() || chat_id == user_id,
        };
        match (user_id, chat_id) {
            (Some(user_id), _) if direct => self.person(platform, user_id),
            (_, Some(chat_id)) => Scope::Group { platform, chat_id },
            _ => Scope::Nobody,
        }
    }

    fn person(&self, platform: String, user_id: String) -> Scope {
        let account = (platform, user_id);
        if self.0.contains(&account) {
            return Scope::Owner;
        }
        Scope::Person { platform: account.0, user_id: account.1 }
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
