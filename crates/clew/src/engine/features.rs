//! The five features.

use std::sync::Arc;

use clew_runtime::{Feature, Profile};

pub struct Features {}

impl Features {
    pub fn new(_profile: &Arc<Profile>) -> Self {
        Self {}
    }

    /// In the order in which they advise a turn: handoff, skills, guidelines, search, titles.
    pub fn all(&self) -> Vec<&dyn Feature> {
        vec![]
    }
}
