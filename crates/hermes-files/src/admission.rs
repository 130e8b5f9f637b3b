//! Whom Hermes' gateway lets in: its allow-lists, and the accounts that were paired.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use clew_conversation::Account;
use serde_json::Value;

use crate::config::Config;
use crate::environment::Environment;
use crate::home::Home;
use crate::{text_file, yaml};

const EVERYONE: &str = "*";
const LIST_KEYS: [&str; 3] = ["allow_from", "allowFrom", "allowed_users"];
/// The keys of config.yaml under which a platform's own block may stand.
const SECTIONS: [&[&str]; 4] = [&[], &["platforms"], &["gateway"], &["gateway", "platforms"]];

#[derive(Debug)]
#[non_exhaustive]
pub struct Admission {
    /// Each platform's allow-list, in its order. That of [`Account::ANY_PLATFORM`] holds for all.
    pub lists: BTreeMap<String, Vec<Account>>,
    /// The earliest first.
    pub paired: Vec<Account>,
    /// The platforms that are set to let everyone in.
    open: BTreeSet<String>,
    home: Home,
}

impl Admission {
    pub fn load(home: &Home, environment: &Environment, config: &Config) -> Self {
        let (mut written, mut open) = (lists_in(config), BTreeSet::new());
        for (name, value) in environment.iter() {
            if let Some(platform) = platform_of(name, "_ALLOWED_USERS") {
                // A variable replaces the list in config.yaml.
                written.extend(Some((platform, ids_in(value))).filter(|(_, ids)| !ids.is_empty()));
            } else if is_true(value) {
                open.extend(platform_of(name, "_ALLOW_ALL_USERS"));
            }
        }
        let keys: [&[&str]; 2] = [&["allow_all_users"], &["gateway", "allow_all_users"]];
        if keys.iter().flat_map(|key| config.list(key)).any(|value| is_true(&value)) {
            open.insert(Account::ANY_PLATFORM.into());
        }
        let lists = written.into_iter().map(|(platform, ids)| {
            open.extend(ids.iter().any(|id| id == EVERYONE).then(|| platform.clone()));
            let accounts = ids.iter().map(|id| Account::new(&platform, id)).collect();
            (platform, accounts)
        });
        Self { lists: lists.collect(), paired: paired(home), open, home: home.clone() }
    }

    /// Everyone who is let in by name.
    pub fn accounts(&self) -> impl Iterator<Item = &Account> {
        let listed = self.lists.values().flatten().filter(|account| account.id() != EVERYONE);
        listed.chain(&self.paired)
    }

    pub fn names(&self, account: &Account) -> bool {
        let own = aliases(&self.home, account);
        // The first pass reads no file for each account on a list.
        self.accounts().any(|admitted| overlap(std::slice::from_ref(admitted), &own))
            || self.accounts().any(|admitted| overlap(&aliases(&self.home, admitted), &own))
    }

    pub fn is_open(&self, platform: &str) -> bool {
        self.open.contains(platform) || self.open.contains(Account::ANY_PLATFORM)
    }

    /// Whether two accounts are one, under any of their ids.
    pub fn is_same(&self, one: &Account, other: &Account) -> bool {
        overlap(&aliases(&self.home, one), &aliases(&self.home, other))
    }
}

/// The account and its other ids. WhatsApp names a person now by their number, now by a
/// "linked id", and its bridge keeps a file for each direction.
pub fn aliases(home: &Home, account: &Account) -> Vec<Account> {
    let on_whatsapp = match account.platform() {
        Account::ANY_PLATFORM => Account::new("whatsapp", account.id()),
        _ => account.clone(),
    };
    let mut aliases = vec![account.clone()];
    let id = on_whatsapp.id();
    if on_whatsapp.is_on_whatsapp() && id.bytes().all(|byte| byte.is_ascii_digit()) {
        let files = folders(home, "whatsapp/session").flat_map(|folder| {
            ["", "_reverse"].map(|way| folder.join(format!("lid-mapping-{id}{way}.json")))
        });
        let ids = files.filter_map(|file| yaml::text_of(&text_file::read_json(&file)));
        aliases.extend(ids.map(|id| Account::new(on_whatsapp.platform(), &id)));
    }
    aliases
}

fn overlap(some: &[Account], others: &[Account]) -> bool {
    some.iter().any(|one| others.iter().any(|other| one.covers(other) || other.covers(one)))
}

/// Hermes is moving these folders into `platforms/`.
fn folders(home: &Home, name: &str) -> impl Iterator<Item = PathBuf> {
    [home.root().join("platforms").join(name), home.root().join(name)].into_iter()
}

fn platform_of(variable: &str, suffix: &str) -> Option<String> {
    match variable.strip_suffix(suffix)?.to_lowercase() {
        // These admit nobody to a direct chat.
        name if name.ends_with("_group") => None,
        name if name == "qq" => Some("qqbot".into()),
        name => Some(name),
    }
}

fn is_true(value: &str) -> bool {
    matches!(&*value.trim().to_lowercase(), "true" | "1" | "yes")
}

/// Reads `a, b` and `["a", "b"]`.
fn ids_in(text: &str) -> Vec<String> {
    let items = match serde_json::from_str::<Vec<Value>>(text) {
        Ok(items) => items.iter().filter_map(yaml::text_of).collect(),
        Err(_) => Vec::from_iter(text.split(',').map(str::to_owned)),
    };
    items.iter().map(|id| id.trim().to_owned()).filter(|id| !id.is_empty()).collect()
}

/// Hermes' platforms differ in which of the places they read, so all places count together.
fn lists_in(config: &Config) -> BTreeMap<String, Vec<String>> {
    let mut lists = BTreeMap::<_, Vec<_>>::new();
    for section in SECTIONS {
        let blocks = config.get(section).and_then(Value::as_object).into_iter().flatten();
        // Hermes reads no list for all platforms from this file.
        for (platform, _) in blocks.filter(|(name, _)| *name != Account::ANY_PLATFORM) {
            let keys = LIST_KEYS.iter().flat_map(|&key| [vec![key], vec!["extra", key]]);
            let items = keys.flat_map(|key| config.list(&[section, &[platform], &key].concat()));
            for id in items.flat_map(|item| ids_in(&item)) {
                lists.entry(platform.to_lowercase()).or_default().push(id);
            }
        }
    }
    lists
}

fn paired(home: &Home) -> Vec<Account> {
    let mut paired = Vec::new();
    for file in folders(home, "pairing").flat_map(std::fs::read_dir).flatten().flatten() {
        if let Some(platform) = file.file_name().to_string_lossy().strip_suffix("-approved.json") {
            let approved = text_file::read_json(&file.path());
            paired.extend(approved.as_object().into_iter().flatten().map(|(id, grant)| {
                (grant["approved_at"].as_f64().unwrap_or(f64::MAX), Account::new(platform, id))
            }));
        }
    }
    paired.sort_by(|one, other| one.0.total_cmp(&other.0).then_with(|| one.1.cmp(&other.1)));
    paired.into_iter().map(|(_, account)| account).collect()
}
