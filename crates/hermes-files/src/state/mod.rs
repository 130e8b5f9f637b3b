//! Read-only access to `state.db`.
