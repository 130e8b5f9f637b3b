//! One set of commands for `clew …`, `hermes clew …`, `/clew …` and the dashboard.
//!
//! A command goes one way: [`grammar`] parses it, [`run`] gets a typed response from the features,
//! and [`render`] turns that into text or JSON. [`chat`] and [`terminal`] join the three. No module
//! imports a later one, which `tests/layers.rs` checks.

pub mod chat;
pub mod grammar;
mod mcp;
mod render;
mod run;
pub mod terminal;
#[cfg(test)]
mod tests;
