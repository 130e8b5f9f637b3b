//! Which accounts are the owner's: those in the setting, or else those that were first let in alone.
//!
//! The first are recorded, so that nobody who is let in later joins them or takes their place. The
//! record is not in `clew.db`, since the owner must be able to ask for `status` when that fails.

use std::io;
use std::path::PathBuf;

use clew_conversation::{Account, Owners};
use clew_hermes_files::admission::{Admission, aliases};
use clew_hermes_files::{private, text_file};

use crate::Profile;
use crate::settings::GeneralSettings;

const MAX_RECORD_BYTES: usize = 1 << 20;

pub(super) struct Ownership<'a> {
    profile: &'a Profile,
    pub admission: Admission,
    pub basis: Basis,
}

pub(super) enum Basis {
    Setting(Vec<String>),
    /// Those that are alone now. None has been before.
    Sole(Vec<Account>),
    Record(Vec<Account>),
    UnreadableRecord(io::Error),
}

impl<'a> Ownership<'a> {
    pub fn of(profile: &'a Profile) -> Self {
        let sources = profile.sources();
        let admission = Admission::load(profile.home(), &sources.environment, &sources.config);
        let named = profile.settings::<GeneralSettings>().owners.clone();
        let basis = if !named.is_empty() {
            Basis::Setting(named)
        } else {
            match read_record(profile) {
                Ok(Some(first)) => Basis::Record(first),
                // The unreadable file may name the owner, or a second account.
                Ok(None) if sources.config_error.is_some() => Basis::Sole(Vec::new()),
                Ok(None) => Basis::Sole(sole_accounts(&admission)),
                Err(error) => Basis::UnreadableRecord(error),
            }
        };
        Self { profile, admission, basis }
    }

    /// In the form of the `owners` setting.
    pub fn entries(&self) -> Vec<String> {
        match &self.basis {
            Basis::Setting(entries) => entries.clone(),
            Basis::Sole(accounts) | Basis::Record(accounts) => accounts
                .iter()
                .filter(|account| self.admission.names(account) && !self.is_forgeable(account))
                .map(Account::to_string)
                .collect(),
            Basis::UnreadableRecord(_) => Vec::new(),
        }
    }

    pub fn owners(&self) -> Owners {
        let entries = self.entries();
        let accounts = entries.iter().filter_map(|entry| Account::parse(entry));
        let aliases = accounts.flat_map(|account| aliases(self.profile.home(), &account));
        Owners::new(aliases.map(|alias| alias.to_string()).chain(entries.iter().cloned()))
    }

    /// Hermes 0.19 does not check who sent a mail while everyone may write.
    pub fn is_forgeable(&self, account: &Account) -> bool {
        account.covers(&Account::new("email", account.id()))
            && account.id().contains('@')
            && self.admission.is_open("email")
    }

    /// Makes the present sole accounts the owner's for good.
    pub fn record(&self) {
        if let Basis::Sole(accounts) = &self.basis
            && !accounts.is_empty()
            && !self.profile.is_inspecting()
        {
            let entries = Vec::from_iter(accounts.iter().map(Account::to_string));
            let text = serde_json::json!(entries).to_string();
            if let Err(error) = private::write(&record_file(self.profile), text) {
                tracing::warn!("the owner is not recorded yet: {error}");
            }
        }
    }
}

pub(super) fn record_file(profile: &Profile) -> PathBuf {
    profile.data_dir().join("owners.json")
}

fn read_record(profile: &Profile) -> io::Result<Option<Vec<Account>>> {
    let text = text_file::read_if_present(&record_file(profile), MAX_RECORD_BYTES)?;
    let entries = text.map(|text| serde_json::from_str::<Vec<String>>(&text)).transpose()?;
    Ok(entries.map(|entries| entries.iter().filter_map(|entry| Account::parse(entry)).collect()))
}

/// The accounts that are alone on their platform's allow-list. The list for all platforms and
/// pairing are also how guests get in, so they count only where no list names anybody else.
fn sole_accounts(admission: &Admission) -> Vec<Account> {
    let is_same = |one, other| admission.is_same(one, other);
    let is_paired = |account| admission.paired.iter().any(|paired| is_same(paired, account));
    let is_all_that_is_listed =
        |account| admission.lists.values().flatten().all(|listed| is_same(account, listed));

    let listed = admission.lists.values().filter_map(|list| {
        let (first, rest) = list.split_first()?;
        // Pairing appends to a list that exists, so its first account was there before.
        let is_sole =
            rest.iter().all(|other| is_same(first, other) || is_paired(other) && !is_paired(first));
        let is_own_list = first.platform() != Account::ANY_PLATFORM;
        (is_sole && admission.names(first) && (is_own_list || is_all_that_is_listed(first)))
            .then_some(first)
    });
    let paired = admission.paired.first().filter(|first| {
        let mut beside = admission.paired.iter().filter(|it| it.platform() == first.platform());
        beside.all(|other| is_same(first, other))
            && is_all_that_is_listed(first)
            && !admission.is_open(first.platform())
    });
    let mut accounts = Vec::from_iter(listed.chain(paired).cloned());
    accounts.sort();
    accounts.dedup();
    accounts
}
