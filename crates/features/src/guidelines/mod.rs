//! Lessons learned once and recalled when they apply.
