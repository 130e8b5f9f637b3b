//! Words in any script, identifiers, dates, excerpts, display width and secret masking.

pub mod cut;
pub mod dates;
pub mod decode;
pub mod excerpt;
pub mod identifiers;
pub mod inert;
pub mod language;
pub mod secrets;
pub mod terms;
