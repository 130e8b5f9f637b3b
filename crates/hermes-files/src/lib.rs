//! Hermes on disk: state.db, skills, configuration and the files of earlier plugins.

pub mod admission;
pub mod config;
pub mod environment;
pub mod failpoint;
#[cfg(any(test, feature = "fixtures"))]
pub mod fuzz;
pub mod home;
pub mod markers;
pub mod memory;
pub mod predecessors;
pub mod private;
pub mod project;
pub mod skills;
pub mod state;
pub mod text_file;
pub mod yaml;
