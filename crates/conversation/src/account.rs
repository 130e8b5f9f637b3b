//! One person on one messenger, however their id is spelled.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Account {
    platform: String,
    id: String,
}

impl Account {
    /// In a platform's place, it stands for the same id on every platform.
    pub const ANY_PLATFORM: &str = "gateway";

    pub fn new(platform: &str, id: &str) -> Self {
        let (platform, id) = (platform.trim().to_lowercase(), id.trim());
        let id = match &*platform {
            // `+4915…`, `4915…:2@s.whatsapp.net` and `4915…` are one number.
            _ if is_whatsapp(&platform) => {
                id.trim_start_matches('+').split([':', '@']).next().unwrap_or_default().to_owned()
            }
            "email" => id.to_lowercase(),
            // A pasted mention.
            "discord" => {
                let mention = id.strip_prefix("<@").and_then(|id| id.strip_suffix('>'));
                let bare = mention.map(|id| id.trim_start_matches('!'));
                bare.or(id.strip_prefix("user:")).unwrap_or(id).to_owned()
            }
            _ => id.to_owned(),
        };
        Self { platform, id }
    }

    /// Reads `platform:id`.
    pub fn parse(text: &str) -> Option<Self> {
        text.split_once(':').map(|(platform, id)| Self::new(platform, id))
    }

    pub fn platform(&self) -> &str {
        &self.platform
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn is_on_whatsapp(&self) -> bool {
        is_whatsapp(&self.platform)
    }

    /// Whether `other` is this account, or this id on one of the platforms that it stands for.
    pub fn covers(&self, other: &Self) -> bool {
        let is_same = match &*self.platform {
            Self::ANY_PLATFORM => Self::new(&other.platform, &self.id) == *other,
            _ => self == other,
        };
        // What is left of `@name:server` as a WhatsApp number is nobody's id.
        is_same && !other.id.is_empty()
    }
}

fn is_whatsapp(platform: &str) -> bool {
    matches!(platform, "whatsapp" | "whatsapp_cloud")
}

impl fmt::Display for Account {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.platform, self.id)
    }
}
