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
pub(super) use inventory::Inventory;
use inventory::Survey;
use listing::Listing;
pub(super) use offer::{LOADER, Offer, UNLISTED};

use super::matrix::Matrix;

type Listings = std::collections::BTreeMap<String, Arc<Listing>>;
/// An offer, and the settings that it was made under.
type OfferUnder = (Arc<Sources>, Arc<Offer>);

/// The skills at one moment. A change on disk makes a new catalog.
pub(super) struct Catalog {
    pub inventory: Inventory,
    pub snapshot: Arc<Snapshot>,
    pub matrix: Arc<Matrix>,
    survey: Survey,
    listings: Listings,
    /// For each item of the inventory, unless its file changed while it was being indexed.
    pub documents: Vec<Option<Documents>>,
    offers: Mutex<HashMap<String, OfferUnder>>,
}

#[derive(Clone, Copy)]
pub(super) struct Documents {
    pub words: DocId,
    pub summary: DocId,
    pub details: DocId,
}

impl Documents {
    fn of(snapshot: &Snapshot, key: &str) -> Option<Self> {
        let group = snapshot.group(key)?;
        let find = |label| snapshot.entries_of(group).find(|it| it.label == label).map(|it| it.id);
        Some(Self {
            words: find(label::WORDS)?,
            summary: find(label::SUMMARY)?,
            details: find(label::DETAILS)?,
        })
    }
}

impl Catalog {
    fn new(
        survey: Survey,
        inventory: Inventory,
        snapshot: Arc<Snapshot>,
        listings: Listings,
        matrix: Arc<Matrix>,
    ) -> Self {
        let documents =
            inventory.items.iter().map(|item| Documents::of(&snapshot, &item.key)).collect();
        Self { inventory, snapshot, matrix, survey, listings, documents, offers: Mutex::default() }
    }

    pub fn card(&self, skill: usize) -> &Card {
        &self.inventory.items[skill].card
    }

    /// What a platform is offered under the settings as they are now.
    pub fn offer(&self, profile: &Profile, platform: &str) -> Arc<Offer> {
        let sources = profile.sources();
        let mut offers = guard(&self.offers);
        match offers.get(platform) {
            Some((used, offer)) if used.config == sources.config => Arc::clone(offer),
            _ => {
                let listing = self.listings.get(platform).map(Arc::as_ref);
                let offer = Arc::new(Offer::new(&self.inventory, platform, &sources, listing));
                offers.insert(platform.to_owned(), (sources, Arc::clone(&offer)));
                offer
            }
        }
    }
}

/// Reads every skill afresh, and writes nothing.
pub(super) fn inspect(profile: &Profile, platform: &str) -> (Inventory, Offer) {
    let listing = Listing::load(profile, platform);
    let inventory = Inventory::read(&Survey::take(profile, listing.iter()), |_, _| None);
    let offer = Offer::new(&inventory, platform, &profile.sources(), listing.as_ref());
    (inventory, offer)
}
