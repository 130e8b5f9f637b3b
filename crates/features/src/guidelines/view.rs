//! Guidelines as commands and the dashboard show them.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use anyhow::{Result, bail};
use clew_hermes_files::predecessors::evolve::EntityPath;
use clew_history::ProfileExt;
use clew_runtime::Chat;
use clew_text::cut;
use jiff::Timestamp;
use serde::Serialize;

use super::Guidelines;
use super::audience::{Audience, named_scope};
use super::store::{Evidence, GuidelineStore, HistoryEntry, Record, Standing, Tally};

#[derive(Clone, Debug, Serialize)]
pub struct Guideline {
    /// The file's stem.
    pub id: String,
    /// The file, below the store's root. Unlike `id` it is unique, and every command takes it.
    pub path: EntityPath,
    pub content: String,
    pub trigger: String,
    pub rationale: String,
    pub status: Standing,
    /// Empty for the owner's own, else `users/…` or `chats/…`.
    pub bucket: String,
    /// Whose it is, if Clew put it into a bucket.
    pub scope: Option<String>,
    pub source: Option<String>,
    /// The turns that speak for it, and those that speak against it.
    pub support: u32,
    pub disputes: u32,
    pub recalls: u32,
    pub last_recalled: Option<Timestamp>,
    pub created_at: Timestamp,
    pub changed_at: Timestamp,
    /// The `path` of the guideline that took its place, or will once that is approved.
    pub successor: Option<EntityPath>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Catalogue {
    /// The most recently changed first.
    pub guidelines: Vec<Guideline>,
    /// How many there are of each status, listed or not.
    pub counts: BTreeMap<&'static str, usize>,
    /// Files that cannot be read, and fields that are ignored.
    pub problems: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Details {
    #[serde(flatten)]
    pub guideline: Guideline,
    /// Given to the owner, for an active guideline.
    pub file: Option<PathBuf>,
    pub evidence: Vec<Source>,
    pub history: Vec<HistoryEntry>,
    /// Those whose place it took, or will take once it is approved.
    pub replaces: Vec<Guideline>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Source {
    #[serde(flatten)]
    pub evidence: Evidence,
    /// The chat's title.
    pub title: Option<String>,
}

/// The records that one caller may see.
pub struct Visible {
    records: Vec<Record>,
    tallies: HashMap<i64, Tally>,
}

impl Visible {
    pub fn new(store: &GuidelineStore, audience: &Audience) -> Result<Self> {
        let mut records = store.all()?;
        records.retain(|record| audience.may_see(&record.path, &record.entity));
        Ok(Self { records, tallies: store.tallies()? })
    }

    /// The record with this id, path or `<type>/<id>`. The caller's own comes before other people's.
    pub fn named(&self, name: &str, audience: &Audience) -> Result<&Record> {
        let name = name.trim();
        let id = name.strip_suffix(".md").unwrap_or(name);
        let is_named = |path: &EntityPath| {
            path.as_str() == name || [path.stem(), path.audit_id()].contains(&id)
        };
        let mut matches: Vec<_> =
            self.records.iter().filter(|record| is_named(&record.path)).collect();
        let is_own =
            |record: &&Record| audience.home().is_some_and(|home| home.holds(&record.path));
        if matches.iter().any(is_own) {
            matches.retain(is_own);
        }
        let shown = cut::clip(name, 80);
        match matches[..] {
            [only] => Ok(only),
            [] => {
                bail!("no guideline is called {shown:?}; `clew guidelines list --all` shows them")
            }
            _ => {
                let paths: Vec<_> = matches.iter().map(|record| record.path.as_str()).collect();
                bail!("several guidelines are called {name:?}; name one of {}", paths.join(", "))
            }
        }
    }

    fn by_key(&self, key: i64) -> Option<&Record> {
        self.records.get(self.records.binary_search_by_key(&key, |record| record.key).ok()?)
    }

    pub fn describe(&self, record: &Record) -> Guideline {
        let Record { path, entity, .. } = record;
        let tally = self.tallies.get(&record.key).copied().unwrap_or_default();
        Guideline {
            id: path.stem().to_owned(),
            path: path.clone(),
            content: entity.content.clone(),
            trigger: entity.trigger().to_owned(),
            rationale: entity.rationale.clone(),
            status: record.standing,
            bucket: path.bucket().name().to_owned(),
            scope: named_scope(entity).map(str::to_owned),
            source: entity.get("source").map(str::to_owned),
            support: tally.support,
            disputes: tally.disputes,
            recalls: tally.recalls,
            last_recalled: tally.last_recalled,
            created_at: record.created_at,
            changed_at: record.changed_at,
            successor: record.successor.and_then(|key| self.by_key(key)).map(|it| it.path.clone()),
        }
    }
}

impl Guidelines {
    /// Those of these standings; all if none is named.
    pub fn list(&self, chat: &Chat, standings: &[Standing]) -> Result<Catalogue> {
        let audience = self.audience(chat);
        let visible = self.change(|store, _| Visible::new(store, &audience))?;
        let (mut counts, mut guidelines) = (BTreeMap::new(), Vec::new());
        for record in visible.records.iter().rev() {
            *counts.entry(record.standing.as_str()).or_default() += 1;
            if standings.is_empty() || standings.contains(&record.standing) {
                guidelines.push(visible.describe(record));
            }
        }
        guidelines.sort_by_key(|guideline| std::cmp::Reverse(guideline.changed_at));
        let mut problems = Vec::new();
        if audience.is_owner() {
            let missing = self.read_store(|store| store.folders())?.missing;
            problems.extend(missing.iter().map(|it| format!("{} is missing", it.display())));
            let survey = self.survey();
            problems.extend(survey.problems.into_iter().chain(survey.ignored));
        }
        Ok(Catalogue { guidelines, counts, problems })
    }

    pub fn show(&self, chat: &Chat, name: &str) -> Result<Details> {
        // Quotes of deleted turns go first.
        self.follow_history_if_possible();
        let audience = self.audience(chat);
        let (mut details, evidence) = self.change(|store, _| {
            let visible = Visible::new(store, &audience)?;
            let record = visible.named(name, &audience)?;
            let replaced =
                visible.records.iter().filter(|other| other.successor == Some(record.key));
            let has_file = audience.is_owner() && record.standing == Standing::Active;
            let details = Details {
                guideline: visible.describe(record),
                file: has_file.then(|| store.files.file(&record.path)),
                evidence: Vec::new(),
                history: store.history(record.key)?,
                replaces: replaced.map(|other| visible.describe(other)).collect(),
            };
            Ok((details, store.evidence(record.key)?))
        })?;
        for evidence in evidence {
            // Without the chat there is no title, and no telling whose the quote is.
            let session = self.profile.history().session(&evidence.session_id).unwrap_or_default();
            let scope =
                session.as_ref().map(|session| self.profile.scope_of(session)).transpose()?;
            if audience.is_owner() || scope.is_some_and(|scope| chat.scope.may_see(&scope)) {
                let title = session.and_then(|session| session.masked_title());
                details.evidence.push(Source { evidence, title });
            }
        }
        Ok(details)
    }
}
