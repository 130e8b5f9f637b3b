//! A smaller list of skills in the system prompt: names by category, and few descriptions.

mod kept;
mod search;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use clew_hermes_files::skills::Usage;
use clew_hermes_files::skills::prompt::{self, Row};
use clew_history::{ProfileExt, or_no_history};
use clew_runtime::advice::Proposal;
use clew_runtime::gate::usage::estimate_tokens;
use clew_runtime::settings::GeneralSettings;
use clew_runtime::{Chat, Status, template};
use jiff::{SignedDuration, Timestamp};
use kept::KeptBlocks;
use serde::Serialize;
use serde_json::json;

use super::catalog::{self, Inventory, OfferedSkills};
use super::{LOCAL, Skills, hint};

/// A skill is often used from this many loads on, unless the last is long ago.
const OFTEN: u64 = 3;
const LONG_AGO: SignedDuration = SignedDuration::from_hours(90 * 24);
const MOST_OFTEN_USED: usize = 12;

clew_runtime::choice! {
    #[non_exhaustive]
    pub enum IndexMode { Full = "full", Compact = "compact" }
}

clew_runtime::settings! {
    #[non_exhaustive]
    pub struct IndexSettings in "skills" {
        /// How new chats list the skills in their system prompt. `compact` gives most by name only.
        index: IndexMode = IndexMode::Full;
        /// Skills that keep their description in the compact list, besides the often used ones.
        pinned: Vec<String> = Vec::new();
    }
}

/// The estimated tokens that the list of skills adds to each request.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct IndexCost {
    pub full_tokens: u32,
    /// By the compact list, after what its search tool costs.
    pub saved_tokens: u32,
}

#[derive(Serialize)]
struct Shown<'a> {
    name: &'a str,
    names: Vec<&'a str>,
    described: Vec<String>,
}

impl Skills {
    /// What replaces Hermes' list, `original`, in this chat's requests. `None` leaves it as it is.
    ///
    /// A change to the system prompt costs a chat its prompt cache. So a block is made once and
    /// kept, and a chat that has begun with the full list stays with it.
    pub fn compact_block(&self, chat: &Chat, original: &str) -> Result<Option<String>> {
        let (blocks, history) = (self.kept_blocks(), self.profile.history());
        let Some(own) = blocks.of(&chat.session) else { return Ok(None) };
        if let Some(block) = own.read(original)? {
            return Ok(Some(block));
        }
        if !self.is_compact() {
            return Ok(None);
        }
        let session = or_no_history(history.session(&chat.session))?;
        let parent = session.and_then(|session| blocks.of(&session.parent?));
        let may_be_compact = own.exists()
            || parent.as_ref().is_some_and(|parent| parent.exists())
            || history.past(&chat.session).turns().is_empty()
            // Nothing stays on disk of such a chat, its block included.
            || history.is_excluded(&chat.session)?;
        if !may_be_compact {
            return Ok(None);
        }
        let block = match parent.map(|parent| parent.read(original)).transpose()?.flatten() {
            Some(inherited) => Some(inherited),
            None => self.compacted(original)?,
        };
        block.map(|block| own.write(original, &block).map(|()| block)).transpose()
    }

    /// For the skills that the terminal is offered, whatever `skills.index` is.
    pub fn index_cost(&self) -> Result<IndexCost> {
        let (inventory, offer) = catalog::inspect(&self.profile, LOCAL);
        self.cost_of(&inventory, &offer)
    }

    /// What one request saves with `block` in the place of `original`.
    pub fn tokens_saved(original: &str, block: &str) -> u32 {
        saving(original, block)
    }

    pub(super) fn is_compact(&self) -> bool {
        self.profile.settings::<IndexSettings>().index == IndexMode::Compact
    }

    /// Adds the descriptions to a hint, where the chat's list lacks them.
    pub(super) fn describe_hint(&self, chat: &Chat, proposal: Proposal) -> Proposal {
        let is_compact = self.is_compact()
            || self.kept_blocks().of(&chat.session).is_some_and(|own| own.exists());
        let Some(catalog) = self.cache.at_hand().filter(|_| is_compact) else { return proposal };
        let offer = catalog.offer(&self.profile, &chat.origin.platform);
        let budget = self.profile.settings::<GeneralSettings>().inject_chars;
        hint::described(proposal, budget, |name| {
            Some(catalog.card(offer.find(name)?).description.as_str())
        })
    }

    pub(super) fn forget_blocks(&self) -> Result<()> {
        let blocks = self.kept_blocks();
        let sessions = blocks.sessions()?;
        if sessions.is_empty() {
            return Ok(());
        }
        let deleted = or_no_history(self.profile.history().missing(sessions))?;
        deleted.iter().filter_map(|session| blocks.of(session)).try_for_each(|it| it.remove())?;
        blocks.trim()
    }

    pub(super) fn with_saving(
        &self,
        mut status: Status,
        inventory: &Inventory,
        offer: &OfferedSkills,
    ) -> Result<Status> {
        let IndexCost { full_tokens, saved_tokens } = self.cost_of(inventory, offer)?;
        if self.is_compact() {
            status.summary += &match saved_tokens {
                0 => "; too few for the compact list to save tokens".to_owned(),
                saved => format!("; the compact list saves about {saved} tokens a request"),
            };
        }
        status.details["index"] = json!({
            "mode": self.profile.settings::<IndexSettings>().index,
            "full_tokens": full_tokens,
            "saved_tokens": saved_tokens,
            "compact_chats": self.kept_blocks().sessions()?.len(),
        });
        Ok(status)
    }

    /// The pinned and the often used skills among `names`.
    pub(super) fn favourites<'a>(&self, names: impl Iterator<Item = &'a str>) -> HashSet<&'a str> {
        let usage = self.tolerate(Usage::read_all(self.profile.home()));
        let settings = self.profile.settings::<IndexSettings>();
        let now = Timestamp::now();
        let (mut favourites, mut often) = (HashSet::new(), Vec::new());
        for name in names {
            let used = usage.get(name).copied().unwrap_or_default();
            let is_recent = used.last_loaded.is_none_or(|at| now.duration_since(at) < LONG_AGO);
            if used.is_pinned || settings.pinned.iter().any(|it| it.eq_ignore_ascii_case(name)) {
                favourites.insert(name);
            } else if used.loads >= OFTEN && is_recent {
                often.push((Reverse(used.loads), name));
            }
        }
        often.sort_unstable();
        favourites.extend(often.into_iter().take(MOST_OFTEN_USED).map(|(_, name)| name));
        favourites
    }

    /// `None` for a list in an unknown shape, and for one that would get no smaller.
    fn compacted(&self, original: &str) -> Result<Option<String>> {
        let Some(categories) = prompt::parse(original) else { return Ok(None) };
        let rows = categories.iter().flat_map(|category| &category.rows);
        let favourites = self.favourites(rows.map(|row| row.name.as_str()));
        let shown = categories.iter().map(|category| {
            let (described, bare): (Vec<&Row>, Vec<&Row>) =
                category.rows.iter().partition(|row| favourites.contains(row.name.as_str()));
            Shown {
                name: &category.name,
                names: bare.iter().map(|row| row.name.as_str()).collect(),
                described: described.iter().map(|row| row.line().trim_end().to_owned()).collect(),
            }
        });
        let context = json!({ "categories": Vec::from_iter(shown) });
        let block = template::render(include_str!("block.jinja"), context)?;
        Ok((saving(original, &block) > 0).then_some(block))
    }

    pub(super) fn cost_of(
        &self,
        inventory: &Inventory,
        offer: &OfferedSkills,
    ) -> Result<IndexCost> {
        let mut categories: BTreeMap<&str, String> = BTreeMap::new();
        let items = inventory.items.iter().enumerate();
        for (at, item) in items.filter(|(at, _)| offer.withheld[*at].is_none()) {
            let category = item.file.as_ref().map(|file| file.category.as_str());
            let rows = categories.entry(category.filter(|it| !it.is_empty()).unwrap_or("general"));
            rows.or_default().push_str(&Row::new(&offer.names[at], &item.card.description).line());
        }
        let listed = categories.iter().flat_map(|(name, rows)| ["  ", name, ":\n", rows]);
        let original: String = listed.collect();
        Ok(IndexCost {
            full_tokens: estimate_tokens(&original),
            saved_tokens: self.compacted(&original)?.map_or(0, |block| saving(&original, &block)),
        })
    }

    fn kept_blocks(&self) -> KeptBlocks {
        KeptBlocks::new(&self.profile)
    }
}

fn saving(original: &str, block: &str) -> u32 {
    estimate_tokens(original).saturating_sub(estimate_tokens(block) + search::ADDED_TOKENS)
}
