//! The part of a text that best shows a match.
