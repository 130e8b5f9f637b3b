//! Settings and state of hermes-auto-titler.
