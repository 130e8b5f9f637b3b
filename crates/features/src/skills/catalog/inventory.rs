//! Every skill that there is, whether or not it is on offer.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clew_hermes_files::predecessors::evolve::Stamp;
use clew_hermes_files::skills::{self, Skill, SkillFile, Unreadable};
use clew_runtime::Profile;
use xxhash_rust::xxh3::xxh3_64;

use super::card::Card;
use super::listing::Listing;

/// What can be learned without opening a file. While it stays equal, so does the catalog.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Survey {
    pub roots: Vec<PathBuf>,
    /// The profile's own come first, in their order of precedence.
    pub files: Vec<SkillFile>,
    own_files: usize,
    /// The names and descriptions of the skills without a file.
    fileless: Vec<(String, String)>,
    unreadable: Vec<Unreadable>,
}

/// The folders that hold skills' folders. They show a skill that was added or removed.
#[derive(Default)]
pub(super) struct Folders(Vec<(PathBuf, Option<Stamp>)>);

#[derive(Clone, Debug)]
pub(in crate::skills) struct Item {
    pub card: Arc<Card>,
    pub file: Option<SkillFile>,
    /// Under the profile's own roots, so that it counts even where Hermes has not listed it.
    pub is_own: bool,
    /// Its group in the index: the file's path, if it has one.
    pub key: String,
    pub stamp: u64,
}

#[derive(Debug, Default)]
pub(in crate::skills) struct Inventory {
    pub items: Vec<Item>,
    pub unreadable: Vec<Unreadable>,
}

impl Survey {
    pub fn take<'a>(
        profile: &Profile,
        listings: impl Iterator<Item = &'a Listing> + Clone,
    ) -> Self {
        let sources = profile.sources();
        let mut roots = skills::roots(profile.home(), &sources.config, &sources.environment);
        let skills::Scan { mut files, mut unreadable } = skills::scan(&roots);
        let own_files = files.len();

        let own: HashSet<_> = roots.iter().filter_map(|root| root.canonicalize().ok()).collect();
        let mut further: Vec<_> = listings.clone().flat_map(|it| &it.roots).cloned().collect();
        further.retain(|root| root.canonicalize().is_ok_and(|root| !own.contains(&root)));
        let found = skills::scan(&further);
        files.extend(found.files);
        unreadable.extend(found.unreadable);
        roots.extend(further);

        let mut seen: HashSet<_> = files.iter().map(|file| file.path.clone()).collect();
        let mut fileless = Vec::new();
        for listed in listings.flat_map(|listing| &listing.skills) {
            match &listed.path {
                None => fileless.push((listed.name.clone(), listed.description.clone())),
                Some(path) if seen.contains(path) => {}
                Some(path) => {
                    seen.insert(path.clone());
                    let category = listed.category.clone().unwrap_or_default();
                    // A listed file that is gone has been removed since.
                    files.extend(SkillFile::at(path.clone(), category).ok());
                }
            }
        }
        fileless.sort();
        fileless.dedup_by(|a, b| a.0 == b.0);
        Self { roots, files, own_files, fileless, unreadable }
    }

    pub fn folders(&self) -> Folders {
        let holders = self.files.iter().filter_map(|file| file.path.ancestors().nth(2));
        let all: HashSet<&Path> = holders.chain(self.roots.iter().map(AsRef::as_ref)).collect();
        Folders(all.into_iter().map(|folder| (folder.to_owned(), Stamp::of(folder))).collect())
    }
}

impl Folders {
    pub fn are_same(&self) -> bool {
        self.0.iter().all(|(folder, stamp)| Stamp::of(folder) == *stamp)
    }
}

impl Inventory {
    /// Opens only the files for whose key and stamp `known` has no card.
    pub(super) fn read(survey: &Survey, known: impl Fn(&str, u64) -> Option<Arc<Card>>) -> Self {
        let mut inventory = Self { items: Vec::new(), unreadable: survey.unreadable.clone() };
        for (at, file) in survey.files.iter().enumerate() {
            let (key, stamp) = (file.path.to_string_lossy().into_owned(), file.stamp);
            let read = || Skill::read(&file.path).map(|skill| Arc::new(Card::of(&skill).0));
            match known(&key, stamp).map_or_else(read, Ok) {
                Ok(card) => {
                    let (file, is_own) = (Some(file.clone()), at < survey.own_files);
                    inventory.items.push(Item { card, file, is_own, key, stamp });
                }
                Err(error) => inventory.unreadable.push(Unreadable::new(&file.path, &error)),
            }
        }
        for (name, description) in &survey.fileless {
            let card = Arc::new(Card::of(&described(name, description)).0);
            let (key, stamp) = (format!("listed:{name}"), xxh3_64(description.as_bytes()));
            inventory.items.push(Item { card, file: None, is_own: false, key, stamp });
        }
        inventory
    }
}

impl Item {
    pub fn read(&self) -> io::Result<Skill> {
        let fileless = || Ok(described(&self.card.name, &self.card.description));
        self.file.as_ref().map_or_else(fileless, |file| Skill::read(&file.path))
    }
}

fn described(name: &str, description: &str) -> Skill {
    Skill { name: name.into(), description: description.into(), ..Skill::default() }
}
