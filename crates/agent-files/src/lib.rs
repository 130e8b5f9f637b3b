//! Other agents on disk: the transcripts of Claude Code and Codex, and the exports of ChatGPT and Claude.
//!
//! Each reader gives a [`Transcript`]: the session and messages that the chat would have in Hermes,
//! without the agent's boilerplate, and with its tools under Hermes' names. Nothing here is masked.

mod boilerplate;
mod chatgpt;
mod claude;
mod claude_code;
mod codex;
pub mod export;
#[cfg(any(test, feature = "fixtures"))]
pub mod fixture;
mod folder;
mod format;
mod records;
#[cfg(test)]
mod tests;
mod tools;
mod transcript;

pub use folder::{ChatFile, Folder, Listing};
pub use records::Skipped;
pub use transcript::Transcript;
