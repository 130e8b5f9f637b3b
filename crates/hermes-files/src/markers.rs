//! Strings by which Hermes marks text that no user typed.
