//! Hermes' own memory files.
