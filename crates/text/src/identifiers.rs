//! Paths, hashes, versions and other tokens that must stay whole.
