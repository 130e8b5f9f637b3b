//! The five features.

use std::sync::Arc;

use clew_features::guidelines::Guidelines;
use clew_features::handoff::Handoff;
use clew_features::search::Search;
use clew_features::skills::Skills;
use clew_features::titles::Titles;
use clew_runtime::{Feature, Profile};

pub struct Features {
    pub handoff: Handoff,
    pub skills: Skills,
    pub guidelines: Guidelines,
    pub search: Search,
    pub titles: Titles,
}

impl Features {
    pub fn new(profile: &Arc<Profile>) -> Self {
        Self {
            handoff: Handoff::new(profile.clone()),
            skills: Skills::new(profile.clone()),
            guidelines: Guidelines::new(profile.clone()),
            search: Search::new(profile.clone()),
            titles: Titles::new(profile.clone()),
        }
    }

    /// In the order in which they advise a turn.
    pub fn all(&self) -> [&dyn Feature; 5] {
        [&self.handoff, &self.skills, &self.guidelines, &self.search, &self.titles]
    }
}
