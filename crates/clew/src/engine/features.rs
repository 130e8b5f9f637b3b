//! The five features.

use std::sync::Arc;

use clew_features::search::Search;
use clew_features::titles::Titles;
use clew_runtime::{Feature, Profile};

pub struct Features {
    pub search: Search,
    pub titles: Titles,
}

impl Features {
    pub fn new(profile: &Arc<Profile>) -> Self {
        Self { search: Search::new(profile.clone()), titles: Titles::new(profile.clone()) }
    }

    /// In the order in which they advise a turn: handoff, skills, guidelines, search, titles.
    pub fn all(&self) -> Vec<&dyn Feature> {
        vec![&self.search, &self.titles]
    }
}
