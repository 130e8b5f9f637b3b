//! Search, skills, titles, hand-off and guidelines.

mod compat;
pub mod guidelines;
pub mod handoff;
pub mod search;
pub mod skills;
#[cfg(test)]
mod testing;
pub mod titles;
