//! The variables that a profile sees.
