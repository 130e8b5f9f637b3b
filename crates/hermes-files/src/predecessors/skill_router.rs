//! Data of hermes-skill-router.
