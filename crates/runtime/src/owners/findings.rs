//! Who is locked out of the owner's chats, why, and what to set.

use std::collections::{BTreeMap, BTreeSet};

use clew_conversation::{Account, Origin, Owners, Scope, Session};
use clew_hermes_files::admission::aliases;
use clew_text::inert::shell_word;

use super::ownership::{Basis, Ownership, record_file};
use crate::{Finding, Profile};

const ACCOUNTS_SHOWN: usize = 4;

impl Profile {
    /// A warning for each platform on which nobody is the owner. It writes nothing.
    pub fn owner_findings(&self) -> Vec<Finding> {
        let ownership = Ownership::of(self);
        // A history that cannot be read has a finding of its own.
        let mut origins = self.state().recent_origins().unwrap_or_default();
        origins
            .retain(|it| !it.platform.is_empty() && Session::new("", &it.platform).is_foreground());
        let (owners, entries) = (ownership.owners(), ownership.entries());
        let survey = Survey { profile: self, ownership, owners, entries, origins };
        survey.anonymous_platforms().chain(survey.messengers()).collect()
    }
}

struct Survey<'a> {
    profile: &'a Profile,
    ownership: Ownership<'a>,
    owners: Owners,
    entries: Vec<String>,
    origins: Vec<Origin>,
}

impl Survey<'_> {
    fn anonymous_platforms(&self) -> impl Iterator<Item = Finding> {
        // A messenger's older sessions may lack their sender too.
        let has_senders = |platform: &str| {
            self.ownership.admission.accounts().any(|account| account.platform() == platform)
                || self.origins.iter().any(|it| it.platform == platform && !it.is_anonymous())
        };
        let locked_out = self.origins.iter().filter(|origin| {
            origin.is_anonymous()
                && self.owners.scope_of(origin) != Scope::Owner
                && (Origin::ANONYMOUS.contains(&&*origin.platform)
                    || !has_senders(&origin.platform))
        });
        let platforms: BTreeSet<_> = locked_out.map(|origin| &origin.platform).collect();
        platforms.into_iter().map(|platform| {
            Finding::warning(
                format!(
                    "Chats on {platform} are not the owner's, as Hermes does not say who is asking there. They get no past chats and no guidelines."
                ),
                format!("If nobody but you uses it, run `{}`.", self.command(platform)),
            )
        })
    }

    fn messengers(&self) -> Vec<Finding> {
        let admission = &self.ownership.admission;
        let senders = self.origins.iter().filter(|origin| !origin.is_local());
        let senders = Vec::from_iter(
            senders.filter_map(|it| Some(Account::new(&it.platform, it.direct_sender()?))),
        );
        let mut platforms = BTreeMap::<_, Vec<_>>::new();
        for account in senders.iter().chain(admission.accounts()) {
            let known = platforms.entry(account.platform()).or_default();
            // One more than is shown tells that there are more.
            if known.len() <= ACCOUNTS_SHOWN
                && !known.iter().any(|it| admission.is_same(it, account))
            {
                known.push(account.clone());
            }
        }
        // The list for all platforms matters only on those that somebody writes from.
        platforms.remove(Account::ANY_PLATFORM);
        let finding = |(platform, known): (&str, Vec<Account>)| {
            let senders = Vec::from_iter(senders.iter().filter(|it| it.platform() == platform));
            let cause = self.cause(platform, &known, &senders)?;
            let fix = match &known[..] {
                [one] => {
                    format!("If {} is you, run `{}`.", one.id(), self.command(&one.to_string()))
                }
                _ => format!(
                    "If you are one of {}, run `{}` with your id.",
                    listing(&known),
                    self.command(&format!("{platform}:ID"))
                ),
            };
            let problem = format!(
                "Nobody on {platform} is the owner, as {cause}. Each account there sees only its own chats."
            );
            Some(Finding::warning(problem, fix))
        };
        platforms.into_iter().filter_map(finding).collect()
    }

    /// Why nobody on the platform is the owner, unless somebody is.
    fn cause(&self, platform: &str, known: &[Account], senders: &[&Account]) -> Option<String> {
        let Ownership { admission, basis, .. } = &self.ownership;
        let mut ids = senders.iter().flat_map(|sender| aliases(self.profile.home(), sender));
        if ids.any(|id| self.owners.has(&id)) {
            return None;
        }
        let mut owners = self.entries.iter().filter_map(|entry| Account::parse(entry));
        if let Some(owner) =
            owners.find(|it| [platform, Account::ANY_PLATFORM].contains(&it.platform()))
        {
            // Hermes also lets people in by a name, which their messages do not carry.
            let is_misnamed = !admission.is_open(platform)
                && senders.iter().any(|sender| !admission.names(sender));
            return is_misnamed.then(|| format!("no message has come from the id {}", owner.id()));
        }
        Some(match basis {
            Basis::Setting(entries)
                if entries.iter().any(|it| it.eq_ignore_ascii_case(platform)) =>
            {
                format!("`{platform}` in `owners` covers only chats without a sender")
            }
            Basis::Setting(_) => "`owners` names no account there".into(),
            Basis::UnreadableRecord(error) => {
                format!("{} cannot be read ({error})", record_file(self.profile).display())
            }
            _ if admission.is_open(platform) => "Hermes lets everyone in there".into(),
            Basis::Record(first) => {
                format!(
                    "{} became the owner first, and no later account joins by itself",
                    named(first)
                )
            }
            Basis::Sole(_) if self.profile.sources().config_error.is_some() => {
                "config.yaml, which may name the owner, cannot be read".into()
            }
            Basis::Sole(_) if known.iter().any(|account| admission.names(account)) => {
                "Hermes lets in more than one account".into()
            }
            Basis::Sole(_) => "no allow-list or pairing names an account there".into(),
        })
    }

    /// The command that adds an entry and keeps the present owners.
    fn command(&self, entry: &str) -> String {
        let entries = self.entries.iter().map(String::as_str).chain([entry]);
        let value = entries.collect::<Vec<_>>().join(",");
        format!("clew config owners {}", shell_word(&value))
    }
}

fn named(accounts: &[Account]) -> String {
    accounts.iter().map(Account::to_string).collect::<Vec<_>>().join(" and ")
}

fn listing(accounts: &[Account]) -> String {
    let shown = accounts.iter().take(ACCOUNTS_SHOWN).map(Account::id);
    let more = (accounts.len() > ACCOUNTS_SHOWN).then_some("others");
    shown.chain(more).collect::<Vec<_>>().join(", ")
}
