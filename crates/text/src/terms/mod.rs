//! Searchable terms in any script.
