//! Search, skills, titles, hand-off and guidelines.

mod compat;
pub mod guidelines;
pub mod handoff;
pub mod search;
pub mod skills;
pub mod titles;
