//! Keeps the catalog current on threads of its own, so that a turn waits only briefly for it.

use std::collections::HashMap;
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use clew_retrieval::{Index, Priority};
use clew_runtime::host::HostError;
use clew_runtime::{Profile, guard};

use super::card::LAYOUT;
use super::inventory::Folders;
use super::{Catalog, Documents, Inventory, Listing, Listings, Survey, indexing};
use crate::skills::SkillSettings;
use crate::skills::examples::Written;
use crate::skills::matrix::Matrix;

/// Both are below the deadline of a turn, which is longer while the engine starts.
const FIRST_WAIT: Duration = Duration::from_millis(700);
const LATER_WAIT: Duration = Duration::from_millis(80);
/// With more skills than this, looking at every file takes longer than the rest of a turn. A turn
/// then checks only the folders that hold them, and background work finds an edit in place.
const MOST_AWAITED_SKILLS: usize = 300;
/// Enough for a few new skills. `catch_up` embeds the rest.
const EMBEDDING_TIME: Duration = Duration::from_secs(2);
const SUBJECT: &str = "skill catalog";

pub(in crate::skills) struct CatalogCache {
    profile: Arc<Profile>,
    index: OnceLock<Index>,
    state: Mutex<State>,
    settled: Condvar,
    refreshing: Mutex<()>,
    embedding: Mutex<()>,
}

#[derive(Default)]
struct State {
    catalog: Option<Arc<Catalog>>,
    checked: Option<Instant>,
    folders: Folders,
    /// Refreshes that were started for a turn and have not finished.
    pending: usize,
    listings: Listings,
    /// The platforms in use, each with when Hermes was last asked about its unchanged files.
    asked: HashMap<String, Option<Instant>>,
}

impl CatalogCache {
    pub fn new(profile: Arc<Profile>) -> Arc<Self> {
        let (index, state, settled, refreshing, embedding) = Default::default();
        Arc::new(Self { profile, index, state, settled, refreshing, embedding })
    }

    /// Starts to look for changes, if that is due.
    pub fn nudge(self: &Arc<Self>, platform: &str) {
        let lifetime = self.profile.settings::<SkillSettings>().scan_ttl;
        let is_new = self.serve(platform);
        let mut state = guard(&self.state);
        let can_wait =
            || state.catalog.as_deref().is_some_and(is_large) && state.folders.are_same();
        if !is_new && (state.pending > 0 || is_within(state.checked, lifetime) || can_wait()) {
            return;
        }
        state.pending += 1;
        drop(state);
        self.in_background(|cache| {
            let pending = Pending(cache);
            let before = cache.at_hand();
            let catalog = cache.refresh()?;
            drop(pending);
            if before.is_none_or(|before| !Arc::ptr_eq(&before, &catalog)) {
                cache.embed_briefly()?;
            }
            Ok(())
        });
    }

    /// The catalog, once a look that is under way has ended or has taken too long.
    pub fn current(&self) -> Option<Arc<Catalog>> {
        let state = guard(&self.state);
        let wait = if state.catalog.is_some() { LATER_WAIT } else { FIRST_WAIT };
        let waited = self.settled.wait_timeout_while(state, wait, |state| state.pending > 0);
        waited.unwrap_or_else(PoisonError::into_inner).0.catalog.clone()
    }

    pub fn at_hand(&self) -> Option<Arc<Catalog>> {
        guard(&self.state).catalog.clone()
    }

    /// Whether turns go on without waiting for a look at the files.
    pub fn needs_watching(&self) -> bool {
        self.at_hand().is_some_and(|catalog| is_large(&catalog))
    }

    /// Takes up a platform, with the list that Hermes last gave for it. True if it is new.
    pub fn serve(&self, platform: &str) -> bool {
        if guard(&self.state).asked.contains_key(platform) {
            return false;
        }
        let listing = Listing::load(&self.profile, platform);
        let mut state = guard(&self.state);
        state.asked.insert(platform.to_owned(), None);
        state.listings.extend(listing.map(|listing| (platform.to_owned(), Arc::new(listing))));
        true
    }

    /// Asks Hermes for its list, if that is due. `insist` asks also when only the tools are unknown.
    pub fn consult_host(self: &Arc<Self>, platform: &str, insist: bool) {
        let lifetime = self.profile.settings::<SkillSettings>().visibility_ttl;
        let mut state = guard(&self.state);
        let lacks_tools = state.listings.get(platform).is_some_and(|it| it.toolbox.tools.is_none());
        let Some(asked) = state.asked.get_mut(platform) else { return };
        if is_within(*asked, lifetime) && !(insist && lacks_tools) {
            return;
        }
        *asked = Some(Instant::now());
        drop(state);
        let platform = platform.to_owned();
        self.in_background(move |cache| cache.ask_host(&platform));
    }

    pub fn ask_host(&self, platform: &str) -> Result<()> {
        let catalog = self.at_hand().map_or_else(|| self.refresh(), Ok)?;
        let earlier = guard(&self.state).listings.get(platform).cloned();
        let asked =
            Listing::ask(&self.profile, platform, &catalog.survey.files, earlier.as_deref());
        if let Err(error) = &asked
            && let Some(HostError::Unavailable(_)) = error.downcast_ref()
        {
            return Ok(());
        }
        let listing = asked?;
        if earlier.as_deref() != Some(&listing) {
            listing.save(&self.profile, platform)?;
            guard(&self.state).listings.insert(platform.to_owned(), Arc::new(listing));
            self.refresh()?;
        }
        Ok(())
    }

    /// Looks at the files now, and indexes what has changed.
    pub fn refresh(&self) -> Result<Arc<Catalog>> {
        let _alone = guard(&self.refreshing);
        let started = Instant::now();
        let (earlier, listings) = (self.at_hand(), guard(&self.state).listings.clone());
        let survey = Survey::take(&self.profile, listings.values().map(Arc::as_ref));
        let matrix = Matrix::load(&self.profile, earlier.as_ref().map(|earlier| &earlier.matrix));
        let known = earlier.as_ref().map(|it| Arc::clone(&it.written)).unwrap_or_default();
        // `status` reports a broken store, and routing goes on without it.
        let written = self.profile.store().read(|db| Written::load(db, &known)).unwrap_or(known);
        let index = self.index();
        let snapshot = index.snapshot()?;
        let files_changed = earlier.as_ref().is_some_and(|earlier| earlier.survey != survey);
        let is_current = |it: &&Arc<Catalog>| {
            let is_same_index =
                Arc::ptr_eq(&it.snapshot, &snapshot) && Arc::ptr_eq(&it.written, &written);
            !files_changed && is_same_index && it.listings == listings && it.matrix == matrix
        };
        let catalog = match earlier.as_ref().filter(is_current) {
            Some(current) => Arc::clone(current),
            None => {
                let items = earlier.iter().flat_map(|earlier| &earlier.inventory.items);
                let cards: HashMap<_, _> =
                    items.map(|it| ((it.key.as_str(), it.stamp), &it.card)).collect();
                let inventory = Inventory::read(&survey, |key, stamp| {
                    let in_memory = cards.get(&(key, stamp)).map(|card| Arc::clone(card));
                    in_memory.or_else(|| indexing::stored_card(&snapshot, key, stamp))
                });
                indexing::update(index, &survey, &inventory, &written)?;
                let (snapshot, offers) = (index.snapshot()?, Mutex::default());
                let documents = Documents::of_each(&inventory, &snapshot);
                let catalog = Catalog {
                    inventory,
                    snapshot,
                    matrix,
                    written,
                    survey,
                    listings,
                    documents,
                    offers,
                };
                let platforms: Vec<_> = guard(&self.state).asked.keys().cloned().collect();
                platforms.iter().for_each(|platform| drop(catalog.offer(&self.profile, platform)));
                Arc::new(catalog)
            }
        };
        let folders = catalog.survey.folders();
        let mut state = guard(&self.state);
        state.folders = folders;
        if files_changed {
            state.asked.values_mut().for_each(|asked| *asked = None);
        }
        (state.catalog, state.checked) = (Some(Arc::clone(&catalog)), Some(started));
        Ok(catalog)
    }

    /// False if vectors are still missing when the time is up.
    pub fn embed(&self, priority: Priority, time: Duration) -> Result<bool> {
        let _alone = guard(&self.embedding);
        self.embed_now(priority, time)
    }

    /// Merges the index's files, and erases what removed skills have left in them.
    pub fn tidy(&self) -> Result<()> {
        Ok(self.index().tidy().map(drop)?)
    }

    /// For the processes that do not catch up, and for a skill that was just added.
    pub fn embed_later(self: &Arc<Self>) {
        self.in_background(Self::embed_briefly);
    }

    fn embed_briefly(&self) -> Result<()> {
        let Ok(_alone) = self.embedding.try_lock() else { return Ok(()) };
        if !self.embed_now(Priority::Background, EMBEDDING_TIME)? {
            self.profile.catch_up_notify().notify();
        }
        Ok(())
    }

    fn embed_now(&self, priority: Priority, time: Duration) -> Result<bool> {
        let has_skills = self.at_hand().is_some_and(|catalog| !catalog.inventory.items.is_empty());
        let embedder = has_skills.then(|| self.profile.embedder()).flatten();
        embedder
            .map_or(Ok(true), |embedder| indexing::embed(self.index(), &embedder, priority, time))
    }

    /// Where the index cannot be kept on disk, each process has its own.
    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            Index::open(self.profile.index_dir("skills"), LAYOUT).unwrap_or_else(|error| {
                self.profile.faults().report(SUBJECT, &error.into());
                Index::in_memory(LAYOUT)
            })
        })
    }

    fn in_background(self: &Arc<Self>, work: impl FnOnce(&Self) -> Result<()> + Send + 'static) {
        let cache = Arc::clone(self);
        std::thread::spawn(move || {
            if let Err(error) = work(&cache) {
                cache.profile.faults().report(SUBJECT, &error);
            }
        });
    }
}

/// Ends a turn's wait, however the refresh ends.
struct Pending<'a>(&'a CatalogCache);

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        guard(&self.0.state).pending -= 1;
        self.0.settled.notify_all();
    }
}

fn is_large(catalog: &Catalog) -> bool {
    catalog.inventory.items.len() > MOST_AWAITED_SKILLS
}

fn is_within(moment: Option<Instant>, seconds: f64) -> bool {
    moment.is_some_and(|moment| moment.elapsed().as_secs_f64() < seconds)
}
