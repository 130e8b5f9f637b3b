//! Which skills an agent on one platform can load, and under which names.

use std::collections::HashMap;

use clew_hermes_files::skills::{Toolbox, disabled};
use clew_runtime::settings::Sources;
use clew_text::cut::{clip, one_line};
use clew_text::inert::for_terminal;
use clew_text::phrases::Phrases;

use super::inventory::{Inventory, Item};
use super::listing::Listing;

/// The tool that loads a skill.
pub(in crate::skills) const LOADER: &str = "skill_view";
pub(in crate::skills) const UNLISTED: &str = "Hermes does not list it";
pub(in crate::skills) const SHADOWED: &str = "another skill has its name";
const MAX_NAME_CHARS: usize = 128;

/// The vectors follow the inventory's items.
pub(in crate::skills) struct OfferedSkills {
    /// What the loader takes.
    pub names: Vec<String>,
    /// Why a skill is not on offer.
    pub withheld: Vec<Option<String>>,
    pub spoken_names: Phrases<usize>,
    pub confirmed_by_host: bool,
    by_name: HashMap<String, usize>,
}

impl OfferedSkills {
    pub(super) fn new(
        inventory: &Inventory,
        platform: &str,
        sources: &Sources,
        listing: Option<&Listing>,
    ) -> Self {
        let listed = listing.into_iter().flat_map(|listing| &listing.skills);
        let by_path: HashMap<_, _> =
            listed.clone().filter_map(|it| Some((it.path.as_ref()?, &it.name))).collect();
        let fileless: HashMap<_, _> =
            listed.filter(|it| it.path.is_none()).map(|it| (&it.name, &it.name)).collect();
        let listed_name = |item: &Item| match &item.file {
            Some(file) => by_path.get(&file.path).copied(),
            None => fileless.get(&item.card.name).copied(),
        };
        let omitted = listing.and_then(|listing| listing.omitted(&sources.config));
        let is_omitted = |item: &Item| {
            let file = item.file.as_ref().map(|file| (file.path.clone(), file.stamp));
            !item.is_own || file.zip(omitted).is_some_and(|(file, omitted)| omitted.contains(&file))
        };
        let unknown = Toolbox::default();
        let toolbox = listing.map_or(&unknown, |listing| &listing.toolbox);
        let cannot_load =
            toolbox.tools.as_ref().is_some_and(|tools| !tools.iter().any(|tool| tool == LOADER));
        let disabled = disabled(&sources.config, platform);

        let items = &inventory.items;
        let name = |item: &Item| {
            let name = one_line(&for_terminal(listed_name(item).unwrap_or(&item.card.name)));
            clip(&name, MAX_NAME_CHARS).into_owned()
        };
        let mut offer = Self {
            names: items.iter().map(name).collect(),
            withheld: vec![None; items.len()],
            spoken_names: Phrases::default(),
            confirmed_by_host: listing.is_some(),
            by_name: HashMap::new(),
        };
        // Of two skills with one name, the one that Hermes listed wins, and then the first.
        let mut order: Vec<_> = (0..items.len()).collect();
        let precedence = |item: &Item| (item.file.is_none(), listed_name(item).is_none());
        order.sort_by_cached_key(|&at| precedence(&items[at]));
        for at in order {
            let (item, name) = (&items[at], &offer.names[at]);
            let (conditions, is_listed) = (&item.card.conditions, listed_name(item).is_some());
            let reason = |applies: bool, reason: &str| applies.then(|| reason.to_owned());
            let is_disabled = disabled.contains(name) || disabled.contains(&item.card.name);
            let is_taken = offer.by_name.contains_key(&name.to_lowercase());
            offer.withheld[at] = reason(is_disabled, "disabled")
                .or_else(|| conditions.against_machine(&sources.environment).filter(|_| !is_listed))
                .or_else(|| conditions.against_agent(platform, toolbox))
                .or_else(|| reason(cannot_load, "the agent has no skill tools"))
                .or_else(|| reason(is_taken, SHADOWED))
                .or_else(|| reason(!is_listed && is_omitted(item), UNLISTED));
            if offer.withheld[at].is_none() {
                offer.by_name.insert(name.to_lowercase(), at);
                offer.spoken_names.add(name, at);
            }
        }
        offer
    }

    /// The skill on offer with this name, which may follow its category.
    pub fn find(&self, name: &str) -> Option<usize> {
        let name = name.trim().to_lowercase();
        let bare = || self.by_name.get(name.rsplit(['/', ':']).next()?);
        self.by_name.get(&name).or_else(bare).copied()
    }

    pub fn count(&self) -> usize {
        self.by_name.len()
    }
}
