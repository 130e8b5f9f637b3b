//! Sessions, turns, topics, facts and who may see them.

pub mod topics;
