//! The store of Evolve Lite.
