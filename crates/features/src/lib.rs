//! Search, skills, titles, hand-off and guidelines.

pub mod guidelines;
pub mod handoff;
pub mod search;
pub mod skills;
pub mod titles;
