//! The skills that can be routed to, indexed once for all processes of a profile.

mod cache;
mod card;
mod indexing;
mod inventory;
mod listing;
mod offer;
mod outline;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

pub(super) use cache::CatalogCache;
pub(super) use card::{Card, label, name_words};
use clew_retrieval::{DocId, Snapshot};
use clew_runtime::settings::Sources;
use clew_runtime::{Profile, guard};
use inventory::Survey;
pub(super) use inventory::{Inventory, Item};
use listing::Listing;
pub(super) use offer::{LOADER, OfferedSkills, SHADOWED, UNLISTED};

use super::examples::Written;
use super::matrix::Matrix;

type Listings = std::collections::BTreeMap<String, Arc<Listing>>;
/// What a platform is offered, and the settings from which that follows.
type CachedOffer = (Arc<Sources>, Arc<OfferedSkills>);

/// The skills at one moment. A change on disk makes a new catalog.
pub(super) struct Catalog {
    pub inventory: Inventory,
    pub snapshot: Arc<Snapshot>,
    pub matrix: Arc<Matrix>,
    pub written: Arc<Written>,
    survey: Survey,
    listings: Listings,
    /// For each item of the inventory, unless its file changed while it was being indexed.
    pub documents: Vec<Option<Documents>>,
    offers: Mutex<HashMap<String, CachedOffer>>,
}

#[derive(Clone, Copy)]
pub(super) struct Documents {
    /// The skill's place in the catalog.
    pub skill: usize,
    pub words: DocId,
    pub summary: DocId,
    pub details: DocId,
    pub requests: DocId,
}

impl Documents {
    fn of_each(inventory: &Inventory, snapshot: &Snapshot) -> Vec<Option<Self>> {
        let of = |(skill, item): (usize, &Item)| {
            let group = snapshot.group(&item.key)?;
            let find = |label| Some(snapshot.entries_of(group).find(|it| it.label == label)?.id);
            let [words, summary, details, requests] =
                [label::WORDS, label::SUMMARY, label::DETAILS, label::REQUESTS].map(find);
            Some(Self {
                skill,
                words: words?,
                summary: summary?,
                details: details?,
                requests: requests?,
            })
        };
        inventory.items.iter().enumerate().map(of).collect()
    }
}

impl Catalog {
    pub fn has_examples(&self, skill: usize) -> bool {
        let card = self.card(skill);
        !card.example_languages.is_empty() || !self.written.requests(card.digest).is_empty()
    }

    pub fn card(&self, skill: usize) -> &Card {
        &self.inventory.items[skill].card
    }

    /// What a platform is offered under the settings as they are now.
    pub fn offer(&self, profile: &Profile, platform: &str) -> Arc<OfferedSkills> {
        let sources = profile.sources();
        let mut offers = guard(&self.offers);
        match offers.get(platform) {
            Some((used, offer)) if used.config == sources.config => Arc::clone(offer),
            _ => {
                let listing = self.listings.get(platform).map(Arc::as_ref);
                let offer =
                    Arc::new(OfferedSkills::new(&self.inventory, platform, &sources, listing));
                offers.insert(platform.to_owned(), (sources, Arc::clone(&offer)));
                offer
            }
        }
    }
}

/// Reads every skill afresh, and writes nothing.
pub(super) fn inspect(profile: &Profile, platform: &str) -> (Inventory, OfferedSkills) {
    let listing = Listing::load(profile, platform);
    let inventory = Inventory::read(&Survey::take(profile, listing.iter()), |_, _| None);
    let offer = OfferedSkills::new(&inventory, platform, &profile.sources(), listing.as_ref());
    (inventory, offer)
}
