//! Keeps the shared index up to date with the skills on disk.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clew_history::{embed_backlog, stored_passages};
use clew_retrieval::{Embedder, Entry, Index, Priority, Snapshot};
use xxhash_rust::xxh3::xxh3_64;

use super::card::{Card, embedded, label};
use super::inventory::{Inventory, Item, Survey};
use crate::skills::examples::Written;
use crate::skills::scoring::intents;

const INTENTS: &str = "intents";
/// Another process that holds the index is most likely writing these same skills.
const TIMEOUT: Duration = Duration::from_secs(10);
const DOCUMENTS_PER_STEP: usize = 16;

/// The document of a skill's words. Its flags hold the file's stamp, and its time a digest of its links
/// and written examples.
fn indexed<'a>(snapshot: &'a Snapshot, key: &str) -> Option<Entry<'a>> {
    snapshot.entries_of(snapshot.group(key)?).find(|entry| entry.label == label::WORDS)
}

/// The card that any process has stored for this version of a skill.
pub(super) fn stored_card(snapshot: &Snapshot, key: &str, stamp: u64) -> Option<Arc<Card>> {
    let entry = indexed(snapshot, key).filter(|entry| entry.flags == stamp)?;
    serde_json::from_str(&snapshot.payload(entry.id).ok()?).ok()
}

pub(super) fn update(
    index: &Index,
    survey: &Survey,
    inventory: &Inventory,
    written: &Written,
) -> Result<()> {
    let links = Links::of(inventory);
    let digest = |item: &Item| {
        links.digest(item) ^ xxh3_64(written.requests(item.card.digest).as_bytes()).cast_signed()
    };
    let ours: HashSet<_> = inventory.items.iter().map(|item| item.key.as_str()).collect();
    // A process in another project has skills that this one does not see.
    let stays = |key: &str| {
        let is_elsewhere =
            |path: &Path| !survey.roots.iter().any(|root| path.starts_with(root)) && path.is_file();
        key == INTENTS || ours.contains(key) || is_elsewhere(Path::new(key))
    };
    let is_stale = |snapshot: &Snapshot, item: &Item| {
        indexed(snapshot, &item.key)
            .is_none_or(|entry| (entry.flags, entry.at) != (item.stamp, digest(item)))
    };
    let snapshot = index.snapshot()?;
    let is_current = !inventory.items.iter().any(|item| is_stale(&snapshot, item))
        && snapshot.groups().all(|group| stays(snapshot.group_name(group)));
    if is_current {
        return Ok(());
    }

    let mut batch = index.batch(TIMEOUT)?.context("another process is indexing the skills")?;
    let snapshot = batch.snapshot();
    batch.retain(stays);
    let intent = |((_, text), key): ((_, &str), _)| embedded(key, label::INTENT, vec![text.into()]);
    batch.replace(INTENTS, intents().zip(0..).map(intent))?;
    for item in inventory.items.iter().filter(|item| is_stale(&snapshot, item)) {
        // A file that has just changed or gone is for the next survey.
        let Ok(skill) = item.read() else { continue };
        let (card, mut outline) = Card::of(&skill);
        outline.examples.extend(written.requests(card.digest).lines().map(str::to_owned));
        let mut documents = card.documents(&outline, &links.names, &links.referred(item))?;
        (documents[0].flags, documents[0].at) = (item.stamp, digest(item));
        batch.replace(&item.key, documents)?;
    }
    batch.commit()?;
    Ok(())
}

/// Embeds what has no vector yet, the most useful first. False if the time ran out.
pub(super) fn embed(
    index: &Index,
    embedder: &Embedder,
    priority: Priority,
    time: Duration,
) -> Result<bool> {
    let (started, snapshot) = (Instant::now(), index.snapshot()?);
    let mut missing = snapshot.without_vectors(embedder)?;
    missing.sort_by_key(|entry| (entry.label != label::INTENT, entry.label != label::SUMMARY));
    let steps = missing.chunks(DOCUMENTS_PER_STEP).map(|step| stored_passages(&snapshot, step));
    let is_time_up = |_| started.elapsed() > time;
    Ok(embed_backlog(index, embedder, priority, steps, usize::MAX, is_time_up)?.is_complete)
}

/// What the skills say about each other.
struct Links<'a> {
    names: HashSet<&'a str>,
    referrals: HashMap<&'a str, BTreeSet<&'a str>>,
}

impl<'a> Links<'a> {
    const MAX_REFERRED: usize = 32;

    fn of(inventory: &'a Inventory) -> Self {
        let names: HashSet<_> =
            inventory.items.iter().map(|item| item.card.name.as_str()).collect();
        let mut referrals: HashMap<_, BTreeSet<_>> = HashMap::new();
        for referral in inventory.items.iter().flat_map(|item| &item.card.referrals) {
            let mut targets = referral.names.iter().filter(|name| names.contains(name.as_str()));
            if let Some(target) =
                targets.next().filter(|first| targets.all(|other| other == *first))
            {
                referrals.entry(target.as_str()).or_default().insert(referral.text.as_str());
            }
        }
        Self { names, referrals }
    }

    fn referred(&self, item: &Item) -> Vec<String> {
        let texts = self.referrals.get(item.card.name.as_str()).into_iter().flatten();
        texts.take(Self::MAX_REFERRED).map(|text| text.replace(&item.card.name, "")).collect()
    }

    fn digest(&self, item: &Item) -> i64 {
        let outgoing = item.card.referrals.iter().flat_map(|referral| &referral.names);
        let outgoing = outgoing.filter(|name| self.names.contains(name.as_str())).cloned();
        let links: String = outgoing.chain(self.referred(item)).collect();
        xxh3_64(links.as_bytes()).cast_signed()
    }
}
