//! Pending notes of Session Relay.
