//! Words in any script, sentences, identifiers, dates, excerpts, display width and secret masking.

pub mod cut;
pub mod dates;
pub mod decode;
pub mod excerpt;
pub mod identifiers;
pub mod inert;
pub mod language;
pub mod passages;
pub mod phrases;
pub mod prose;
pub mod secrets;
pub mod terms;

/// Compiles a regular expression that is written in the source, and so known to be valid.
pub fn pattern(source: &str) -> regex::Regex {
    regex::Regex::new(source).expect("patterns in the source are valid")
}
