//! `skills audit`: the skills that cost more than they give.

mod duplicates;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::LazyLock;

use anyhow::Result;
use clew_hermes_files::skills::prompt::Row;
use clew_hermes_files::skills::{self, Skill, Usage};
use clew_runtime::gate::usage::estimate_tokens;
use clew_text::cut::clip;
use clew_text::terms::content_stems;
use duplicates::Words;
use serde::Serialize;

use super::catalog::{self, Inventory, OfferedSkills, SHADOWED, UNLISTED};
use super::{Decision, Skills, audit};

const OFTEN_SUGGESTED: usize = 5;
/// A description needs this many words that could not describe just any skill.
const LEAST_TELLING_WORDS: usize = 2;
const COMPARED_BODY_CHARS: usize = 4_000;
const CHARS_PER_TOKEN: usize = 4;
const DISABLE: &str = "disable it in `hermes skills config`";

static GENERIC: LazyLock<HashSet<String>> = LazyLock::new(|| {
    let lines = include_str!("generic.txt").lines().filter(|line| !line.starts_with('#'));
    lines.flat_map(stems).collect()
});

/// Each list has the costliest first. A skill can be in several.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Clutter {
    /// The skills on offer.
    pub skills: usize,
    /// The routed turns on record.
    pub turns: usize,
    /// What the skills in these lists together add to each request.
    pub tokens: u32,
    pub duplicates: Vec<FlaggedSkill>,
    pub never_loaded: Vec<FlaggedSkill>,
    pub never_taken: Vec<FlaggedSkill>,
    pub vague: Vec<FlaggedSkill>,
    pub broken: Vec<FlaggedSkill>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FlaggedSkill {
    pub name: String,
    pub path: Option<PathBuf>,
    /// What its entry in the list of skills adds to each request.
    pub tokens: u32,
    pub problem: String,
    pub fix: String,
}

/// What is known of one skill's use.
#[derive(Clone, Copy, Default)]
struct Record {
    /// By Hermes' count or by Clew's, whichever is higher.
    loads: u64,
    suggested: usize,
    /// Loads on the turns on record.
    taken: u64,
    hint_chars: usize,
}

/// The vectors follow the inventory's items.
struct Auditor<'a> {
    inventory: &'a Inventory,
    offer: &'a OfferedSkills,
    records: Vec<Record>,
    tokens: Vec<u32>,
    /// Pinned or loaded automatically, and so wanted whatever the counts say.
    wanted: HashSet<usize>,
}

impl Skills {
    /// Reads every skill afresh, and changes nothing.
    pub fn clutter(&self, platform: &str) -> Result<Clutter> {
        let (inventory, offer) = catalog::inspect(&self.profile, platform);
        let decisions = self.profile.store().read(audit::read)?;
        let mut warnings = Vec::new();
        let usage = Usage::read_all(self.profile.home()).unwrap_or_else(|error| {
            warnings.push(format!("Hermes' own count of loads is left out: {error}"));
            HashMap::new()
        });
        let wanted = [
            self.profile.sources().config.list(&["skills", "auto_load"]),
            self.profile.settings::<super::IndexSettings>().pinned.clone(),
            usage.iter().filter(|(_, it)| it.is_pinned).map(|(name, _)| name.clone()).collect(),
        ];
        let auditor = Auditor {
            inventory: &inventory,
            offer: &offer,
            records: records(&offer, &decisions, &usage),
            tokens: self.entry_tokens(&inventory, &offer)?,
            wanted: wanted.iter().flatten().filter_map(|name| offer.find(name)).collect(),
        };
        Ok(Clutter { turns: decisions.len(), warnings, ..auditor.report() })
    }

    fn entry_tokens(&self, inventory: &Inventory, offer: &OfferedSkills) -> Result<Vec<u32>> {
        let is_compact = self.is_compact() && self.cost_of(inventory, offer)?.saved_tokens > 0;
        let favourites = self.favourites(offer.names.iter().map(String::as_str));
        let tokens = |(at, name): (usize, &String)| match offer.withheld[at] {
            Some(_) => 0,
            None if is_compact && !favourites.contains(name.as_str()) => {
                estimate_tokens(&format!("{name}, "))
            }
            None => estimate_tokens(&Row::new(name, &inventory.items[at].card.description).line()),
        };
        Ok(offer.names.iter().enumerate().map(tokens).collect())
    }
}

impl Auditor<'_> {
    fn report(&self) -> Clutter {
        let mut lists = [
            self.duplicates(),
            self.offered().filter_map(|at| self.never_loaded(at)).collect(),
            self.offered().filter_map(|at| self.never_taken(at)).collect(),
            self.offered().filter_map(|at| self.vague(at)).collect(),
            self.broken(),
        ];
        for list in &mut lists {
            list.sort_by_cached_key(|it| (Reverse(it.tokens), it.name.clone()));
        }
        let costs: HashMap<_, _> =
            lists.iter().flatten().map(|it| ((&it.name, &it.path), it.tokens)).collect();
        let tokens = costs.values().sum();
        let [duplicates, never_loaded, never_taken, vague, broken] = lists;
        let found = Clutter { skills: self.offer.count(), tokens, ..Clutter::default() };
        Clutter { duplicates, never_loaded, never_taken, vague, broken, ..found }
    }

    fn offered(&self) -> impl Iterator<Item = usize> {
        (0..self.offer.names.len()).filter(|at| self.offer.withheld[*at].is_none())
    }

    /// Of skills that are alike, the one to keep is the wanted one, and then the most loaded.
    fn duplicates(&self) -> Vec<FlaggedSkill> {
        let names = &self.offer.names;
        let mut order: Vec<_> = self.offered().collect();
        order.sort_by_key(|at| {
            (!self.wanted.contains(at), Reverse(self.records[*at].loads), names[*at].len())
        });
        let words: Vec<_> = order.iter().map(|at| self.words(*at)).collect();
        let alike = order.iter().zip(duplicates::originals(&words)).filter_map(|(at, original)| {
            let original = &names[order[original?]];
            let fix = format!("Move what it adds into {original}, then {DISABLE}.");
            Some(self.flag(*at, format!("much like {original}"), fix))
        });
        let is_shadowed = |at: &usize| self.offer.withheld[*at].as_deref() == Some(SHADOWED);
        let shadowed = (0..names.len())
            .filter(is_shadowed)
            .map(|at| self.flag(at, SHADOWED.into(), "Rename it, or delete this copy.".into()));
        alike.chain(shadowed).collect()
    }

    fn words(&self, at: usize) -> Words {
        let item = &self.inventory.items[at];
        // A file that has gone since is compared by its description.
        let skill = item.file.as_ref().and_then(|file| Skill::read(&file.path).ok());
        let head = format!("{} {}", item.card.name.replace(['-', '_'], " "), item.card.description);
        Words {
            head: stems(&head),
            body: skill.map(|it| stems(&clip(&it.body, COMPARED_BODY_CHARS))).unwrap_or_default(),
        }
    }

    fn never_loaded(&self, at: usize) -> Option<FlaggedSkill> {
        // Until some skill has been loaded, that one has not says nothing about it.
        let is_unused = self.records[at].loads == 0 && self.records.iter().any(|it| it.loads > 0);
        (is_unused && !self.wanted.contains(&at)).then(|| {
            self.flag(at, "never loaded".into(), format!("If you do not need it, {DISABLE}."))
        })
    }

    fn never_taken(&self, at: usize) -> Option<FlaggedSkill> {
        let Record { suggested, taken, hint_chars, .. } = self.records[at];
        (suggested >= OFTEN_SUGGESTED && taken == 0).then(|| {
            let spent = hint_chars / CHARS_PER_TOKEN;
            let problem = format!("suggested {suggested} times, for about {spent} tokens in all");
            self.flag(at, problem, format!("Narrow its description, or {DISABLE}."))
        })
    }

    fn vague(&self, at: usize) -> Option<FlaggedSkill> {
        let description = &self.inventory.items[at].card.description;
        let telling: HashSet<_> =
            stems(description).into_iter().filter(|word| !GENERIC.contains(word)).collect();
        (telling.len() < LEAST_TELLING_WORDS).then(|| {
            let problem = format!("described only as \"{}\"", clip(description, 80));
            self.flag(at, problem, "Say in its description what it does, and to what.".into())
        })
    }

    fn broken(&self) -> Vec<FlaggedSkill> {
        let unreadable = self.inventory.unreadable.iter().map(|file| {
            let path = PathBuf::from(&file.path);
            let folder = path.parent().filter(|_| !path.is_dir()).unwrap_or(&path);
            FlaggedSkill {
                name: folder.file_name().unwrap_or_default().to_string_lossy().into_owned(),
                path: Some(path),
                tokens: 0,
                problem: file.cause.clone(),
                fix: "Correct the file, or delete it.".into(),
            }
        });
        let faulty = self.inventory.items.iter().enumerate().filter_map(|(at, item)| {
            let matters = self.offer.withheld[at].as_deref().is_none_or(|why| why == UNLISTED);
            let fault = skills::fault(&item.file.as_ref().filter(|_| matters)?.path);
            let problem = fault.unwrap_or_else(|error| Some(error.to_string()))?;
            let fix = "Save it as UTF-8, with a YAML header that has a name and a description.";
            Some(self.flag(at, problem, fix.into()))
        });
        unreadable.chain(faulty).collect()
    }

    fn flag(&self, at: usize, problem: String, fix: String) -> FlaggedSkill {
        let path = self.inventory.items[at].file.as_ref().map(|file| file.path.clone());
        let name = self.offer.names[at].clone();
        FlaggedSkill { name, path, tokens: self.tokens[at], problem, fix }
    }
}

fn records(
    offer: &OfferedSkills,
    decisions: &[Decision],
    usage: &HashMap<String, Usage>,
) -> Vec<Record> {
    let mut records = vec![Record::default(); offer.names.len()];
    // The predecessor did not note what was loaded.
    for decision in decisions.iter().filter(|it| !it.version.starts_with("skill-router")) {
        let delivered = decision.skills.iter().filter(|_| decision.delivered_chars > 0);
        for at in delivered.filter_map(|skill| offer.find(&skill.name)) {
            records[at].suggested += 1;
            records[at].hint_chars += decision.delivered_chars / decision.skills.len();
        }
        for at in decision.loaded.iter().filter_map(|name| offer.find(name)) {
            records[at].taken += 1;
        }
    }
    for (record, name) in records.iter_mut().zip(&offer.names) {
        record.loads = record.taken.max(usage.get(name).map_or(0, |it| it.loads));
    }
    records
}

fn stems(text: &str) -> Vec<String> {
    content_stems(text).collect()
}
