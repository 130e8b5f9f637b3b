//! Search, skills, titles, hand-off and guidelines.

mod compat;
#[cfg(test)]
mod fuzz;
pub mod guidelines;
pub mod handoff;
pub mod search;
pub mod skills;
#[cfg(test)]
mod testing;
pub mod titles;
